"""Fetches or compiles what the jobs need into the cache, once."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from hmtop import paths
from hmtop.demo.build import digest, find_jdk, maven

ADAPTERS = Path(__file__).parents[3] / "adapters"


def jdk_of(release):
    default = find_jdk()
    return default if default.release == release else find_jdk(paths.cache() / "jdk" / str(release))


def workload_jars():
    """The folder with Hadoop's examples, streaming and Pig."""
    return jars_of("workloads")


def jars_of(adapter):
    """The folder with the artifacts that an adapter's pom.xml lists."""
    pom = ADAPTERS / adapter / "pom.xml"
    folder = paths.cache() / "hadoop" / f"{adapter}-{digest([pom])}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as project:
            shutil.copy(pom, project)
            maven(Path(project), find_jdk().hadoop, "dependency:copy")
            Path(project, "target", "dependency").rename(folder)
    return folder


def probe_flag(folder):
    """The JVM option that has a JVM note its true live set in `folder`/PID.jsonl."""
    source = ADAPTERS / "liveset" / "liveset.c"
    library = paths.cache() / f"liveset-{digest([source])}.so"
    if not library.exists():
        include = find_jdk().home / "include"
        with tempfile.TemporaryDirectory(dir=library.parent) as scratch:
            flags = ["-O2", "-Wall", "-Werror", "-shared", "-fPIC", f"-I{include}", f"-I{include}/linux"]
            subprocess.run(["cc", *flags, source, "-o", f"{scratch}/built.so"], check=True)
            Path(scratch, "built.so").rename(library)
    return f"-agentpath:{library}={folder}"
