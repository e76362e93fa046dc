"""Has Maven fetch Spark, and compiles adapters/spark against it, into the cache."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from hmtop import paths
from hmtop.demo.build import Jdk, Progress, digest, quiet
from hmtop.errors import HmtopError

_QUICK = "-XX:TieredStopAtLevel=1 -XX:-UsePerfData"


def install(jdk: Jdk, progress: Progress = quiet) -> Path:
    """A folder with jars/, of a release that runs on the JDK: Spark 4 needs Java 17."""
    version, scala = ("4.3.0", "2.13") if jdk.release >= 17 else ("3.5.9", "2.12")
    pom = paths.adapter("spark") / "pom.xml"
    folder = paths.cache() / "spark" / f"{version}-{digest([pom])}"
    if not (folder / "jars").exists():
        progress(f"Fetching Spark {version} with Maven (first run only, about 200 MB)")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as project:
            shutil.copy(pom, project)
            goal = ["dependency:copy-dependencies", "-DincludeScope=runtime"]
            command = ["mvn", "--batch-mode", f"-Dspark.version={version}", f"-Dspark.scala={scala}", *goal]
            _run(command, Path(project), jdk, f"Maven could not fetch Spark {version}")
            if not (folder / "jars").exists():  # another hmtop may have been quicker
                Path(project, "target", "dependency").rename(folder / "jars")
    return folder


def compile_applications(installed: Path, jdk: Jdk, progress: Progress = quiet) -> Path:
    sources = sorted(paths.adapter("spark").rglob("*.java"))
    core = next((installed / "jars").glob("spark-core_*"))
    jar = paths.cache() / "spark" / f"{core.stem}-java{jdk.release}-{digest(sources)}.jar"
    if not jar.exists():
        progress("Compiling the demo's applications")
        jar.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=jar.parent) as scratch:
            classes = Path(scratch, "classes")
            classes.mkdir()
            javac = [str(jdk.home / "bin" / "javac"), *(f"-J{flag}" for flag in _QUICK.split()), "-proc:none"]
            command = [*javac, "-cp", f"{installed}/jars/*", "-d", str(classes), *map(str, sources)]
            _run(command, Path(scratch), jdk, "the demo's applications do not compile")
            Path(shutil.make_archive(str(classes), "zip", classes)).rename(jar)
    return jar


def _run(command: list[str], folder: Path, jdk: Jdk, cause: str) -> None:
    env = {
        **os.environ,
        "JAVA_HOME": str(jdk.home),
        "MAVEN_OPTS": f"{_QUICK} {os.environ.get('MAVEN_OPTS', '')}",
    }
    done = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        raise failed(done.stdout + done.stderr, cause)


def failed(output: bytes, cause: str) -> HmtopError:
    log = paths.cache() / "spark" / "failure.log"
    log.write_bytes(output)
    return HmtopError(log, cause, "The end of this log says why")
