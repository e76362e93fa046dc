"""Which of a histogram's arrays are the sort buffer and the segments, for the paper's Tables 2.1 and 2.2."""

from collections.abc import Iterable

from hmtop.engines.mapreduce.formulas.one_task import predict_task
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.events.contents import HeapSnapshot
from hmtop.model.assumptions import Assumptions
from hmtop.model.parts import ClassRow, Part, SnapshotContext
from hmtop.model.prediction import PhasePrediction

_SHUFFLE = "org.apache.hadoop.mapreduce.task.reduce."
SEGMENT_CLASSES = (
    f"{_SHUFFLE}InMemoryMapOutput",
    f"{_SHUFFLE}InMemoryReader",
    "org.apache.hadoop.mapred.IFile$InMemoryReader",
    "org.apache.hadoop.mapred.ReduceTask$ReduceCopier$MapOutput",
)
"""A segment in memory has one such object."""
_BUFFER_ARRAYS = {"kvbuffer": "byte[]", "kvindices": "int[]", "kvoffsets": "int[]"}


def claim(snapshot: HeapSnapshot, known: SnapshotContext) -> tuple[list[ClassRow], list[Part]]:
    claimed = _claim_arrays(snapshot, known)
    return claimed, _framework_parts(known, claimed)


def _logged_segments(known: SnapshotContext) -> int | None:
    logged = isinstance(known.inputs, AttemptInputs) and known.inputs.logged.shuffle_limit is not None
    return known.transient if logged else None


def _claim_arrays(snapshot: HeapSnapshot, known: SnapshotContext) -> list[ClassRow]:
    """The framework's arrays, as far as the histogram has room for them."""
    assert known.predicted
    left = {row.name: row.size for row in snapshot.classes}
    claimed = []
    for name, kind in _BUFFER_ARRAYS.items():
        size = known.predicted.objects.get(name, 0)
        if 0 < size <= left.get(kind, 0):
            left[kind] -= size
            claimed.append(ClassRow(kind, 1, size, None, name, "sort_buffer"))
    wrappers = max((row.instances for row in snapshot.classes if row.name in SEGMENT_CLASSES), default=0)
    segments = _logged_segments(known)
    if segments is None:
        segments = _predicted_segments(known.predicted) if wrappers else 0
    if size := min(segments, left.get("byte[]", 0)):
        claimed.append(ClassRow("byte[]", wrappers, size, None, "segments", "segments", transient=True))
    return claimed


def _predicted_segments(predicted: PhasePrediction) -> int:
    return sum(size for name, size in predicted.objects.items() if name.startswith("Segment"))


def _framework_parts(known: SnapshotContext, claimed: list[ClassRow]) -> list[Part]:
    assert known.predicted
    buffer, segments = (
        sum(row.size for row in claimed if row.part == part) for part in ("sort_buffer", "segments")
    )
    expected = sum(known.predicted.objects.get(name, 0) for name in _BUFFER_ARRAYS)
    buffer_basis = "arrays of the configured size fit" if buffer else "no array that large"
    segment_basis = "the log's total, out of byte[]"
    if _logged_segments(known) is None:
        segment_basis = "byte[] up to the limit (no log)" if segments else "none in this histogram"
    return [
        Part(
            "sort_buffer",
            "Sort buffer",
            buffer,
            buffer,
            expected,
            buffer_basis if expected else "none in this phase",
        ),
        Part(
            "segments",
            "Shuffle segments",
            segments,
            segments,
            _predicted_segments(known.predicted),
            segment_basis,
        ),
    ]


def circumstances(classes: Iterable[str], assumptions: Assumptions) -> SnapshotContext | None:
    """A task's own classes give its kind and phase away. Its settings come from --conf and -D."""
    names = {name.rpartition(".")[2] for name in classes if name.startswith("org.apache.hadoop.")}
    if not names & {"MapTask", "ReduceTask"}:
        return None
    reducing = names & {"ReduceContextImpl", "Reducer$Context", "ReduceTask$ReduceValuesIterator"}
    phase = "map_spill" if "MapTask" in names else "reduce" if reducing else "shuffle_sort"
    prediction = predict_task(AttemptInputs("map" if "MapTask" in names else "reduce"), assumptions)
    return SnapshotContext(prediction.phases.get(phase), prediction.baseline, engine="mapreduce")
