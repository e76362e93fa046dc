"""What a task is measured against in one stretch of its life.

Three things raise the line above resident and the tolerance:

- The first 2% of a heap are never in question, since so little harms no task.
- A JVM that held far more than the model's baseline before it ran any task code is allowed that much twice
  over.
- An engine may set part of the heap aside for user code, as Spark does.

Every other size in these rules is a multiple of the tolerance, of eden or of the heap, and a length of time
is a share of the JVM's age. So the same task at ten times the size, or ten times the speed, gets the same
verdict.

Set-up and an unknown phase are held to the task's highest line, since a buffer can be allocated before the
log says so.
"""

import msgspec
from msgspec.structs import replace

from hmtop.engines.engine import Engine
from hmtop.events.jvm import Jvm
from hmtop.jvm.layout import Host, complete, java_major
from hmtop.model.assumptions import Assumptions
from hmtop.model.holdings import Holdings, Plan
from hmtop.model.inputs import TaskInputs
from hmtop.model.prediction import TaskPrediction

_REMEMBERED = 256
_OF_HEAP = 0.2
"""With the default tolerance, the first 2% of a heap are never in question: so little harms no task."""


class Planner:
    """Remembers recent predictions, since the tasks of a job mostly share theirs."""

    def __init__(self, assumptions: Assumptions) -> None:
        self.assumptions = assumptions
        self._predictions: dict[tuple[str, bytes], tuple[TaskInputs, TaskPrediction]] = {}
        self._settings: dict[str, str] = {}

    def share(self, settings: dict[str, str]) -> dict[str, str]:
        if settings and settings != self._settings:
            self._settings = settings
        return settings and self._settings

    def predict(self, engine: Engine, inputs: TaskInputs) -> tuple[TaskInputs, TaskPrediction]:
        key = engine.name, msgspec.json.encode(inputs)
        found = self._predictions.pop(key, None) or (inputs, engine.predict(inputs, self.assumptions))
        self._predictions[key] = found
        if len(self._predictions) > _REMEMBERED:
            del self._predictions[next(iter(self._predictions))]
        return found

    def plan(
        self, now: Holdings | Plan, inputs: TaskInputs, prediction: TaskPrediction, start_up: int
    ) -> Plan:
        """`start_up` is what a collection left before any task or user code ran, or 0."""
        # A buffer can be allocated at any moment of set-up, before the log says so. So set-up, like an
        # unknown phase, is held to the highest figure.
        standard = prediction.phases.get(now.phase) if now.phase and now.stage != "starting" else None
        standard = standard or max(prediction.phases.values(), key=lambda figures: figures.resident)
        share, floor = self.assumptions.tolerance, self.assumptions.tolerance_floor
        # A JVM that began with far more than the model's baseline is of a larger kind, in all that it does.
        larger = start_up if prediction.baseline + floor < start_up <= share * prediction.max_heap else 0
        tolerance = max(int(share * standard.resident), floor, larger)
        harmless = int(share * _OF_HEAP * prediction.max_heap) - prediction.baseline
        above = max(tolerance + max(larger - prediction.baseline, 0), harmless, prediction.slack)
        return Plan(
            now.phase,
            now.stage,
            inputs,
            prediction,
            standard,
            standard.resident + above,
            prediction.array,
            start_up=start_up,
            tolerance=tolerance,
            detail=now.detail,
            max_heap=prediction.max_heap,
            container=inputs.container
            or (prediction.container if inputs.settings and inputs.role == "task" else None),
        )

    def unmodelled(self, jvm: Jvm) -> Plan:
        max_heap = None
        if jvm.heap.xmx:
            # The host decides only what the JVM has not said of itself, so any host will do.
            host = Host(java_major(jvm.java) or 8, jvm.host_memory or 4 * jvm.heap.xmx, jvm.cpus or 2)
            max_heap = complete(jvm.heap, jvm.flags, host).max_heap
        return Plan(
            tolerance=max(
                int(self.assumptions.tolerance * _OF_HEAP * (max_heap or 0)), self.assumptions.tolerance_floor
            ),
            max_heap=max_heap,
            container=jvm.container,
        )

    def what_if(self, engine: Engine, plan: Plan, settings: dict[str, str]) -> Plan:
        if not plan.inputs or not settings:
            return plan
        other = Planner(replace(self.assumptions, properties=self.assumptions.properties | settings))
        inputs, prediction = other.predict(engine, plan.inputs)
        return replace(other.plan(plan, inputs, prediction, plan.start_up), array_in_new=plan.array_in_new)
