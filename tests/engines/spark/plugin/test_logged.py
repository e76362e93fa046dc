"""Event logs with the plugin's observations. The fixtures are real logs of format 1, less their tasks."""

import json
import string
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmtop.engines.spark.plugin.logged import EVENT
from hmtop.engines.spark.plugin.rows import Batch, CollectionRow, SampleRow, rows_of
from hmtop.feeds.recordings import load
from hmtop.model.assumptions import Assumptions
from hmtop.text import MIB
from tests.engines.spark import material
from tests.engines.spark.material import answer, run, written

FIXTURES = Path(__file__).parent / "fixtures"
DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"


def events_of(name):
    return [json.loads(line) for line in (FIXTURES / f"{name}-format-1").read_text().splitlines()]


def batches_of(events, executor="0"):
    logged = (event["hmtopBatches"] for event in events if event["Event"] == EVENT)
    return [batch for batches in logged for batch in batches if batch["id"] == executor]


def executor_in(path):
    return next(task for task in load([path], Assumptions()).summaries() if task.view.executor == "0")


def encoded(rows):
    """As docs/trace-format.md says. A row is its type and its columns."""

    def digits(number):
        return DIGITS[number] if number < 32 else DIGITS[32 + number % 32] + digits(number // 32)

    text, latest = "", {}
    for kind, row in rows:
        changes = [now - before for now, before in zip(row, latest.get(kind, [0] * len(row)), strict=True)]
        text += digits(4 * sum(1 << column for column, change in enumerate(changes) if change) + kind)
        text += "".join(digits(2 * abs(change) - (change < 0)) for change in changes if change)
        latest[kind] = row
    return text


def typed(batch):
    return [(int(isinstance(row, CollectionRow)), row) for row in rows_of(Batch("0", 0, batch["rows"]))]


@pytest.mark.parametrize(("name", "collector"), [("leak-g1", "g1"), ("leak-zgc", "zgc")])
def test_a_steady_leak_is_flagged_in_the_first_half_of_its_life(name, collector):
    view = executor_in(FIXTURES / f"{name}-format-1").view
    assert (view.collector, view.max_heap, view.source) == (collector, 768 * MIB, "plugin")
    assert (view.verdict, view.diagnosis.cause, view.problems) == ("over", "accumulation", ())
    assert (view.alerts[0].code, view.alerts[-1].code) == ("growing", "out-of-memory")
    assert view.alerts[0].at < view.alerts[-1].at / 2


@pytest.mark.parametrize("name", ["full-cache", "buffers"])
def test_a_healthy_executor_is_at_no_moment_flagged(name):
    monitor = load([FIXTURES / f"{name}-format-1"], Assumptions())
    moments = range(int(monitor.first), int(monitor.last) + 2)
    assert not [alert for at in moments for task in monitor.snapshot(at).tasks for alert in task.alerts]


def test_the_prediction_has_the_cache_that_spark_counts():
    inputs = executor_in(FIXTURES / "full-cache-format-1").inputs
    assert inputs.counters["UNIFIED"] == int((768 - 300) * MIB * 0.6)
    assert 0.8 * inputs.counters["UNIFIED"] < inputs.cached <= inputs.counters["UNIFIED"]


def test_a_rise_that_ends_short_of_the_line_is_withdrawn(tmp_path):
    events = [event for event in events_of("leak-g1") if not event["Event"].endswith("Removed")]
    flagged = executor_in(written(tmp_path, events)).view.alerts[0]
    for batch in batches_of(events):
        rows = [(kind, row) for kind, row in typed(batch) if row.uptime / 100 < flagged.at + 1.5]
        batch.update(rows=encoded(rows), error=None)
    monitor = load([written(tmp_path, events)], Assumptions())
    assert [alert.code for task in monitor.snapshot(flagged.t).tasks for alert in task.alerts] == ["growing"]
    assert not [alert for task in monitor.snapshot().tasks for alert in task.alerts]


@pytest.mark.parametrize(
    ("place", "change", "said"),
    [
        (0, {"rows": ""}, "begin after its start"),
        (1, {"id": "another"}, "have a gap"),
        (1, {"rows": "8v0!"}, "have a gap"),
        (-1, {"rows": "8v"}, "have a gap"),
        (-1, {"end": False}, "stop before its end"),
    ],
)
def test_observations_that_are_missing_show_as_a_problem(tmp_path, place, change, said):
    events = [event for event in events_of("leak-g1") if not event["Event"].endswith("Removed")]
    batches_of(events)[-1]["end"] = True
    assert executor_in(written(tmp_path, events)).view.problems == ()
    batches_of(events)[place].update(change)
    assert said in executor_in(written(tmp_path, events)).view.problems[0].reason


@pytest.mark.parametrize("whole", [True, False])
def test_only_a_whole_log_lets_advice_shrink_the_heap(tmp_path, whole):
    events = events_of("oversized")
    batches_of(events)[-1]["end"] = whole
    changes = {change["key"]: change for change in answer("advise", written(tmp_path, events))["changes"]}
    assert ("spark.executor.memory" in changes) == whole


def test_events_that_are_there_twice_count_once(tmp_path):
    events = events_of("leak-g1")
    doubled = [copy for event in events for copy in [event] * (1 + (event["Event"] == EVENT))]
    assert answer("check", written(tmp_path, doubled)) == answer("check", written(tmp_path, events))


def test_columns_types_and_fields_of_a_later_release_are_passed_over(tmp_path):
    events = events_of("leak-g1")
    before = answer("check", written(tmp_path, events))
    for batch in batches_of(events):
        batch.update(rows=encoded([(kind, [*row, -5, 2**50]) for kind, row in typed(batch)]), workers=[{}])
    batches_of(events)[-1]["rows"] += encoded([(2, [1, 2, 3])])
    assert answer("check", written(tmp_path, events)) == before


def test_a_later_format_asks_for_a_later_hmtop(tmp_path):
    events = [event | {"hmtopVersion": 2, "hmtopBatches": {}} for event in events_of("buffers")]
    view = executor_in(written(tmp_path, events)).view
    assert (view.verdict, view.problems[0].remedy) == ("unknown", "Upgrade hmtop")


def test_a_log_without_the_plugin_says_how_to_add_it():
    lines = run("check", material.FIXTURES / "cache-4.zstd").stdout.splitlines()
    assert [line for line in lines if "spark-submit $(hmtop plugin)" in line]


COLUMN = st.sampled_from([-1, 0, 0, 1, 2, 3, 900, 20_000, 2**36 - 1])
ROW = st.one_of(
    st.tuples(st.just(kind), st.tuples(st.integers(0, 9000), *[COLUMN] * (len(row._fields) - 1)))
    for kind, row in enumerate((SampleRow, CollectionRow))
)


@settings(max_examples=60)
@given(
    st.lists(ROW, max_size=12), st.sampled_from(["g1", "zgc", "parallel", ""]), st.sampled_from([0, 1, 2**30])
)
def test_any_rows_get_an_answer(tmp_path_factory, rows, collector, heap):
    events = events_of("buffers")
    first = batches_of(events)[0]
    first["rows"] = encoded(rows)
    first["jvm"].update(collector=collector, xmx=heap)
    assert rows_of(Batch("0", 0, first["rows"])) == [row for _, row in rows]
    assert run("check", written(tmp_path_factory.mktemp("rows"), events)).exit_code in (0, 1)
