"""The jars that `hmtop plugin` adds to a job: those in the wheel, or else built from the source beside it."""

import hashlib
import subprocess
import sys
from pathlib import Path

from hmtop import paths
from hmtop.errors import HmtopError

CLASS = "hmtop.plugin.MemoryPlugin"


def plugin_jar() -> Path:
    remedy = "Install a JDK, 8 or later, or set JAVA_HOME. Maven and Spark are not needed"
    return _jar("plugin", remedy, *Path(__file__).parents[1].glob("probe/*.py"))


def sorter_jar() -> Path:
    remedy = "Install a JDK, make and a C compiler on a Linux machine with the nodes' kind of CPU"
    return _jar("sorter", remedy, *paths.adapter("vmstream").glob("src/**/*.[ch]"))


def _jar(adapter: str, remedy: str, *borrowed: Path) -> Path:
    folder, name = paths.adapter(adapter), f"hmtop-{adapter}.jar"
    if (folder / name).exists():
        return folder / name
    sources = [folder / "linked.txt", *folder.glob("Makefile"), *folder.glob("src/**/*.*"), *borrowed]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(sources))).hexdigest()[:10]
    jar = paths.cache() / adapter / digest / name
    if not jar.exists():
        command = [sys.executable, str(paths.adapter("build_jar.py")), adapter, str(jar)]
        if (built := subprocess.run(command, capture_output=True, text=True)).returncode:
            why = built.stderr.strip().rpartition("\n")[2]
            raise HmtopError(name, f"hmtop was installed without it, and {why}", remedy)
    return jar
