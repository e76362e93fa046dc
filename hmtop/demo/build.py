"""Finds a JDK, and has Maven fetch Hadoop and compile adapters/hadoop into the cache."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from hmtop import paths
from hmtop.errors import HmtopError

Progress = Callable[[str], None]


def quiet(step: str) -> None:
    """The `Progress` that shows nothing."""


class Jdk(Struct, frozen=True):
    home: Path
    release: int

    @property
    def java(self) -> Path:
        return self.home / "bin" / "java"

    @property
    def hadoop(self) -> str:
        """A release that runs on it: 3.5 needs Java 17, and 3.4.1 fails from Java 23."""
        return "3.5.0" if self.release >= 17 else "3.4.1"


class Build(Struct, frozen=True):
    jar: Path
    libraries: Path

    @property
    def classpath(self) -> list[str]:
        return [str(self.jar), f"{self.libraries}/*"]


def missing_tools() -> list[str]:
    """What the live demo needs and this machine lacks."""
    tools = {"Linux": sys.platform == "linux", "a JDK": _javac(), "Maven": shutil.which("mvn")}
    return [name for name, found in tools.items() if not found]


def find_jdk(home: Path | None = None) -> Jdk:
    """The JDK at `home`, or else the one that JAVA_HOME or PATH names."""
    javac = shutil.which(home / "bin" / "javac") if home else _javac()
    if not javac:
        raise HmtopError(home or "javac", "no JDK found", "Install a JDK, 8 or later, or set JAVA_HOME")
    # Asked, not derived from the path: version managers put shims on PATH.
    asked = [str(Path(javac).with_name("java")), "-XshowSettings:properties", "-Xmx32m", "-version"]
    answer = subprocess.run(asked, capture_output=True, text=True, errors="replace").stderr
    found = re.search(
        r"java\.home = (.+?)(?:/jre)?$.*java\.specification\.version = (?:1\.)?(\d+)", answer, re.S | re.M
    )
    if not found:
        raise HmtopError(asked[0], "it does not run", "Repair this JDK, or set JAVA_HOME to another")
    return Jdk(Path(found[1]), int(found[2]))


def build(hadoop: str, progress: Progress = quiet) -> Build:
    """Does nothing when the cache is up to date."""
    source = paths.adapter("hadoop")
    pom = source / "pom.xml"
    folder = paths.cache() / "hadoop" / f"{hadoop}-{digest([pom])}"
    built = Build(folder / f"hmtop-demo-{digest(source.rglob('*.java'))}.jar", folder / "lib")
    if built.jar.exists():
        return built
    import fcntl  # not on Windows, where the demo still has to say what it lacks

    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock, tempfile.TemporaryDirectory(dir=folder) as scratch:
        fcntl.flock(lock, fcntl.LOCK_EX)
        project = Path(shutil.copytree(source, Path(scratch, "project")))
        if not built.libraries.exists():
            progress(f"Fetching Hadoop {hadoop} with Maven (first run only, about 100 MB)")
            maven(project, hadoop, "dependency:copy-dependencies", "-DincludeScope=runtime")
            (project / "target" / "dependency").rename(built.libraries)
        if not built.jar.exists():
            progress("Compiling the demo's jobs")
            maven(project, hadoop, "compiler:compile", "jar:jar")
            (project / "target" / "hmtop-demo.jar").rename(built.jar)
    return built


def failure(log: Path, cause: str) -> HmtopError:
    """Keeps a copy of the log, whose folder is about to be removed."""
    kept = shutil.copy(log, paths.cache() / "hadoop" / "failure.log")
    return HmtopError(kept, cause, "The end of this log says why. `hmtop demo --replay` needs no Java")


def _javac() -> str | None:
    home = os.environ.get("JAVA_HOME")
    return (shutil.which(Path(home, "bin", "javac")) if home else None) or shutil.which("javac")


def digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:10]


def maven(project: Path, hadoop: str, *goals: str) -> None:
    log = project / "maven.log"
    options = f"-XX:TieredStopAtLevel=1 -XX:-UsePerfData {os.environ.get('MAVEN_OPTS', '')}"
    with log.open("w") as output:
        code = subprocess.call(
            ["mvn", "--batch-mode", f"-Dhadoop.version={hadoop}", *goals],
            cwd=project,
            env={**os.environ, "JAVA_HOME": str(find_jdk().home), "MAVEN_OPTS": options},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    if code:
        raise failure(log, f"Maven could not fetch Hadoop {hadoop} or compile against it")
