"""Streaming state: flagged where it grows without bound, and healthy where it levels off."""

import json
import math

import pytest
import zstandard

from hmtop.engines.spark.state import Reading, StateWatch
from hmtop.text import MIB
from tests.diagnosis.test_cases import CASES
from tests.engines.spark.material import FIXTURES, answer, written
from tests.engines.spark.test_code import flagged


@pytest.fixture
def events():
    with zstandard.open(CASES / "stream-state/events.zstd", "rt") as log:
        return [json.loads(line) for line in log]


def states(events):
    return [event["progress"]["stateOperators"][0] for event in events if "progress" in event]


@pytest.mark.parametrize("file", ["events.zstd", "run.jsonl.gz"])
def test_state_with_no_watermark_gets_one_and_then_the_rocksdb_store(file):
    task = flagged(CASES / "stream-state" / file)
    assert task["cause"] == "streaming-state" and "withWatermark" in task["example"][0]
    assert [change["key"].rpartition(".")[2] for change in task["changes"]] == ["memory", "providerClass"]


def test_it_is_flagged_in_the_first_half_of_its_life_and_names_the_operator():
    task = flagged(FIXTURES / "code-stream-join.zstd")
    first, *_, death = task["alerts"]
    assert (first["code"], death["code"]) == ("state-growing", "out-of-memory")
    assert first["at"] < death["at"] / 2
    assert task["code"]["operator"] == "StreamingSymmetricHashJoin"


def test_a_log_in_progress_is_flagged(events, tmp_path):
    task = flagged(written(tmp_path, events[: len(events) // 3]))
    assert (task["cause"], task["code"]["operator_detail"]) == (
        "streaming-state",
        ("StreamingDeduplicate by k"),
    )


@pytest.mark.parametrize("change", ["levels", "rocksdb"])
def test_state_that_levels_off_or_lies_on_disk_is_healthy(change, events, tmp_path):
    told = states(events)
    for state in told[7:] if change == "levels" else told:
        state |= told[6] if change == "levels" else {"customMetrics": {"rocksdbSstFileSize": 1}}
    assert not any(task["flagged"] for task in answer("check", written(tmp_path, events))["tasks"])


def test_a_real_stream_with_a_watermark_is_healthy():
    assert not any(
        task["alerts"] for task in answer("check", FIXTURES / "code-stream-counts-twin.zstd")["tasks"]
    )


@pytest.mark.parametrize(
    ("megabytes", "more", "growing"),
    [
        (lambda batch: 10 * batch, {}, True),
        (lambda batch: batch, {}, False),  # too small to matter yet
        (lambda batch: 400 * (1 - math.exp(-batch / 10)), {}, False),  # its keys run out
        (lambda batch: min(20 * batch, 500), {}, False),
        (lambda batch: 10 * batch, {"watermark": 1}, False),  # it may be filling its window
        (lambda batch: 20 * batch, {"watermark": 1}, True),
        (lambda batch: 500 + 20 * (batch % 8), {"watermark": 1, "removed": 9}, False),
        (lambda batch: 600 + batch, {}, True),  # started from a checkpoint
    ],
)
def test_what_counts_as_growing_without_bound(megabytes, more, growing):
    watch = StateWatch()
    for batch in range(1, 31):
        held = int(megabytes(batch) * MIB)
        reading = Reading("dedupe", 1000 * batch, held // 100, held, **more)
        watch.take(reading.fact(batch, "", 0, 1), 1000 * MIB)
    assert (watch.state.growing, bool(watch.warning)) == (growing, growing)


def test_a_stream_whose_state_grows_is_at_risk_in_the_fleet():
    (job,) = answer("fleet", CASES / "stream-state/events.zstd")["jobs"]
    assert (job["state"], job["cause"]) == ("at-risk", "streaming-state")


@pytest.mark.parametrize("level", [True, False])
def test_a_heap_is_not_made_smaller_while_state_still_rises(level, events, tmp_path):
    for batch, state in enumerate(states(events), 1):
        state |= {"numRowsTotal": 9 if level else batch, "memoryUsedBytes": 9 if level else batch}
    text = json.dumps(events).replace('"640m"', '"16g"').replace('"Maximum Onheap Memory"', '"unread"')
    notes = " ".join(answer("advise", written(tmp_path, json.loads(text)))["notes"])
    assert ("had not levelled off" in notes, "It may need far less" in notes) == (not level, level)
