"""Advice, proved by running held-out jobs again with it.

Advice is from each job's recording and history. It takes the first job that died of each cause, and the four
healthy ones with the largest containers. The rules that size a growing child process and a line with no end
were written after those two jobs had fallen short.

Each oversized job takes turns with and without the advice, three times, and the times are medians of its
tasks' total. The target is 40% smaller and at most 10% more CPU time.
"""

import statistics

from msgspec.structs import replace

from hmtop.text import table
from tests.benchmarks.corpus import advice
from tests.benchmarks.corpus.outcomes import read_outcomes
from tests.benchmarks.corpus.plan import CASES, HALF
from tests.benchmarks.scorecard import store
from tests.benchmarks.scorecard.halves import HELD_OUT

_FAILING, _OVERSIZED, _ROUNDS = 6, 4, 3
_SMALLER, _SLOWER = 0.4, 0.1


def chosen(half=HELD_OUT):
    """By rule and not by hand: the first job that died of each cause, and the largest healthy containers.

    The committed labels say which died, so nothing need have run.
    """
    labels = store.RECORDINGS / "mapreduce" / half
    cases = [case for name, case in CASES.items() if store.truth_path(labels, name).exists()]
    first = {}
    for case in cases:
        truths = store.read_truths(labels, case.name).values()
        if case.fault and any(truth.failed and truth.cause for truth in truths):
            first.setdefault(case.fault.cause, case)
    largest = sorted((case for case in cases if not case.fault), key=lambda case: -_container(case, "map"))
    return list(first.values())[:_FAILING] + largest[:_OVERSIZED]


def first_run(raw, case):
    return raw / HALF[case.name] / case.name


def with_advice(raw, case):
    """From its first run's recording, and for a failed job its history too, which tells of kills."""
    source = [first_run(raw, case) / "trace.jsonl.gz"]
    if case.fault:
        source += ["--history", max((first_run(raw, case) / "history").glob("*.jhist"))]
    return replace(case, settings=case.settings | advice.values(*source))


def reruns(raw, case, advised):
    """Each run with its folder. An oversized job takes turns with and without the advice, to be timed."""
    if advised == case:
        return []
    folder = raw / "advised" / case.name / advice.name_of(advised.settings)
    if case.fault:
        return [(advised, folder)]
    sides = {"without": case, "with": advised}
    return [(each, folder / f"{turn}-{side}") for turn in range(_ROUNDS) for side, each in sides.items()]


def _container(case, side):
    return int(case.settings.get(f"mapreduce.{side}.memory.mb", 1024))


def summary(raw, pairs):
    """The tables of (case, advised case) pairs, and whether every target is met."""
    cured = [_cured(raw, case, advised) for case, advised in pairs if case.fault]
    shrunk = [_shrunk(raw, case, advised) for case, advised in pairs if not case.fault]
    headed = (
        (("FAILING JOB", "CAUSE", "CHANGED", "FAILED TASKS", ""), cured),
        (("OVERSIZED JOB", "CONTAINERS, MB", "SMALLER", "CPU SECONDS", "WALL SECONDS", "FAILED", ""), shrunk),
    )
    text = "\n\n".join(table(heads, rows) for heads, rows in headed if rows)
    return text, all(row[-1] == "met" for row in cured + shrunk)


def changed(case, advised):
    new = {key: value for key, value in advised.settings.items() if case.settings.get(key) != value}
    return " ".join(f"{key.removeprefix('mapreduce.')}={value}" for key, value in new.items()) or "nothing"


def _unsuccessful(outcomes):
    return sum(outcome.status != "SUCCEEDED" for outcome in outcomes.values())


def _cured(raw, case, advised):
    folders = [first_run(raw, case), *(folder for _, folder in reruns(raw, case, advised))]
    was, now = (_unsuccessful(read_outcomes(folder)) for folder in (folders[0], folders[-1]))
    verdict = "DID NOT FAIL" if not was else "MISSED" if now else "met"
    return case.name, case.fault.cause, changed(case, advised), f"{was} -> {now}", verdict


def _median(runs, figure):
    return statistics.median(sum(map(figure, run.values())) for run in runs)


def _shrunk(raw, case, advised):
    """Speed is judged by CPU time, since wall time on a shared machine says more about the neighbours."""
    turns = [read_outcomes(folder) for _, folder in reruns(raw, case, advised)]
    if not turns:
        return case.name, "no advice", "", "", "", "", "MISSED"
    sides = turns[::2], turns[1::2]
    large, small = (
        sum(_container(each, "map" if "_m_" in attempt else "reduce") for attempt in turns[0])
        for each in (case, advised)
    )
    was, now = (_median(runs, lambda task: task.counters.get("CPU_MILLISECONDS", 0) / 1000) for runs in sides)
    wall = " -> ".join(f"{_median(runs, lambda task: task.seconds):.0f}" for runs in sides)
    failed = sum(map(_unsuccessful, sides[1]))
    met = not failed and small <= (1 - _SMALLER) * large and now <= (1 + _SLOWER) * was
    sizes, cpu = f"{large} -> {small}", f"{was:.1f} -> {now:.1f} ({now / was - 1:+.0%})"
    return case.name, sizes, f"{1 - small / large:.0%}", cpu, wall, str(failed), "met" if met else "MISSED"
