"""python -m tests.benchmarks.holders.speed [--gib N] [--jdk N] [--peer] [SHAPE[.gz]...]

Has a JVM write a dump of each shape, and reads it straight afterwards. The peer takes minutes.

Writing includes the JVM's full collection, and peak RSS is the whole process's. The peer is the heap library
of NetBeans and VisualVM. A graph with many references at random (`graph`, `wide`, `web`) spills most. `make
holders-fuzz` gives the reader a million damaged dumps under the sanitizers.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from hmtop.text import GIB, size
from tests.benchmarks.corpus.tools import ADAPTERS, jars_of
from tests.commands import HMTOP
from tests.jvms import Jvms, java_home

_COUNTS_A_GIB = {
    "table": 5_260_000,
    "boxes": 11_400_000,
    "tree": 8_700_000,
    "linked": 13_100_000,
    "chain": 32_500_000,
    "ring": 26_200_000,
    "rows": 6_450_000,
    "graph": 16_900_000,
    "wide": 8_330_000,
    "web": 4_160_000,
    "buffers": 1024,
}
"""The shapes are those of adapters/testjvm/Shapes.java."""


def measured(command):
    """Seconds, seconds of CPU, and peak RSS."""
    began = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def write_dump(shape, gib, jdk, path):
    """The seconds that the JVM says it took."""
    heap = f"{int(1300 * gib) + 128}m"
    with Jvms() as jvms:
        flags = f"-Xmx{heap}", f"-Xms{heap}", "-XX:+UseG1GC"
        jvm = jvms.start(
            *flags, version=jdk, main="Shapes", args=[f"{shape}={int(gib * _COUNTS_A_GIB[shape])}"]
        )
        packing = ["-gz=1"] if path.suffix == ".gz" else []
        command = [java_home(jdk) / "bin" / "jcmd", str(jvm.pid), "GC.heap_dump", *packing, path]
        said = subprocess.check_output(command, text=True)
    return float(re.search(r"in ([\d.]+) secs", said)[1])


def peer(dump):
    source, classpath = ADAPTERS / "dumppeer" / "Biggest.java", jars_of("dumppeer") / "*"
    return [java_home() / "bin" / "java", f"-Djava.io.tmpdir={dump.parent}", "-cp", classpath, source, dump]


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("shapes", nargs="*", default=[*_COUNTS_A_GIB, "table.gz"])
    parser.add_argument("--gib", type=float, default=1)
    parser.add_argument("--jdk", type=int)
    parser.add_argument("--peer", action="store_true")
    options = parser.parse_args()
    for name in options.shapes:
        with tempfile.TemporaryDirectory() as folder:
            dump = Path(folder, name)
            written = write_dump(dump.stem, options.gib, options.jdk, dump)
            length = options.gib * GIB if dump.suffix else dump.stat().st_size
            print(f"{name}: {length / GIB:.2f} GiB, written in {written:.1f} s")
            readers = {"hmtop": [*HMTOP, "heap", "--file", dump]}
            for reader, command in (readers | ({"NetBeans": peer(dump)} if options.peer else {})).items():
                wall, cpu, rss = measured(command)
                print(
                    f"  {reader}: {wall:.1f} s ({cpu:.1f} s of CPU), {wall / written:.2f} of that,", end=" "
                )
                print(f"with {size(rss)}, {rss / length:.2f} of its size", flush=True)


if __name__ == "__main__":
    main()
