"""A class histogram, arranged as the paper's Tables 2.1 and 2.2.

A histogram gives one row to all byte[] and cannot say whose they are, nor which objects are garbage. Both are
inferred here from what else is known of the task, and each part says how.

- Sort buffer: Its configured size is split from `byte[]` (in Hadoop 1, `int[]` too), if that row is large
  enough.
- Shuffle segments: What the shuffle log says is in memory is split from `byte[]`. With no log: `byte[]` up to
  the prediction, if the histogram has the objects that wrap segments.
- Framework baseline: Not measured: taken to be as predicted.
- User resident: After a full GC, all the rest. Otherwise a range: the live range less the three above.
- Temporary: After a full GC, 0. Otherwise all that is left.

Under ZGC and Shenandoah a histogram counts only reachable objects. Before JDK 19, unused space in the heap is
counted as `int[]`.
"""

from msgspec import Struct

from hmtop.engines import registry
from hmtop.events.contents import ClassCount, HeapSnapshot
from hmtop.jvm.packages import FILLER, FRAMEWORK_PACKAGES, is_user_code
from hmtop.model.parts import ClassRow, Part, SnapshotContext
from hmtop.model.views import TaskSummary, TaskView
from hmtop.text import MIB

AGENT_COST = 45 * MIB
"""The most that a JMX agent was measured to add to a task's RSS, with a margin."""
_RECORDER_COST = 80 * MIB
"""The same for Flight Recorder."""
_SEARCH_COST = 0.07
"""Of the heap: the queue and the marks of its search for roots, which are outside the heap."""
_NEARLY_FULL = 0.9
_CODEC = ("java.nio.HeapCharBuffer", "java.nio.HeapByteBuffer")


class SortedHistogram(Struct, frozen=True):
    snapshot: HeapSnapshot
    parts: tuple[Part, ...]
    rows: tuple[ClassRow, ...]
    since: float | None = None
    """Seconds since the snapshot that growth is measured from."""
    growth: int | None = None


def recorder_cost(task: TaskView) -> int:
    return _RECORDER_COST + int(_SEARCH_COST * (task.max_heap or 0))


def container_has_room(task: TaskView) -> bool:
    return task.rss is None or not task.container or task.rss + AGENT_COST < task.container * _NEARLY_FULL


def has_room_for_agent(task: TaskView) -> bool:
    """A task that is about to fail must not be pushed over by the look at it."""
    heap_is_full = task.max_heap and (task.live_high or 0) > task.max_heap * _NEARLY_FULL
    return container_has_room(task) and not heap_is_full


def arrange_latest(summary: TaskSummary) -> SortedHistogram | None:
    if not summary.heap_snapshots:
        return None
    *earlier, latest = summary.heap_snapshots
    # Between a snapshot with garbage and one without, every class would seem to have changed.
    previous = next((other for other in reversed(earlier) if other.forced == latest.forced), None)
    return arrange(latest, previous, _context(summary.at_heap_snapshot or summary))


def _context(summary: TaskSummary) -> SnapshotContext:
    view, prediction = summary.view, summary.prediction
    return SnapshotContext(
        prediction.phases.get(view.phase) if prediction and view.phase else None,
        prediction.baseline if prediction else 0,
        summary.inputs,
        summary.transient,
        view.live_low,
        view.live_high,
        view.engine,
    )


def arrange(snapshot: HeapSnapshot, previous: HeapSnapshot | None, known: SnapshotContext) -> SortedHistogram:
    claimed, parts = registry.named(known.engine).claim(snapshot, known) if known.predicted else ([], [])
    rows = _rows(snapshot, previous, claimed, "Spark" if known.engine == "spark" else "Hadoop")
    if known.predicted:
        held = max(min(known.baseline, snapshot.total - sum(part.high for part in parts)), 0)
        parts.append(
            Part("baseline", "Framework baseline", held, held, known.baseline, "assumed to be as predicted")
        )
    parts += _user_parts(snapshot, known, parts)
    if previous is None:
        return SortedHistogram(snapshot, tuple(parts), rows)
    return SortedHistogram(
        snapshot, tuple(parts), rows, snapshot.t - previous.t, snapshot.total - previous.total
    )


def _user_parts(snapshot: HeapSnapshot, known: SnapshotContext, framework: list[Part]) -> list[Part]:
    total, held = snapshot.total, sum(part.high for part in framework)
    resident = temporary = None
    if predicted := known.predicted:
        resident = sum(size for name, size in predicted.objects.items() if name.startswith("rObj"))
        temporary = predicted.peak - predicted.resident
    if snapshot.forced:
        rest = max(total - held, 0)
        return [
            Part("user", "User resident", rest, rest, resident, "all else that the full GC left"),
            Part("temporary", "Temporary", 0, 0, temporary, "the full GC removed them"),
        ]
    objects = total - sum(row.size for row in snapshot.classes if row.name.startswith(FILLER))
    high = max(min(objects, known.live_high or objects), held)
    low = max(min(known.live_low or 0, high), held)
    basis = "the live range, less the above" if known.live_high else "unknown without a full GC"
    return [
        Part(
            "user",
            "User resident",
            low - held,
            high - held,
            resident,
            basis if framework else basis.partition(",")[0],
        ),
        Part(
            "temporary",
            "Temporary",
            max(total - high, 0),
            max(total - low, 0),
            temporary,
            "the rest: garbage, or new since a GC" if known.live_high else "the rest",
        ),
    ]


def _rows(
    snapshot: HeapSnapshot, previous: HeapSnapshot | None, claimed: list[ClassRow], framework: str
) -> tuple[ClassRow, ...]:
    # A class that was too small to be kept counts as having been absent.
    before = {row.name: row.size for row in previous.classes} if previous else {}
    rows = list(claimed)
    for row in snapshot.classes:
        split = [array for array in claimed if array.name == row.name]
        size = row.size - sum(array.size for array in split)
        instances = max(row.instances - sum(array.instances for array in split), 0)
        # The earlier snapshot does not say how many transient arrays it had.
        comparable = previous and not any(array.transient for array in split)
        growth = row.size - before.get(row.name, 0) if comparable else None
        if growth and growth > size:
            growth = None  # the array was allocated in between
        if size:
            rows.append(ClassRow(row.name, instances, size, growth, _owner(row, framework)))
    return tuple(sorted(rows, key=lambda row: -row.size))


def _owner(row: ClassCount, framework: str) -> str:
    if is_user_code(row.name):
        return "user code"
    if row.name.startswith(FILLER):
        return "unused space"
    if row.name in _CODEC:
        return "encode()"
    return framework if row.name.startswith(FRAMEWORK_PACKAGES) else ""
