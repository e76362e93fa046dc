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
