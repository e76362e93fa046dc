"""Runs one night of one job in a real executor, with the plugin, and kills it at its container's limit.

All runs of a process share one driver JVM, which is most of a small job's cost.
"""

import contextlib
import json
import os
import shutil
import sys
import threading
import time
from typing import NamedTuple

import psutil

from hmtop.demo.spark.submit import LIGHT_DRIVER, SKIP_VERIFYING, scratch_spark
from hmtop.sources.plugin_jar import CLASS, plugin_jar
from tests.benchmarks.corpus.advice import name_of
from tests.benchmarks.corpus.tools import jdk_of
from tests.benchmarks.fleet import jobs
from tests.benchmarks.spark.plan import Batch
from tests.benchmarks.spark.submit import install

HEAP = "spark.executor.memory"


class Outcome(NamedTuple):
    died: bool
    heap: int
    cpu: float
    """Seconds, of the executor and its Python workers."""
    wall: float
    resident: int
    """Their peak together. Sizes are MiB."""


def container_of(heap):
    """As Spark asks YARN for it."""
    return heap + max(384, heap // 10)


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self._stack, self._jar = folder, stack, None

    def run(self, job, night, settings):
        """Its outcome and its folder, which has its event log. Equal runs are run once."""
        folder = self.folder / "runs" / f"{job.name}-{night}-{name_of(sorted(settings.items()))}"
        if not (kept := folder / "outcome.json").exists():
            if not self._jar:
                self._start()
            while not self._archive(job).exists():  # the run that writes it takes far longer
                self._run(job, 0, {HEAP: "2g"}, folder)
            kept.write_text(json.dumps(self._run(job, night, settings, folder)._asdict()))
        return Outcome(**json.loads(kept.read_text())), folder

    def _start(self):
        installed, self._jar = install(Batch("", "", "3.5", 17, []))
        spark = self._stack.enter_context(scratch_spark(installed, jdk_of(17)))
        (spark.home / "bin").symlink_to(installed / "bin")
        self._home, self._path = spark.home, f"{self._jar}:{plugin_jar()}"
        words = f"--driver-class-path {self._path} --driver-java-options '{LIGHT_DRIVER}' pyspark-shell"
        os.environ.update(spark.environment, PYSPARK_PYTHON=sys.executable, PYSPARK_SUBMIT_ARGS=words)
        sys.path += map(str, (installed / "python" / "lib").glob("*.zip"))

    def _archive(self, job):
        """Of the executor's classes, which halves its start."""
        return self.folder / f"{self._jar.stem}-{plugin_jar().parent.name}-{job.collector}.jsa"

    def _run(self, job, night, settings, folder):
        from py4j.protocol import Py4JError
        from pyspark import SparkConf, SparkContext, cloudpickle
        from pyspark.errors import PySparkException

        cloudpickle.register_pickle_by_value(jobs)
        held, lines = job.tonight(night)
        data = self._home / "input"
        shutil.rmtree(data, ignore_errors=True)
        data.mkdir()
        for part in range(job.parts):
            (data / str(part)).write_text("".join(f"{part * lines + n:9}\n" for n in range(lines)))
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "events").mkdir(parents=True)
        archive = self._archive(job)
        sharing = "SharedArchiveFile" if archive.exists() else "ArchiveClassesAtExit"
        options = f"-XX:TieredStopAtLevel=1 {SKIP_VERIFYING} -XX:+Use{job.collector}GC"
        conf = {
            "spark.master": "local-cluster[1,1,32768]",
            "spark.app.name": f"{job.name}_2026-03-{night + 1:02}",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.task.maxFailures": "1",
            "spark.sql.shuffle.partitions": "2",
            "spark.eventLog.enabled": "true",
            "spark.eventLog.dir": str(folder / "events"),
            "spark.plugins": CLASS,
            "spark.executor.extraClassPath": self._path,
            "spark.executor.extraJavaOptions": options,
            "spark.executorEnv.JAVA_TOOL_OPTIONS": f"-XX:{sharing}={archive}",
        }
        heap = int(settings[HEAP][:-1]) * (1024 if settings[HEAP].endswith("g") else 1)
        meter = _Meter(container_of(heap))
        meter.start()
        context, died = SparkContext(conf=SparkConf(False).setAll((conf | settings).items())), False
        try:
            if program := getattr(jobs, job.program, None):
                program(context, str(data), held)
            else:
                getattr(context._jvm.hmtop.spark.Nightly, job.program)(context._jsc, str(data), held)
        except (Py4JError, PySparkException) as error:
            died = True
            (folder / "error.txt").write_text(str(error))
        finally:
            context.stop()
            meter.over = True
            meter.join()
        assert meter.cpu, "its executor was never seen"
        return Outcome(died, heap, sum(meter.cpu.values()), meter.last - meter.first, meter.resident)


class _Meter(threading.Thread):
    """Of the first executor to start. Spark replaces one that dies, but by then the job has failed."""

    def __init__(self, limit):
        super().__init__(daemon=True)
        self.limit, self.over, self.cpu, self.resident, self.first, self.last = limit, False, {}, 0, 0, 0

    def run(self):
        executor, earlier = None, psutil.Process().children(recursive=True)
        while not (executor or self.over):
            time.sleep(0.3)
            for process in set(psutil.Process().children(recursive=True)) - set(earlier):
                with contextlib.suppress(psutil.Error):
                    executor = process if "--executor-id" in process.cmdline() else executor
        tree, looked = [], 0
        with contextlib.suppress(psutil.Error):
            self.first = time.time()
            while executor and executor.status() != psutil.STATUS_ZOMBIE:
                self.last, resident = time.time(), 0
                if self.last > looked + 0.4:
                    tree, looked = [executor, *executor.children(recursive=True)], self.last
                for process in tree:
                    with contextlib.suppress(psutil.Error):
                        self.cpu[process.pid] = sum(process.cpu_times()[:2])
                        if process is executor or process.name() != "java":  # or a fork counts twice
                            resident += process.memory_info().rss >> 20
                self.resident = max(self.resident, resident)
                if resident > self.limit:
                    executor.kill()
                time.sleep(0.05)
