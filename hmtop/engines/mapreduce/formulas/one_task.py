"""The prediction for one task attempt."""

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas import counted, objects, paper
from hmtop.engines.mapreduce.formulas.buffers import SPILL_BUFFER
from hmtop.engines.mapreduce.formulas.context import Context, settle
from hmtop.engines.mapreduce.formulas.generations import lay_out
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs, AttemptPrediction, MapFlow, ReduceFlow
from hmtop.model.assumptions import Assumptions
from hmtop.model.containers import virtual_limit
from hmtop.model.prediction import PhasePrediction
from hmtop.model.profile import Profile, matching


def predict_task(inputs: AttemptInputs, assumptions: Assumptions) -> AttemptPrediction:
    """Never raises: a setting that Hadoop would refuse gives way to its default, marked as assumed."""
    context = settle(inputs, assumptions)
    found = matching(
        assumptions.profiles, inputs.job_name, keys.user_classes(inputs.settings | assumptions.properties)
    )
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
    return AttemptPrediction(
        phases=phases,
        heap=context.heap.geometry(),
        max_heap=context.heap.xmx if assumptions.model == "paper" else context.heap.max_heap,
        container=context.container,
        # The TaskTracker's only limit is on virtual size.
        virtual_limit=context.container
        if context.hadoop == 1
        else virtual_limit(context.settings, context.container),
        baseline=next(iter(phases.values())).objects.get(objects.BASELINE, 0),
        sort_buffer=_buffer(mapping),
        largest_array=mapping.objects.get("kvbuffer", 0) if mapping else 0,
        buffer_in_merge=_buffer(phases.get("merge")),
        shuffle_limit=limit,
        inputs=context.settings.inputs,
        profile=(found.name or found.job_name) if found else None,
        dataflow=dataflow,
        guessed=not (
            inputs.settings or assumptions.properties or inputs.logged.sort_mb or inputs.logged.shuffle_limit
        ),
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
