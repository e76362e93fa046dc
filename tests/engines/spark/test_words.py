"""What a Spark user reads has Spark's words in it, and none of MapReduce's."""

import csv
import io
import re
import shutil
from pathlib import Path

import pytest

from hmtop.analyzer.arrangement import arrange
from hmtop.events.contents import ClassCount, HeapSnapshot, ThreadFrames
from hmtop.feeds.live import EMPTY
from hmtop.feeds.recordings import load
from hmtop.feeds.replay import ReplayFeed
from hmtop.formats.stacks import user_frames
from hmtop.metrics.exporter import families, task_readings
from hmtop.model.assumptions import Assumptions
from hmtop.model.parts import SnapshotContext
from hmtop.report.heap import task_record
from hmtop.report.processes import ps_record, ps_text
from tests.benchmarks.scorecard.store import RECORDINGS
from tests.engines.spark.material import FIXTURES, answer, run
from tests.ui.harness import screen

CASES = Path(__file__).parents[2] / "diagnosis" / "cases"
LEAK, CACHE, HEALTHY = (
    RECORDINGS / "spark" / "tuning" / f"{name}.jsonl.gz" for name in ("leak", "cache-overflows", "pi")
)
LOCAL_LOG, LOCAL_RECORDING = CASES / "off-heap" / "events.zstd", CASES / "stopped-halfway" / "run.jsonl.gz"
MAPREDUCE = RECORDINGS / "jdk17-g1-small.jsonl.gz"
RUNS = [LEAK, LOCAL_LOG, FIXTURES / "collect-dies.jsonl.gz", FIXTURES / "python-group.zstd"]

FOREIGN = re.compile(
    r"hadoop|mapred|attempt|\bmap(?:s|pers?)?\b|\breducer?s?\b|sort.buffer|[rt]Obj|dataflow"
    # hmtop's rows are JVMs, where Spark's tasks are threads.
    r"|\d tasks?(?:,|  |$)|\dM a task\b|\b(?:no|the|this) task\b|\d Tasks|  TASKS?  ",
    re.IGNORECASE | re.MULTILINE,
)


def rows_of(*args):
    reader = csv.DictReader(io.StringIO(run("check", *args, "--csv").stdout))
    return reader.fieldnames, list(reader)


@pytest.mark.parametrize("path", RUNS, ids=lambda path: path.name)
def test_no_command_has_a_word_of_mapreduce(path, tmp_path):
    page = tmp_path / "page.html"
    commands = (
        ("check", "--html", page),
        ("check", "--executor", "99"),
        ("check", "--flagged"),
        ("advise",),
        ("explain",),
        ("fit", "-o", tmp_path / "profile.json"),
    )
    for command, *flags in commands:
        said = run(command, path, *flags).output
        assert said and not FOREIGN.findall(said), said
    assert not FOREIGN.findall(re.sub(r"<style>.*</style>|<[^>]*>", "\n", page.read_text(), flags=re.DOTALL))


def test_a_profile_and_a_sample_are_told_in_sparks_words(tmp_path):
    said = run("fit", CACHE, "-o", tmp_path / "profile.json").output
    assert "from 2 JVMs" in said and "executor user objects" in said
    assert not FOREIGN.findall(ps_text(load([LEAK], Assumptions()).snapshot().tasks))


def test_bad_input_is_answered_for_spark_too(tmp_path):
    (junk := tmp_path / "junk.txt").write_text("hello\n")
    assert "Spark event log" in run("check", junk).stderr
    assert "an executor" in run("import", "--syslog", junk, "-o", tmp_path / "run.jsonl").stderr
    assert "-D spark.executor.memory=4g" in run("predict", "-D", "spark.executor.memory").stderr
    assert "-D mapreduce." in run("predict", "-D", "mapreduce.map.memory.mb").stderr
    assert "--spark URL" in EMPTY and "Hadoop task" not in EMPTY


def test_an_executor_is_named_with_its_application():
    assert "  exec-0 of app-20261229153952-0000: accumulation" in run("check", LEAK).stdout
    assert "executor 0 of app-20261229153952-0000" in run("explain", LEAK).stdout


def test_sparks_own_classes_and_frames_are_neither_the_users_nor_hadoops():
    owners = {
        "org.apache.spark.storage.BlockInfo": "Spark",
        "io.netty.buffer.PoolChunk": "Spark",
        "scala.Tuple2": "",
        "org.apache.spark.examples.SparkPi$": "user code",
        "my.Row": "user code",
    }
    snapshot = HeapSnapshot(0, "", False, 500, classes=tuple(ClassCount(name, 1, 100) for name in owners))
    rows = arrange(snapshot, None, SnapshotContext(None, 0, engine="spark")).rows
    assert {row.name: row.owner for row in rows} == owners
    dump = (
        '"Thread-2" #20\n\tat py4j.GatewayServer.run(GatewayServer.java:685)\n'
        '"worker" #21\n\tat my.Job.call(Job.scala:3)\n\tat scala.Option.map(Option.scala:230)\n'
        "\tat org.apache.spark.scheduler.Task.run(Task.scala:141)\n"
    )
    assert user_frames(dump) == (ThreadFrames("worker", ("my.Job.call(Job.scala:3)",)),)


def test_the_csv_of_spark_has_the_same_columns_with_rows_or_none():
    columns, (row,) = rows_of(LEAK)
    phases = [name.removesuffix("_live_low") for name in columns if name.endswith("_live_low")]
    assert phases == ["executing", "driving"]
    assert (row["attempt"], row["engine"], row["executor"]) == ("app-20261229153952-0000/0", "spark", "0")
    assert rows_of(HEALTHY, "--flagged") == (columns, [])


def test_the_csv_keeps_the_released_columns_in_place_where_mapreduce_ran(tmp_path):
    columns, _ = rows_of(MAPREDUCE)
    assert (columns[23], columns[52]) == ("setup_predicted_resident", "reduce_verdict")
    assert rows_of(MAPREDUCE, "--flagged")[0] == columns
    for path in (LEAK, MAPREDUCE):
        shutil.copy(path, tmp_path)
    mixed, rows = rows_of(tmp_path, "--flagged")
    assert mixed[:53] == columns[:53] and rows[-1]["executing_verdict"] == "over"


@pytest.mark.parametrize("path", [LOCAL_LOG, LOCAL_RECORDING], ids=["event log", "recording"])
def test_a_driver_in_local_mode_is_a_driver(path):
    assert [task["kind"] for task in answer("check", path)["tasks"]] == ["driver"]
    assert [row["kind"] for row in rows_of(path)[1]] == ["driver"]
    monitor = load([path], Assumptions())
    (summary,) = monitor.summaries()
    assert ps_record(summary.view)["kind"] == task_record(summary)["kind"] == "driver"
    samples = [each for family in families(task_readings(monitor, summary.view)) for each in family.samples]
    assert [each.labels["kind"] for each in samples if "kind" in each.labels] == ["driver"]


@pytest.mark.parametrize("path", [LEAK, LOCAL_LOG], ids=["executor", "local driver"])
async def test_no_tab_has_a_word_of_mapreduce_and_another_heap_can_be_tried(path):
    with ReplayFeed([path], Assumptions()) as feed:
        async with screen(feed, size=(140, 50)) as shown:
            await shown.until(lambda: shown.viewer.frame.status.loading is None)
            assert "1 JVM " in shown.lines[0] and "1 JVMs" in shown.lines[0]
            for keys in ("b", "b", "?", "?2", "?", "?4", "?", "?3", "?", "?"):
                await shown.press(*keys)
                assert not FOREIGN.findall(shown.text), shown.text
            await shown.press("e", *"-Xmx=2g", "enter")
            assert list(shown.viewer.query.what_if.values()) == ["2048m"]
            assert "2048M" in shown.line("executing")
            await shown.resize(80, 50)
            assert re.search(r"storage +\d+M", shown.text)


def test_a_prediction_for_local_mode_has_no_executor():
    printed = run("predict", "-D", "spark.master=local[2]", "-D", "spark.driver.memory=2g").stdout
    assert "2048M" in printed
    assert "executor" not in printed.lower()
