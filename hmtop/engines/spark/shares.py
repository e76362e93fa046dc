"""Spark's parts of a histogram. Its blocks are of the user's own classes, so only their sum is known."""

from hmtop.engines.spark.expected import BROADCASTS, CACHE, EXECUTION, SparkInputs
from hmtop.events.contents import HeapSnapshot
from hmtop.model.parts import ClassRow, Part, SnapshotContext

_PAGES = ("[J", "long[]")


def claim(snapshot: HeapSnapshot, known: SnapshotContext) -> tuple[list[ClassRow], list[Part]]:
    objects = known.predicted.objects if known.predicted else {}
    stored, execution = objects.get(CACHE, 0) + objects.get(BROADCASTS, 0), objects.get(EXECUTION, 0)
    room = max(snapshot.total - known.baseline, 0)
    if isinstance(known.inputs, SparkInputs) and known.inputs.cached is not None:
        held = min(stored, room)
        storage = Part("storage", "Blocks and broadcasts", held, held, stored, "Spark's own count")
    else:
        storage = Part("storage", "Blocks and broadcasts", 0, 0, stored + execution, "not counted")
    pages = sum(row.size for row in snapshot.classes if row.name in _PAGES)
    most = min(pages, execution, room - storage.high)
    return [], [storage, Part("execution", "Execution memory", 0, most, execution, "arrays of longs")]
