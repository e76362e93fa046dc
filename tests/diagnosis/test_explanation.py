import html
import json
import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmtop.diagnosis import catalogue
from hmtop.diagnosis.log_filter import WHOLE
from hmtop.diagnosis.log_text import lowered
from hmtop.report.diagnoses import explained as printed
from tests.diagnosis.samples import NAMED, SAMPLES, changes_of, explained, verdict_of

PREFIX = "[2024-01-01 10:00:00,001] {hook.py:93} INFO - "
MANGLED = {
    "flattened": lambda text: " ".join(text.split()),
    "escaped": lambda text: json.dumps({"diagnostics": text}),
    "escaped twice": lambda text: json.dumps(json.dumps(text)),
    "quoted": lambda text: textwrap.indent(text, "> > "),
    "behind a prefix": lambda text: textwrap.indent(text, PREFIX),
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "from a web page": lambda text: html.escape(text).replace("\t", "\xa0" * 4).replace("\n", "<br>"),
    "from syslog": lambda text: text.replace("\n", "#012").replace("\t", "#011"),
    "coloured": lambda text: "".join(f"\x1b[31m{line}\x1b[0m\n" for line in text.splitlines()),
    "wrapped by mail": lambda text: textwrap.fill(text, 72, break_long_words=False, break_on_hyphens=False),
    "lower case": lambda text: text.lower().replace("-xm", "-Xm"),
    "in a question": lambda text: f"Hi all, my job dies:\n```\n{text}```\nAny ideas? I have 64 GB of memory.",
}
FILLER = "2024-01-01 10:00:00,001 INFO [main] com.example.Progress: read another 1000 records\n"


def answer(text, sample):
    failure = explained(text)[0]
    return verdict_of(failure), changes_of(failure, sample.changes)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_text_gets_its_failure_and_its_changes(sample):
    assert answer(sample.text, sample) == (sample.verdict, sample.changes)


@pytest.mark.parametrize("mangling", MANGLED)
def test_a_mangled_text_gets_the_same_answer(mangling):
    answers = {sample.name: answer(MANGLED[mangling](sample.text), sample) for sample in SAMPLES}
    assert answers == {sample.name: (sample.verdict, sample.changes) for sample in SAMPLES}


@pytest.mark.slow
def test_a_failure_is_found_deep_in_a_large_log():
    filler = FILLER * (WHOLE // len(FILLER) + 1)
    memory = [sample for sample in SAMPLES if sample.verdict[2] != "none"]
    found = {
        sample.name: [verdict_of(each) for each in explained(filler + " " * index + sample.text)[:1]]
        for index, sample in enumerate(memory)
    }
    assert found == {sample.name: [sample.verdict] for sample in memory}


def test_every_sign_has_a_sample_and_every_cue_is_long_enough():
    text = " ".join(" ".join(sample.text.lower().split()) for sample in SAMPLES)
    patterns = [message.pattern for rule in catalogue.rules() for message in rule.messages]
    assert [pattern for pattern in patterns if not lowered(pattern).search(text)] == []
    assert [cue for cue in catalogue.cues() if len(cue) < 15] == []


def test_a_terminal_may_break_lines_inside_words():
    text = NAMED["mapreduce: heap as large as the container"]
    broken = "\n".join(line[at : at + 80] for line in text.splitlines() for at in range(0, len(line), 80))
    assert explained(broken)[0].changes == explained(text)[0].changes


@pytest.mark.parametrize("attempts", [400, pytest.param(4000, marks=pytest.mark.slow)])
def test_many_attempts_are_one_failure_with_a_count(attempts):
    text = "".join(
        f"24/01/01 10:00:00 INFO mapreduce.Job: Task Id : attempt_1700000000000_0001_m_{n:06}_0, Status"
        " : FAILED\n"
        "Error: Java heap space\nContainer killed on request. Exit code is 143\n"
        for n in range(attempts)
    )
    assert [(each.role, each.failure, each.count) for each in explained(text)] == [("map", "heap", attempts)]


def test_the_root_failure_comes_before_those_that_it_caused():
    assert [each.cause for each in explained(NAMED["spark: the root comes late"])] == [
        "off-heap",
        "fetch-failed",
    ]


@pytest.mark.parametrize("padding", [0, 2000])
def test_in_yarn_logs_each_container_has_its_own_command_line(padding):
    def container(number, flags, main, log):
        heading = f"Container: container_1700000000000_0001_01_00000{number} on node1_8041\n{'=' * 60}\n"
        launch = f'exec /bin/bash -c "$JAVA_HOME/bin/java {flags} -Djava.io.tmpdir=tmp {main} 1>out"\n'
        return (
            f"{heading}LogType:launch_container.sh\n{launch}{heading}LogType:syslog\n{FILLER * padding}{log}"
        )

    child = "org.apache.hadoop.mapred.YarnChild 192.0.2.1 4000 attempt_1700000000000_0001"
    text = (
        container(1, "-Xmx1024m", "org.apache.hadoop.mapreduce.v2.app.MRAppMaster", "")
        + container(2, "-Xmx500m", f"{child}_m_000000_0 2", "")
        + container(
            3,
            "-Xmx3000m -XX:+UseG1GC",
            f"{child}_r_000000_0 3",
            "java.lang.OutOfMemoryError: Java heap space\n",
        )
    )
    (failure,) = explained(text)
    assert (failure.role, failure.changes[0].value) == ("reduce", "-Xmx6144m -XX:+UseG1GC")


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("mapreduce: Hadoop 3 kill", "-Dmapreduce.map.memory.mb=8192"),
        ("mapreduce: sort buffer in Hadoop 1", "-Dio.sort.mb=150"),
        ("mapreduce: Pig's bag", "SET mapreduce.reduce.java.opts '-Xmx3072m -server';"),
        ("mapreduce: client lists too many files", "export HADOOP_CLIENT_OPTS=-Xmx2048m"),
        ("tez: killed", "SET hive.tez.container.size=4096;"),
        ("spark: results", "--conf spark.driver.memory=6g"),
    ],
)
def test_a_change_is_spelled_as_its_user_types_it(name, typed):
    stated = {"mapreduce.reduce.java.opts": "-Xmx1g -server", "HADOOP_CLIENT_OPTS": "-Xmx1g"}
    assert explained(NAMED[name], stated)[0].changes[0].typed == typed


def test_a_value_is_given_only_where_the_present_one_is_known():
    text = "Lost task 1.0 in stage 2.0 (TID 3, node4, executor 1): " + NAMED["spark: execution memory"]
    assert [change.value for change in explained(text)[0].changes[:2]] == [None, None]
    assert "The present spark.executor.memory" in printed(explained(text), 200)
    stated = {"spark.executor.memory": "6g", "spark.sql.shuffle.partitions": "2000"}
    assert [change.value for change in explained(text, stated)[0].changes[:2]] == ["12g", "8000"]


def test_a_heap_is_not_lowered_for_a_kill_when_it_also_ran_out():
    text = NAMED["mapreduce: heap as large as the container"] + NAMED["mapreduce: set-up"]
    changes = [(change.key, change.direction) for each in explained(text) for change in each.changes]
    assert ("mapreduce.map.java.opts", "raise") in changes
    assert ("mapreduce.map.java.opts", "lower") not in changes


@pytest.mark.parametrize(
    ("flag", "value"), [("-Ddb.password=hunter2", None), ("-Dtz=UTC", "-Xmx2048m -Dtz=UTC")]
)
def test_options_are_given_whole_or_not_at_all(flag, value):
    command = (
        f"java -Xmx1g {flag} org.apache.hadoop.mapred.YarnChild 192.0.2.1 4000 attempt_1_0001_m_000000_0 2\n"
    )
    failures = explained(command + NAMED["mapreduce: set-up"])
    assert failures[0].changes[0].value == value
    assert "hunter2" not in repr(failures)


@pytest.mark.parametrize(
    "text",
    [
        "",
        FILLER,
        "java -XX:+ExitOnOutOfMemoryError -XX:OnOutOfMemoryError=kill -Xmx1g Main",
        "Memory usage of ProcessTree 77 for container-id c: 1.0 GB of 1 GB physical memory used; 2.8 GB"
        " of 2.1 GB virtual memory used",
        "INFO mapreduce.Job: Job job_1700000000000_0001 completed successfully\nPhysical memory (bytes)"
        " snapshot=1",
        '"State": {"OOMKilled": false, "ExitCode": 0}',
    ],
)
def test_a_mention_of_memory_is_no_failure(text):
    assert explained(text) == []


@pytest.mark.parametrize(
    "piece", ["1", "\\", "a.", "Caused by: a.b.C: Java heap space at a.b.C.d(C.java:1) "]
)
def test_a_text_that_repeats_itself_is_read_to_its_end(piece):
    assert explained(piece * (20_000 // len(piece)) + " Java heap space")[0].failure == "heap"


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.sampled_from(SAMPLES), st.integers(0, 300), st.integers(0, 900), st.text(max_size=20))
def test_a_text_cut_anywhere_never_lowers_what_ran_out(sample, start, length, noise):
    failures = explained(sample.text[start : start + length] + noise)
    printed(failures, 80)
    for failure in failures:
        lowered_keys = " ".join(change.key for change in failure.changes if change.direction == "lower")
        if failure.failure == "heap":
            assert not re.search(r"opts|memory\.mb|\.memory\b(?!\.)|container", lowered_keys, re.I)
        elif failure.cause == "off-heap":
            assert not re.search(r"memory\.mb|overhead|container", lowered_keys, re.I)
        assert failure.failure != "none" or not failure.changes or failure.cause in ("unproven", "timeout")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(64, 200_000), st.integers(100, 160), st.sampled_from(["physical", "virtual"]))
def test_a_killed_container_always_grows(limit, percent, which):
    used = limit * percent // 100
    text = (
        f"attempt_1700000000000_0001_r_000000_0, Status : FAILED is running beyond {which} memory"
        " limits. Current usage:"
        f" {used} MB of {limit} MB physical memory used; {used * 2} MB of {limit * 2} MB virtual memory used."
    )
    change = explained(text)[0].changes[0]
    assert change.key == "mapreduce.reduce.memory.mb"
    assert int(change.value) > used


@pytest.mark.parametrize(
    "text",
    [
        " 162:             8            256  java.lang.OutOfMemoryError",
        " 486:             1             32  [Ljava.lang.OutOfMemoryError; (java.base@17)",
        "[Loaded java.lang.OutOfMemoryError from /usr/lib/jvm/jre/lib/rt.jar]",
        "[0.031s][info][class,load] java.lang.OutOfMemoryError source: shared objects file",
        "} catch (OutOfMemoryError error) {",
    ],
)
def test_the_name_of_the_errors_class_is_no_memory_failure(text):
    assert all(each.failure == "none" for each in explained(text))


@pytest.mark.parametrize(
    "text", ["Kryo serialization failed: Buffer overflow. Available: 0", "MapJoinMemoryExhaustionException"]
)
def test_a_change_that_holds_whichever_jvm_died_has_no_condition(text):
    failure = explained(text)[0]
    assert (failure.role, failure.changes[0].only_for) == ("unknown", None)
