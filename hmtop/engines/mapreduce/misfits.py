"""Allocations that are known to fail before the task tries."""

from hmtop.engines.mapreduce.formulas.objects import PADDING
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs, AttemptPrediction, LoggedSizes
from hmtop.engines.mapreduce.keys import JobSettings
from hmtop.engines.operators.allowances import most_parquet_writers
from hmtop.events.jvm import Collection
from hmtop.text import MIB, size

_LEAST_ORC_WRITER = MIB
"""Four buffers of 256K, which a single column of strings takes."""
_MOST_WRITERS = 0.75
_NEARLY_ALL = 0.95
"""Of the heap. Less is left than a collector needs to copy into, so any of the task's own objects end it."""


def first_buffer(phase: str | None, inputs: AttemptInputs, prediction: AttemptPrediction) -> str | None:
    heap, array = prediction.heap, prediction.largest_array
    allocating = phase == "setup" or (phase is None and inputs.logged.sort_mb)
    if prediction.guessed or not allocating or not (inputs.heap.xmx or inputs.heap.old_max):
        return None
    room = max(heap.old_max or 0, heap.new_max or 0) or prediction.max_heap
    if array <= min(room, prediction.max_heap):
        return None
    spaces = f"Old holds {size(heap.old_max)} and New {size(heap.new_max)}"
    if room >= prediction.max_heap:
        spaces = f"the heap holds {size(prediction.max_heap)}"
    return f"The sort buffer needs {size(array)} in one piece, and fits no generation: {spaces}."


def whole_heap(phase: str | None, inputs: AttemptInputs, prediction: AttemptPrediction) -> str | None:
    """Only what the task is sure to hold counts: no allowance, and no segments that the log has not shown."""
    figures = prediction.phases.get("map_spill" if phase == "setup" else phase or "")
    if not figures or phase == "shuffle_sort" or prediction.guessed:
        return None
    held = figures.resident - figures.allowance
    if inputs.kind == "reduce" and inputs.logged.retained_bytes is None:
        held -= figures.objects.get("Segment(reduceBuffer)", 0) + figures.objects.get(PADDING, 0)
    if held < _NEARLY_ALL * prediction.max_heap or not (inputs.heap.xmx or inputs.heap.old_max):
        return None
    largest = max(figures.objects, key=lambda name: figures.objects[name])
    return (
        f"It is predicted to hold {size(held)}, {held / prediction.max_heap:.0%} of its"
        f" {size(prediction.max_heap)} heap. The largest part is {largest}, {size(figures.objects[largest])}."
    )


def many_writers(inputs: AttemptInputs, prediction: AttemptPrediction) -> str | None:
    """A Hive map closes no file until it ends. A reducer may get its partitions one after another."""
    state = inputs.operators
    if inputs.kind != "map":
        return None
    heap = prediction.max_heap
    # ORC allocates a column's buffers as rows come, so a small input may never fill them.
    if state.orc * _LEAST_ORC_WRITER > heap and (inputs.logged.split_bytes or 0) > heap / 2:
        return f"It has {state.orc} ORC files open, whose buffers cannot all fit the {size(heap)} heap."
    if not state.parquet_files:
        return None
    most = most_parquet_writers(state, JobSettings({}, inputs.settings), prediction.max_heap)
    if not most or state.parquet_files < _MOST_WRITERS * most:
        return None
    return (
        f"It has {state.parquet_files} Parquet files open, and Parquet allows {most} in a heap of this size."
    )


def next_segment(logged: LoggedSizes, held: int, prediction: AttemptPrediction, gc: Collection) -> str | None:
    segment, limit, old_max = logged.largest_segment, logged.shuffle_limit, prediction.heap.old_max
    if not (segment and limit and old_max and gc.committed and gc.old_committed):
        return None
    # From 2.x on, a fetcher waits for a merge instead of allocating once the limit is passed.
    if gc.after is None or gc.old_after is None or (logged.merge_threshold is not None and held > limit):
        return None
    old_free, in_new = old_max - gc.old_after, gc.after - gc.old_after
    new_free = gc.committed - gc.old_committed - in_new
    if in_new < segment // 2 or max(old_free, new_free) >= segment:
        return None
    return (
        f"Shuffle segments fill Old, and the next one, of about {size(segment)}, fits no generation:"
        f" a full GC left {size(max(old_free, 0))} free in Old and {size(max(new_free, 0))} in New."
    )
