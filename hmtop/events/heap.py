"""What a look inside a heap finds."""

from msgspec import Struct

from hmtop.events.base import Amount, JvmRecord


class ClassCount(Struct, frozen=True, array_like=True):
    """One row of a class histogram. `size` is shallow: it leaves out what the objects refer to."""

    name: str
    """As in source code: `byte[]`, not `[B`."""
    instances: Amount
    size: Amount


class ThreadFrames(Struct, frozen=True):
    thread: str
    frames: tuple[str, ...]
    """Of user code only, innermost first."""


class HeapSnapshot(JvmRecord, frozen=True, tag="heap"):
    forced: bool = False
    """A full collection ran first, so `total` is the live set."""
    total: Amount = 0
    instances: Amount = 0
    class_count: Amount = 0
    classes: tuple[ClassCount, ...] = ()
    """The largest classes and the largest of user code, largest first. The totals cover every class."""
    stacks: tuple[ThreadFrames, ...] = ()
    took: float | None = None
    """How long the histogram took, which the task's pause did not exceed."""
    direct: Amount | None = None
    threads: Amount | None = None


HeapEvent = HeapSnapshot

FILLER = "jdk.internal.vm.Filler"
"""How the classes begin that HotSpot plugs unused space with. Before JDK 19 it uses int[]."""
_SHUFFLE = "org.apache.hadoop.mapreduce.task.reduce."
SEGMENT_CLASSES = (
    f"{_SHUFFLE}InMemoryMapOutput",
    f"{_SHUFFLE}InMemoryReader",
    "org.apache.hadoop.mapred.IFile$InMemoryReader",
    "org.apache.hadoop.mapred.ReduceTask$ReduceCopier$MapOutput",
)
"""A segment in memory has one such object. They are tiny, but a snapshot keeps their rows."""
JDK_PACKAGES = ("java.", "javax.", "jdk.", "sun.", "com.sun.")
FRAMEWORK_PACKAGES = (
    "org.apache.hadoop.",
    # The libraries that a task's JVM loads for Hadoop's sake.
    "org.apache.log4j.",
    "org.apache.logging.",
    "org.apache.commons.",
    "org.apache.htrace.",
    "org.apache.xerces.",
    "org.slf4j.",
    "com.ctc.wstx.",
    "com.fasterxml.",
    "com.google.protobuf.",
    "org.codehaus.",
    "io.netty.",
)
_JOBS_IN_HADOOP = ("org.apache.hadoop.examples.", "org.apache.hadoop.hive.")
_PRIMITIVES = ("boolean", "byte", "char", "short", "int", "long", "float", "double")


def is_user_code(name: str) -> bool:
    """Of a class or a frame, by its package. To the model, Hive and Pig are user code."""
    if name.rstrip("[]") in _PRIMITIVES or name.startswith("<"):  # JDK 7 lists its own as <methodKlass>
        return False
    return name.startswith(_JOBS_IN_HADOOP) or not name.startswith(JDK_PACKAGES + FRAMEWORK_PACKAGES)
