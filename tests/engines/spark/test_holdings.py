import json
from types import SimpleNamespace

import msgspec
import pytest

from hmtop.engines import registry
from hmtop.engines.spark import ENGINE, counters
from hmtop.engines.spark.live.rest import read_description, read_report
from hmtop.engines.spark.log_lines import fact_of
from hmtop.engines.spark.names import role_of
from hmtop.events.jvm import Attempt, Counters, Geometry, Jvm
from hmtop.formats.tasklog.parser import TaskLogParser
from hmtop.jvm.command import parse_command
from hmtop.model.assumptions import Assumptions
from hmtop.model.parts import SnapshotContext
from hmtop.text import MIB
from tests.engines.spark.material import FIXTURES

UNIFIED = 294440140
OPENED = "MemoryStore: MemoryStore started with capacity 280.8 MiB"
RUNNING = "Executor: Running task 0.0 in stage 3.0 (TID 7)"
FINISHED = "Executor: Finished task 0.0 in stage 3.0 (TID 7). 1078 bytes result sent to driver"


def stored(block, mib, free):
    return (
        f"MemoryStore: Block {block} stored as values in memory (estimated size {mib} MiB, free {free} MiB)"
    )


def ledger_after(*lines):
    jvm = Jvm(100, "j", "node1", 1, 100, "task", java="17", heap=Geometry("g1", 768 * MIB), engine="spark")
    ledger = ENGINE.ledger(jvm, Attempt(100, "j", "app-1-0/0", "executor"), True)
    parser = TaskLogParser("j", [ENGINE.log_reader("j")], registry.RELAYS)
    for text in lines:
        for fact in parser.feed(text if text[:1].isdigit() else f"26/12/29 05:30:53 INFO {text}"):
            ledger.enter(msgspec.structs.replace(fact, t=100))
    return ledger


def expected(ledger):
    return ENGINE.predict(ledger.inputs(), Assumptions())


def objects(ledger):
    return expected(ledger).phases["executing"].objects


def line(ledger):
    return sum(objects(ledger).values()) + expected(ledger).slack


def test_with_nothing_known_the_whole_of_unified_memory_is_a_bound():
    ledger = ledger_after()
    assert (expected(ledger).bound, objects(ledger)["execution"]) == (True, UNIFIED)
    assert expected(ledger).guessed


def test_a_real_log_gives_the_cache_that_its_last_line_implies():
    lines = (FIXTURES / "cache-4.log").read_text().partition("Driver commanded")[0].splitlines()
    free = float([line for line in lines if ", free " in line][-1].split()[-2])
    inputs = ledger_after(*lines).inputs()
    assert inputs.cached == pytest.approx(UNIFIED - free * MIB, abs=2 * MIB)
    assert [finding.code for finding in ENGINE.risks(inputs, Assumptions())] == ["cache-does-not-fit"]


def test_an_idle_executor_holds_no_execution_memory():
    ledger = ledger_after(OPENED, RUNNING, stored("rdd_1_0", 100, 180.8), FINISHED)
    busy = line(ledger)
    assert expected(ledger).bound and ledger.holdings(expected(ledger)).detail == "stage 3"
    assert ledger.tick(110) and not expected(ledger).bound
    assert (objects(ledger)["cached blocks"], "execution" in objects(ledger)) == (100 * MIB, False)
    assert line(ledger) < busy


def test_blocks_that_go():
    blocks = [stored("rdd_1_0", 50, 230.8), stored("rdd_1_1", 50, 180.8), stored("rdd_11_0", 20, 160.8)]
    evicted = "BlockManager: Dropping block rdd_1_0 from memory"
    assert ledger_after(OPENED, *blocks, evicted).inputs().cached == 70 * MIB
    assert ledger_after(OPENED, *blocks, "BlockManager: Removing RDD 1").inputs().cached == 20 * MIB
    assert (
        ledger_after(OPENED, stored("broadcast_0", 200, 80.8), stored("broadcast_1", 1, 279.8))
        .inputs()
        .broadcast
        == MIB
    )


def test_the_log_outranks_the_default_fraction():
    assert (
        objects(ledger_after("MemoryStore: MemoryStore started with capacity 421.2 MiB"))["execution"] // MIB
        == 421
    )


def test_the_driver_s_word_holds_only_for_a_while():
    replies = json.loads((FIXTURES / "rest-4.json").read_text())

    def get(path):
        return json.dumps(replies[path.split("/", 2)[2] if path else ""]).encode()

    report = read_report(get, read_description(get))
    assert (report.application.name, report.stages, report.executors["0"][counters.UNIFIED]) == (
        "leak",
        (0,),
        UNIFIED,
    )
    assert "spark.demo.mb" not in report.application.settings
    (ledger := ledger_after()).enter(Counters(100, "j", report.executors["0"]))
    assert not expected(ledger).bound
    assert ledger.tick(200) and expected(ledger).bound


@pytest.mark.parametrize(
    ("logger", "message", "mib"),
    [
        ("MemoryStore", "MemoryStore started with capacity 2.5 GB", 2560),
        (
            "ExternalAppendOnlyMap",
            "Thread 41 spilling in-memory map of 185.0 MiB (elements: 180640) to disk",
            185,
        ),
        (
            "ShuffleExternalSorter",
            "Task 3 on Thread 40 spilling sort data of 96.0 MiB to disk (0 time so far)",
            96,
        ),
    ],
)
def test_wordings_of_other_releases(logger, message, mib):
    assert fact_of("j", logger, message).values["bytes"] == mib * MIB


@pytest.mark.parametrize(
    ("words", "threads", "role"),
    [
        ("executor.YarnCoarseGrainedExecutorBackend --executor-id 1", (), "task"),
        ("scheduler.cluster.k8s.KubernetesExecutorBackend --executor-id 1", (), "task"),
        ("deploy.SparkSubmit --master yarn app.jar", (), "master"),
        ("deploy.SparkSubmit --conf spark.master=local[*] pyspark-shell", (), "local"),
        ("deploy.SparkSubmit --master yarn --deploy-mode cluster app.jar", (), None),
        ("deploy.yarn.ApplicationMaster --class Main", (), "master"),
        ("deploy.yarn.ExecutorLauncher", (), None),
        ("deploy.worker.Worker", (), None),
        ("examples.Embedded", ("dag-scheduler-e",), "master"),
    ],
)
def test_which_jvms_are_spark_s(words, threads, role):
    assert role_of(parse_command(f"-Xmx1g org.apache.spark.{words}".split()), threads) == role


def test_a_log_in_json_lines():
    parser = TaskLogParser("j", [ENGINE.log_reader("j")], registry.RELAYS, 0)
    frame = {"class": "a.B", "method": "c", "file": "B.java", "line": 3}
    entry = {
        "ts": "2026-12-29T05:30:53.120Z",
        "level": "ERROR",
        "msg": "Exception in task 0.0 in stage 3.0 (TID 7)",
        "exception": {"class": "java.lang.OutOfMemoryError", "msg": "Java heap space", "stacktrace": [frame]},
        "logger": "Executor",
    }
    failed, thrown = [*parser.feed(json.dumps(entry)), *parser.flush()]
    assert (failed.code, failed.t) == ("task_failed", 1798522253.12)
    assert (thrown.text, thrown.frames) == ("Java heap space", ("a.B.c(B.java:3)",))


def test_a_saved_histogram_is_held_to_the_stated_heap():
    stated = Assumptions({"spark.executor.memory": "768m"})
    known = ENGINE.circumstances(["[B", "org.apache.spark.executor.Executor"], stated)
    assert known.predicted.objects["execution"] == UNIFIED
    assert ENGINE.circumstances(["[B", "java.util.concurrent.Executor"], stated) is None


def test_a_broadcast_is_being_built_until_it_is_stored():
    reading = (
        "TorrentBroadcast: Started reading broadcast variable 4 with 2 pieces (estimated total size 8.0 MiB)"
    )
    took = "TorrentBroadcast: Reading broadcast variable 4 took 5165 ms"
    assert ledger_after(OPENED, RUNNING, reading, took).inputs().reading_broadcast
    assert (
        not ledger_after(OPENED, RUNNING, reading, stored("broadcast_4", 90, 190.8))
        .inputs()
        .reading_broadcast
    )


def test_cached_blocks_are_not_the_user_s_in_a_histogram():
    ledger = ledger_after(OPENED, RUNNING, stored("rdd_1_0", 100, 180.8))
    prediction = expected(ledger)
    known = SnapshotContext(prediction.phases["executing"], 40 * MIB, ledger.inputs(), engine="spark")
    snapshot = SimpleNamespace(total=300 * MIB, classes=())
    assert [(part.name, part.high) for part in ENGINE.claim(snapshot, known)[1]] == [
        ("storage", 100 * MIB),
        ("execution", 0),
    ]
