"""Over many runs and settings: nothing shrinks without a bound on the peak, and flags lose nothing."""

import shlex

from hypothesis import given, settings
from hypothesis import strategies as st

from hmtop.diagnosis.sizer import Containers, Need, Sizes, size_for
from hmtop.engines.advisor import advise_run
from hmtop.jvm.options import words_of
from hmtop.sizes import parse_size
from hmtop.text import GIB, MIB
from tests.diagnosis.samples import NAMED
from tests.engines.spark.material import answer, run, written
from tests.monitor.script import Script

seeded = settings(max_examples=60, deadline=None, derandomize=True)
T = 1_700_000_000_000
POLLING = "spark.executor.metrics.pollingInterval"
FAULTS = ("job failed", "cancelled", "open job", "no end", "exit code", "lost", "damaged", "unread", "python")
OTHERS = ["-server", "-XX:+UseG1GC", "-Dzone='a b'", "-Djava.security.auth.login.config=jaas.conf", "-Xss2m"]


def application(stated, used, faults=(), error=None):
    """Two executors, each with one task."""
    stage = {"Stage ID": 1, "RDD Info": [{"Name": "PythonRDD" if "python" in faults else "ShuffledRDD"}]}
    events = [
        {"Event": "SparkListenerEnvironmentUpdate", "Spark Properties": {"spark.master": "yarn"} | stated},
        {"Event": "SparkListenerApplicationStart", "App ID": "application_1_0001", "Timestamp": T},
        {"Event": "SparkListenerJobStart"},
        {"Event": "SparkListenerStageSubmitted", "Stage Info": stage},
    ]
    for name in "12":
        thrown = {"Reason": "ExceptionFailure", "Full Stack Trace": error}
        events.append(
            {
                "Event": "SparkListenerTaskEnd",
                "Stage ID": 1,
                "Task Info": {"Executor ID": name, "Finish Time": T + 5000},
                "Task End Reason": thrown if error else {"Reason": "Success"},
                "Task Executor Metrics": {"JVMHeapMemory": 0 if "unread" in faults and name == "2" else used},
            }
        )
    messages = {"job failed": "java.io.IOException: no such table", "cancelled": "Job 0 cancelled"}
    result = next(({"Exception": {"Message": messages[each]}} for each in faults if each in messages), {})
    lost = {"Executor ID": "1", "Removed Reason": "worker lost", "Timestamp": T + 6000}
    events += [{"Event": "SparkListenerJobEnd", "Job Result": result}] * ("open job" not in faults)
    events += [{"Event": "SparkListenerExecutorRemoved"} | lost] * ("lost" in faults)
    events += ["damaged"] * ("damaged" in faults)
    end = {
        "Event": "SparkListenerApplicationEnd",
        "Timestamp": T + 9000,
        "ExitCode": 0 + ("exit code" in faults),
    }
    return events + [end] * ("no end" not in faults)


@seeded
@given(
    st.sampled_from(["8g", "20g", "64g"]),
    st.integers(50, 2000),
    st.sampled_from([None, "0", "100ms", "1s", "5s", "10000"]),
    st.lists(st.sampled_from(FAULTS), max_size=2),
)
def test_an_event_log_shrinks_only_if_it_polled_a_whole_success(tmp_path_factory, heap, mb, polling, faults):
    stated = {"spark.executor.memory": heap} | ({POLLING: polling} if polling else {})
    path = written(tmp_path_factory.mktemp("log"), application(stated, mb * MIB, faults))
    changes = {each["key"]: each for each in answer("advise", path)["changes"]}
    smaller = changes.get("spark.executor.memory")
    assert bool(smaller) == (polling in ("100ms", "1s") and not faults)
    if smaller:
        assert 1.5 * mb * MIB <= parse_size(smaller["value"]) < parse_size(heap)
        assert changes["spark.executor.memoryOverhead"]["direction"] == "set"


@seeded
@given(st.sampled_from([None, "late", "slow", "gap", "unfinished", "more maps"]), st.integers(120, 200))
def test_a_recording_shrinks_only_if_it_saw_every_task_whole(fault, live):
    stated = {"mapreduce.reduce.shuffle.parallelcopies": "5", "mapreduce.map.java.opts": "-Xmx900m"}
    stated["mapreduce.job.maps"] = "2" if fault == "more maps" else "1"
    task = Script(settings=stated, container=8192).sample(60 if fault == "late" else 1).log("buffer_ready")
    for number in range(10):
        task.t += {"slow": 3, "gap": 20 * (number == 5)}.get(fault, 0)
        task.young(110, eden_used=live - 110)
    (task if fault == "unfinished" else task.log("done")).exit()
    changes = advise_run(task.monitor.summaries(), task.monitor.assumptions).changes
    assert any(change.direction == "lower" for change in changes) == (fault is None)


@seeded
@given(
    st.sampled_from(["exceeded", "estimated"]),
    st.tuples(*[st.integers(0, 80 * GIB)] * 4),
    st.tuples(st.integers(MIB, 64 * GIB), st.integers(0, 16 * GIB)),
    st.tuples(st.booleans(), st.sampled_from([MIB, GIB]), st.none() | st.integers(GIB, 64 * GIB)),
)
def test_the_sizer_makes_nothing_smaller_without_a_bound(strength, need, now, containers):
    sizes = size_for(Need(strength, *need), now := Sizes(*now), Containers(*containers))
    assert sizes.heap >= now.heap
    assert sizes.container >= now.container


@seeded
@given(st.lists(st.sampled_from(OTHERS), unique=True), st.integers(200, 6000), st.booleans())
def test_hadoops_flags_parse_back_to_the_settings_and_the_changes(tmp_path_factory, others, heap, direct):
    path = tmp_path_factory.mktemp("job") / "console.txt"
    path.write_text(
        NAMED["mapreduce: set-up"].replace(
            "Java heap space", "Direct buffer memory" if direct else "Java heap space"
        )
    )
    options = " ".join([f"-Xmx{heap}m", *others])
    stated = [f"-Dmapreduce.map.java.opts={options}", f"-Dmapreduce.map.memory.mb={heap + 300}"]
    flags = shlex.split(run("advise", path, "--flags", *stated).stdout)
    parsed = dict(flag[2:].split("=", 1) for flag in flags)
    assert parsed == {each["key"]: each["value"] for each in answer("advise", path, *stated)["changes"]}
    assert [word for word in words_of(parsed["mapreduce.map.java.opts"]) if word in OTHERS] == others
    maps = [each for each in answer("predict", *stated, *flags)["findings"] if each["severity"] == "error"]
    assert maps == []


@seeded
@given(st.lists(st.sampled_from(OTHERS), unique=True), st.booleans())
def test_sparks_flags_leave_every_option_in_force(tmp_path_factory, others, told):
    key, error = "spark.executor.extraJavaOptions", "java.lang.OutOfMemoryError: Direct buffer memory"
    stated = {"spark.executor.memory": "4g", key: " ".join(others)}
    path = written(tmp_path_factory.mktemp("log"), application(stated, GIB, error=error))
    words = shlex.split(run("advise", path, "--flags", *[f"-D{key}={stated[key]}"] * told).stdout)
    assert set(words[::2]) == {"--conf"}
    after = stated | dict(word.split("=", 1) for word in words[1::2])
    assert [word for word in words_of(after[key]) if word in OTHERS] == others
    assert "-XX:MaxDirectMemorySize=8192m" in " ".join(after.values())


def advised(folder, stated=None, hadoop=None, session=None, parents=(0,)):
    error = "org.apache.spark.memory.SparkOutOfMemoryError: Unable to acquire 65536 bytes of memory, got 0"
    events = application(stated or {}, GIB, error=error)
    events[0]["Hadoop Properties"], events[3]["Properties"] = hadoop, session
    events[3]["Stage Info"]["Parent IDs"] = parents
    events.insert(0, {"Event": "SparkListenerLogStart", "Spark Version": "3.5.6"})
    return {each["key"]: each["value"] for each in answer("advise", written(folder, events))["changes"]}


def test_partitions_follow_what_the_code_has_set(tmp_path):
    key = "spark.sql.shuffle.partitions"
    assert [advised(tmp_path, session=each)[key] for each in ({}, {key: "4000"})] == ["800", "16000"]


def test_a_stage_that_reads_no_shuffle_gets_smaller_inputs(tmp_path):
    assert advised(tmp_path, parents=[]).keys() == {
        "spark.executor.memory",
        "spark.sql.files.maxPartitionBytes",
    }


def test_no_executor_is_larger_than_yarn_grants(tmp_path):
    limit, key = {"yarn.scheduler.maximum-allocation-mb": "12288"}, "spark.executor.memory"
    heap = parse_size(advised(tmp_path, {key: "8g"}, limit)[key])
    assert 10 * GIB < heap <= 12 * GIB / 1.1
    assert key not in advised(tmp_path, {key: "10g"}, limit)
