"""Runs a Spark job with the plugin, while a recorder watches the node.

Its folder holds the recording, events/ and console.log. A standalone worker has no limit on memory, so the
executor is killed here when it and its Python workers outgrow the container that YARN would give them.
"""

import contextlib
import re
import shutil
import sys
import time
from collections import defaultdict
from pathlib import Path

import psutil

from hmtop.cli.commands.record import run_ended
from hmtop.demo.spark.submit import SKIP_VERIFYING, scratch_spark
from hmtop.events.jvm import Attempt, Jvm, Sample
from hmtop.sizes import parse_size
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from hmtop.text import MIB
from hmtop.trace.writer import TraceWriter
from tests import plugin_jobs
from tests.benchmarks.code.running import pandas
from tests.benchmarks.corpus.tools import jdk_of
from tests.benchmarks.firstlook import data
from tests.benchmarks.firstlook.outcome import TRACE, Outcome
from tests.benchmarks.spark.plan import Batch
from tests.benchmarks.spark.submit import install
from tests.benchmarks.truth import stuck

_PROGRAMS = Path(__file__).with_name("programs")
_GIVE_UP = 900
_LAST_WORDS = 25
"""Seconds. A driver that has run out of memory may never exit."""
_OF_MEMORY = re.compile(
    rb"^.*?(OutOfMemoryError|MemoryError|exited with code 52|maxResultSize|Not enough memory to build).*$",
    re.M,
)
_FROM_EXECUTOR = re.compile(rb"Lost task|Lost executor|exited with code|ExecutorLostFailure")


def run(job, folder):
    (folder / "events").mkdir(parents=True)
    settings = _settings(job) | {"spark.eventLog.dir": folder / "events"}
    file, function = job.program.split(".")
    env = {
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": str(pandas()),
        "OPENBLAS_NUM_THREADS": "1",
        "FIRST_LOOK_DATA": str(data.tables()),
    }
    installed, _ = install(Batch("", "", job.spark, 17, []))
    with scratch_spark(installed, jdk_of(job.java)) as spark:
        programs = shutil.copytree(_PROGRAMS, spark.home / "programs")
        knobs = (f"{name}={value!r}" for name, value in job.knobs.items())
        words = [*plugin_jobs.flags(), str(programs / f"{file}.py"), function, *knobs]
        driver = spark.submit(words, settings, folder / "console.log", env)
        return _Watcher(driver, folder, _container(settings)).watch()


def _settings(job):
    own = dict(job.settings)
    compiler = "" if own.pop("jit", "") else "-XX:TieredStopAtLevel=1"
    options = f"-XX:+Use{job.collector}GC {SKIP_VERIFYING}"
    settings = {
        "spark.master": "local-cluster[1,48,16384]",
        "spark.app.name": job.name,
        "spark.eventLog.enabled": "true",
        "spark.executor.cores": 1,
        "spark.executor.memory": f"{job.heap}m",
        "spark.executor.extraJavaOptions": f"{options} {compiler}",
        "spark.driver.extraJavaOptions": f"-XX:+UseG1GC {SKIP_VERIFYING} -XX:TieredStopAtLevel=1",
        "spark.sql.shuffle.partitions": 16,
        "spark.deploy.maxExecutorRetries": 1,
    }
    if formats := re.search("delta|iceberg", own.get("spark.sql.extensions", "")):
        classpath = ":".join(map(str, data.jars(formats[0])))
        settings |= {f"spark.{side}.extraClassPath": classpath for side in ("driver", "executor")}
    settings |= own
    return settings | {"spark.cores.max": settings["spark.executor.cores"]}


def _container(settings):
    def size(key):
        return parse_size(str(settings.get(f"spark.{key}", 0)), MIB)

    heap = size("executor.memory")
    share = float(settings.get("spark.executor.memoryOverheadFactor", 0.1))
    overhead = size("executor.memoryOverhead") or max(384 * MIB, share * heap)
    return heap + overhead + size("executor.pyspark.memory") + size("memory.offHeap.size")


class _Watcher:
    def __init__(self, driver, folder, container):
        self._driver, self._folder, self._container = driver, folder, container
        self._outcome, self._read = Outcome(), 0
        self._processes, self._samples, self._jobs = {}, defaultdict(list), {}

    def watch(self):
        pid, end = self._driver.pid, time.time() + _GIVE_UP
        with Node(Watch(pids=(pid,))) as node, TraceWriter(self._folder / TRACE) as writer:
            node.follow(pid)
            for events in node.ticks():
                writer.write(events)
                self._note(events)
                self._read_console()
                if self._driver.poll() is not None:
                    break
                for jvm, process in self._processes.items():
                    with contextlib.suppress(psutil.Error):
                        self._enforce(jvm, process)
                if time.time() > min(end, (self._outcome.died or end) + _LAST_WORDS):
                    self._driver.kill()
            writer.write([*node.poll(), *run_ended(self._jobs, self._driver.returncode)])
        self._read_console()
        self._outcome.succeeded = self._driver.returncode == 0
        return self._outcome

    def _note(self, events):
        for event in events:
            if isinstance(event, Jvm) and event.jvm not in self._processes:
                with contextlib.suppress(psutil.Error):
                    self._processes[event.jvm] = psutil.Process(event.pid)
            elif isinstance(event, Sample):
                self._samples[event.jvm].append(event)
            elif isinstance(event, Attempt) and event.job_id:
                self._jobs[event.jvm] = event.job_id

    def _read_console(self):
        with (self._folder / "console.log").open("rb") as console:
            console.seek(self._read)
            text = console.read()
        text = text[: text.rfind(b"\n") + 1]
        self._read += len(text)
        if not self._outcome.began and b"Starting task" in text:
            self._outcome.began = time.time()
        if found := _OF_MEMORY.search(text):
            record = re.split(rb"\n(?=\d\d/)", text[: found.end()])[-1]
            self._died("executor" if _FROM_EXECUTOR.search(record) else "driver", found[1].decode())

    def _enforce(self, jvm, process):
        role = "driver" if process.pid == self._driver.pid else "executor"
        if stuck(self._samples[jvm]):
            self._died(role, "little but full collections")
            process.kill()
        elif role == "executor":
            tree = [process, *process.children(recursive=True)]
            if sum(each.memory_info().rss for each in tree) < self._container:
                return
            if sum(each.memory_full_info().pss for each in tree) > self._container:
                self._died(role, "over its container")
                for each in tree:
                    each.kill()

    def _died(self, victim, how):
        if not self._outcome.died:
            self._outcome.died, self._outcome.victim, self._outcome.how = time.time(), victim, how
