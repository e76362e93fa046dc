"""What a task is measured against in one stretch of its life."""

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

    def plan(self, now: Holdings | Plan, inputs: TaskInputs, prediction: TaskPrediction) -> Plan:
        # A buffer can be allocated at any moment of set-up, before the log says so. So set-up, like an
        # unknown phase, is held to the highest figure.
        standard = prediction.phases.get(now.phase) if now.phase and now.stage != "starting" else None
        standard = standard or max(prediction.phases.values(), key=lambda figures: figures.resident)
        tolerance = max(
            int(standard.resident * self.assumptions.tolerance),
            self.assumptions.tolerance_floor,
            prediction.slack,
        )
        return Plan(
            now.phase,
            now.stage,
            inputs,
            prediction,
            standard,
            standard.resident + tolerance,
            prediction.array,
            detail=now.detail,
            max_heap=prediction.max_heap,
            container=inputs.container
            or (prediction.container if inputs.settings and inputs.role == "task" else None),
        )

    def what_if(self, engine: Engine, plan: Plan, settings: dict[str, str]) -> Plan:
        if not plan.inputs or not settings:
            return plan
        other = Planner(replace(self.assumptions, properties=self.assumptions.properties | settings))
        inputs, prediction = other.predict(engine, plan.inputs)
        return replace(other.plan(plan, inputs, prediction), array_in_new=plan.array_in_new)


def unmodelled_plan(jvm: Jvm) -> Plan:
    if not jvm.heap.xmx:
        return Plan(container=jvm.container)
    # The host decides only what the JVM has not said of itself, so any host will do.
    host = Host(java_major(jvm.java) or 8, jvm.host_memory or 4 * jvm.heap.xmx, jvm.cpus or 2)
    return Plan(max_heap=complete(jvm.heap, jvm.flags, host).max_heap, container=jvm.container)
