"""The jar of hmtop's Spark plugin: the one in the wheel, or else one built from the source beside it."""

import hashlib
import subprocess
import sys
from pathlib import Path

from hmtop import paths
from hmtop.errors import HmtopError

NAME = "hmtop-plugin.jar"
CLASS = "hmtop.plugin.MemoryPlugin"


def plugin_jar() -> Path:
    folder = paths.adapter("plugin")
    if (folder / NAME).exists():
        return folder / NAME
    sources = sorted([folder / "linked.txt", *(folder / "src").rglob("*.java")])
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()[:10]
    jar = paths.cache() / "plugin" / digest / NAME
    if not jar.exists():
        built = subprocess.run([sys.executable, folder / "build.py", jar], capture_output=True, text=True)
        if built.returncode:
            why = built.stderr.strip().rpartition("\n")[2]
            remedy = "Install a JDK, 8 or later, or set JAVA_HOME. Maven and Spark are not needed"
            raise HmtopError(NAME, f"hmtop was installed without it, and {why}", remedy)
    return jar
