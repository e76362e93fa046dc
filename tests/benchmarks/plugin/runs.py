"""Real applications with the plugin, each also recorded on the node."""

import subprocess
import sys

from hmtop import paths
from hmtop.demo.spark.install import compile_applications
from hmtop.sources.plugin_jar import CLASS, plugin_jar
from tests.benchmarks.corpus.tools import jdk_of
from tests.benchmarks.spark.capture import capture

RELEASES = {"4": "4.3.0", "3.5": "3.5.9", "3.1": "3.1.3"}


def pyspark(line):
    release = RELEASES[line]
    target = paths.cache() / "spark" / f"pyspark-{release}"
    if not target.exists():
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", target]
        subprocess.run([*pip, f"pyspark=={release}"], check=True)
    return (target / "pyspark").resolve()


def with_plugin():
    return {"spark.jars": plugin_jar(), "spark.plugins": CLASS}


def run(batch, folder):
    installed = pyspark(batch.spark)
    settings = batch.settings | with_plugin() | {"spark.eventLog.compress": "false"}
    jar = compile_applications(installed, jdk_of(batch.java))
    capture(batch._replace(settings=settings), installed, jar, folder, probed=False)
