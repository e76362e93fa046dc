"""From the monitor's summaries to what `fit` and `advise` learn from.

A recording cannot tell a combiner's objects during a spill from the mapper's, so they count as `map`. `fit`
never writes `collect`, since the driver is not a task.
"""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.generations import EACH_PHASE, START_UP
from hmtop.engines.mapreduce.formulas.one_task import predict_task
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.engines.mapreduce.ids import job_of
from hmtop.engines.mapreduce.records import JobRecord
from hmtop.model.assumptions import Assumptions
from hmtop.model.fitting import fit_terms, name_pattern
from hmtop.model.observation import NOISE, Leftover, Observation, retention
from hmtop.model.profile import FitQuality, Profile, Terms
from hmtop.model.views import PhaseSummary, TaskSummary


def observe(
    task: TaskSummary, assumptions: Assumptions, record: JobRecord | None = None
) -> Observation | None:
    """None for a JVM that is no task, or one that never reached map() or reduce()."""
    phases = {phase.phase: phase for phase in task.phases if phase.live_high is not None}
    working: str = "map_spill" if task.view.kind == "map" else "reduce"
    if not isinstance(task.inputs, AttemptInputs) or working not in phases:
        return None
    attempt = task.view.attempt or ""
    inputs = with_counters(task.inputs, attempt, record)
    prediction = predict_task(inputs, replace(assumptions, profiles=(), model="corrected"))
    framework = {name: phase.resident - phase.allowance for name, phase in prediction.phases.items()}
    phase = phases[working]
    not_its_own = min(_counted_late(task, inputs, prediction.sort_buffer), phase.allocated)
    return Observation(
        attempt,
        inputs,
        max(phase.allocated - not_its_own - EACH_PHASE, 0),
        _readings(phase, framework[working], not_its_own),
        max((phase.live_low or 0) - framework[working], 0),
        max((phase.live_high or 0) - framework[working], 0),
        _in_merge(phases, framework),
        *_amounts(inputs),
        keys.user_classes(inputs.settings),
    )


def _amounts(inputs: AttemptInputs) -> tuple[int | None, int | None, int | None]:
    """Records in, records out and bytes in."""
    counters, side = inputs.counters, inputs.kind.upper()
    final = counters if inputs.progress is None or inputs.progress >= 1 else {}
    read = inputs.logged.split_bytes or counters.get("BYTES_READ")
    if inputs.kind == "reduce":
        read = max(counters.get("REDUCE_SHUFFLE_BYTES", 0), inputs.logged.shuffled_bytes or 0)
    return final.get(f"{side}_INPUT_RECORDS"), final.get(f"{side}_OUTPUT_RECORDS"), read


def _counted_late(task: TaskSummary, inputs: AttemptInputs, buffer: int) -> int:
    """The buffer and the last segments are allocated just before the phase, and often first sampled in it."""
    allocated = {phase.phase: phase.allocated for phase in task.phases}
    if inputs.kind == "reduce":
        fetched = inputs.logged.shuffled_bytes or 0
        return max(fetched - allocated.get("shuffle_sort", fetched), 0)
    missing = "setup" in allocated and allocated["setup"] < START_UP + buffer // 2
    return buffer if missing and allocated["map_spill"] >= buffer else 0


def _readings(phase: PhaseSummary, framework: int, early: int) -> tuple[Leftover, ...]:
    return tuple(
        Leftover(max(allocated - early, 0), max(after - framework, 0), full)
        for allocated, after, full in phase.after_gc
    )


def _in_merge(phases: Mapping[str | None, PhaseSummary], framework: Mapping[str, int]) -> int | None:
    if "merge" not in phases or "merge" not in framework:
        return None
    return max((reading.held for reading in _readings(phases["merge"], framework["merge"], 0)), default=None)


def with_counters(inputs: AttemptInputs, attempt: str, record: JobRecord | None) -> AttemptInputs:
    """Before 2.10 a task does not log its counters. They come from the history, or the job's mean."""
    if record is None or record.job_id not in ("", job_of(attempt)):
        return inputs
    for recorded in record.attempts:
        if recorded.attempt == attempt and recorded.state == "succeeded":
            return replace(inputs, counters=recorded.counters, progress=None)
    tasks = record.maps if inputs.kind == "map" else record.reduces
    if not tasks or (inputs.counters and inputs.progress is None):
        return inputs
    return replace(
        inputs, counters={name: value // tasks for name, value in record.counters.items()}, progress=None
    )


WITH_COMBINER = "The combiner runs beside map() during spills, so its objects there count as map()'s."


def fit_profile(observations: Sequence[Observation]) -> Profile:
    methods: dict[str, Terms] = {}
    classes: dict[str, str] = {}
    for seen in observations:
        classes |= seen.classes
    if maps := [seen for seen in observations if seen.inputs.kind == "map"]:
        terms = fit_terms(maps)
        if "combiner" in classes:
            terms = replace(terms, fit=replace(terms.fit, notes=(*terms.fit.notes, WITH_COMBINER)))
        # What a map holds whatever its input is, it loaded first.
        methods["setup"] = Terms(robj_fixed=terms.robj_fixed, fit=FitQuality(len(maps)))
        methods["map"] = replace(terms, robj_fixed=0)
        in_merge = max((seen.afterwards or 0) - retention(seen).held for seen in maps)
        if "combiner" in classes and in_merge > NOISE:
            methods["combine"] = Terms(in_merge, tobj_per_input_record=0.0, fit=FitQuality(len(maps)))
    if reducers := [seen for seen in observations if seen.inputs.kind == "reduce"]:
        methods["reduce"] = fit_terms(reducers)
    return Profile(name_pattern([seen.inputs.job_name for seen in observations]), classes, methods)
