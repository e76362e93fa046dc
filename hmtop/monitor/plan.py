"""What a task is measured against in one stretch of its life."""

from msgspec import Struct
from msgspec.structs import replace

from hmtop.events.jvm import Jvm
from hmtop.model.heap import Host, complete, java_major
from hmtop.model.inputs import Assumptions, TaskInputs
from hmtop.model.prediction import Phase, PhasePrediction, TaskPrediction
from hmtop.model.task import predict_task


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


def make_plan(
    phase: Phase | None, inputs: TaskInputs, prediction: TaskPrediction, assumptions: Assumptions
) -> Plan:
    # A buffer can be allocated at any moment of set-up, before the log says so. So set-up, like an
    # unknown phase, is held to the highest figure.
    standard = prediction.phases.get(phase) if phase and phase != "setup" else None
    standard = standard or max(prediction.phases.values(), key=lambda figures: figures.resident)
    tolerance = max(int(standard.resident * assumptions.tolerance), assumptions.tolerance_floor)
    logged = inputs.logged
    guessed = not (inputs.settings or assumptions.properties or logged.sort_mb or logged.shuffle_limit)
    return Plan(
        phase,
        inputs,
        prediction,
        standard,
        standard.resident + tolerance,
        guessed,
        max_heap=prediction.max_heap,
        container=inputs.container or (prediction.container if inputs.settings else None),
    )


def what_if(plan: Plan, assumptions: Assumptions, settings: dict[str, str]) -> Plan:
    if not plan.inputs or not settings:
        return plan
    changed = replace(assumptions, properties=assumptions.properties | settings)
    remade = make_plan(plan.phase, plan.inputs, predict_task(plan.inputs, changed), changed)
    return replace(remade, buffer_in_new=plan.buffer_in_new)


def unmodelled_plan(jvm: Jvm) -> Plan:
    if not jvm.heap.xmx:
        return Plan(container=jvm.container)
    # The host decides only what the JVM has not said of itself, so any host will do.
    host = Host(java_major(jvm.java) or 8, jvm.host_memory or 4 * jvm.heap.xmx, jvm.cpus or 2)
    return Plan(max_heap=complete(jvm.heap, jvm.flags, host).max_heap, container=jvm.container)
