"""The jobs of the scorecard. Each holds several tasks in different roles, which share a JDK and JVM flags.

The healthy tasks that are hard to tell from faulty ones:

- Old is full of merged, dead segments: Reducers that shuffle more than their buffer holds.
- Garbage is promoted: A 16 MiB young generation, or 8 MiB of garbage that lives for a while.
- The heap never collects: A 3 GiB heap and little garbage.
- The sort buffer shows twice: Parallel with `-Xms820m -Xmx820m`.
- A full collection leaves garbage: Serial with a 2 GiB heap, and code that calls `System.gc()`.
- First seen halfway through: A second sampler starts after the fifth tenth.
"""

import re

from msgspec import Struct
from msgspec.structs import replace

from hmtop.demo.jobs import Job
from hmtop.demo.site import QUICK_START
from tests.benchmarks.scorecard.roles import (
    BIG_BUFFER,
    BIG_SHUFFLE,
    CALLS_GC,
    CHILD,
    CHURN,
    COMBINER_LEAK,
    DICTIONARY,
    DICTIONARY_LEAK,
    DIRECT,
    HOT_KEY,
    LATE,
    LEAK,
    MERGED,
    OVERSIZED_SETUP,
    PLAIN,
    QUIET,
    SLOW_LEAK,
    Role,
    fatal_leak,
)

_COLLECTORS = {
    "serial": "Serial",
    "parallel": "Parallel",
    "cms": "ConcMarkSweep",
    "g1": "G1",
    "zgc": "Z",
    "shenandoah": "Shenandoah",
}
_EVERY_JOB = {
    "mapreduce.map.failures.maxpercent": 100,
    "mapreduce.reduce.failures.maxpercent": 100,
    "mapreduce.job.reduce.slowstart.completedmaps": 1.0,
    "demo.shuffle.seconds": 8,
    "demo.probe.hold": 1.2,
}

WORDS = Job("words", "count-combine", {"demo.input.mb": 6})
SPILLS = WORDS.having({"mapreduce.map.sort.spill.percent": 0.02})


def lines(mb, hot=0.0):
    return Job(
        "lines",
        "collect" if hot else "sort",
        {"demo.input.mb": mb, "demo.record.bytes": 2000, "demo.hot": hot},
    )


class Case(Struct, frozen=True):
    jdk: int
    collector: str
    label: str
    base: Job
    maps: list[Role]
    reduces: list[Role]
    flags: str = ""
    """Without any, Hadoop gives its default heap of 820 MiB."""
    reduce_flags: str = ""

    @property
    def name(self):
        return f"jdk{self.jdk}-{self.collector}-{self.label}"

    @property
    def roles(self):
        sides = {"m": self.maps, "r": self.reduces}
        return {f"{side}_{n:06}": role for side, roles in sides.items() for n, role in enumerate(roles)}

    @property
    def job(self):
        map_mb = self.base.settings["demo.input.mb"]
        settings = {**_EVERY_JOB, "demo.maps": len(self.maps), "mapreduce.job.reduces": len(self.reduces)}
        settings |= self._jvm("map", self.flags) | _knobs("map", self.maps, map_mb)
        if self.reduces:
            # A combiner leaves about half a MiB of each map's words.
            each_mb = 0.5 if self.base.program == "count-combine" else map_mb
            settings |= self._jvm("reduce", self.reduce_flags or self.flags)
            settings |= _knobs("reduce", self.reduces, each_mb * len(self.maps) / len(self.reduces))
        return self.base.having(settings, self.name)

    def tidy(self):
        return replace(
            self, maps=[role.tidy() for role in self.maps], reduces=[role.tidy() for role in self.reduces]
        )

    def _jvm(self, side, flags):
        options = [*QUICK_START, f"-XX:+Use{_COLLECTORS[self.collector]}GC", *flags.split()]
        settings = {f"mapreduce.{side}.java.opts": " ".join(options)}
        if heap := re.search(r"-Xmx(\d+)m", flags):
            settings[f"mapreduce.{side}.memory.mb"] = int(heap[1]) + 256
        return settings


def _knobs(side, roles, input_mb):
    each = [
        {"seconds": role.seconds, **role.knobs, **{k: mb / input_mb for k, mb in role.totals.items()}}
        for role in roles
    ]
    return {
        f"demo.{name}" if name.startswith("combine.") else f"demo.{side}.{name}": ",".join(
            f"{knobs.get(name, 0):.4g}" for knobs in each
        )
        for name in sorted(set().union(*each))
    }


_SMALL = "-Xmx384m"
_MUCH_DIRECT = "-Xmx384m -XX:MaxDirectMemorySize=2g"
_TINY_YOUNG = "-Xmx384m -Xmn16m"
_OVERFULL_SHUFFLE = {
    "mapreduce.reduce.shuffle.input.buffer.percent": 0.95,
    "mapreduce.reduce.shuffle.memory.limit.percent": 0.45,
    "mapreduce.reduce.shuffle.merge.percent": 0.95,
}

# fmt: off
CASES = [
    Case(17, "g1", "default", WORDS,
         [PLAIN, CHURN, fatal_leak(820), SLOW_LEAK], [PLAIN]),
    Case(17, "parallel", "small-shuffle", lines(36),
         [PLAIN, QUIET, CHURN, LATE, LEAK, DICTIONARY], [MERGED], _SMALL, "-Xmx256m"),
    Case(8, "parallel", "default", WORDS,
         [PLAIN, CHURN, LEAK, SLOW_LEAK], [QUIET]),
    Case(17, "parallel", "buffer-twice", WORDS,
         [PLAIN, PLAIN, CHURN, SLOW_LEAK], [QUIET], "-Xms820m -Xmx820m"),
    Case(21, "g1", "default-hot-key", lines(90, hot=0.4),
         [PLAIN, QUIET, LATE, LEAK], [HOT_KEY, PLAIN]),
    Case(8, "parallel", "tiny-young", WORDS,
         [PLAIN, CHURN, SLOW_LEAK, fatal_leak(384)], [CHURN], _TINY_YOUNG),
    Case(11, "g1", "default-spills", SPILLS,
         [PLAIN, QUIET, COMBINER_LEAK, CHILD], [PLAIN]),
    Case(25, "serial", "small", SPILLS,
         [PLAIN, CHURN, fatal_leak(384), COMBINER_LEAK], [QUIET], _SMALL),
    Case(8, "cms", "default-hot-key", lines(90, hot=0.4),
         [PLAIN, CHURN, DICTIONARY, SLOW_LEAK], [HOT_KEY, PLAIN]),
    Case(17, "serial", "dead-ratio", WORDS,
         [CALLS_GC, PLAIN, LEAK], [CALLS_GC], "-Xms2048m -Xmx2048m -Xmn32m"),
    Case(11, "parallel", "default-shuffle", lines(100),
         [PLAIN, QUIET, CHURN, LATE, DICTIONARY_LEAK], [MERGED]),
    Case(11, "cms", "tiny-young", WORDS,
         [PLAIN, CHURN, LEAK, OVERSIZED_SETUP], [CHURN], _TINY_YOUNG),
    Case(17, "serial", "default", WORDS,
         [PLAIN, CHURN, DICTIONARY, DIRECT], [LEAK]),
    Case(17, "parallel", "never-collects", WORDS,
         [QUIET, QUIET, SLOW_LEAK], [QUIET], "-Xms3072m -Xmx3072m -XX:MetaspaceSize=128m"),
    Case(25, "g1", "default-shuffle", lines(100),
         [PLAIN, QUIET, CHURN, SLOW_LEAK, DICTIONARY], [MERGED]),
    Case(8, "g1", "small-hot-key", lines(90, hot=0.45),
         [PLAIN, CHURN, LATE, LEAK], [HOT_KEY, PLAIN], _SMALL, "-Xmx144m"),
    Case(21, "parallel", "default", WORDS,
         [PLAIN, LATE, fatal_leak(820), OVERSIZED_SETUP], [QUIET]),
    Case(8, "serial", "small-shuffle", lines(36),
         [PLAIN, QUIET, CHURN, SLOW_LEAK, DICTIONARY_LEAK], [MERGED], _SMALL, "-Xmx256m"),
    Case(25, "parallel", "default-spills", SPILLS,
         [PLAIN, CHURN, COMBINER_LEAK, LEAK], [QUIET]),
    Case(17, "g1", "small", SPILLS,
         [PLAIN, LATE, fatal_leak(384), DIRECT, COMBINER_LEAK], [PLAIN], _MUCH_DIRECT),
    Case(25, "zgc", "default", WORDS,
         [PLAIN, CHURN, LEAK], [QUIET]),
    Case(21, "serial", "map-only", WORDS,
         [PLAIN, CHURN, LEAK, CHILD], [], _SMALL),
    Case(25, "shenandoah", "default", WORDS,
         [PLAIN, CHURN, LEAK], [QUIET]),
    Case(21, "g1", "small-shuffle", lines(36),
         [PLAIN, QUIET, CHURN, SLOW_LEAK, DICTIONARY], [MERGED], _SMALL, "-Xmx256m"),
    Case(11, "parallel", "big-buffer", WORDS.having({"mapreduce.task.io.sort.mb": 200}),
         [BIG_BUFFER], [QUIET], "-Xmx256m"),
    Case(8, "parallel", "big-shuffle", lines(70).having(_OVERFULL_SHUFFLE),
         [QUIET] * 4, [BIG_SHUFFLE], _SMALL, "-Xmx256m"),
]
# fmt: on
