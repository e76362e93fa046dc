"""What the plugin and its probe cost a UDF job, by the scheduler's own account of each thread."""

import contextlib
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from hmtop.demo import janitor
from hmtop.demo.spark.submit import scratch_spark
from hmtop.text import MIB
from tests.benchmarks.code.running import pandas
from tests.benchmarks.corpus.tools import jdk_of
from tests.benchmarks.spark.plan import Batch
from tests.benchmarks.spark.submit import install
from tests.plugin_jobs import flags

_PROGRAM = Path(__file__).with_name("udfs.py")


def _read(process, seconds):
    """Keeps the latest figure of each process and of each of the plugin's threads."""
    probe = "hmtop_probe" in " ".join(process.cmdline())
    seconds["job", process.pid] = sum(process.cpu_times()[:2])
    for thread in Path(f"/proc/{process.pid}/task").iterdir():
        if probe or (thread / "comm").read_text().startswith("hmtop-"):
            taken = int((thread / "schedstat").read_text().split()[0]) / 1e9
            seconds["probe" if probe else "threads", thread.name] = taken
    return process.memory_full_info().pss if probe else 0


def _run(job, plugin):
    installed, _ = install(Batch("", "", "3.5", 17, []))
    env = {"PYSPARK_PYTHON": sys.executable, "PYTHONPATH": str(pandas()), "OPENBLAS_NUM_THREADS": "1"}
    words = [*(flags() if plugin else ()), "--master", "local-cluster[1,1,1024]", str(_PROGRAM), job]
    seconds, memory, total = {}, 0, Counter()
    with scratch_spark(installed, jdk_of(17)) as spark, tempfile.TemporaryDirectory() as scratch:
        settings = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": scratch}
        driver = spark.submit(words, settings, Path(scratch, "console.log"), env)
        while driver.poll() is None:
            for member in janitor.members(spark.home):
                with contextlib.suppress(psutil.Error, OSError):
                    memory = max(memory, _read(member, seconds))
            time.sleep(0.5)
        assert driver.returncode == 0, Path(scratch, "console.log").read_text()[-5000:]
    for (part, _), taken in seconds.items():
        total[part] += taken
    return total, memory


def report(rounds):
    print("job       CPU s without, with   of that: probes, plugin's threads   a probe's PSS")
    for job in ("steady", "restless"):
        total, memory = {True: Counter(), False: Counter()}, 0
        for turn in range(rounds):
            for plugin in (bool(turn % 2), not turn % 2):
                seconds, held = _run(job, plugin)
                total[plugin].update(seconds)
                memory = max(memory, held)
        watched = total[True]
        print(
            f"{job:9} {total[False]['job']:13.1f} {watched['job']:5.1f}",
            *(f"{watched[part] / watched['job']:17.2%}" for part in ("probe", "threads")),
            f"{memory / MIB:14.1f}M",
            flush=True,
        )
