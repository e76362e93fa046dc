"""The plugin on real Spark. One driver runs two applications: one that scales, and then one that leaks."""

import contextlib
import json
import re
import shutil
import subprocess
import sys
import time
from itertools import pairwise

import httpx
import psutil
import pytest

from hmtop.demo.build import find_jdk
from hmtop.demo.spark.install import compile_applications, install
from hmtop.demo.spark.submit import APPLICATIONS, LIGHT_DRIVER, SKIP_VERIFYING, scratch_spark, ui_address
from hmtop.engines.spark.plugin.logged import EVENT
from hmtop.events.jvm import Attempt, Sample
from hmtop.feeds.recordings import load
from hmtop.model.assumptions import Assumptions
from hmtop.text import MIB
from hmtop.trace.reader import read_events
from tests import commands
from tests.engines.spark.material import answer, run
from tests.plugin_jobs import flags, found, programs, submitted
from tests.probe.test_family import WORKER, site_of

pytestmark = pytest.mark.timeout(1200)  # the first run fetches Spark

SETTINGS = {
    "spark.executor.memory": "512m",
    "spark.executor.extraJavaOptions": (
        f"{SKIP_VERIFYING} -XX:TieredStopAtLevel=1 -XX:+UseG1GC -Dkey=hunter2 -XX:ErrorFile=/tmp/hunter2"
    ),
    "spark.hadoop.fs.s3a.access.key": "hunter2",
    "spark.eventLog.compress": "false",
    "spark.eventLog.rolling.enabled": "false",
    "spark.demo.width": 8000,
}
SCALING = (
    "cache spark.app.name=scaling spark.ui.enabled=false spark.default.parallelism=2 spark.demo.mb=40"
    " spark.demo.passes=1 spark.demo.rest=3 spark.demo.unpersist=1 spark.dynamicAllocation.enabled=true"
    " spark.dynamicAllocation.initialExecutors=1 spark.dynamicAllocation.executorIdleTimeout=1s"
    " spark.dynamicAllocation.cachedExecutorIdleTimeout=1s"
)
LEAK = "leak spark.app.name=leak spark.default.parallelism=24 spark.demo.mb=600 spark.demo.seconds=22"


def wait_for(condition, process):
    while not (result := condition()):
        assert process.poll() is None
        time.sleep(0.2)
    return result


def ps_with_executor(console):
    """None while only the driver has reported: an executor's first sample may come after its first task."""
    printed = run("ps", "--spark", ui_address(console), "--json").stdout
    return printed if {task["executor"] for task in json.loads(printed)["tasks"]} > {"driver"} else None


def ports_below(driver, but):
    """`but` is an application whose last executor may still be on its way out."""
    for child in psutil.Process(driver.pid).children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            if but not in child.cmdline():
                yield from (each for each in child.net_connections() if each.status == "LISTEN")


@pytest.fixture(scope="module")
def spark(maven):
    with scratch_spark(install(find_jdk()), find_jdk()) as spark:
        yield spark


@pytest.fixture(scope="module")
def folder(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    words = [*flags(), "--master", "local-cluster[1,1,512]", "--class", APPLICATIONS]
    words += [compile_applications(install(spark.jdk), spark.jdk), *f"{SCALING} then {LEAK}".split()]
    console = folder / "console.log"
    with submitted(spark, folder, words, SETTINGS) as driver:
        wait_for(lambda: b"Starting task" in console.read_bytes().partition(b"outcome scaling")[2], driver)
        with commands.running("record", "--spark", ui_address(console), "-o", folder / "live.jsonl") as live:
            (folder / "ps.json").write_text(wait_for(lambda: ps_with_executor(console), driver))
            earlier = re.search(r"outcome scaling (\S+)", console.read_text(errors="replace"))[1]
            (folder / "ports").write_text(str(len(list(ports_below(driver, but=earlier)))))
            assert live.wait(300) == 0  # by itself, once the application has ended
    for name, log in zip(("scaling", "leak"), sorted((folder / "events").glob("app-*")), strict=True):
        shutil.copy(log, folder / name)
    return folder


def by_executor(path):
    return {task["executor"]: task for task in answer("check", path)["tasks"]}


@pytest.mark.parametrize("source", ["leak", "live.jsonl"])
def test_the_leak_is_flagged_before_it_kills_and_the_driver_is_not(folder, source):
    tasks = by_executor(folder / source)
    alerts = [alert["code"] for alert in tasks["0"]["alerts"]]
    assert alerts[0] != "out-of-memory"
    assert (tasks["0"]["cause"], tasks["0"]["job_name"]) == ("accumulation", "leak")
    assert (tasks["driver"]["verdict"], tasks["driver"]["alerts"]) == ("ok", [])


def test_executors_that_come_and_go_are_each_covered_to_their_end(folder):
    tasks = {task.view.name: task for task in load([folder / "scaling"], Assumptions()).summaries()}
    assert {"exec-0", "exec-1", "driver"} <= tasks.keys()
    assert {(task.view.verdict, task.view.ending, task.view.problems) for task in tasks.values()} == {
        ("ok", "done", ())
    }
    assert tasks["exec-0"].view.last_seen < tasks["exec-1"].view.first_seen
    assert tasks["exec-0"].inputs.peak_storage == pytest.approx(40 * MIB, rel=0.3)


def test_ps_and_record_need_only_the_address(folder):
    tasks = {task["executor"]: task for task in json.loads((folder / "ps.json").read_text())["tasks"]}
    assert {(task["source"], task["rss"] > 0) for task in tasks.values()} == {("plugin", True)}
    assert tasks["0"]["max_heap"] == 512 * MIB
    events = list(read_events(folder / "live.jsonl"))
    key = next(event.jvm for event in events if isinstance(event, Attempt) and event.attempt.endswith("/0"))
    times = [event.t for event in events if isinstance(event, Sample) and event.jvm == key]
    steps = sorted(after - before for before, after in pairwise(times))
    assert len(steps) > 10 and steps[len(steps) // 2] < 1.2


def test_the_report_has_its_chart(folder):
    run("check", folder / "leak", "--html", folder / "report.html")
    assert re.search(r"(?s)exec-0.*<svg.*<path", (folder / "report.html").read_text())


def test_it_sends_no_secret_and_opens_no_port(folder):
    sent = [line for line in (folder / "leak").read_text().splitlines() if EVENT in line]
    assert "-XX:+UseG1GC" in "".join(sent)
    assert "hunter2" not in "".join(sent) + (folder / "live.jsonl").read_text()
    assert (folder / "ports").read_text() == "1"  # the executor's block manager


def test_a_history_server_without_the_jar_shows_the_application_and_keeps_the_observations(spark, folder):
    options = [f"-Dspark.history.fs.logDirectory={(folder / 'events').as_uri()}", "-Dspark.history.ui.port=0"]
    command = [spark.jdk.java, *LIGHT_DRIVER.split(), *options, "-cp", f"{spark.home}/jars/*"]
    log = folder / "history.log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            [*command, "org.apache.spark.deploy.history.HistoryServer"], env=spark.environment, stderr=output
        ) as server,
        httpx.Client(trust_env=False, timeout=120) as client,
    ):
        try:
            port = wait_for(lambda: re.search(r"started at \S+:(\d+)\s", log.read_text()), server)[1]
            root = f"http://127.0.0.1:{port}/api/v1/applications"
            listed = wait_for(
                lambda: [app for app in client.get(root).json() if app["name"] == "leak"], server
            )
            jobs = client.get(f"{root}/{listed[0]['id']}/jobs").json()
            (folder / "logs.zip").write_bytes(client.get(f"{root}/{listed[0]['id']}/logs").content)
        finally:
            server.kill()
    assert listed[0]["attempts"][0]["completed"] and [job["status"] for job in jobs] == ["FAILED"]
    assert log.read_text().count(EVENT) == 1
    assert by_executor(folder / "logs.zip")["0"]["cause"] == "accumulation"


@pytest.fixture(scope="module")
def faults(spark, tmp_path_factory):
    """See Faults.java."""
    folder = tmp_path_factory.mktemp("faults")
    words = [*flags(), "--master", "local[1]", "--class", "hmtop.plugin.Faults"]
    settings = {"spark.scheduler.listenerbus.eventqueue.hanging.capacity": 40, "spark.ui.enabled": "false"}
    settings |= {"spark.eventLog.compress": "false", "spark.eventLog.rolling.enabled": "false"}
    words += [programs(install(spark.jdk), spark.jdk), sys.executable, WORKER, "keeps", 10]
    with submitted(spark, folder, words, settings) as driver:
        pass
    assert driver.returncode == 0, (folder / "console.log").read_text()[-5000:]
    return folder


def test_local_mode_is_one_jvm_that_is_covered_to_its_end(faults):
    tasks = load([faults / "events"], Assumptions()).snapshot().tasks
    task = next(task for task in tasks if task.source == "plugin")
    assert (task.executor, task.verdict, task.ending, task.problems) == ("driver", "ok", "done", ())
    assert found(faults)["threads_left"] == 0


def test_a_python_child_is_measured_and_its_line_reaches_the_log(faults):
    (log,) = (faults / "events").glob("*local-*")
    assert 300 * MIB < by_executor(faults / "events")["driver"]["max_python"] < 350 * MIB
    assert site_of("keeps") in log.read_text()
    assert (found(faults)["lent_elf_header"], found(faults)["lent_from_nowhere"]) == (1, 0)


def test_a_probe_that_dies_costs_one_warning_and_nothing_else(faults):
    assert (faults / "console.log").read_text().count("no longer watches Python") == 1
    assert found(faults)["worker_exit"] == 0


def test_a_stalled_driver_holds_up_neither_tasks_nor_samples(faults):
    figures = found(faults)
    assert (figures["tasks_while_stalled"], figures["messages_while_stalled"]) == (4, 0)
    assert figures["samples_after_stall"] >= 2 and figures["rows_skipped_after_stall"] == 0


def test_with_the_driver_lost_only_the_newest_rows_are_kept(faults):
    names = ("rows_kept_over_limit", "rows_kept_short_of_newest", "rows_misnumbered")
    assert [found(faults)[name] for name in names] == [0, 0, 0]


def test_a_lost_executor_is_logged_before_the_others_are_due(faults):
    assert (found(faults)["lost_logged"], found(faults)["calm_logged"]) == (1, 0)


def test_a_full_listener_queue_loses_the_oldest_observations_and_none_of_spark_s_events(faults):
    figures = found(faults)
    assert (figures["spark_events_dropped"], figures["observations_in_full_queue"]) == (0, 0)
    assert figures["oldest_row_logged"] > 0 and figures["rows_after_last_batch_began"] == 100


def test_a_fault_switches_it_off_with_one_line_in_each_place(faults):
    console = (faults / "console.log").read_text()
    assert console.count("hmtop's plugin is now off") == 2 and "hunter2" not in console
    assert (found(faults)["tasks_after_fault"], found(faults)["reply_after_fault"]) == (4, 0)


def test_a_driver_that_is_stopped_between_two_jobs_is_not_shrunk(spark, tmp_path):
    words = [*flags(), "--master", "local[1]", "--driver-memory", "3g", "--class", APPLICATIONS]
    words += [compile_applications(install(spark.jdk), spark.jdk), "cache"]
    resting = {"spark.demo.mb": 10, "spark.demo.passes": 1, "spark.demo.rest": 100}
    with submitted(spark, tmp_path, words, SETTINGS | resting) as driver:
        wait_for(lambda: b"Job 0 finished" in (tmp_path / "console.log").read_bytes(), driver)
        time.sleep(2)
        driver.terminate()
        driver.wait(60)
    (log,) = (tmp_path / "events").glob("local-*")
    assert answer("advise", log)["changes"] == []
    log.write_text(log.read_text().replace('"hmtopSignalled":true', '"hmtopSignalled":false'))
    assert [each["direction"] for each in answer("advise", log)["changes"]] == ["lower"]
