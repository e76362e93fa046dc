"""Which of a histogram's arrays are Tez's buffers."""

from collections.abc import Iterable

from hmtop.engines.operators.allowances import frontend_of
from hmtop.engines.tez.distributor import PORT_CLASSES, Grant
from hmtop.engines.tez.footprint import SEGMENTS, SORT, UNORDERED_OUT, VertexInputs, predict_vertex
from hmtop.events.contents import HeapSnapshot
from hmtop.model.assumptions import Assumptions
from hmtop.model.parts import ClassRow, Part, SnapshotContext

_LIBRARY = "org.apache.tez.runtime.library.common."
_OWNERS = {
    SORT: (f"{_LIBRARY}sort.impl.PipelinedSorter", f"{_LIBRARY}sort.impl.dflt.DefaultSorter"),
    UNORDERED_OUT: (f"{_LIBRARY}writers.UnorderedPartitionedKVWriter$WrappedBuffer",),
}
OWNER_CLASSES = tuple(name for names in _OWNERS.values() for name in names)
"""A buffer is there only while one of these is."""


def claim(snapshot: HeapSnapshot, known: SnapshotContext) -> tuple[list[ClassRow], list[Part]]:
    assert known.predicted
    rows = {row.name: row for row in snapshot.classes}
    left = rows["byte[]"].size if "byte[]" in rows else 0
    claimed, parts = [], []
    for name, part in ((SORT, "sort_buffer"), (UNORDERED_OUT, "unordered_buffers"), (SEGMENTS, "segments")):
        expected = known.predicted.objects.get(name, 0)
        owners = sum(rows[owner].instances for owner in _OWNERS.get(name, ()) if owner in rows)
        if name == SEGMENTS:
            size, basis = min(known.transient, left), "the log's total, out of byte[]"
        elif name == SORT:
            size, basis = expected if owners and expected <= left else 0, "an array of the granted size fits"
        else:
            size, basis = min(expected * min(owners, 2) // 2, left), "half of the grant for each buffer"
        left -= size
        if size:
            claimed.append(ClassRow("byte[]", owners, size, None, name, part, transient=name == SEGMENTS))
        if size or expected:
            parts.append(
                Part(
                    part, name.capitalize(), size, size, expected, basis if size else "none in this histogram"
                )
            )
    return claimed, parts


def circumstances(classes: Iterable[str], assumptions: Assumptions) -> SnapshotContext | None:
    """A task's own classes give its inputs and outputs away. Its settings come from --conf and -D."""
    names = list(classes)
    own = {name.rpartition(".")[2] for name in names if name.startswith("org.apache.tez.")}
    if "LogicalIOProcessorRuntimeTask" not in own:
        return None
    ports = [port for name, port in PORT_CLASSES.items() if name in own]
    ports += ["other"] * max(2 - len(ports), 0)
    inputs = VertexInputs(
        "", frontend=frontend_of(names) or "", grants=tuple(Grant(port, 0, 0) for port in ports)
    )
    prediction = predict_vertex(inputs, assumptions)
    return SnapshotContext(prediction.phases["process"], prediction.baseline, engine="tez")
