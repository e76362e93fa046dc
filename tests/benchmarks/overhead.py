"""What real JVMs take beside their heaps, against hmtop.jvm.overhead.

Each heap is touched at the start, so all other RSS is overhead. It is then half filled with small objects and
collected, since a collector touches some of its tables only for the part of the heap that is in use.
"""

import argparse
import subprocess
import time
from typing import NamedTuple

import psutil

from hmtop.jvm.flags import COLLECTOR_FLAGS, geometry_of
from hmtop.jvm.layout import Host, complete
from hmtop.jvm.overhead import overhead
from hmtop.text import MIB
from tests.jvms import Jvms, java_home

TARGET = 0.15
HEAPS = (200, 1024, 8192)
COLLECTORS = {
    8: ("serial", "parallel", "cms", "g1"),
    11: ("parallel", "g1"),
    17: ("serial", "parallel", "g1", "shenandoah", "zgc"),
    21: ("g1", "zgc"),
    25: ("serial", "parallel", "g1", "shenandoah", "zgc"),
}
UNFITTED = (
    *(f"8:g1:{mib}" for mib in (3072, 5120, 7168)),
    *(f"8:cms:{mib}" for mib in (1280, 3584, 7168)),
    "8:cms:4608:early",
    "8:g1:6144:early",
    "8:parallel:6144",
    "11:cms:1536",
    "11:cms:6144",
)
"""No term of the model may be fitted on these."""
_FITTED = ("17:g1:200:300", "8:cms:3072", "8:cms:5120", "8:cms:8192:early", "8:g1:8192:early")
_OWN_THREADS = 6
_OBJECT = 128  # bytes in each of the puppet's
_PIECE = 1024  # MiB. The puppet counts bytes in an int.


class Overhead(NamedTuple):
    measured: int
    modelled: int

    @property
    def error(self):
        return self.modelled / self.measured - 1


def measure(java, collector, mib, threads=0, early=False):
    """`early`: the objects are made before biased locking is switched on, and collected after."""
    switch = next(name for name, each in COLLECTOR_FLAGS.items() if each == collector)
    flags = [f"-Xmx{mib}m", f"-Xms{mib}m", "-XX:+AlwaysPreTouch", f"-XX:+{switch}"]
    delay = early * (4 + mib // 256)
    if java == 8:  # at its default of 4 s, the result would hang on how fast the machine is
        flags.append(f"-XX:BiasedLockingStartupDelay={1000 * delay}")
    if collector == "cms":  # and on how far a cycle had come
        flags.append("-XX:+ExplicitGCInvokesConcurrent")
    with Jvms() as jvms:
        puppet = jvms.start(*flags, version=None if java == 17 else java)
        biased = time.monotonic() + delay + early
        held = [f"hold {min(mib // 2 - done, _PIECE)}" for done in range(0, mib // 2, _PIECE)]
        puppet.do(*["thread idle"] * threads, *held, "churn 100")
        time.sleep(max(biased - time.monotonic(), 0))
        puppet.do("gc")
        if collector == "cms":  # a histogram starts with a full collection
            jcmd = [java_home(java) / "bin" / "jcmd", str(puppet.pid), "GC.class_histogram"]
            subprocess.run(jcmd, check=True, capture_output=True)
        rss = psutil.Process(puppet.pid).memory_info().rss
    heap = complete(geometry_of(flags), flags, Host(java, psutil.virtual_memory().total, psutil.cpu_count()))
    made_early = early * heap.xmx // 2 // _OBJECT
    return Overhead(rss - heap.xmx, overhead(heap, java, _OWN_THREADS + threads, 0, (), 0.5, made_early))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="*", metavar="JDK:COLLECTOR:MIB[:THREADS][:early]", help="default: all"
    )
    every = [f"{java}:{each}:{mib}" for mib in HEAPS for java in COLLECTORS for each in COLLECTORS[java]]
    errors = []
    for case in parser.parse_args().cases or [*every, *_FITTED, *UNFITTED]:
        java, collector, *sizes = case.removesuffix(":early").split(":")
        found = measure(int(java), collector, *map(int, sizes), early=case.endswith(":early"))
        errors.append(abs(found.error))
        figures = f"{found.measured / MIB:8.1f} MiB, modelled {found.modelled / MIB:8.1f} {found.error:+.0%}"
        print(f"{case:20} {figures}", flush=True)
    within = sum(error <= TARGET for error in errors)
    print(f"{within} of {len(errors)} within {TARGET:.0%}; worst {max(errors):.0%}")


if __name__ == "__main__":
    main()
