"""One run of somebody else's program: what it runs, on what, and what is wrong with it."""

from msgspec import Struct

COLLECTORS = {
    "": "",
    "serial": "-XX:+UseSerialGC",
    "parallel": "-XX:+UseParallelGC",
    "cms": "-XX:+UseConcMarkSweepGC",
    "g1": "-XX:+UseG1GC",
    "zgc": "-XX:+UseZGC",
    "shenandoah": "-XX:+UseShenandoahGC",
}


class Fault(Struct, frozen=True):
    """What the job was set up to suffer from."""

    side: str
    cause: str


class Case(Struct, frozen=True):
    name: str
    tool: str
    """example, streaming, pig or hive."""
    script: str
    """Arguments, Pig Latin or HiveQL. `<text-3>` stands for an input, and `<out>` for the output."""
    jdk: int
    settings: dict[str, object]
    fault: Fault | None = None
    surprise: str | None = None
    """The cause, read from its stack, of a death that the job was not set up for."""


def memory(heap=None, collector="", container=None, sides=("map", "reduce")):
    """In MiB. Without a heap, Hadoop gives a task 820 in a container of 1024."""
    settings = {}
    for side in sides:
        if options := f"{f'-Xmx{heap}m' if heap else ''} {COLLECTORS[collector]}".strip():
            settings[f"mapreduce.{side}.java.opts"] = options
        if heap or container:
            settings[f"mapreduce.{side}.memory.mb"] = container or max(heap + 512, heap * 5 // 4)
    return settings
