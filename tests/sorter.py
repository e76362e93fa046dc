"""The programs of adapters/sorter/test, on real Hadoop."""

import contextlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from click.testing import CliRunner

from hmtop import paths
from hmtop.cli import hmtop
from hmtop.demo.build import build, digest, find_jdk
from hmtop.sources.plugin_jar import sorter_jar

NATIVE = "hmtop sorts the spills"
DECLINED = "hmtop leaves the sort to Hadoop's QuickSort: "


def flags():
    printed = CliRunner().invoke(hmtop, ["plugin", "--engine", "mapreduce"], catch_exceptions=False)
    return printed.stdout.split()


def programs():
    """Their jar, which does not hold the sorter."""
    sources = sorted((paths.adapter("sorter") / "test").rglob("*.java"))
    jar, jdk = paths.cache() / "sorter" / f"programs-{digest(sources)}.jar", find_jdk()
    if not jar.exists():
        with tempfile.TemporaryDirectory() as classes:
            javac = [jdk.home / "bin" / "javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-d", classes]
            javac += ["--release", "8", "-Xlint:-options"] * (jdk.release > 8)
            subprocess.run([*javac, "-cp", f"{sorter_jar()}:{libraries(jdk)}", *sources], check=True)
            Path(shutil.make_archive(str(jar), "zip", classes)).rename(jar)
    return jar


def libraries(jdk):
    return f"{build(jdk.hadoop).libraries}/*"


@contextlib.contextmanager
def spills(jdk, *options, first=(), last=()):
    """Gives a function that asks Spills.java about one spill. `first` and `last` add to the class path."""
    classpath = ":".join(map(str, [*first, sorter_jar(), programs(), libraries(jdk), *last]))
    command = [jdk.java, "-XX:+UseSerialGC", *options, "-cp", classpath, "hmtop.sorter.Spills"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jvm:

        def ask(command, key, shape, count, partitions=1, wrapped=0, seed=0, comparator="-"):
            key = key if "." in key else f"org.apache.hadoop.io.{key}"
            words = command, key, comparator, shape, count, partitions, wrapped, seed
            print(*words, file=jvm.stdin, flush=True)
            return jvm.stdout.readline().rstrip("\n").split("\t")

        yield ask


def local_job(jdk, folder, main, *arguments, options=(), jars=()):
    """The command of a job that runs in its client. The sorter is not on its class path."""
    (folder / "log4j.properties").write_text(
        "log4j.rootLogger=WARN,out\nlog4j.logger.hmtop=INFO\n"
        "log4j.appender.out=org.apache.log4j.ConsoleAppender\n"
        "log4j.appender.out.layout=org.apache.log4j.SimpleLayout\n"
    )
    classpath = ":".join(map(str, [folder, programs(), *jars, libraries(jdk)]))
    settings = {
        "hadoop.tmp.dir": folder / "tmp",
        "mapreduce.jobtracker.staging.root.dir": folder / "staging",
        "mapreduce.client.completion.pollinterval": 50,
    }
    defines = [f"-D{key}={value}" for key, value in settings.items()]
    return [jdk.java, "-Xmx820m", *options, "-cp", classpath, main, *defines, *arguments]


def output_of(folder):
    return {part.name: digest([part]) for part in folder.glob("part-*")}
