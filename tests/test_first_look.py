"""Recordings of other people's programs that hmtop once misjudged."""

import pytest
from msgspec.structs import replace

from hmtop.events.jvm import Sample
from hmtop.monitor.monitor import Monitor
from hmtop.trace.reader import read_events
from tests.benchmarks.firstlook.answers import answer
from tests.benchmarks.firstlook.kept import KEPT, kept_path
from tests.benchmarks.plugin.agreement import judged
from tests.engines.spark.material import run


@pytest.mark.parametrize(("name", "evidence"), KEPT)
def test_only_the_jvm_at_fault_is_flagged_and_for_its_fault(name, evidence):
    views = judged(kept_path(name, evidence)).snapshot().tasks
    blamed = {(view.kind == "driver", view.diagnosis.cause) for view in views if view.alerts}
    assert blamed == ({(name == "memory-sink", cause)} if (cause := KEPT[name, evidence]) else set())


def test_a_stream_whose_state_levels_off_has_no_alert_at_any_time():
    assert answer(kept_path("sessions", "node")).alerts == []


@pytest.mark.parametrize(
    ("name", "evidence", "words"),
    [
        ("deep-forest", "plugin", "maxMemoryInMB"),
        ("large-vocabulary", "node", "vectorSize"),
        ("iceberg-fanout", "node", "sortWithinPartitions"),
        ("delta-row-groups", "plugin", "spark.hadoop.parquet.block.size=134217728"),
        ("tpcds-cached", "plugin", "spark.sql.inMemoryColumnarStorage.batchSize=10000"),
        ("memory-sink", "plugin", 'writeStream.format("parquet")'),
        ("skewed-table-function", "node", "self.total"),
    ],
)
def test_the_advice_names_what_made_it_fail(name, evidence, words):
    assert words in run("advise", kept_path(name, evidence)).stdout


def test_a_window_that_was_told_to_keep_its_rows_is_told_to_spill_them():
    advice = run("advise", kept_path("hive-ranks", "node"), "-D", "hive.join.cache.size=5000000")
    assert "hive.join.cache.size=25000" in advice.stdout


def _folded(events):
    monitor = Monitor()
    monitor.feed_all(events)
    return next(view for view in monitor.snapshot().tasks if view.name == "exec-0")


def test_a_workers_steady_rise_is_forecast_and_withdrawn_if_it_stops():
    events = list(read_events(kept_path("skewed-table-function", "node")))
    dead = _folded(events)
    (alert,) = dead.alerts
    assert alert.t - dead.first_seen < 0.75 * (dead.last_seen - dead.first_seen)

    before = [event for event in events if event.t <= alert.t + 1]
    assert "grows" in _folded(before).alerts[0].message
    last = [event for event in before if isinstance(event, Sample) and event.jvm == dead.jvm][-1]
    level = [replace(last, t=last.t + later, uptime=last.uptime + later) for later in range(1, 30)]
    assert not _folded(before + level).alerts
