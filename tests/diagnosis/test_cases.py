"""Real Spark runs, and event logs and texts written for the purpose, on which advice once did harm."""

import json
import re
import shlex
from pathlib import Path

import pytest
import zstandard

from tests.engines.spark.material import answer, run

CASES = Path(__file__).with_name("cases")
TEXTS = CASES.parents[1] / "inputs/fixtures"
DEATHS = {
    "collect": ("driver", "collected-results", {"spark.driver.memory": "1536m"}),
    "broadcast": (
        "driver",
        "broadcast",
        {"spark.sql.autoBroadcastJoinThreshold": "-1", "spark.driver.memory": "6912m"},
    ),
    "collect-list": ("executor", "hot-key", {"spark.executor.memory": "3g"}),
    "python-limit": ("driver", "python-workers", {"spark.executor.pyspark.memory": None}),
    "off-heap": ("driver", "off-heap-pool", {"spark.memory.offHeap.size": "1g"}),
}
FILES = [(case, path.name) for case in DEATHS for path in sorted((CASES / case).iterdir())]


def values(changes):
    return {change["key"]: change["value"] for change in changes if change["step"] == 1}


@pytest.mark.parametrize(("case", "file"), FILES)
def test_a_death_gets_one_cause_and_one_first_change_from_every_file_and_command(case, file, tmp_path):
    path, (kind, cause, changes) = CASES / case / file, DEATHS[case]
    if file.startswith("console"):  # it does not say how large the heap was
        changes = {key: value if value == "-1" else None for key, value in changes.items()}
    if (case, file) == ("collect", "events.zstd"):  # it alone says how many tasks were still to come
        changes = {"spark.driver.memory": "2816m"}
    checked, advice, failures = answer("check", path), answer("advise", path), answer("explain", path)
    (flagged,) = (task for task in checked["tasks"] if task["flagged"])
    (failure,) = failures["failures"]
    assert (flagged["kind"], flagged["cause"], failure["cause"]) == (kind, cause, cause)
    assert [values(each["changes"]) for each in (checked, flagged, advice, failure)] == [changes] * 4
    assert advice["failed"]
    assert run("check", path, "--html", tmp_path / "page.html").exit_code == 1
    assert next(iter(changes)) in re.sub(r"<.*?>", "", (tmp_path / "page.html").read_text())


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("brief-peak/events.zstd", "every 10 s"),
        ("one-reading.gz", "pollingInterval"),
        ("stopped-halfway/events.zstd", "no smaller size is safe"),
        ("stopped-halfway/run.jsonl.gz", ""),
        ("pandas-group/events.zstd", "Python workers"),
        ("pandas-group/run.jsonl.gz", "Python workers"),
        ("disk-full.gz", "disk"),
        ("pod-evicted.gz", "node ran short"),
    ],
)
def test_weak_evidence_gets_words_and_no_change(file, words):
    advice = answer("advise", CASES / file)
    assert advice["changes"] == []
    assert words in " ".join(advice["notes"])
    assert not words or "No setting needs to change" not in run("advise", CASES / file).stdout


def test_the_launcher_is_no_task():
    assert len(answer("check", CASES / "stopped-halfway/run.jsonl.gz")["tasks"]) == 1


@pytest.mark.parametrize("file", ["failed-job/events.zstd", "python-crash.gz", "disk-full.gz"])
def test_a_failed_run_is_never_cleared_or_shrunk(file):
    advice, printed = answer("advise", CASES / file), run("check", CASES / file).stdout
    assert advice["failed"]
    assert all(change["direction"] == "raise" for change in advice["changes"])
    assert not re.search("none flagged|finished", printed)


def test_a_job_that_its_driver_abandoned_fails_the_check():
    assert run("check", CASES / "failed-job/events.zstd").exit_code == 1


def test_growing_state_is_flagged_and_gets_nothing_smaller():
    advice = answer("advise", CASES / "stream-state/run.jsonl.gz")
    assert {change["direction"] for change in advice["changes"]} == {"raise"}


@pytest.mark.parametrize(
    ("file", "wanted", "unwanted"),
    [
        (
            "adaptive-partitions.gz",
            {"spark.sql.adaptive.coalescePartitions.initialPartitionNum": "8000"},
            "spark.sql.shuffle.partitions",
        ),
        ("broadcast-over-8g.gz", {"spark.sql.autoBroadcastJoinThreshold": "-1"}, "spark.driver.memory"),
        ("emr-kill.gz", {"spark.executor.memoryOverhead": "12544m"}, "spark.executor.memory"),
        ("python-crash.gz", {"spark.executor.memoryOverhead": "3328m"}, "spark.executor.memory"),
        ("resource-profile.gz", {}, "spark.executor.memory"),
        ("array.txt", {}, "spark.executor.memory"),
        ("kryo-wrapped.txt", {"spark.kryoserializer.buffer.max": None}, "spark.executor.memory"),
    ],
)
def test_only_a_setting_that_can_help_is_changed(file, wanted, unwanted):
    changes = values(answer("advise", CASES / file)["changes"])
    assert wanted.items() <= changes.items()
    assert unwanted not in changes


def test_an_executor_of_another_profile_has_that_profiles_heap():
    notes = " ".join(answer("advise", CASES / "resource-profile.gz")["notes"])
    assert "16G comes from resource profile 1" in notes


def test_each_kind_of_task_gets_its_own_count_and_size():
    failures = answer("explain", TEXTS / "map-then-reduce-big.txt.gz")["failures"]
    assert [(each["role"], each["count"], each["changes"][0]["value"]) for each in failures] == [
        ("map", 1, "2048"),
        ("reduce", 4, "8192"),
    ]


@pytest.mark.parametrize("file", ["secret-kill.txt", "secret-sqoop.txt"])
@pytest.mark.parametrize("command", ["explain", "advise", "check"])
def test_no_secret_and_no_placeholder_is_printed_as_a_flag(file, command):
    found = answer(command, TEXTS / file)
    assert "CANARY" not in json.dumps(found) + run(command, TEXTS / file).output
    assert "redacted" not in run("advise", "--flags", TEXTS / file).stdout


def test_options_that_only_look_like_secrets_are_kept():
    options = re.search(r"-Xmx64m (.*?)<", (CASES / "job-agent.xml").read_text())[1]
    flags = shlex.split(run("advise", "--flags", "--conf", CASES / "job-agent.xml").stdout)
    assert [flag for flag in flags if "java.opts" in flag] == [
        f"-Dmapreduce.map.java.opts=-Xmx832m {options}"
    ]


def test_the_same_job_ended_by_a_timeout_has_failed_and_is_no_alarm(tmp_path):
    with zstandard.open(CASES / "failed-job/events.zstd", "rt") as log:
        (path := tmp_path / "log").write_text(
            log.read().replace("SparkContext$$anon$", "util.SparkShutdownHook")
        )
    advice = answer("advise", path)
    assert (advice["failed"], advice["changes"], run("check", path).exit_code) == (True, [], 0)
