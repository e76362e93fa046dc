"""Runs a batch, and keeps all that a watcher could have seen, so that later code can derive its recording.

A batch's folder holds samples.jsonl.gz, console.log, events/ and rest.jsonl. jvms/PID.json has each JVM's
command line and how long its log was at each second, logs/PID.log that log, and live/PID.jsonl its true live
set.
"""

import contextlib
import json
import os
import re
import sys
import time
from pathlib import Path

import httpx
import psutil

from hmtop.demo import janitor
from hmtop.demo.cluster import running_cluster
from hmtop.demo.spark.submit import APPLICATIONS, scratch_spark
from hmtop.events.jvm import Jvm
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from hmtop.trace.writer import TraceWriter
from tests.benchmarks.corpus.tools import jdk_of, probe_flag
from tests.benchmarks.spark.submit import install, master, on_yarn, python_file

_REST_EVERY = 5
_GIVE_UP = 900
_SILENCE = 30
_OPTIONS = "spark.executor.extraJavaOptions"


def capture(batch, folder, probed=True):
    installed, jar = install(batch)
    for name in ("jvms", "logs", "live", "events"):
        (folder / name).mkdir(parents=True)
    with contextlib.ExitStack() as stack:
        spark = stack.enter_context(scratch_spark(installed, jdk_of(batch.java)))
        settings = {
            "spark.eventLog.enabled": "true",
            "spark.eventLog.dir": folder / "events",
            **batch.settings,
        }
        env, roots = {"PYSPARK_PYTHON": sys.executable}, []
        if batch.yarn:
            cluster = stack.enter_context(running_cluster())
            env["HADOOP_CONF_DIR"], roots = str(cluster.conf), janitor.members(cluster.folder)
            settings |= on_yarn(installed, spark.home / "staging")
        words = _words(batch, installed, jar, probe_flag(folder / "live") if probed else "")
        driver = spark.submit(words, settings, folder / "console.log", env)
        _watch(driver, [root.pid for root in roots], folder)
        (folder / "exit").write_text(str(driver.poll()))


def _words(batch, installed, jar, probe):
    def stated(application):
        settings = application.settings | {_OPTIONS: f"{application.settings[_OPTIONS]} {probe}"}
        return [f"{key}={value}" for key, value in settings.items()]

    file, *arguments = batch.applications[0].program.split()
    if file.endswith(".py"):
        settings = (f"--conf={each}" for each in stated(batch.applications[0]))
        return [*master(batch), *settings, python_file(installed, file), *arguments]
    programs = [word for each in batch.applications for word in ("then", each.program, *stated(each))]
    return [*master(batch), "--class", APPLICATIONS, str(jar), *programs[1:]]


def _watch(driver, roots, folder):
    seen, began = {}, time.monotonic()
    time.sleep(2 - time.time() % 1)  # the probe's pauses span whole seconds
    with Node(Watch(pids=(driver.pid,))) as node, TraceWriter(folder / "samples.jsonl.gz") as writer:
        for pid in (driver.pid, *roots):
            node.follow(pid)
        for tick, events in enumerate(node.ticks()):
            writer.write(events)
            for jvm in (event for event in events if isinstance(event, Jvm) and event.pid not in seen):
                with contextlib.suppress(OSError, psutil.Error):
                    seen[jvm.pid] = _Noted(jvm.pid)
            for noted in seen.values():
                noted.look()
            if tick % _REST_EVERY == 0:
                _ask(folder)
            if driver.poll() is not None or time.monotonic() - began > _GIVE_UP or _hangs(folder):
                break
    for pid, noted in seen.items():
        noted.save(folder / "jvms" / f"{pid}.json", folder / "logs" / f"{pid}.log")


def _hangs(folder):
    """A driver waits for ever for a result whose thread ran out of memory."""
    console = folder / "console.log"
    silent = time.time() - console.stat().st_mtime > _SILENCE
    return silent and bool(re.search(rb'in thread "task-result.*OutOfMemoryError', console.read_bytes()))


class _Noted:
    def __init__(self, pid):
        self._process = psutil.Process(pid)
        self._command = self._process.cmdline()
        self._log = Path(f"/proc/{pid}/fd/2")
        self._conf = Path(f"/proc/{pid}/cwd/__spark_conf__/__spark_conf__.properties")
        self._properties = self._conf.read_text() if self._conf.exists() else ""
        self._launch = Path(f"/proc/{pid}/cwd").resolve()
        self._fd, self._lengths = None, []

    def look(self):
        if self._fd is None:
            log = next((path for path in (self._log, self._launch / "stderr") if path.is_file()), None)
            self._fd = log and os.open(log, os.O_RDONLY)
        length = os.fstat(self._fd).st_size if self._fd else 0
        if not self._lengths or length != self._lengths[-1][1]:
            self._lengths.append((round(time.time(), 3), length))

    def save(self, facts, log):
        noted = {"command": self._command, "conf": self._properties, "lengths": self._lengths}
        facts.write_text(json.dumps(noted))
        if self._fd:
            with os.fdopen(self._fd, "rb") as file:
                log.write_bytes(file.read())


def _ask(folder):
    """Only the port that our own driver says that it has open now."""
    said = re.findall(
        r"'SparkUI' on port (\d+)|Stopped Spark web UI", (folder / "console.log").read_text(errors="replace")
    )
    if not said or not said[-1]:
        return
    with (
        contextlib.suppress(httpx.HTTPError, ValueError, LookupError),
        httpx.Client(trust_env=False, timeout=0.7) as client,
    ):
        root = f"http://127.0.0.1:{said[-1]}/api/v1/applications"
        replies = {"": client.get(root).json()}
        for path in ("environment", "executors", "stages?status=active"):
            replies[path] = client.get(f"{root}/{replies[''][0]['id']}/{path}").json()
        with (folder / "rest.jsonl").open("a") as file:
            file.write(json.dumps({"t": time.time(), "replies": replies}) + "\n")
