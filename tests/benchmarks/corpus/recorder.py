"""Runs cases under hmtop's passive sampler, and keeps all that they leave.

A case's folder holds trace.jsonl.gz, console.log, settings.json, history/ (each job's .jhist and settings),
probes/PID.jsonl, logs/CONTAINER/ (with the task's job.xml) and watched.json (each JVM's container, and its
logs' sizes at each poll).
"""

import contextlib
import json
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from hmtop.demo.cluster import running_cluster
from hmtop.errors import HmtopError
from hmtop.events.jvm import Attempt, Exit
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from hmtop.trace.writer import TraceWriter
from tests.benchmarks.corpus.programs import start
from tests.benchmarks.truth import stuck

_TIMEOUT = 3600
_LOG_FOLDER = "-Dyarn.app.container.log.dir="


class _Task:
    """One task's JVM, sampled as `hmtop record --pid` would."""

    def __init__(self, pid):
        self._process = process = psutil.Process(pid)
        self.logs = Path(next(a for a in process.cmdline() if a.startswith(_LOG_FOLDER)).split("=")[1])
        self._work = Path(process.cwd())
        self.node = Node(Watch(pids=(pid,)))
        self.events, self.sizes, self.ended = [], [], False

    def poll(self):
        events = [event for event in self.node.poll() if hasattr(event, "jvm")]
        self.events += events
        self.sizes.append((time.time(), {path.name: path.stat().st_size for path in self.logs.iterdir()}))
        self.ended = any(isinstance(event, Exit) for event in events)
        if any(isinstance(event, Attempt) and event.settings for event in events):
            with contextlib.suppress(OSError):
                shutil.copy(self._work / "job.xml", self.logs)
        if stuck(self.events):
            with contextlib.suppress(psutil.Error):
                self._process.kill()


def say(text):
    print(time.strftime("%H:%M:%S"), text, file=sys.stderr, flush=True)


def record_all(wanted, at_once):
    """`wanted` pairs each case with its folder. Those that exist are skipped."""
    if wanted := [(case, folder) for case, folder in wanted if not folder.exists()]:
        # The cluster ends first, and with it the jobs that the threads wait for.
        with ThreadPoolExecutor(at_once) as pool, running_cluster(say, memory_mb=32768) as cluster:
            try:
                for result in [pool.submit(record, cluster, *pair) for pair in wanted]:
                    result.result()
            finally:
                pool.shutdown(wait=False, cancel_futures=True)


def record(cluster, case, folder):
    started, partial = time.monotonic(), folder.with_name(f".{folder.name}")
    shutil.rmtree(partial, ignore_errors=True)
    (partial / "probes").mkdir(parents=True)
    with (
        tempfile.TemporaryDirectory(dir=cluster.folder) as scratch,
        (partial / "console.log").open("wb") as log,
    ):
        client = start(cluster, case, Path(scratch), log, partial / "probes")
        tasks = _sample(client, partial / "probes")
    _keep(cluster, tasks, partial)
    (partial / "settings.json").write_text(json.dumps(case.settings))
    if tasks:
        partial.rename(folder)
    say(f"{case.name}: {len(tasks)} tasks, {time.monotonic() - started:.0f} s, exit {client.returncode}")


def _sample(client, probes):
    """On each whole second, which the probe's pauses span."""
    tasks, deadline = {}, time.monotonic() + _TIMEOUT
    while client.poll() is None and time.monotonic() < deadline:
        time.sleep(1 - time.time() % 1)
        for pid in {int(path.stem) for path in probes.iterdir()} - tasks.keys():
            with contextlib.suppress(psutil.Error, HmtopError, StopIteration):  # it has gone already
                tasks[pid] = _Task(pid)
        for task in tasks.values():
            if not task.ended:
                task.poll()
    client.kill()
    client.wait()
    for task in tasks.values():
        task.node.close()
    return tasks


def _keep(cluster, tasks, folder):
    (folder / "history").mkdir()
    for application in {task.logs.parent for task in tasks.values()}:
        job_id = application.name.replace("application", "job")
        for _ in range(60):  # the client can end before the master has written it
            if cluster.history(job_id):
                break
            time.sleep(1)
        for file in (cluster.folder / "history").rglob(f"{job_id}[-_]*"):
            shutil.copy(file, folder / "history")
        shutil.copytree(application, folder / "logs", dirs_exist_ok=True)
    with TraceWriter(folder / "trace.jsonl.gz") as writer:
        writer.write(event for task in tasks.values() for event in task.events)
    watched = {pid: {"container": task.logs.name, "sizes": task.sizes} for pid, task in tasks.items()}
    (folder / "watched.json").write_text(json.dumps(watched))
