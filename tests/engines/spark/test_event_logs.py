import gzip
import json
import zipfile

import pytest
import zstandard

from hmtop.diagnosis.facts import memory_failure
from hmtop.engines.spark.eventlog.entries import Thrown
from hmtop.engines.spark.eventlog.outcome import Outcome
from hmtop.text import GIB
from tests.engines.spark.material import FIXTURES, answer, events_of, run, text_of, written

APP = "app-20261229053437-0000"


def rows(path):
    names = ("executor", "job_name", "max_heap_used", "verdict")
    return sorted(tuple(task[name] for name in names) for task in answer("check", path)["tasks"])


def task_ends(events):
    return [event for event in events if event["Event"] == "SparkListenerTaskEnd"]


def test_each_executor_is_a_task_with_its_peak():
    ends, tasks = task_ends(events_of("cache-4")), answer("check", FIXTURES / "cache-4.zstd")["tasks"]
    assert sorted((task["engine"], task["executor"], task["job_id"]) for task in tasks) == [
        ("spark", n, APP) for n in "01"
    ]
    for task in tasks:
        own = [end for end in ends if end["Task Info"]["Executor ID"] == task["executor"]]
        assert task["max_heap_used"] == max(end["Task Executor Metrics"]["JVMHeapMemory"] for end in own)


@pytest.mark.parametrize(("used", "shown"), [(767 << 20, 767 << 20), (0, None)])
def test_a_high_peak_flags_nothing_and_a_zero_is_a_gap(tmp_path, used, shown):
    for end in task_ends(events := events_of("cache-4")):
        end["Task Executor Metrics"]["JVMHeapMemory"] = used
    assert run("check", written(tmp_path, events)).exit_code == 0
    assert {row[2:] for row in rows(written(tmp_path, events))} == {(shown, "unknown")}


def test_an_executor_that_ran_out_of_memory_is_flagged():
    result = run("check", FIXTURES / "leak-4.zstd", "--json")
    (task,) = json.loads(result.stdout)["tasks"]
    assert (result.exit_code, [alert["code"] for alert in task["alerts"]]) == (1, ["out-of-memory"])
    assert "spark.executor.memory=1536m" in run("advise", FIXTURES / "leak-4.zstd", "--flags").stdout


def _rolling(folder, text):
    lines = text.splitlines(keepends=True)
    (folder := folder / f"eventlog_v2_{APP}").mkdir()
    (folder / f"appstatus_{APP}").touch()
    for part in range(11):  # the tenth sorts before the second by name
        own = lines[part * len(lines) // 11 : (part + 1) * len(lines) // 11]
        (folder / f"events_{part + 1}_{APP}.zstd").write_bytes(b"".join(map(zstandard.compress, own)))
    return folder


def _zipped(folder, text):
    rolling = _rolling(folder, text)
    with zipfile.ZipFile(folder / "eventLogs.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in rolling.iterdir():
            archive.write(file, file.relative_to(folder))
    return folder / "eventLogs.zip"


def _single(change):
    def write(folder, text):
        (folder / APP).write_bytes(change(text))
        return folder / APP

    return write


@pytest.mark.parametrize(
    "pack",
    [
        *(_rolling, _zipped, lambda folder, text: _rolling(folder, text).parent),
        *map(
            _single, (bytes, gzip.compress, lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\r\n"))
        ),
    ],
)
def test_every_container_gives_the_same(tmp_path, pack):
    assert rows(pack(tmp_path, text_of("cache-4"))) == rows(FIXTURES / "cache-4.zstd")


@pytest.mark.parametrize("suffix", ["", ".zstd"])
def test_a_log_in_progress(tmp_path, suffix):
    text = text_of("cache-4")
    data = b"".join(map(zstandard.compress, text.splitlines(keepends=True))) if suffix else text
    (path := tmp_path / f"{APP}{suffix}.inprogress").write_bytes(data[: len(data) // 2])
    result = run("check", path, "--json")
    assert (result.exit_code, len(json.loads(result.stdout)["tasks"])) == (0, 2)
    assert "still running" in result.output


@pytest.mark.parametrize(
    ("codec", "start"), [("lz4", b"LZ4Block%"), ("snappy", b"\x82SNAPPY\0"), ("lzf", b"ZV\1")]
)
def test_damage_is_named(tmp_path, codec, start):
    (path := tmp_path / APP).write_bytes(start + bytes(range(200)))
    result = run("check", path)
    assert result.exit_code == 2 and "damaged" in result.stderr


def test_secrets_stay_out_of_an_imported_trace(tmp_path):
    events = events_of("leak-4")
    stated = next(event for event in events if "Spark Properties" in event)["Spark Properties"]
    stated |= {"spark.x.url": "jdbc:x?password=hunter2", "spark.executor.extraJavaOptions": "-Dkey=hunter2"}
    task_ends(events)[-1]["Task End Reason"]["Loss Reason"] += " java.lang.OutOfMemoryError: row hunter2"
    assert run("import", written(tmp_path, events), "-o", tmp_path / "t.jsonl").exit_code == 0
    trace = (tmp_path / "t.jsonl").read_text()
    assert "spark.executor.memory" in trace and "hunter2" not in trace


@pytest.mark.parametrize(
    ("reason", "death"),
    [
        (
            "Container killed by YARN for exceeding memory limits. 5.5 GB of 5 GB physical memory used.",
            ("killed", "physical"),
        ),
        ("Container killed by YARN for exceeding virtual memory limits.", ("killed", "virtual")),
        (
            "The executor with id 2 exited with exit code 137.\n\t termination reason: OOMKilled",
            ("killed", "physical"),
        ),
        ("Container marked as failed. Exit status: 52.", ("out_of_memory", "Exit status: 52")),
        (
            "Exit status: 143.\n# java.lang.OutOfMemoryError: Java heap space",
            ("out_of_memory", "Java heap space"),
        ),
        ("Exit status: 143. -XX:OnOutOfMemoryError='kill %p' ", None),
        ("Container killed on request. Exit code is 137", None),
        ("Executor heartbeat timed out after 130000 ms", None),
        ("Executor killed by driver.", None),
    ],
)
def test_why_an_executor_was_lost(reason, death):
    found = (failure := memory_failure(reason, "spark")) and failure.fact
    assert (found and (found.code, found.text)) == death
    assert "5.5" not in reason or found.values == {"used": 11 * GIB // 2, "limit": 5 * GIB}


@pytest.mark.parametrize(
    ("message", "drivers"),
    [
        ("Job aborted due to stage failure: Lost task 1.0: java.lang.OutOfMemoryError", False),
        ("stage failure: Total size of serialized results is bigger than spark.driver.maxResultSize", True),
        ("java.lang.OutOfMemoryError: Metaspace", True),
        ("Job 3 cancelled part of cancelled job group", False),
    ],
)
def test_whose_error_a_failed_job_tells_of(message, drivers):
    outcome = Outcome()
    outcome.job_failed(0, Thrown(message=message), whole_job=True)
    assert outcome.died("driver") == drivers


def test_an_executor_that_went_silent_is_not_flagged_and_not_shrunk(tmp_path):
    silence = text_of("leak-4").replace(
        b"Command exited with code 52", b"Executor heartbeat timed out after 130595 ms"
    )
    (path := tmp_path / APP).write_bytes(silence)
    (task,) = answer("check", path)["tasks"]
    assert (task["flagged"], task["ending"], task["findings"][-1]["code"]) == (False, "failed", "went-silent")
    assert answer("advise", path)["changes"] == []


def test_six_tasks_that_filled_a_heap_together_under_spark_3():
    (task,) = answer("check", FIXTURES / "cores-35.zstd")["tasks"]
    assert (task["ending"], task["cause"]) == ("out-of-memory", "too-many-cores")
    assert "--conf spark.executor.cores=2" in run("advise", FIXTURES / "cores-35.zstd", "--flags").stdout


@pytest.mark.parametrize("name", ["python-group", "code-wide-parquet"])
def test_an_imported_log_opens_whole(name, tmp_path):
    trace = tmp_path / "run.jsonl.gz"
    assert run("import", FIXTURES / f"{name}.zstd", "-o", trace).exit_code == 0
    assert answer("check", trace)["warnings"] == []
