"""What a look inside a heap costs the task, beside jmap: `python -m tests.benchmarks.heap`.

The target is a test JVM under G1, whose 1 GiB heap holds 400 MiB in 3.3 million objects. Each figure is the
median of three runs, and RSS is taken after 60 readings.

A pause is the time that the histogram took, so it is an upper bound. A whole snapshot also starts the JMX
child and the agent, takes a thread dump and stops them again, which jmap does not.
"""

import subprocess
import time
from statistics import median

import psutil

from hmtop.sources.jmx.bridge import Bridges
from hmtop.sources.jmx.connection import connect
from hmtop.sources.jmx.inspection import inspect_heap
from hmtop.text import MIB, table
from tests.jvms import Jvms, java_home
from tests.sources.attaching import jvm_of

RUNS = 3
HELD_MB = 400
READINGS = 60
# Touched in advance, so that what the agent adds is not hidden in, or swollen by, the heap's own growth.
FLAGS = ("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC")


def seconds(work):
    began = time.monotonic()
    work()
    return time.monotonic() - began


def measure(version):
    with Jvms() as jvms:
        pid = jvms.start(*FLAGS, version=version).do(f"hold {HELD_MB}", "gc").pid
        process, jvm, bridges = psutil.Process(pid), jvm_of(pid), Bridges()
        rss, threads = process.memory_info().rss, process.num_threads()
        with connect(bridges, jvm) as connection:
            for _ in range(READINGS):
                connection.ask("read", 60)
            added = (process.memory_info().rss - rss) / MIB, process.num_threads() - threads
            pauses = [inspect_heap(bridges, jvm, "", force, True).took for force in (False, True)]
        whole = seconds(lambda: inspect_heap(bridges, jvm, "", False, True))
        jmap = [java_home(version) / "bin/jmap", "-histo", str(pid)]
        return *added, *pauses, whole, seconds(lambda: subprocess.check_output(jmap))


def main():
    header = ("JDK", "AGENT MiB", "THREADS", "SNAPSHOT PAUSE", "CONFIRM PAUSE", "WHOLE SNAPSHOT", "JMAP")
    rows = []
    for version in (8, 11, None, 21, 25):
        runs = [measure(version) for _ in range(RUNS)]
        rows.append([str(version or "PATH"), *(f"{median(each):.2f}" for each in zip(*runs, strict=True))])
    print(table(header, rows, header))


if __name__ == "__main__":
    main()
