"""The scorecard's recordings of real tasks, judged by today's monitor."""

from pathlib import Path

import pytest

from tests.benchmarks.scorecard import figures
from tests.benchmarks.scorecard.card import FIGURES, WIDTH_TARGET
from tests.benchmarks.scorecard.matrix import CASES
from tests.benchmarks.scorecard.replay import judge
from tests.benchmarks.scorecard.rules import Hmtop

RECORDINGS = Path(__file__).with_name("recordings")


@pytest.fixture(scope="module")
def tasks():
    return [task for case in CASES for task in judge(RECORDINGS, case.name)]


@pytest.mark.parametrize(
    ("figure", "target"),
    [pytest.param(figure, target, id=figure.__name__) for _, figure, target, _ in FIGURES if target],
)
@pytest.mark.slow
def test_the_target_is_met(tasks, figure, target):
    trials = list(figure(tasks, Hmtop))
    assert trials
    assert trials.count(None) >= target * len(trials), "\n".join(filter(None, trials))


@pytest.mark.slow
def test_the_live_range_is_narrow(tasks):
    assert figures.median_map_width(tasks) <= WIDTH_TARGET


@pytest.mark.parametrize(
    ("engine", "name"),
    [
        ("mapreduce", "note-histogram-8"),  # a combiner that gathers a key's values
        ("mapreduce", "hive-collect-set-17"),  # an allowance that fills the heap
        ("mapreduce", "unbroken-line-21-shenandoah"),  # a death with most of the heap free
        ("spark", "collect-list"),
        ("spark", "hoard-4"),  # a last sample from after its workers were killed
        ("spark", "yarn-direct"),
    ],
)
def test_only_the_faulty_are_flagged_and_for_their_fault(engine, name):
    tasks = judge(RECORDINGS / engine / "tuning", name)
    trials = [*figures.right_cause(tasks, Hmtop), *figures.healthy_never_flagged(tasks, Hmtop)]
    assert set(trials) == {None}


def test_too_many_orc_files_are_flagged_in_time():
    tasks = judge(RECORDINGS / "mapreduce" / "tuning", "hive-orc-writers-17")
    assert set(figures.warned_before_death(tasks, Hmtop)) == {None}
