"""The plugin's rows, cut down to their peaks, must give what all of them do."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple, replace

from hmtop.engines.spark.eventlog import as_run
from hmtop.engines.spark.plugin import extremes
from hmtop.engines.spark.plugin.rows import Batch, CollectionRow, SampleRow, rows_of
from hmtop.fleet.logs import logs_in
from hmtop.fleet.summariser import summarise
from hmtop.inputs.location import Location
from tests.engines.spark.plugin.test_logged import FIXTURES, encoded

VALUES = st.sampled_from([0, 1, 31, 32, 1000, 2**35])
ROWS = st.one_of(
    st.tuples(st.just(kind), st.lists(VALUES, min_size=width, max_size=width))
    for kind, width in ((0, len(SampleRow._fields)), (1, len(CollectionRow._fields)), (2, 3))
)


def batches_of(lists):
    return [Batch("0", sum(map(len, lists[:at])), encoded(rows)) for at, rows in enumerate(lists)]


def peaks(batches):
    rows = [row for batch in batches for row in rows_of(batch)]
    samples, collections = (
        [row for row in rows if isinstance(row, kind)] for kind in (SampleRow, CollectionRow)
    )
    return (
        [(row.uptime, row.spills) for row in samples[:1] + samples[-1:]],
        [
            max((getattr(row, name) for row in samples), default=0)
            for name in ("rss", "storage", "children_rss")
        ],
        max((row.eden + row.survivor + row.old for row in samples), default=0),
        max((row.before for row in collections), default=0),
        max((row.young_after + row.old_after for row in collections), default=0),
    )


@settings(max_examples=40)
@given(st.lists(st.lists(ROWS, max_size=8), min_size=1, max_size=4), st.sampled_from([50, 1 << 19]))
def test_every_peak_is_kept_and_the_rows_stay_numbered(lists, at_once):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(extremes, "_AT_ONCE", at_once)
        thinned = extremes.extremes(batches := batches_of(lists))
    assert peaks(thinned) == peaks(batches)
    counts = [len(rows_of(batch)) for batch in thinned]
    assert [batch.first for batch in thinned] == [sum(counts[:at]) for at in range(len(thinned))]


@pytest.mark.parametrize(
    "harm", [{"first": 99}, {"rows": "E"}, {"rows": "é"}, {"rows": "E" + "z" * 20 + "A"}]
)
def test_a_gap_or_damage_is_left_for_the_reader_to_tell(harm):
    batches = batches_of([[(0, [at] * 35) for at in range(40)]] * 2)
    assert sum(len(rows_of(batch)) for batch in extremes.extremes(batches)) < 10
    batches[1] = replace(batches[1], **harm)
    assert extremes.extremes(batches) == batches


@pytest.mark.parametrize("name", ["full-cache", "buffers"])
def test_a_real_log_gives_the_same_figures(monkeypatch, name):
    def figures(many):
        monkeypatch.setattr(as_run, "_MANY_ROWS", many)
        (run,) = summarise(*logs_in([Location(str(Path(FIXTURES, f"{name}-format-1")))])).runs
        return [run.usage["executor"].seconds, *astuple(run.usage["executor"].demand)]

    assert figures(0) == pytest.approx(figures(10**9), rel=0.01)
