"""Runs one application as a user would, with Spark's own `spark-submit`.

Its folder holds console.log, events/, outcome.json and, if it was recorded, run.jsonl.gz.
"""

import contextlib
import json
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from hmtop import paths
from hmtop.demo import janitor
from hmtop.demo.cluster import running_cluster
from hmtop.demo.spark.install import compile_applications
from hmtop.demo.spark.submit import APPLICATIONS, LIGHT_DRIVER, scratch_spark
from tests.benchmarks.corpus.advice import HMTOP
from tests.benchmarks.corpus.tools import jdk_of

TRACE = "run.jsonl.gz"
TIMED_OUT = 124
"""The exit code of `timeout`."""
_GIVE_UP = 400
_RELEASES = {"4": "4.3.0", "3.5": "3.5.9"}
_SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.extraJavaOptions": LIGHT_DRIVER,
    "spark.task.maxFailures": 1,
    "spark.eventLog.enabled": "true",
}


class Outcome(NamedTuple):
    exit: int
    cpu: float
    """The executors' seconds."""


def install(batch):
    """Spark's folder and the applications' jar. From PyPI, since Maven has no scripts, Python or examples."""
    target = paths.cache() / "spark" / f"pyspark-{_RELEASES[batch.spark]}"
    if not target.exists():
        wanted = f"pyspark=={_RELEASES[batch.spark]}"
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, wanted], check=True
        )
    installed = (target / "pyspark").resolve()
    return installed, compile_applications(installed, jdk_of(batch.java))


def master(batch):
    return ["--master", "yarn" if batch.yarn else "local-cluster[1,8,8192]"]


def on_yarn(installed, staging):
    return {
        "spark.yarn.jars": f"local:{installed}/jars/*",
        "spark.yarn.am.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.yarn.stagingDir": staging.as_uri(),
        "spark.yarn.am.waitTime": "300s",
        "spark.executorEnv.SPARK_LOCAL_IP": "127.0.0.1",
        "spark.yarn.appMasterEnv.SPARK_LOCAL_IP": "127.0.0.1",
    }


def python_file(installed, file):
    examples = installed / "examples" / "src" / "main" / "python"
    return str(examples / Path(file).name if "/" in file else paths.adapter("spark") / file)


def submit(batch, folder, flags=(), recorded=False, timeout=None):
    """Unless the folder has its outcome already. `flags` come after the application's own."""
    kept = folder / "outcome.json"
    if not kept.exists():
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "events").mkdir(parents=True)
        wrappers = [*HMTOP, "record", "-o", str(folder / TRACE), "--"] if recorded else []
        wrappers += ["timeout", "--foreground", "--kill-after=30", str(timeout or _GIVE_UP)]
        kept.write_text(json.dumps(_run(batch, folder, wrappers, flags)._asdict()))
    return Outcome(**json.loads(kept.read_text()))


def event_log(folder):
    (log,) = (path for path in (folder / "events").iterdir() if not path.name.startswith("."))
    return log


def peak_seconds(folder):
    found = re.search(r"the peak lasted (\d+) ms", (folder / "console.log").read_text(errors="replace"))
    return found and int(found[1]) / 1000


def _run(batch, folder, wrappers, flags):
    (application,), (installed, jar) = batch.applications, install(batch)
    program = application.program.split()
    if program[0].endswith(".py"):
        program[0] = python_file(installed, program[0])
    else:
        program = ["--class", APPLICATIONS, str(jar), *program]
    with contextlib.ExitStack() as stack:
        spark = stack.enter_context(scratch_spark(installed, jdk_of(batch.java)))
        (spark.home / "bin").symlink_to(installed / "bin")
        env, home = spark.environment | {"PYSPARK_PYTHON": sys.executable}, spark.home
        settings = (
            _SETTINGS | {"spark.eventLog.dir": folder / "events"} | batch.settings | application.settings
        )
        if batch.yarn:
            cluster = stack.enter_context(running_cluster())
            env["HADOOP_CONF_DIR"], home = str(cluster.conf), cluster.folder
            settings |= on_yarn(installed, spark.home / "staging")
        stated = (word for key, value in settings.items() for word in ("--conf", f"{key}={value}"))
        command = [*wrappers, f"{spark.home}/bin/spark-submit", *master(batch), *stated, *flags, *program]
        console = stack.enter_context((folder / "console.log").open("w"))
        print(shlex.join(command), file=console, flush=True)
        process = subprocess.Popen(
            command, cwd=spark.home, env=env, stdin=subprocess.DEVNULL, stdout=console, stderr=console
        )
        cpu = _executors_cpu(process, home)
        return Outcome(process.returncode, cpu)


def _executors_cpu(process, home):
    """Waits for the process. An executor is nobody's child here, so its time is read while it runs."""
    seconds = {}
    while process.poll() is None:
        for member in janitor.members(home):
            with contextlib.suppress(psutil.Error):
                if any(word.endswith("ExecutorBackend") for word in member.cmdline()):
                    seconds[member.pid] = sum(member.cpu_times()[:2])
        time.sleep(0.25)
    return round(sum(seconds.values()), 1)
