"""python -m tests.benchmarks.holders.speed [GIB...]

Has a JVM write a dump of each size, with 21 million objects a GiB, and reads it straight afterwards.
The peer, which takes minutes, reads the first dump only.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hmtop.text import GIB, size
from tests.benchmarks.corpus.tools import ADAPTERS, jars_of
from tests.commands import HMTOP
from tests.jvms import Jvms, java_home

_ENTRIES_A_GIB = 5_320_000
"""Each is a map's node, a Long, a String and its bytes."""


def measured(command):
    """Seconds, seconds of CPU, and peak RSS."""
    began = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def write_dump(gib, path):
    """The seconds that the JVM says it took."""
    heap = f"{int(1400 * gib) + 64}m"
    with Jvms() as jvms:
        flags = f"-Xmx{heap}", f"-Xms{heap}", "-XX:+UseG1GC"
        jvm = jvms.start(*flags, main="Shapes", args=[f"table={int(gib * _ENTRIES_A_GIB)}"])
        said = subprocess.check_output(
            [java_home() / "bin" / "jcmd", str(jvm.pid), "GC.heap_dump", path], text=True
        )
    return float(re.search(r"in ([\d.]+) secs", said)[1])


def peer(dump):
    source, classpath = ADAPTERS / "dumppeer" / "Biggest.java", jars_of("dumppeer") / "*"
    return [java_home() / "bin" / "java", f"-Djava.io.tmpdir={dump.parent}", "-cp", classpath, source, dump]


def main():
    for index, gib in enumerate(map(float, sys.argv[1:] or (1, 4))):
        with tempfile.TemporaryDirectory() as folder:
            dump = Path(folder, "table.hprof")
            written, length = write_dump(gib, dump), dump.stat().st_size
            millions = 4e-6 * _ENTRIES_A_GIB * gib
            print(f"{length / GIB:.2f} GiB, {millions:.0f} million objects, written in {written:.1f} s")
            readers = {"hmtop": [*HMTOP, "heap", "--file", dump]} | (
                {} if index else {"NetBeans": peer(dump)}
            )
            for name, command in readers.items():
                wall, cpu, rss = measured(command)
                print(f"  {name}: {wall:.1f} s ({cpu:.1f} s of CPU), {wall / written:.2f} of that,", end=" ")
                print(f"with {size(rss)}, {rss / length:.2f} of its size", flush=True)


if __name__ == "__main__":
    main()
