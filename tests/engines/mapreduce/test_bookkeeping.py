import pytest

from hmtop.events.jvm import Counters, LogFact
from hmtop.model.holdings import Plan
from hmtop.text import GIB
from tests.engines.mapreduce.running import LOGGED_AT, Running

LIMITS = "ReduceTask: ShuffleRamManager: MemoryLimit=700000000, MaxSingleShuffleLimit=175000000"
LAST_PASS = "Merger: Down to the last merge-pass, with 3 segments left of total size: {} bytes"
ENDING = [
    "ReduceTask: In-memory merge complete: 3 files left.",
    LAST_PASS.format(90_000_000),
    "ReduceTask: Merged 3 segments, 90000000 bytes to disk to satisfy reduce memory limit",
    "ReduceTask: Merging 0 segments, 0 bytes from memory into reduce",
    LAST_PASS.format(400_000_000),
]


def reducer(*lines):
    return Running("reduce", {}, LIMITS, *lines, hadoop="1").ledger


@pytest.mark.parametrize("kept", [bits for bits in range(32) if bits & 0b01101])
def test_reduce_is_reached_whichever_lines_of_the_shuffles_end_are_missing(kept):
    ledger = reducer(*(line for index, line in enumerate(ENDING) if kept >> index & 1))
    ledger.tick(LOGGED_AT + 180)
    assert ledger.phase == "reduce"


def test_segments_that_are_being_merged_to_disk_are_given_their_time():
    ledger = reducer(*ENDING[:2])
    ledger.tick(LOGGED_AT + 15)
    assert ledger.phase == "shuffle_sort"
    ledger.tick(LOGGED_AT + 30)
    assert ledger.phase == "reduce"


def test_a_merge_that_cannot_be_of_segments_in_memory_is_the_last():
    assert reducer(ENDING[0], LAST_PASS.format(2 * GIB)).phase == "reduce"
    assert reducer(ENDING[0].replace("3 files", "0 files"), ENDING[1]).phase == "reduce"


def test_a_merge_in_the_course_of_the_shuffle_does_not_end_it():
    ledger = reducer(ENDING[1])
    ledger.tick(LOGGED_AT + 600)
    assert ledger.phase == "shuffle_sort"


@pytest.mark.parametrize(
    ("caller", "phase"),
    [
        ("ReduceTask.runNewReducer(R.java:1)", "reduce"),
        ("Task$NewCombinerRunner.combine(T.java:1)", "shuffle_sort"),
    ],
)
def test_a_stack_in_reduce_outranks_the_log(caller, phase):
    ledger = reducer()
    frames = ("com.example.Sum.reduce(Sum.java:9)", f"org.apache.hadoop.mapred.{caller}")
    ledger.enter(LogFact(LOGGED_AT, "j", "out_of_memory", frames=frames))
    assert ledger.phase == phase


def test_counters_outrank_it_too():
    ledger = reducer()
    ledger.enter(Counters(LOGGED_AT, "j", {"REDUCE_INPUT_RECORDS": 0}, progress=0.33))
    assert ledger.phase == "shuffle_sort"
    ledger.enter(Counters(LOGGED_AT, "j", {"REDUCE_INPUT_RECORDS": 7}, progress=0.66))
    assert ledger.phase == "reduce"


def warning(task):
    return task.ledger.wont_fit(Plan(task.ledger.phase, None, task.ledger.inputs(), task.prediction), None)


def test_a_task_that_must_hold_nearly_all_its_heap_is_warned():
    assert "96% of its 1024M heap" in warning(Running("map", {"mapreduce.task.io.sort.mb": "970"}))
    assert not warning(Running("map", {"mapreduce.task.io.sort.mb": "900"}))


def test_a_map_is_warned_before_parquet_refuses_another_writer():
    opened = ["ParquetRecordWriterWrapper: creating real writer to write at file:/t/day=1/_tmp.0"]
    few, many = (Running("map", {"mapreduce.job.reduces": "0"}, *opened * n, xmx=GIB // 4) for n in (90, 100))
    assert not warning(few)
    assert "100 Parquet files open, and Parquet allows 128" in warning(many)


def test_what_need_not_be_used_raises_no_warning():
    hive = Running("map", {"hive.map.aggr": "true"}, "MapJoinOperator: Initializing Operator: MAPJOIN[2]")
    greedy = {
        "mapreduce.reduce.shuffle.input.buffer.percent": "1",
        "mapreduce.reduce.input.buffer.percent": "1",
    }
    shuffling = Running(
        "reduce", greedy, "Fetcher: fetcher#1 about to shuffle output of map a decomp: 9 len: 9 to MEMORY"
    )
    reducing = Running("reduce", greedy, "GroupByOperator: Initializing Operator: GBY[0]")
    for task in (hive, shuffling, reducing):
        assert task.prediction.phases[task.ledger.phase].resident > 0.95 * GIB
        assert not warning(task)


def test_pigs_split_is_read_from_the_lines_that_follow():
    task = Running("map", {}, "MapTask: Processing split: Number of splits :1")
    task.parser.feed("Total Length = 25701517")
    task.log("PigStorage: Using PigTextInputFormat")
    assert task.ledger.logged.split_bytes == 25701517
