"""The jobs and configurations that are scored."""

from hmtop.demo.jobs import Job
from hmtop.demo.site import QUICK_START

COLLECTORS = {"parallel": "-XX:+UseParallelGC", "g1": "-XX:+UseG1GC"}

# Even-numbered tasks collect the whole heap at each checkpoint. The odd ones are their undisturbed twins.
TWINS = {"demo.probe.force": "1,0", "demo.probe.checkpoints": 5, "demo.maps": 2, "mapreduce.job.reduces": 2}

STATELESS = (
    Job("wordcount", "count-combine", {"demo.input.mb": 14}),
    Job("wordcount-no-combiner", "count", {"demo.input.mb": 7}),
    Job("sort", "sort", {"demo.maps": 4, "demo.input.mb": 90, "demo.record.bytes": 1000}),
    Job("map-only", "count", {"demo.input.mb": 32, "mapreduce.job.reduces": 0}),
)
STATEFUL = (
    Job(
        "dictionary",
        "sort",
        {"demo.input.mb": 96, "demo.record.bytes": 500, "demo.map.dictionary.mb": 80, "demo.map.garbage": 20},
    ),
    Job(
        "accumulate",
        "sort",
        {
            "demo.input.mb": 96,
            "demo.record.bytes": 500,
            "demo.map.leak": 0.9,
            "demo.map.garbage": 20,
            "demo.reduce.leak": 0.6,
            "demo.reduce.garbage": 20,
        },
    ),
)
JOBS = STATELESS + STATEFUL

CONFIGURATIONS = {
    "stock": ("", {}),
    "small": ("-Xmx256m", {"mapreduce.task.io.sort.mb": 16, "mapreduce.task.io.sort.factor": 4}),
    "pinned": (
        "-Xms512m -Xmx512m",
        {
            "mapreduce.task.io.sort.mb": 60,
            "mapreduce.map.sort.spill.percent": 0.9,
            "mapreduce.reduce.shuffle.input.buffer.percent": 0.5,
            "mapreduce.reduce.input.buffer.percent": 0.6,
        },
    ),
    "growing": (
        "-Xms200m -Xmx640m",
        {
            "mapreduce.task.io.sort.mb": 32,
            "mapreduce.map.sort.spill.percent": 0.7,
            "mapreduce.reduce.shuffle.merge.percent": 0.3,
        },
    ),
    "young": (
        "-Xms440m -Xmx720m -Xmn140m",
        {"mapreduce.task.io.sort.mb": 80, "mapreduce.reduce.shuffle.input.buffer.percent": 0.6},
    ),
}
"""Heap flags, and other settings."""


COMMON_FLAGS = (
    "-XX:MarkSweepDeadRatio=0",  # or a full collection may leave dead objects in place
    *QUICK_START,  # in tasks this short, the optimising compiler only doubles the CPU time
)
GC_LOG = "-Xlog:gc,gc+heap,gc+init:file=<LOG_DIR>/gc.log:time,uptime,level,tags"


def launched(job, flags, settings=None):
    """`job` with these JVM flags on both sides."""
    options = " ".join([*flags.split(), *COMMON_FLAGS])
    sides = {f"mapreduce.{side}.java.opts": options for side in ("map", "reduce")}
    containers = {f"mapreduce.{side}.memory.mb": 1024 for side in ("map", "reduce")}
    return Job(job.name, job.program, {**TWINS, **containers, **job.settings, **sides, **(settings or {})})


_MANY_SEGMENTS = {
    "demo.maps": 9,
    "demo.input.mb": 28,
    "mapreduce.task.io.sort.mb": 40,
    "mapreduce.reduce.shuffle.input.buffer.percent": 0.3,
}
"""With few maps a reducer seldom merges in memory, or comes near its limit."""


def scored():
    merging = {
        f"sort.merging.{collector}": launched(STATELESS[2], f"-Xmx256m {flag} {GC_LOG}", _MANY_SEGMENTS)
        for collector, flag in COLLECTORS.items()
    }
    return merging | {
        f"{job.name}.{configuration}.{collector}": launched(job, f"{heap} {flag} {GC_LOG}", settings)
        for configuration, (heap, settings) in CONFIGURATIONS.items()
        for collector, flag in COLLECTORS.items()
        for job in JOBS
    }


def trials():
    """What the profiles are fitted on: an eighth and a quarter of the input, in a heap that is not scored."""
    return {job.name: _trial(job) for job in JOBS}


def _trial(job):
    size = job.settings["demo.input.mb"]
    paced = {"demo.map.seconds": 4, "demo.reduce.seconds": 4}  # long enough to be sampled
    smaller = {"demo.maps": 2, "demo.input.mb": f"{size / 8},{size / 4}", "demo.probe.force": 0}
    return launched(job, "-Xmx400m -Xmn64m", {**paced, **smaller, "mapreduce.task.io.sort.mb": 40})


def _alone(name, program, flags, container, settings):
    sizes = {f"mapreduce.{side}.memory.mb": container for side in ("map", "reduce")}
    options = {f"mapreduce.{side}.java.opts": flags for side in ("map", "reduce")}
    return Job(name, program, {"demo.record.bytes": 500, **sizes, **options, **settings})


_CROWDED_SHUFFLE = {
    "mapreduce.jobhistory.jhist.format": "json",  # so that both encodings are read
    "demo.maps": 3,
    "demo.input.mb": 75,
    "mapreduce.task.io.sort.mb": 40,
    "mapreduce.reduce.shuffle.input.buffer.percent": 0.95,
    "mapreduce.reduce.shuffle.memory.limit.percent": 0.5,
    "mapreduce.reduce.shuffle.merge.percent": 0.9,
}
FAILING = (
    _alone("sort-buffer", "sort", "-Xmx256m -XX:+UseParallelGC", 1024, {"mapreduce.task.io.sort.mb": 220}),
    _alone("shuffle", "sort", "-Xmx200m -XX:+UseG1GC", 1024, _CROWDED_SHUFFLE),
    _alone("dictionary", "sort", "-Xmx320m -XX:+UseG1GC", 512, {"demo.map.dictionary.mb": 300}),
    _alone(
        "container",
        "sort",
        "-Xms900m -Xmx900m -XX:+UseG1GC",
        384,
        {"demo.map.garbage": 200, "demo.map.seconds": 12, "mapreduce.job.reduces": 0},
    ),
)
"""Each is advised from its history alone, and run again."""

OVERSIZED = (
    _alone("wordcount", "count-combine", "-XX:+UseG1GC", 4096, {"demo.input.mb": 24}),
    _alone(
        "sort", "sort", "-XX:+UseParallelGC", 3072, {"demo.input.mb": 300, "mapreduce.task.io.sort.mb": 1000}
    ),
    _alone(
        "dictionary",
        "sort",
        "-Xmx3g -XX:+UseG1GC",
        4096,
        {"demo.input.mb": 100, "demo.map.dictionary.mb": 150, "demo.map.garbage": 100},
    ),
)
"""Each is advised from a recording, and then timed with both sets of settings."""
