"""The Java that the JMX child runs, and the jar of adapters/jmx."""

import hashlib
import re
import subprocess
import tempfile
import zipfile
from pathlib import Path

from hmtop import paths
from hmtop.errors import HmtopError
from hmtop.sources.jdk import find_jdk

OLDEST = 11
"""Of hmtop's own JDK, for JPype's sake. The JVMs that it watches may be older."""
_MANIFEST = "Manifest-Version: 1.0\nAgent-Class: hmtop.jmx.LoopbackStubs\n"
_REMEDY = f"Point JAVA_HOME at a JDK {OLDEST} or later; jobs can stay on any version"


def prepare_java() -> tuple[Path, Path]:
    """The JVM library and the jar."""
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
    sources = sorted(paths.adapter("jmx").glob("*.java"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    jar = paths.cache() / "jmx" / f"{digest[:12]}.jar"
    if not jar.exists():
        jar.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=jar.parent) as scratch:
            # For Java 8, since tasks load it too.
            command: list[str | Path] = [home / "bin" / "javac", "--release", "8", "-d", scratch, *sources]
            subprocess.run(command, check=True, capture_output=True, text=True, cwd=scratch)
            with zipfile.ZipFile(Path(scratch, jar.name), "w") as archive:
                archive.writestr("META-INF/MANIFEST.MF", _MANIFEST)
                for compiled in Path(scratch).rglob("*.class"):
                    archive.write(compiled, compiled.relative_to(scratch))
            Path(scratch, jar.name).replace(jar)
    return jar
