"""Real Hadoop jobs in local mode whose tasks keep memory in different ways. See adapters/keepers."""

import contextlib
import hashlib
import os
import random
import subprocess

from hmtop import paths
from hmtop.demo.build import build, find_jdk
from tests.jvms import Puppet


def write_clicks(path, lines):
    choose = random.Random(1).randrange
    with path.open("w") as file:
        for _ in range(lines):
            print(f"{choose(1 << 60):x} GET /item/{choose(10**6)}?from={choose(1 << 200):x} 200", file=file)
    return path


def classpath(*sources, jars=()):
    """Hadoop's, with these files of adapters/keepers compiled against it."""
    jdk, files = find_jdk(), [paths.adapter("keepers") / name for name in sources]
    libraries = [*build(jdk.hadoop).classpath[1:], *map(str, jars)]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    classes = paths.cache() / "keepers" / digest[:12]
    if not (classes / "Keepers.class").exists():
        flags = ["-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-cp", os.pathsep.join(libraries)]
        subprocess.run([jdk.home / "bin" / "javac", *flags, "-d", classes, *files], check=True)
    return os.pathsep.join([str(classes), *libraries])


@contextlib.contextmanager
def local_job(folder, path, *arguments, flags=()):
    """Yields the JVM's PID once its task has begun to keep records."""
    places = [f"-Djava.io.tmpdir={folder}", "-Dlog4j.defaultInitOverride=true"]
    command = [
        find_jdk().java,
        "-Xmx512m",
        "-XX:TieredStopAtLevel=1",
        *places,
        *flags,
        "-cp",
        path,
        *arguments,
    ]
    with (folder / "stderr").open("w") as errors:
        process = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True
        )
    job = Puppet(process)
    try:
        job.await_answer()
        yield job.pid
    finally:
        process.terminate()
        job.stop()


def keeper(folder, way, lines=200_000, flags=()):
    clicks = write_clicks(folder / "clicks.txt", lines)
    return local_job(folder, classpath("Keepers.java"), "Keepers", way, clicks, flags=flags)
