"""What a look inside a heap finds."""

from hmtop.events.base import JvmRecord


class HeapSnapshot(JvmRecord, frozen=True, tag="heap"):
    forced: bool = False
    """A full collection ran first, so `total` is the live set."""
    total: int = 0


HeapEvent = HeapSnapshot
