"""The Java that the JMX child runs."""

import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

from hmtop import paths
from hmtop.errors import HmtopError
from hmtop.sources.jdk import find_jdk

OLDEST = 11
"""Of hmtop's own JDK, for JPype's sake. The JVMs that it watches may be older."""
_REMEDY = f"Point JAVA_HOME at a JDK {OLDEST} or later; tasks can stay on any version"


def prepare_java() -> tuple[Path, Path]:
    """The JVM library and the class path."""
    home = find_jdk()
    libjvm = next(home.glob("lib/server/libjvm.*"), None)
    if libjvm is None or _release(home) < OLDEST:
        raise HmtopError(home, "this JDK is too old for JPype", _REMEDY)
    try:
        return libjvm, _compiled(home)
    except subprocess.CalledProcessError as error:
        raise HmtopError(home, f"javac failed ({error.stderr.strip()[:200]})", _REMEDY) from error
    except OSError as error:
        remedy = "Check that the JDK is complete and that XDG_CACHE_HOME or ~/.cache is writable"
        raise HmtopError(error.filename or home, error.strerror or str(error), remedy) from error


def _release(home: Path) -> int:
    release = home / "release"
    found = release.is_file() and re.search(rb'JAVA_VERSION="(\d+)', release.read_bytes())
    return int(found[1]) if found else OLDEST


def _compiled(home: Path) -> Path:
    source = paths.adapter("jmx") / "PinnedSockets.java"
    classes = paths.cache() / "jmx" / hashlib.sha256(source.read_bytes()).hexdigest()[:12]
    compiled = classes / "PinnedSockets.class"
    if not compiled.exists():
        classes.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=classes) as scratch:
            command = [home / "bin" / "javac", "--release", str(OLDEST), "-d", scratch, source]
            subprocess.run(command, check=True, capture_output=True, text=True, cwd=scratch)
            Path(scratch, compiled.name).replace(compiled)
    return classes
