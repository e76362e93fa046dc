"""One short real DAG, watched as it runs and then read from its logs."""

import contextlib
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from hmtop.cli import hmtop
from hmtop.demo.janitor import members
from hmtop.engines.tez.distributor import granted
from hmtop.errors import HmtopError
from hmtop.feeds.selection import Selection
from hmtop.model.assumptions import Assumptions
from hmtop.monitor.monitor import Monitor
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from hmtop.text import MIB
from tests.hive import run_tez_example

SETTINGS = {"tez.task.resource.memory.mb": 640, "tez.runtime.io.sort.mb": 400}
ONE_CONTAINER = {
    "tez.shuffle-vertex-manager.min-src-fraction": 1.0,
    "tez.shuffle-vertex-manager.max-src-fraction": 1.0,
    "tez.am.container.idle.release-timeout-min.millis": 120_000,
    "tez.am.container.idle.release-timeout-max.millis": 120_000,
}


def as_json(*arguments):
    return json.loads(
        CliRunner().invoke(hmtop, [*map(str, arguments), "--json"], catch_exceptions=False).stdout
    )


def watch(cluster, running):
    """The cluster's JVMs alone. Nothing tells hmtop which of them are Tez's."""
    monitor, nodes = Monitor(Assumptions()), {}
    with contextlib.ExitStack() as stack:
        while not running.done():
            for pid in {process.pid for process in members(cluster.folder)} - nodes.keys():
                with contextlib.suppress(HmtopError):  # it is no JVM
                    nodes[pid] = stack.enter_context(Node(Watch(pids=(pid,))))
            monitor.feed_all(event for node in nodes.values() for event in node.poll())
            time.sleep(0.5)
        monitor.feed_all(event for node in nodes.values() for event in node.poll())
    return [task for task in monitor.summaries() if task.view.engine == "tez"]


@pytest.mark.hadoop
@pytest.mark.timeout(900)
def test_a_real_dag_is_followed_from_attempt_to_attempt(cluster, tmp_path):
    (tmp_path / "words").write_text("".join(f"word{number % 5000}\n" for number in range(200_000)))
    with ThreadPoolExecutor(1) as pool:
        arguments = ["orderedwordcount", tmp_path / "words", tmp_path / "out"]
        running = pool.submit(run_tez_example, cluster, arguments, SETTINGS | ONE_CONTAINER)
        seen = watch(cluster, running)
    assert running.result().succeeded, running.result().console[-3000:]
    application = running.result().applications[0]
    own = Selection(application)
    tasks = {task.view.name: task for task in seen if own.matches(task.view)}

    attempts = {"Tokenizer #0", "Summation #0", "Sorter #0"}
    assert tasks.keys() >= {"Tez master", *attempts}
    assert {(tasks[name].view.job_name, tasks[name].view.container) for name in attempts} == {
        ("OrderedWordCount", 640 * MIB)
    }
    assert not any(task.view.alerts for task in tasks.values())

    first = tasks["Tokenizer #0"]
    defines = [f"-D{key}={value}" for key, value in SETTINGS.items()]
    predicted = as_json("predict", "--engine", "tez", *defines)["task"]
    assert granted(first.inputs.grants, "sorted_output") == pytest.approx(predicted["sort_buffer"], rel=0.02)

    saved = as_json("check", cluster.folder / "logs" / application)["tasks"]
    assert {tasks[name].view.attempt for name in attempts} <= {task["attempt"] for task in saved}
