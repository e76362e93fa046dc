"""What a task is measured against in one stretch of its life."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hmtop.events.jvm import Attempt, Counters, Jvm, Kind
from hmtop.model.heap import Host, complete, java_major
from hmtop.model.inputs import Assumptions, Logged, TaskInputs
from hmtop.model.prediction import Phase, PhasePrediction, TaskPrediction
from hmtop.model.task import predict_task

_REMEMBERED = 256


class Plan(Struct, frozen=True):
    phase: Phase | None = None
    inputs: TaskInputs | None = None
    prediction: TaskPrediction | None = None
    standard: PhasePrediction | None = None
    """The figures that apply."""
    line: int | None = None
    guessed: bool = False
    """The line rests on a buffer size that nothing confirms, so passing it proves nothing."""
    buffer_in_new: bool = False
    """Its promotion has not been seen."""
    max_heap: int | None = None
    container: int | None = None


class Planner:
    """Remembers recent predictions, since the tasks of a job mostly share theirs."""

    def __init__(self, assumptions: Assumptions) -> None:
        self.assumptions = assumptions
        self._predictions: dict[bytes, tuple[TaskInputs, TaskPrediction]] = {}
        self._settings: dict[str, str] = {}

    def share(self, settings: dict[str, str]) -> dict[str, str]:
        if settings and settings != self._settings:
            self._settings = settings
        return settings and self._settings

    def predict(self, inputs: TaskInputs) -> tuple[TaskInputs, TaskPrediction]:
        key = msgspec.json.encode(inputs)
        found = self._predictions.pop(key, None) or (inputs, predict_task(inputs, self.assumptions))
        self._predictions[key] = found
        if len(self._predictions) > _REMEMBERED:
            del self._predictions[next(iter(self._predictions))]
        return found

    def plan(self, phase: Phase | None, inputs: TaskInputs, prediction: TaskPrediction) -> Plan:
        assumptions, logged = self.assumptions, inputs.logged
        # A buffer can be allocated at any moment of set-up, before the log says so. So set-up, like an
        # unknown phase, is held to the highest figure.
        standard = prediction.phases.get(phase) if phase and phase != "setup" else None
        standard = standard or max(prediction.phases.values(), key=lambda figures: figures.resident)
        tolerance = max(int(standard.resident * assumptions.tolerance), assumptions.tolerance_floor)
        return Plan(
            phase,
            inputs,
            prediction,
            standard,
            standard.resident + tolerance,
            guessed=not (inputs.settings or assumptions.properties or logged.sort_mb or logged.shuffle_limit),
            max_heap=prediction.max_heap,
            container=inputs.container
            or (prediction.container if inputs.settings and inputs.role == "task" else None),
        )

    def what_if(self, plan: Plan, settings: dict[str, str]) -> Plan:
        if not plan.inputs or not settings:
            return plan
        other = Planner(replace(self.assumptions, properties=self.assumptions.properties | settings))
        return replace(other.plan(plan.phase, *other.predict(plan.inputs)), buffer_in_new=plan.buffer_in_new)


def task_inputs(kind: Kind, jvm: Jvm, attempt: Attempt, logged: Logged, counters: Counters) -> TaskInputs:
    return TaskInputs(
        kind,
        attempt.job_name,
        attempt.settings,
        hadoop=jvm.hadoop,
        java=jvm.java,
        heap=jvm.heap,
        flags=jvm.flags,
        container=jvm.container,
        host_memory=jvm.host_memory,
        cpus=jvm.cpus,
        logged=logged,
        counters=counters.values,
        progress=counters.progress,
        job_counters=counters.job,
        role="task" if jvm.role == "other" else jvm.role,
    )


def unmodelled_plan(jvm: Jvm) -> Plan:
    if not jvm.heap.xmx:
        return Plan(container=jvm.container)
    # The host decides only what the JVM has not said of itself, so any host will do.
    host = Host(java_major(jvm.java) or 8, jvm.host_memory or 4 * jvm.heap.xmx, jvm.cpus or 2)
    return Plan(max_heap=complete(jvm.heap, jvm.flags, host).max_heap, container=jvm.container)
