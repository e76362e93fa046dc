"""Advice, proved by running held-out jobs again with it."""

import json

from msgspec.structs import replace

from hmtop.text import table
from tests.benchmarks.accuracy.recording import hmtop
from tests.benchmarks.corpus.outcomes import read_outcomes
from tests.benchmarks.corpus.plan import CASES, HALF
from tests.benchmarks.scorecard import store
from tests.benchmarks.scorecard.halves import HELD_OUT

_FAILING, _OVERSIZED = 6, 4
_SMALLER, _SLOWER = 0.4, 0.1


def chosen(raw, half=HELD_OUT):
    """By rule and not by hand: the first job that died of each cause, and the largest healthy containers."""
    cases = [case for name, case in CASES.items() if HALF[name] == half and (raw / half / name).exists()]
    first = {}
    for case in cases:
        if case.fault and any(each.died_of_memory for each in read_outcomes(_before(raw, case)).values()):
            first.setdefault(case.fault.cause, case)
    largest = sorted((case for case in cases if not case.fault), key=lambda case: -_container(case, "map"))
    return list(first.values())[:_FAILING], largest[:_OVERSIZED]


def with_advice(raw, case):
    """From its recording, and for a failed job its history too, which tells of kills."""
    source = [store.trace_path(store.RECORDINGS / "mapreduce" / HALF[case.name], case.name)]
    if case.fault:
        source += ["--history", max((_before(raw, case) / "history").glob("*.jhist"))]
    changes = json.loads(hmtop("advise", *source, "--json"))["changes"]
    return replace(case, settings=case.settings | {change["key"]: change["value"] for change in changes})


def after(raw, case):
    return raw / "advised" / case.name


def _before(raw, case):
    return raw / HALF[case.name] / case.name


def _container(case, side):
    return int(case.settings.get(f"mapreduce.{side}.memory.mb", 1024))


def summary(raw, failing, oversized):
    """The tables, and whether every target is met."""
    cured, shrunk = [_cured(raw, case) for case in failing], [_shrunk(raw, case) for case in oversized]
    tables = (
        table(("FAILING JOB", "CAUSE", "CHANGED", "FAILED TASKS", ""), cured),
        table(("OVERSIZED JOB", "CONTAINERS, MB", "SMALLER", "CPU SECONDS", "WALL SECONDS", ""), shrunk),
    )
    return "\n\n".join(tables), all(row[-1] == "met" for row in cured + shrunk)


def _ran_with(raw, case):
    return replace(case, settings=json.loads((after(raw, case) / "settings.json").read_text()))


def _runs(raw, case):
    return [read_outcomes(folder) for folder in (_before(raw, case), after(raw, case))]


def _unsuccessful(outcomes):
    return sum(outcome.status != "SUCCEEDED" for outcome in outcomes.values())


def _cured(raw, case):
    was, now = map(_unsuccessful, _runs(raw, case))
    settings = _ran_with(raw, case).settings.items()
    changed = [
        f"{key.removeprefix('mapreduce.')}={new}" for key, new in settings if case.settings.get(key) != new
    ]
    return case.name, case.fault.cause, " ".join(changed), f"{was} -> {now}", "MISSED" if now else "met"


def _shrunk(raw, case):
    """Speed is judged by CPU time, since wall time on a shared machine says more about the neighbours."""
    runs = _runs(raw, case)
    large, small = (
        sum(_container(each, "map" if "_m_" in attempt else "reduce") for attempt in runs[0])
        for each in (case, _ran_with(raw, case))
    )
    was, now = (sum(each.counters.get("CPU_MILLISECONDS", 0) for each in run.values()) / 1000 for run in runs)
    wall = " -> ".join(f"{sum(each.seconds for each in run.values()):.0f}" for run in runs)
    met = not _unsuccessful(runs[1]) and small <= (1 - _SMALLER) * large and now <= (1 + _SLOWER) * was
    sizes, cpu = f"{large} -> {small}", f"{was:.1f} -> {now:.1f} ({now / was - 1:+.0%})"
    return case.name, sizes, f"{1 - small / large:.0%}", cpu, wall, "met" if met else "MISSED"
