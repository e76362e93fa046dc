"""python build_jar.py ADAPTER JAR: compiles the Spark plugin or the sorter for Java 8.

It needs a JDK, and no Maven, Spark or Hadoop. An adapter with a Makefile also needs make and a C compiler.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]
PROBE = _ROOT / "probe" if (_ROOT / "probe").is_dir() else _ROOT / "hmtop" / "probe"
"""In the installed package, or else in the source tree."""
_TYPE = re.compile(r"^public .*?(?:class|interface) (([\w.]+)\.(\w+))(?s:.*?)\}\n(?=\n|\Z)", re.MULTILINE)


def declare(adapter: Path, folder: Path) -> None:
    """javac wants each of the types in linked.txt in a file of its own."""
    for match in _TYPE.finditer((adapter / "linked.txt").read_text()):
        file = folder.joinpath(*match[2].split("."), f"{match[3]}.java")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"package {match[2]};\n{match[0].replace(match[1], match[3], 1)}")


def add_library(adapter: Path, javac: str, classes: Path) -> None:
    """It is named after the JVM's word for this CPU, so that no other CPU tries to load it."""
    said = subprocess.run([javac, "-J-XshowSettings:properties", "-version"], capture_output=True, text=True)
    jvm = dict(re.findall(r"^ +([\w.]+) = (.*)", said.stderr, re.MULTILINE))
    if sys.platform != "linux" or jvm.get("sun.arch.data.model") != "64" or not shutil.which("make"):
        sys.exit("its library needs 64-bit Linux and make")
    with tempfile.TemporaryDirectory() as build:
        variables = f"JDK={jvm['java.home'].removesuffix('/jre')}", f"BUILD={build}"
        if subprocess.run(["make", "--silent", "--jobs=4", *variables], cwd=adapter).returncode:
            sys.exit("its library did not compile")
        shutil.copy(Path(build, "library.so"), classes / "hmtop" / adapter.name / f"{jvm['os.arch']}.so")


def build(adapter: Path, jar: Path) -> None:
    home = os.environ.get("JAVA_HOME")
    javac = (home and shutil.which("javac", path=Path(home, "bin"))) or shutil.which("javac")
    if not javac:
        sys.exit("there is no javac on PATH or under JAVA_HOME")
    jar.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=jar.parent) as scratch:
        linked, classes, packed = (Path(scratch, name) for name in ("linked", "classes", "jar"))
        declare(adapter, linked)
        classes.mkdir()
        # Java 8's javac has no --release, and needs none.
        knows_release = b"--release" in subprocess.run([javac, "-help"], capture_output=True).stdout
        options = ["-J-XX:TieredStopAtLevel=1", "-Xlint:-options", "-implicit:none", "-encoding", "UTF-8"]
        options += ["--release", "8"] * knows_release + ["-sourcepath", str(linked), "-cp", str(classes)]
        sources = sorted((adapter / "src").rglob("*.java"))
        if subprocess.run([javac, *options, "-d", classes, *sources], stdout=sys.stderr).returncode:
            sys.exit(f"{javac} could not compile it")
        if (adapter / "Makefile").exists():
            add_library(adapter, javac, classes)
        if adapter.name == "plugin":
            shutil.copytree(PROBE, classes / "hmtop_probe", ignore=shutil.ignore_patterns("__pycache__"))
        with zipfile.ZipFile(packed, "w") as archive:
            for file in sorted(filter(Path.is_file, classes.rglob("*"))):
                member = zipfile.ZipInfo(file.relative_to(classes).as_posix())
                archive.writestr(member, file.read_bytes(), zipfile.ZIP_DEFLATED)
        packed.replace(jar)


if __name__ == "__main__":
    build(Path(__file__).parent / sys.argv[1], Path(sys.argv[2]))
