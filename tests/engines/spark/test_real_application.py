"""One short application on real Spark: its executor caches, then leaks until it dies."""

import json
import re

import pytest

from hmtop.demo.build import find_jdk
from hmtop.demo.spark.install import compile_applications, install
from hmtop.demo.spark.submit import APPLICATIONS, SKIP_VERIFYING, scratch_spark
from hmtop.monitor.monitor import Monitor
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from hmtop.text import MIB
from hmtop.trace.reader import read_events
from hmtop.trace.writer import TraceWriter
from tests.engines.spark.material import answer, run

pytestmark = pytest.mark.timeout(1200)  # the first run fetches Spark

SETTINGS = {
    "spark.app.name": "short-leak",
    "spark.executor.memory": "512m",
    "spark.executor.extraJavaOptions": (
        f"{SKIP_VERIFYING} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dkey=hunter2"
    ),
    "spark.hadoop.fs.s3a.access.key": "hunter2",
    "spark.eventLog.enabled": "true",
    "spark.default.parallelism": 12,
    **{
        f"spark.demo.{name}": value
        for name, value in {"cached": 60, "mb": 600, "seconds": 25, "width": 8000}.items()
    },
}


@pytest.fixture(scope="module")
def folder(maven, tmp_path_factory):
    folder, jdk = tmp_path_factory.mktemp("spark"), find_jdk()
    (folder / "events").mkdir()
    words = ["--master", "local-cluster[1,1,512]", "--class", APPLICATIONS]
    words += [str(compile_applications(install(jdk), jdk)), "leak"]
    with scratch_spark(install(jdk), jdk) as spark:
        driver = spark.submit(
            words, SETTINGS | {"spark.eventLog.dir": folder / "events"}, folder / "console.log"
        )
        with Node(Watch(pids=(driver.pid,))) as node, TraceWriter(folder / "trace.jsonl") as writer:
            node.follow(driver.pid)
            for events in node.ticks():
                writer.write(events)
                if driver.poll() is not None:
                    break
    return folder


def by_executor(path):
    return {task["executor"]: task for task in answer("check", path)["tasks"]}


def test_the_leak_is_flagged_before_it_kills_and_the_driver_is_not(folder):
    tasks = by_executor(folder / "trace.jsonl")
    application = re.search(r"app ID (\S+)", (folder / "console.log").read_text())[1]
    assert {(tasks[name]["job_id"], tasks[name]["job_name"]) for name in ("0", "driver")} == {
        (application, "short-leak")
    }
    alerts = [alert["code"] for alert in tasks["0"]["alerts"]]
    assert alerts[0] != "out-of-memory"  # which may not follow: a full heap can be too full to log
    assert (tasks["0"]["cause"], tasks["driver"]["alerts"]) == ("accumulation", [])


def test_the_prediction_has_the_cache_and_spark_s_own_unified_memory(folder):
    (monitor := Monitor()).feed_all(read_events(folder / "trace.jsonl"))
    task = next(task for task in monitor.summaries() if task.view.name == "exec-0")
    stated = (f"-D{key}={value}" for key, value in SETTINGS.items())
    assert (
        task.inputs.counters["UNIFIED"]
        == answer("predict", "--engine", "spark", *stated)["executor"]["unified"]
    )
    assert task.inputs.peak_storage == pytest.approx(60 * MIB, rel=0.1)


def test_the_event_log_tells_of_the_same_death(folder):
    assert [alert["code"] for alert in by_executor(folder / "events")["0"]["alerts"]] == ["out-of-memory"]


def test_advice_and_the_report(folder):
    assert json.loads(run("advise", folder / "trace.jsonl", "--json").stdout)["needs_code_change"]
    run("check", folder / "trace.jsonl", "--html", folder / "report.html")
    assert "exec-0" in (folder / "report.html").read_text()


def test_no_secret_is_recorded(folder):
    trace = (folder / "trace.jsonl").read_text()
    assert "spark.executor.memory" in trace and "hunter2" not in trace
