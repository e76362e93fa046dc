"""Starts real Spark applications with the flags that `hmtop plugin` prints."""

import contextlib
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from click.testing import CliRunner

from hmtop import paths
from hmtop.cli import hmtop
from hmtop.demo.build import digest
from hmtop.sources.plugin_jar import plugin_jar


def flags():
    return CliRunner().invoke(hmtop, ["plugin"], catch_exceptions=False).stdout.split()


def programs(installed, jdk):
    """The jar of adapters/plugin/test."""
    sources = sorted((paths.adapter("plugin") / "test").rglob("*.java"))
    core = next((installed / "jars").glob("spark-core_*"))
    jar = plugin_jar().with_name(f"programs-{core.stem}-java{jdk.release}-{digest(sources)}.jar")
    if not jar.exists():
        with tempfile.TemporaryDirectory() as classes:
            javac = [jdk.home / "bin" / "javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-d", classes]
            subprocess.run([*javac, "-cp", f"{plugin_jar()}:{installed}/jars/*", *sources], check=True)
            Path(shutil.make_archive(str(jar), "zip", classes)).rename(jar)
    return jar


@contextlib.contextmanager
def submitted(spark, folder, words, settings):
    """Its console.log and its events/ go into the folder. The block's end waits for its own."""
    (folder / "events").mkdir(parents=True)
    logged = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": folder / "events"}
    driver = spark.submit(list(map(str, words)), logged | settings, folder / "console.log")
    try:
        yield driver
        driver.wait(600)
    finally:
        driver.kill()


def found(folder):
    """What a program of adapters/plugin/test has printed. A line of its log may be half written then."""
    console = (folder / "console.log").read_text(errors="replace")
    return {name: float(value) for name, value in re.findall(r"found (\w+) (-?\d[\d.E-]*|NaN)\n", console)}
