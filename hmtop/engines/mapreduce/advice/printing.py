"""A prediction as plain text."""

from collections.abc import Iterator, Mapping

from hmtop.engines.mapreduce import ENGINE
from hmtop.engines.mapreduce.advice.published import AttemptResult, Prediction, TaskResult
from hmtop.engines.mapreduce.ids import parse_attempt
from hmtop.model.prediction import PhasePrediction
from hmtop.text import count, printable, size, table, wrap

MAX_ATTEMPTS = 20
_MANY_TASKS = 1000
"""With fewer, the master holds little but its own classes."""
_FIGURES = ("RESIDENT", "PEAK", "NEW", "NEW PEAK", "OLD", "OLD PEAK")
_ASSUMED = ("Hadoop", "Java", "collector", "maps", "record size", "map ratio", "output record size", "skew")


def to_text(prediction: Prediction, show_inputs: bool) -> str:
    title = "  ".join(filter(None, (prediction.job_id, prediction.job_name)))
    blocks = [printable(title)] if title else []
    tasks = {"Map": prediction.map} | ({"Reduce": prediction.reduce} if prediction.reduce else {})
    blocks += ["\n".join(_task(name, task, show_inputs)) for name, task in tasks.items()]
    if prediction.driver:
        blocks.append(f"Driver: heap {size(prediction.driver.max_heap)}\n{_phases(prediction.driver.phases)}")
    if (master := prediction.master) and master.tasks >= _MANY_TASKS:
        sizes = f"-Xmx {size(master.xmx)}, container {size(master.container)}"
        blocks.append(
            f"Master: {sizes}, resident {size(master.resident)} after {count(master.tasks, 'task')}"
        )
    if prediction.attempts:
        blocks.append(_attempts(prediction.attempts))
    blocks.append("\n".join(_caveats(prediction)))
    blocks.append(
        "\n".join(wrap(each.severity, each.message) for each in prediction.findings) or "No findings."
    )
    return "\n\n".join(filter(None, blocks))


def _task(name: str, task: TaskResult, show_inputs: bool) -> Iterator[str]:
    facts = [f"-Xmx {size(task.xmx)} ({size(task.max_heap)} usable, {task.collector})"]
    facts += [f"container {size(task.container)}"] if task.container else []
    facts += [f"shuffleBound {size(task.shuffle_bound)}"] if task.shuffle_bound else []
    heaviest = f" {_short(task.attempt)}" if task.attempt else ""
    yield f"{name}{heaviest}: {', '.join(facts)}"
    yield _phases({str(phase): figures for phase, figures in task.phases.items()})
    if task.dataflow:
        counts = ", ".join(
            f"{counter}={ENGINE.dataflow_text(counter, value)}" for counter, value in task.dataflow.items()
        )
        yield wrap("dataflow", counts, 10)
    if show_inputs:
        yield "\n" + table(
            ("INPUT", "VALUE", "FROM"), [(each.name, each.value, each.origin) for each in task.inputs]
        )


def _phases(phases: Mapping[str, PhasePrediction]) -> str:
    rows, remarks = [], [""]
    for phase, each in phases.items():
        figures = [figure for usage in (each, each.new, each.old) for figure in (usage.resident, usage.peak)]
        rows.append((ENGINE.phases.get(phase, phase), *map(size, figures)))
        rows += [(f"  {name}", size(held), *[""] * 5) for name, held in each.objects.items()]
        rows += [(f"  {name}", "-", *[""] * 5) for name in each.temporary]
        remarks += [""] * (1 + len(each.objects))
        remarks += [f"  {size(made)} allocated and dropped" for made in each.temporary.values()]
    lines = table(("PHASE", *_FIGURES), rows, right=_FIGURES).splitlines()
    return "\n".join(line + remark for line, remark in zip(lines, remarks, strict=True))


def _attempts(attempts: tuple[AttemptResult, ...]) -> str:
    """Those that matter most, when there are many."""
    ranked = sorted(attempts, key=lambda each: (not each.failure, not each.skew, -(each.rss or 0)))
    shown = sorted(ranked[:MAX_ATTEMPTS], key=lambda each: each.attempt)
    numbers = ("DATA", "RESIDENT", "PEAK", "COMMITTED", "RSS")
    rows = [
        (
            _short(each.attempt),
            *map(
                size, (each.data, each.predicted_resident, each.predicted_peak, each.committed_heap, each.rss)
            ),
            _outcome(each),
        )
        for each in shown
    ]
    lines = ["Attempts: predicted resident and peak, beside the recorded committed heap and RSS"]
    lines.append(table(("ATTEMPT", *numbers, "OUTCOME"), rows, right=numbers))
    if len(attempts) > len(shown):
        lines.append(f"and {count(len(attempts) - len(shown), 'more attempt')}, which --json lists")
    return "\n".join(lines)


def _short(attempt: str) -> str:
    return printable(named.short if (named := parse_attempt(attempt)) else attempt)


def _outcome(attempt: AttemptResult) -> str:
    outcome = f"{attempt.state}: memory ({attempt.failure})" if attempt.failure else attempt.state
    return f"{outcome}, skewed {attempt.skew:,.1f}x" if attempt.skew else outcome


def _caveats(prediction: Prediction) -> Iterator[str]:
    inputs = prediction.map.inputs
    if assumed := [
        f"{each.name} {each.value}" for each in inputs if each.origin == "assumed" and each.name in _ASSUMED
    ]:
        yield wrap("assumed", f"{', '.join(assumed)}. --inputs lists the rest.")
    if not prediction.map.dataflow:
        yield wrap("note", "With no dataflow, every buffer counts as full. Try --input-size or --counters.")
    if not any(each.origin == "profile" for each in inputs):
        yield wrap("note", "User objects are not counted, so peaks are rough. `hmtop fit` learns them.")
