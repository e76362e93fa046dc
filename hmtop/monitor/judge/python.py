"""Whether Python processes take a JVM past what it may hold with them.

`container-limit` is raised when the JVM and Python together reach 97% of the container, or 75% just before a
process vanishes. A standalone executor has no container, and is held to its heap, overhead and
`spark.executor.pyspark.memory`, once workers have grown by half that room. A worker that outgrew the room but
fitted is named, and not flagged.

A steady rise is flagged earlier, if it would reach that limit in as long again, and withdrawn if it stops.
"""

import re

from hmtop.events.jvm import LogFact, Sample
from hmtop.events.python import PythonGrowth
from hmtop.model.holdings import Plan
from hmtop.monitor.estimate.thresholds import BRIM, HABIT, Thresholds
from hmtop.monitor.estimate.trend import Trend
from hmtop.text import forecast, size

_NEAR = 0.75
"""Of the limit. The last reading before a kill is some way short of it."""
_SUDDEN = re.compile(r"python worker|\b137\b|sigkill|disassociated|executorlost|lost executor", re.I)


def _room(plan: Plan) -> int:
    return plan.prediction.room if plan.prediction else 0


def is_large(growth: PythonGrowth, plan: Plan) -> bool:
    """One worker has grown by more than all the room beside the heap, or a driver has in a container."""
    return bool(plan.container or not growth.driver) and 0 < _room(plan) < growth.rise


def is_sudden(failure: LogFact) -> bool:
    """A process vanished, as it does when the kernel kills it."""
    return bool(_SUDDEN.search(failure.text))


def with_python(now: Sample) -> int:
    """The JVM's own memory, and Python's peak since the sample before."""
    return (now.rss or 0) - (now.children_rss or 0) + (now.python or 0)


def passed_limit(
    total: float, python: float, growth: PythonGrowth | None, plan: Plan, died: bool = False
) -> str | None:
    """The alert's message. Short of a real container's brim, workers that are only many do not count."""
    limit = plan.container or (plan.prediction and plan.prediction.allowance)
    if not limit or total < (_NEAR if died else BRIM) * limit:
        return None
    grown = growth and 2 * growth.rise * max(growth.alike, 1) >= _room(plan)
    if not (grown and python >= _NEAR * _room(plan)) and (died or not plan.container):
        return None
    held = f"With {size(python)} in Python, it {'held' if died else 'holds'} {size(total)}"
    if plan.container:
        return f"{held} of its {size(limit)} container{' just before a process vanished' * died}."
    rest = "Then a process vanished." if died else "Only YARN and Kubernetes enforce that."
    return f"{held}, and its heap and overhead come to {size(limit)}. {rest}"


class WorkerForecast:
    """For a standalone executor. In a container, container.py forecasts for the whole process tree."""

    def __init__(self, scale: Thresholds) -> None:
        self._trend = Trend(scale)

    def warning(self, now: Sample, growth: PythonGrowth | None, plan: Plan) -> str | None:
        self._trend.add(now.uptime, now.python or 0)
        limit, trend = plan.prediction and plan.prediction.allowance, self._trend
        if not (
            limit and growth and trend.steps > 2 * HABIT and 2 * trend.steady_rise >= _NEAR * _room(plan)
        ):
            return None
        rate, left = trend.rate(now.uptime), limit - with_python(now)
        if not 0 < left <= rate * (now.uptime - trend.since):
            return None
        return (
            f"Python holds {size(now.python)} and grows {size(rate)}/s: at the {size(limit)} of its heap and"
            f" overhead {forecast(left / rate)}. Only YARN and Kubernetes enforce that."
        )

    def rising(self, now: Sample) -> bool:
        return bool(self._trend.rate(now.uptime))
