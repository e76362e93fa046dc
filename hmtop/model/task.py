"""The prediction for one task attempt."""

from hmtop.model import counted, launch, objects, paper
from hmtop.model.buffers import SPILL_BUFFER
from hmtop.model.context import Context, settle
from hmtop.model.generations import lay_out
from hmtop.model.inputs import Assumptions, MapFlow, ReduceFlow, TaskInputs
from hmtop.model.prediction import PhasePrediction, TaskPrediction
from hmtop.model.profile import Profile, matching


def predict_task(inputs: TaskInputs, assumptions: Assumptions) -> TaskPrediction:
    """Never raises: a setting that Hadoop would refuse gives way to its default, marked as assumed."""
    context = settle(inputs, assumptions)
    found = matching(assumptions.profiles, inputs.job_name, inputs.settings | assumptions.properties)
    profile, flow, limit = found or Profile(), _flow(context), None
    if found:
        context.settings.note("profile", found.name or found.job_name, "profile")
    elif assumptions.profiles:
        context.settings.note("profile", "none matches the job's name and classes", "assumed")
    if assumptions.model == "paper":
        if isinstance(flow, MapFlow):
            phases, dataflow = paper.map_stage(context, flow, profile)
        else:
            (phases, dataflow), limit = (
                paper.reduce_stage(context, flow, profile),
                paper.shuffle_bound(context),
            )
    else:
        if isinstance(flow, MapFlow):
            side = objects.map_side(context, flow, profile)
        else:
            side = objects.reduce_side(context, flow, profile)
        phases, dataflow = lay_out(side.phases, context.heap), side.dataflow
        limit = side.limits.shuffle_bound if side.limits else None
    if inputs.counters and not inputs.flow:
        context.settings.note("dataflow", "the task's own", "counters")
    mapping = phases.get("map_spill")
    return TaskPrediction(
        phases=phases,
        heap=context.heap.geometry(),
        max_heap=context.heap.xmx if assumptions.model == "paper" else context.heap.max_heap,
        container=context.container,
        virtual_limit=launch.virtual_limit(context.settings, context.container, context.hadoop),
        baseline=next(iter(phases.values())).objects.get(objects.BASELINE, 0),
        sort_buffer=_buffer(mapping),
        largest_array=mapping.objects.get("kvbuffer", 0) if mapping else 0,
        buffer_in_merge=_buffer(phases.get("merge")),
        shuffle_limit=limit,
        inputs=context.settings.inputs,
        profile=(found.name or found.job_name) if found else None,
        dataflow=dataflow,
    )


def _flow(context: Context) -> MapFlow | ReduceFlow:
    if context.task.flow:
        return context.task.flow
    return (
        counted.watched_map_flow(context)
        if context.task.kind == "map"
        else counted.watched_reduce_flow(context)
    )


def _buffer(phase: PhasePrediction | None) -> int:
    return sum(phase.objects.get(name, 0) for name in (*SPILL_BUFFER, objects.PADDING)) if phase else 0
