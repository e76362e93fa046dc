"""A sample or a collection, as the figures that the store keeps of it."""

from msgspec.structs import replace

from hmtop.events.jvm import Collection, Sample
from hmtop.jvm.collectors import traits_of
from hmtop.model.history_row import MISSING, Spaces
from hmtop.monitor.store.task import MAX_CHANGES, Details, Task


def spaces_of(now: Sample) -> Spaces:
    old = now.old_used
    if old is None:
        return MISSING, MISSING, MISSING, MISSING, MISSING
    if now.eden_used is None:
        return MISSING, old, old, MISSING, now.old_committed or MISSING
    new = now.eden_used + (now.survivor_used or 0)
    committed = (now.eden_committed or 0) + (now.survivor_committed or 0)
    return new, old, new + old, committed, now.old_committed or MISSING


def count_collection(task: Task, t: float, gc: Collection) -> None:
    """With a GC log alone, the totals are its sums."""
    known = task.details_at(t) or Details("gc-log", 0, 0.0, 0, 0.0)
    if gc.kind == "full":
        known = replace(
            known, full_count=(known.full_count or 0) + 1, full_time=(known.full_time or 0) + gc.pause
        )
    elif gc.kind in ("young", "mixed"):
        known = replace(
            known, young_count=(known.young_count or 0) + 1, young_time=(known.young_time or 0) + gc.pause
        )
    task.keep_details(t, replace(known, source=gc.source, cause=gc.cause))
    task.details.thin(MAX_CHANGES)


def spaces_at(task: Task, gc: Collection, used: int, old: int | None) -> Spaces:
    """What the record leaves out comes from the last sample, if there is one."""
    sample = task.last_sample
    undivided = sample.eden_used is None if sample else traits_of(task.jvm.heap.collector).concurrent
    if old is None and undivided:
        return MISSING, used, used, MISSING, gc.committed or MISSING
    if sample:
        old = min(sample.old_used or 0, used) if old is None else old
        committed = (sample.eden_committed or 0) + (sample.survivor_committed or 0)
        if gc.old_committed and (xmx := task.jvm.heap.xmx):  # Old may since have taken some of that room
            committed = min(committed, max(xmx - gc.old_committed, 0))
        return (
            max(used - old, 0),
            old,
            used,
            committed,
            gc.old_committed or sample.old_committed or MISSING,
        )
    if old is None:
        return MISSING, MISSING, used, MISSING, gc.committed or MISSING
    committed = max(gc.committed - gc.old_committed, 0) if gc.committed and gc.old_committed else -1
    return max(used - old, 0), old, used, committed, gc.old_committed or gc.committed or MISSING
