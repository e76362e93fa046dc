"""Runs one form of one job, with the plugin. Its folder holds the program, its logs and its exit code."""

import contextlib
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

from hmtop import paths
from hmtop.demo import janitor
from hmtop.demo.spark.submit import SKIP_VERIFYING, scratch_spark
from hmtop.sizes import parse_size
from hmtop.text import MIB
from tests import plugin_jobs
from tests.benchmarks.corpus.tools import jdk_of
from tests.benchmarks.spark.plan import Batch
from tests.benchmarks.spark.submit import install

PROGRAM = Path(__file__).with_name("jobs.py")
_GIVE_UP = 240
_QUICK = f"-XX:TieredStopAtLevel=1 -XX:+UseG1GC -XX:MetaspaceSize=256m {SKIP_VERIFYING}"
_SETTINGS = {
    "spark.master": "local-cluster[1,8,8192]",
    "spark.executor.cores": 1,
    "spark.cores.max": 1,
    "spark.executor.memory": "512m",
    "spark.executor.memoryOverhead": "768m",
    "spark.driver.memory": "512m",
    "spark.executor.extraJavaOptions": _QUICK,
    "spark.driver.extraJavaOptions": _QUICK,
    "spark.sql.shuffle.partitions": 16,
    "spark.ui.enabled": "false",
    "spark.deploy.maxExecutorRetries": 1,
}


def pandas():
    target = paths.cache() / "spark" / "code-pandas"
    if not target.exists():
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", target]
        subprocess.run([*install, "pandas<3", "pyarrow"], check=True)
    return target


def run(job, form, folder, changes=()):
    """Its exit code. A run that the folder already has is not repeated."""
    if not (kept := folder / "exit").exists():
        shutil.rmtree(folder, ignore_errors=True)
        settings = _SETTINGS | job.settings | dict(changes)
        settings["spark.cores.max"] = settings["spark.executor.cores"]
        kept.write_text(str(_run(job, form, folder, settings)))
    return int(kept.read_text())


def _run(job, form, folder, settings):
    installed, _ = install(Batch("", "", job.spark, 17, []))
    (folder / "events").mkdir(parents=True)
    settings |= {"spark.eventLog.enabled": "true", "spark.eventLog.dir": folder / "events"}
    env = {"PYSPARK_PYTHON": sys.executable, "PYTHONPATH": str(pandas()), "OPENBLAS_NUM_THREADS": "1"}
    limit = sum(parse_size(settings[f"spark.executor.{name}"], MIB) for name in ("memory", "memoryOverhead"))
    with scratch_spark(installed, jdk_of(17)) as spark:
        words = [*plugin_jobs.flags(), shutil.copy(PROGRAM, folder), job.name, form]
        driver, end = spark.submit(words, settings, folder / "console.log", env), time.monotonic() + _GIVE_UP
        while driver.poll() is None:
            if time.monotonic() > end:
                driver.kill()
            if job.python:
                _enforce(spark.home, limit)
            time.sleep(0.5)
        return driver.returncode


def _enforce(home, limit):
    """A standalone worker has no limit, so this stands in for a container's."""
    for member in janitor.members(home):
        with contextlib.suppress(psutil.Error):
            if any(word.endswith("ExecutorBackend") for word in member.cmdline()):
                tree = [member, *member.children(recursive=True)]
                if sum(each.memory_full_info().pss for each in tree) > limit:
                    for each in tree:
                        each.kill()
