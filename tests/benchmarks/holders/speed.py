"""python -m tests.benchmarks.holders.speed [--peer-up-to GIB] [GIB...]

Has a JVM write a dump of each size, with 21 million objects a GiB, and reads it straight afterwards.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hmtop import paths
from hmtop.text import GIB, size
from tests.jvms import Jvms, java_home

_PEER = "org.graalvm.visualvm.modules:org-graalvm-visualvm-lib-jfluid-heap:2.1.10"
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


def peer():
    """The command, without the dump."""
    folder = paths.cache() / "peers" / "visualvm"
    if not (folder / "VisualVm.class").exists():
        fetch = ["mvn", "--quiet", "--batch-mode", "dependency:copy", f"-Dartifact={_PEER}"]
        quick = {**os.environ, "MAVEN_OPTS": "-XX:TieredStopAtLevel=1"}
        subprocess.run([*fetch, f"-DoutputDirectory={folder}"], env=quick, check=True)
        source = paths.adapter("keepers") / "VisualVm.java"
        subprocess.run(
            [java_home() / "bin" / "javac", "-cp", f"{folder}/*", "-d", folder, source], check=True
        )
    return [java_home() / "bin" / "java", "-cp", f"{folder}:{folder}/*", "VisualVm"]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("sizes", nargs="*", type=float, default=[0.1, 1, 4])
    parser.add_argument("--peer-up-to", type=float, default=0.1)
    options = parser.parse_args()
    for gib in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            dump = Path(folder, "table.hprof")
            written, length = write_dump(gib, dump), dump.stat().st_size
            print(
                f"{length / GIB:.2f} GiB, {4e-6 * _ENTRIES_A_GIB * gib:.0f} million objects: written in {written:.1f} s",
                flush=True,
            )
            readers = {"hmtop": [sys.executable, "-m", "hmtop", "heap", "--file"]}
            if gib <= options.peer_up_to:
                readers["VisualVM"] = peer()
            for name, command in readers.items():
                wall, cpu, rss = measured([*command, dump])
                ratios = f"{wall / written:.2f} of the write, {rss / length:.2f} of the size"
                print(f"  {name:8} {wall:6.1f} s, {cpu:6.1f} s of CPU, {size(rss):>6}: {ratios}", flush=True)


if __name__ == "__main__":
    main()
