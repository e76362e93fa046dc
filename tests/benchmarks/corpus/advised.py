"""Advice, proved by running held-out jobs again with it."""

import json
import statistics

from msgspec.structs import replace

from hmtop.text import table
from tests.benchmarks.accuracy.recording import hmtop
from tests.benchmarks.corpus.outcomes import read_outcomes
from tests.benchmarks.corpus.plan import CASES, HALF
from tests.benchmarks.scorecard import store
from tests.benchmarks.scorecard.halves import HELD_OUT

_FAILING, _OVERSIZED, _ROUNDS = 6, 4, 3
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


def reruns(raw, failing, oversized):
    """Each case with its folder. An oversized job takes turns with and without the advice, to be timed."""
    runs = [(with_advice(raw, case), _after(raw, case)) for case in failing]
    for case in oversized:
        advised = with_advice(raw, case)
        for before, after in _turns(raw, case):
            runs += [(case, before), (advised, after)]
    return runs


def _after(raw, case):
    return raw / "advised" / case.name


def _turns(raw, case):
    return [
        [raw / side / str(turn) / case.name for side in ("unadvised", "advised")] for turn in range(_ROUNDS)
    ]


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


def _ran_with(folder, case):
    return replace(case, settings=json.loads((folder / "settings.json").read_text()))


def _unsuccessful(outcomes):
    return sum(outcome.status != "SUCCEEDED" for outcome in outcomes.values())


def _cured(raw, case):
    was, now = (_unsuccessful(read_outcomes(place(raw, case))) for place in (_before, _after))
    settings = _ran_with(_after(raw, case), case).settings.items()
    changed = [
        f"{key.removeprefix('mapreduce.')}={new}" for key, new in settings if case.settings.get(key) != new
    ]
    return case.name, case.fault.cause, " ".join(changed), f"{was} -> {now}", "MISSED" if now else "met"


def _median(runs, figure):
    return statistics.median(sum(map(figure, run.values())) for run in runs)


def _shrunk(raw, case):
    """Speed is judged by CPU time, since wall time on a shared machine says more about the neighbours."""
    turns = _turns(raw, case)
    sides = [list(map(read_outcomes, folders)) for folders in zip(*turns, strict=True)]
    large, small = (
        sum(_container(each, "map" if "_m_" in attempt else "reduce") for attempt in sides[0][0])
        for each in (case, _ran_with(turns[0][1], case))
    )
    was, now = (_median(runs, lambda task: task.counters.get("CPU_MILLISECONDS", 0) / 1000) for runs in sides)
    wall = " -> ".join(f"{_median(runs, lambda task: task.seconds):.0f}" for runs in sides)
    succeeded = not any(map(_unsuccessful, sides[1]))
    met = succeeded and small <= (1 - _SMALLER) * large and now <= (1 + _SLOWER) * was
    sizes, cpu = f"{large} -> {small}", f"{was:.1f} -> {now:.1f} ({now / was - 1:+.0%})"
    return case.name, sizes, f"{1 - small / large:.0%}", cpu, wall, "met" if met else "MISSED"
