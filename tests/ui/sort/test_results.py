"""What is drawn for given samples."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.events.bench import BenchEnd, BenchPlan, BenchResult, BenchSample, BenchStart, BenchTrial
from hmtop.ui.rows import plain
from hmtop.ui.sort.address_map import draw_map
from hmtop.ui.sort.contender import ContenderView
from hmtop.ui.sort.results import ResultsPanel
from hmtop.vmstream.bench.results import fold

N = 10 << 20
WIDTH = 66
"""Leaves 40 cells for the map."""
RESULT = BenchResult(0, "", "hmtop-1", 4, True, N, 0, 0)


def sample(elapsed, read, written, buckets):
    """In quarters of the input."""
    mapped = tuple(N * amount // 16 for amount in buckets)
    return BenchSample(0, "", elapsed, N, 5 * N, 0, N * read // 4, N * written // 4, buckets=mapped)


SORT = [
    BenchStart(0, "", BenchPlan("sort", N, ("hmtop-1",)), ""),
    BenchTrial(0, "", "hmtop-1", N),
    sample(0, 0, 0, ()),
    sample(1, 2, 0, (2, 2, 3, 1)),
    sample(2, 4, 0, (4, 4, 4, 4)),
    sample(3, 4, 2, (0, 0, 4, 4)),
    sample(4, 4, 4, ()),
]


def map_of(events, slowed=None):
    run = fold(events)
    return [
        plain(row)[7:47] for row in draw_map(ContenderView(run, run.entries["hmtop-1"], slowed), WIDTH, 3)[1:]
    ]


def test_the_input_drains_into_the_buckets_and_they_drain_into_the_output():
    assert map_of(SORT[:4]) == ["·" * 20 + "▒" * 20, "▄" * 20 + "▆" * 10 + "▂" * 10]
    assert map_of(SORT[:5]) == ["·" * 40, "█" * 40]
    assert map_of(SORT[:6]) == ["█" * 20 + "·" * 20, "·" * 20 + "█" * 20]


def test_a_finished_sort_shows_its_middle_or_the_moment_of_the_slow_motion():
    assert map_of([*SORT, RESULT]) == map_of(SORT[:4])
    assert map_of([*SORT, RESULT], slowed=0.8) == map_of(SORT[:6])


def test_a_recording_that_began_during_a_run_has_nothing_to_show():
    assert fold(SORT[2:]) is None


HOSTILE = "\x1b[2J\n"
NAMES = st.sampled_from(["hmtop-1", "commit", HOSTILE])
AMOUNTS = st.sampled_from([0, 1, N, 2**56])
SOME = st.none() | AMOUNTS
SECONDS = st.sampled_from([0, 1e-9, 1, 1e10])
HEAD = st.just(0), st.just("")
EVENTS = st.one_of(
    st.builds(BenchTrial, *HEAD, NAMES, SOME),
    st.builds(BenchResult, *HEAD, NAMES, SECONDS, st.booleans(), AMOUNTS, AMOUNTS, AMOUNTS, SOME),
    st.builds(BenchEnd, *HEAD, st.just(HOSTILE), st.just(HOSTILE)),
)
SAMPLES = st.builds(
    BenchSample,
    *(*HEAD, SECONDS, AMOUNTS, AMOUNTS, AMOUNTS, SOME, SOME, SOME, SOME, SOME),
    st.lists(AMOUNTS, max_size=3).map(tuple),
    st.none() | st.tuples(AMOUNTS, AMOUNTS),
)


@pytest.mark.parametrize("benchmark", ["sort", "io", HOSTILE], ids=["sort", "io", "unknown"])
@given(st.lists(SAMPLES, max_size=5), st.lists(EVENTS, max_size=3), st.none() | st.floats(0, 1))
def test_any_trace_is_drawn_at_any_size_and_its_text_stays_text(benchmark, samples, events, slowed):
    plan = BenchPlan(benchmark, N, ("hmtop-1", "commit", HOSTILE), distribution=HOSTILE)
    run = fold([BenchStart(0, "", plan, HOSTILE), SORT[1], *samples, *events])
    board = ResultsPanel()
    board.show(ContenderView(run, run.entries["hmtop-1"], slowed))
    for width, height in ((1, 1), (40, 16), (140, 38)):
        assert "".join(map(plain, board.paint(width, height))).isprintable()
