"""Whose is what fills an executor: its running tasks', earlier ones', or an algorithm's."""

from hmtop.diagnosis.conclusion import is_users
from hmtop.diagnosis.evidence import Evidence
from hmtop.engines.spark import algorithms
from hmtop.engines.spark.expected import SparkInputs
from hmtop.engines.spark.operators import role_of
from hmtop.model.readings import Readings

SKEWED = 3
"""Times the median task's input."""


def flagged_inputs(readings: Readings) -> SparkInputs:
    inputs = readings.plan.inputs
    return inputs if isinstance(inputs, SparkInputs) else SparkInputs("driver")


def within_tasks(readings: Readings) -> bool:
    """Whether most of what Spark does not explain came after the running tasks had started."""
    inputs, flagged = flagged_inputs(readings), min(alert.t for alert in readings.alerts.values())
    stored, since = (inputs.cached or 0) + inputs.broadcast, inputs.since or flagged - 3
    course = [(moment.t, min(moment.after_gc, moment.live_high) - stored) for moment in readings.course]
    before = next((held for t, held in reversed(course) if t <= since), 0)
    now = max((held for t, held in course if since < t <= flagged), default=0)
    if "out-of-memory" in readings.alerts and not readings.excess:
        now = (readings.plan.max_heap or 0) - stored
    return before < now / 2


def leaked(readings: Readings) -> bool:
    """It was flagged for an excess, most of which earlier tasks had left, and no task stands far out."""
    return readings.excess and not within_tasks(readings) and (flagged_inputs(readings).skew or 0) < 12


def by_operators(seen: Evidence, readings: Readings) -> bool:
    """Whether it came within the running tasks of a query, and no code of the user's is on their stack."""
    frames = seen.frames
    return bool(seen.work.query and frames) and not any(map(is_users, frames)) and within_tasks(readings)


def stage_has(seen: Evidence, *roles: str) -> bool:
    return any(role_of(each) in roles for each in seen.work.operators)


def algorithm_of(seen: Evidence) -> algorithms.Algorithm | None:
    """The one on its stack, or else the one that started its stage."""
    names = (frame.partition("(")[0] for frame in seen.frames if frame.startswith(algorithms.PACKAGES))
    classes = (name.rsplit(".", 2)[-2].partition("$")[0] for name in names)
    on_stack = (algorithms.BY_FILE.get(f"{name}.scala") for name in classes)
    started = (algorithms.BY_NAME.get(stage.action) for stage in seen.work.stages)
    return next(filter(None, (*on_stack, *started)), None)
