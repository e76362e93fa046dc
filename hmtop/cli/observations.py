"""From the monitor's summaries to what `fit` and `advise` learn from."""

from collections.abc import Mapping

from msgspec.structs import replace

from hmtop.model.generations import EACH_PHASE, START_UP
from hmtop.model.inputs import Assumptions, TaskInputs
from hmtop.model.observation import Observation, Reading
from hmtop.model.prediction import Phase
from hmtop.model.record import JobRecord
from hmtop.model.task import predict_task
from hmtop.monitor.snapshot import PhaseSummary, TaskSummary


def observe(
    task: TaskSummary, assumptions: Assumptions, record: JobRecord | None = None
) -> Observation | None:
    """None for a JVM that is no task, or one that never reached map() or reduce()."""
    phases = {phase.phase: phase for phase in task.phases if phase.live_high is not None}
    working: Phase = "map_spill" if task.view.kind == "map" else "reduce"
    if task.inputs is None or working not in phases:
        return None
    attempt = task.view.attempt or ""
    inputs = _with_counters(task.inputs, attempt, record)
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
    )


def _counted_late(task: TaskSummary, inputs: TaskInputs, buffer: int) -> int:
    """The buffer and the last segments are allocated just before the phase, and often first sampled in it."""
    allocated = {phase.phase: phase.allocated for phase in task.phases}
    if inputs.kind == "reduce":
        fetched = inputs.logged.shuffled_bytes or 0
        return max(fetched - allocated.get("shuffle_sort", fetched), 0)
    missing = "setup" in allocated and allocated["setup"] < START_UP + buffer // 2
    return buffer if missing and allocated["map_spill"] >= buffer else 0


def _readings(phase: PhaseSummary, framework: int, early: int) -> tuple[Reading, ...]:
    return tuple(
        Reading(max(allocated - early, 0), max(after - framework, 0), full)
        for allocated, after, full in phase.after_gc
    )


def _in_merge(phases: Mapping[Phase | None, PhaseSummary], framework: Mapping[Phase, int]) -> int | None:
    if "merge" not in phases or "merge" not in framework:
        return None
    return max((reading.held for reading in _readings(phases["merge"], framework["merge"], 0)), default=None)


def _with_counters(inputs: TaskInputs, attempt: str, record: JobRecord | None) -> TaskInputs:
    """Before 2.10 a task does not log its counters. They come from the history, or the job's mean."""
    if record is None or (record.job_id and record.job_id.removeprefix("job_") + "_" not in attempt):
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
