"""The prediction for one task attempt."""

from hmtop.model import keys, launch
from hmtop.model.buffers import shuffle_limits, spill_buffer
from hmtop.model.context import settle
from hmtop.model.heap import Heap
from hmtop.model.inputs import Assumptions, TaskInputs
from hmtop.model.prediction import Phase, PhasePrediction, TaskPrediction, Usage
from hmtop.text import MIB


def predict_task(inputs: TaskInputs, assumptions: Assumptions) -> TaskPrediction:
    context = settle(inputs, assumptions)
    settings, heap, logged = context.settings, context.heap, context.task.logged
    baseline = (12 if inputs.role == "task" else 32) * MIB
    arrays: dict[str, int] = {}
    in_merge: dict[str, int] = {}
    limit = None
    phases: dict[Phase, dict[str, int]]
    if inputs.kind == "map":
        sorts = settings.integer(keys.REDUCES) != 0
        if sorts and "Native" not in (settings.text(keys.OUTPUT_COLLECTOR) or ""):
            arrays = spill_buffer(settings, context.hadoop).arrays()
        in_merge = {name: size for name, size in arrays.items() if context.hadoop > 1 or name != "kvbuffer"}
        phases = {"setup": arrays, "map_spill": arrays}
        if sorts:
            phases["merge"] = in_merge
    else:
        limits = shuffle_limits(settings, context.hadoop, heap.max_heap, logged)
        limit = limits.shuffle_bound
        retained = limits.reduce_buffer if logged.retained_bytes is None else logged.retained_bytes
        phases = {
            "shuffle_sort": {
                "Segment(MergeQueue)": limits.merge_queue,
                "Segment(ShuffleQueue)": limits.highest - limits.merge_queue,
            },
            "reduce": {"Segment(reduceBuffer)": retained},
        }
    return TaskPrediction(
        phases={name: _phase(objects, baseline, heap) for name, objects in phases.items()},
        heap=heap.geometry(),
        max_heap=heap.max_heap,
        container=context.container,
        virtual_limit=launch.virtual_limit(settings, context.container, context.hadoop),
        baseline=baseline,
        sort_buffer=sum(map(heap.footprint, arrays.values())),
        largest_array=arrays.get("kvbuffer", 0),
        buffer_in_merge=sum(map(heap.footprint, in_merge.values())),
        shuffle_limit=limit,
        inputs=settings.inputs,
    )


def _phase(objects: dict[str, int], baseline: int, heap: Heap) -> PhasePrediction:
    resident = baseline + sum(map(heap.footprint, objects.values()))
    old = min(resident, heap.old_max)
    peak = min(resident + heap.eden_max, heap.max_heap)
    return PhasePrediction(
        resident,
        peak,
        Usage(resident - old, heap.eden_max),
        Usage(old, old),
        {"framework": baseline, **objects},
    )
