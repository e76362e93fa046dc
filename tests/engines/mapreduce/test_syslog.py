import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.events.jvm import Counters
from hmtop.formats.tasklog.parser import MAX_FRAMES
from tests.engines.mapreduce.tasks import syslog_parser
from tests.formats.mangling import mangled, survives_a_trace

FIXTURES = Path(__file__).parents[2] / "formats/fixtures/tasklog"
OOM = "java.lang.OutOfMemoryError"


def entry(logger, message, level="INFO"):
    return f"2024-05-06 07:08:09,123 {level} [a [busy] thread] org.apache.hadoop.mapred.{logger}: {message}\n"


def parse(text, parser=None):
    parser = parser or syslog_parser("jvm", utc_offset=0)
    return [fact for line in text.splitlines() for fact in parser.feed(line, now=5.0)] + parser.flush()


def codes(text):
    return [fact.code for fact in parse(text) if not isinstance(fact, Counters)]


def test_a_local_job_gives_each_attempt_with_its_phases_and_counters():
    parser = syslog_parser("jvm")
    facts = parse((FIXTURES / "local.log").read_text(), parser)
    counters = [fact.values for fact in facts if isinstance(fact, Counters)]
    facts = [fact for fact in facts if not isinstance(fact, Counters)]
    assert [fact.text[-10:] for fact in facts if fact.code == "attempt"] == [
        "m_000000_0",
        "m_000001_0",
        "r_000000_0",
    ]
    assert [fact.code for fact in facts[:11]] == [
        *("attempt", "split", "sort_buffer", "buffer_ready", "collector", "flush"),
        *("spill_start", "spill_size", "spill_size", "spill_end", "done"),
    ]
    # The log's own arithmetic agrees with Hadoop's counters.
    assert facts[7].values == {"bytes": counters[0]["MAP_OUTPUT_BYTES"]}
    assert facts[8].values == {"records": counters[0]["MAP_OUTPUT_RECORDS"]}
    segments = [fact.values["bytes"] for fact in facts if fact.code == "segment"]
    assert sum(segments) + 4 * len(segments) == counters[2]["REDUCE_SHUFFLE_BYTES"]
    assert [fact for fact in facts if fact.code == "shuffle_used"][-1].values["committed"] == sum(segments)


def test_uber_tasks_are_named_in_the_order_they_run():
    facts = parse((FIXTURES / "yarn-logs-uber.txt").read_text())
    named = [fact.text[-10:] for fact in facts if getattr(fact, "code", "") == "attempt"]
    assert named == ["m_000000_0", "m_000001_0", "r_000000_0"]


@pytest.mark.parametrize(
    ("logger", "message", "code", "values"),
    [
        ("MapTask", "Processing split: Paths:/a:0+12,/b:100+30InputFormatClass: X", "split", {"bytes": 42}),
        ("MapTask", "Processing split: HBase table split(t, a, b)", "split", {}),
        ("MapTask", "Spilling map output: buffer full= true", "spill_start", {}),
        ("MapTask", "bufstart = 90; bufend = 20; bufvoid = 100", "spill_size", {"bytes": 30}),
        ("MapTask", "kvstart = 8; kvend = 3; length = 10", "spill_size", {"records": 5}),
        (
            "ReduceTask",
            "Shuffling 9 bytes (13 raw bytes) into Local-FS",
            "segment",
            {"bytes": 9, "in_memory": 0},
        ),
        ("ReduceTask", "In-memory merge complete: 2 files left.", "final_merge", {"in_memory": 2}),
        ("ReduceTask", "attempt_1_1_r_0_0 Merge of the 4 files in-memory complete.", "memory_merge_end", {}),
        (
            "MergeManagerImpl",
            "Keeping 2 segments, 77 bytes in memory for intermediate, on-disk merge",
            "kept",
            {"segments": 2, "bytes": 77},
        ),
    ],
)
def test_messages_of_other_versions(logger, message, code, values):
    (fact,) = parse(entry(logger, message))
    assert (fact.code, fact.values) == (code, values)


@pytest.mark.parametrize(
    "head",
    [
        "2024-05-06 07:08:09,000 INFO org.apache.hadoop.mapred.MapTask:",
        "24/05/06 07:08:09 INFO mapred.MapTask:",
        "2024-05-06T07:08:09,000  INFO [main] mapred.MapTask:",
        "2024-05-06 07:08:09,000 [INFO] [TezChild] |mapred.MapTask|:",
    ],
)
def test_layouts_and_zone(head):
    (fact,) = parse(f"{head} Finished spill 3\r\n", syslog_parser("jvm", utc_offset=8 * 3600))
    assert (time.strftime("%F %T", time.gmtime(fact.t)), fact.values) == ("2024-05-05 23:08:09", {"index": 3})


@pytest.mark.parametrize(
    "text",
    [
        f"{OOM}: Java heap space",
        f'Exception in thread "main" {OOM}: Java heap space',
        f"Terminating due to {OOM}: Java heap space",
        f"# {OOM}: Java heap space",
        entry("YarnChild", f"Error running child : {OOM}: Java heap space", "FATAL"),
        entry("LocalJobRunner", "job_local1_0001", "WARN") + f"java.lang.Exception: {OOM}: Java heap space",
        entry("YarnChild", "Exception running child : a.ShuffleError", "WARN")
        + f"\tat a.B.c(B.java:1)\nCaused by: {OOM}: Java heap space",
        entry("Job", " map 0% reduce 0%") + f'Exception in thread "main" {OOM}: Java heap space',
    ],
)
def test_an_error_that_this_jvm_threw(text):
    assert [fact.text for fact in parse(text) if fact.code == "out_of_memory"] == ["Java heap space"]


@pytest.mark.parametrize(
    "text",
    [
        "Picked up JAVA_TOOL_OPTIONS: -XX:+HeapDumpOnOutOfMemoryError -XX:OnOutOfMemoryError=kill",
        entry("YarnChild", "options: -XX:+ExitOnOutOfMemoryError", "WARN"),
        entry("MyMapper", f"read the record: {OOM}: Java heap space"),
        entry("MyMapper", f"skipping a line that mentions {OOM}", "WARN"),
        f"host7\t{OOM}: Java heap space\t12",
        f"{OOM}Handler is installed",
        entry("DFSClient", f"failed: org.apache.hadoop.ipc.RemoteException: {OOM}: Metaspace", "WARN"),
        entry("TaskAttemptListenerImpl", f"Task: attempt_1_1_m_0_0 - exited : {OOM}: Metaspace", "ERROR"),
        entry("TaskAttemptImpl", "Diagnostics report: Error: a.Error") + f"Caused by: {OOM}: Metaspace",
        entry("Job", "Task Id : attempt_1_1_m_0_0, Status : FAILED")
        + f"Last 4096 bytes of stderr :\nException: {OOM}\nHalting due to Out Of Memory Error...",
        "Container killed on request. Exit code is 143",
    ],
)
def test_a_mention_is_no_failure(text):
    assert codes(text) == []


def test_frames_are_kept_without_modules_up_to_a_limit():
    trace = "\tat java.base/java.util.Arrays.copyOf(Arrays.java:3537)\n" + "\tat a.B.c(B.java:1)\n" * 1000
    (fact,) = parse(f"{OOM}: Java heap space: failed reallocation\n{trace}")
    assert (fact.t, fact.text, len(fact.frames)) == (5.0, "Java heap space", MAX_FRAMES)
    assert fact.frames[0] == "java.util.Arrays.copyOf(Arrays.java:3537)"


def test_a_repeated_error_is_reported_once():
    assert codes(f"{OOM}: Metaspace\n" * 500) == ["out_of_memory"]


def test_no_free_text_is_kept():
    facts = parse(
        entry("MapTask", "Processing split: s3a://key:hunter2@bucket/x:0+5")
        + entry("YarnChild", f"Error running child : {OOM}: password hunter2", "FATAL")
        + "\tat jdbc:mysql://u:hunter2@db\n"
        + entry("Task", "Final Counters for attempt_1_1_m_0_0: Counters: 2")
        + "\t\thunter2=7\n\t\tMap output bytes=9\n"
    )
    assert len(facts) == 4 and "hunter2" not in repr(facts)


@pytest.mark.parametrize("name", ["local.log", "yarn-logs.txt"])
@given(data=st.data())
def test_fuzz(name, data):
    assert survives_a_trace(parse(data.draw(mangled(FIXTURES / name))))


@pytest.mark.parametrize("filler", ["[", "] ", "9", "a.Error: ", ":1+", "a/"])
def test_a_huge_line_takes_no_longer_than_its_length(filler):
    heads = (
        "",
        "2024-05-06 07:08:09,123 INFO [",
        entry("MapTask", "Processing split: ").strip(),
        f"{OOM}\nat ",
    )
    for head in heads:
        assert len(parse(head + filler * 5000 + f" x{OOM}" + filler * 500_000)) <= 1
