"""python build.py JAR: compiles the Spark plugin for Java 8. It needs a JDK, and no Maven or Spark."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).parent
_TYPE = re.compile(r"^public .*?(?:class|interface) (([\w.]+)\.(\w+))(?s:.*?)\}\n(?=\n|\Z)", re.MULTILINE)


def declare(folder: Path) -> None:
    """javac wants each of the types in linked.txt in a file of its own."""
    for match in _TYPE.finditer((HERE / "linked.txt").read_text()):
        file = folder.joinpath(*match[2].split("."), f"{match[3]}.java")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"package {match[2]};\n{match[0].replace(match[1], match[3], 1)}")


def build(jar: Path) -> None:
    home = os.environ.get("JAVA_HOME")
    javac = (home and shutil.which("javac", path=Path(home, "bin"))) or shutil.which("javac")
    if not javac:
        sys.exit("there is no javac on PATH or under JAVA_HOME")
    jar.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=jar.parent) as scratch:
        linked, classes, packed = (Path(scratch, name) for name in ("linked", "classes", "jar"))
        declare(linked)
        classes.mkdir()
        # Java 8's javac has no --release, and needs none.
        knows_release = b"--release" in subprocess.run([javac, "-help"], capture_output=True).stdout
        options = ["-J-XX:TieredStopAtLevel=1", "-Xlint:-options", "-implicit:none", "-encoding", "UTF-8"]
        options += ["--release", "8"] * knows_release + ["-sourcepath", str(linked), "-cp", str(classes)]
        sources = sorted((HERE / "src").rglob("*.java"))
        if subprocess.run([javac, *options, "-d", classes, *sources], stdout=sys.stderr).returncode:
            sys.exit(f"{javac} could not compile it")
        with zipfile.ZipFile(packed, "w") as archive:
            for file in sorted(classes.rglob("*.class")):
                member = zipfile.ZipInfo(file.relative_to(classes).as_posix())
                archive.writestr(member, file.read_bytes(), zipfile.ZIP_DEFLATED)
        packed.replace(jar)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
