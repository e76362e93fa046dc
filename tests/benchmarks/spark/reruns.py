"""Applications run again with their advice: the failing must be cured, and the healthy must survive.

The failing ones are from the tuning half. Each healthy one is asked about from a recording, a default event
log and one polled every 100 ms, and runs to its end with any flags that it gets.
"""

import shlex

from tests.benchmarks.corpus import advice
from tests.benchmarks.scorecard import store
from tests.benchmarks.spark.plan import BATCHES, FAILING, HEALTHY
from tests.benchmarks.spark.submit import TIMED_OUT, TRACE, event_log, peak_seconds, submit

NAMES = (*FAILING, *(batch.name for batch in HEALTHY))
_POLLED = "--conf", "spark.executor.metrics.pollingInterval=100ms"


def prove(names, folder):
    """Prints a line for each piece of advice, and returns whether all were met."""
    healthy, met = {batch.name: batch for batch in HEALTHY}, True
    for name in names:
        for text, good in _survivals(healthy[name], folder) if name in healthy else [_cure(name, folder)]:
            print(f"{'met   ' if good else 'MISSED'} {name}: {text}", flush=True)
            met &= good
    return met


def _cure(name, folder):
    """The advice is for its committed recording."""
    batch, application = next((b, each) for b in BATCHES for each in b.applications if each.name == name)
    changes = advice.values(store.trace_path(store.RECORDINGS / "spark" / batch.half, name))
    if not changes:
        return "no change with a value", False
    settings = application.settings | changes
    settings["spark.cores.max"] = settings["spark.executor.instances"] * int(settings["spark.executor.cores"])
    changed = batch._replace(applications=[application._replace(settings=settings)])
    outcome = submit(changed, _folder(folder, changed) / "advised")
    said = " ".join(f"{key}={value}" for key, value in changes.items())
    return f"{said}; {_ending(outcome)}", not outcome.exit


def _survivals(batch, folder):
    """Advice from each kind of evidence alone. Equal flags share a rerun, which no timeout stops."""
    folder = _folder(folder, batch)
    plain, polled = folder / "recorded", folder / "polled"
    first = submit(batch, plain, recorded=True, timeout=batch.timeout)
    second = submit(batch, polled, _POLLED, timeout=batch.timeout)
    as_planned = first.exit == second.exit == (TIMED_OUT if batch.timeout else 0)
    peak = f", a peak of {seconds:.1f} s" if (seconds := peak_seconds(plain)) else ""
    yield f"without advice, exits {first.exit} and {second.exit}, {first.cpu} s of CPU{peak}", as_planned
    if not as_planned:
        return
    sources = {
        "recording": plain / TRACE,
        "event log": event_log(plain),
        "polled event log": event_log(polled),
    }
    for kind, source in sources.items():
        if flags := advice.flags(source):
            outcome = submit(batch, folder / advice.name_of(flags), flags)
            yield f"from the {kind}, {shlex.join(flags)}; {_ending(outcome)}", not outcome.exit
        else:
            yield f"from the {kind}, no flags", True


def _folder(folder, batch):
    return folder / f"{batch.applications[0].name}-{advice.name_of(batch)}"


def _ending(outcome):
    return f"fails with exit {outcome.exit}" if outcome.exit else f"succeeds in {outcome.cpu} s of CPU"
