"""Whether a task's process tree is nearing what YARN allows it."""

from hmtop.events.jvm import Sample
from hmtop.monitor.plan import Plan
from hmtop.monitor.trend import Trend
from hmtop.text import MIB, forecast, size

_NEAR = 0.97
_HALFWAY = 0.5
_GROWTH = 48 * MIB
_JVM_ITSELF = 224 * MIB  # classes, compiled code, stacks and the collector's tables stay below this
_SETTLED_SECONDS = 10.0


class ContainerWatch:
    def __init__(self) -> None:
        self._touched = 0
        self._outside = Trend()
        self._had_virtual_room = False

    def sample(self, now: Sample, plan: Plan) -> str | None:
        """The alert's message, if one is due."""
        rss, limit = now.rss or 0, plan.container or 0
        if rss >= _NEAR * limit:
            return f"The process tree holds {size(rss)} of its {size(limit)} container."
        if now.old_used is not None:
            # Heap pages stay resident once touched, so a rise beyond the heap's high-water mark is not heap.
            heap = now.old_used + (now.eden_committed or 0) + (now.survivor_committed or 0)
            if heap > self._touched:
                self._touched = heap
            if rss >= _HALFWAY * limit and (message := self._forecast(now, rss, limit, plan)):
                return message
        return self._virtual(now, plan) if plan.prediction and plan.prediction.virtual_limit else None

    def _forecast(self, now: Sample, rss: int, limit: int, plan: Plan) -> str | None:
        outside, trend = rss - self._touched, self._outside
        trend.add(now.uptime, outside)
        if trend.steps < 3 or trend.steady_rise < _GROWTH:
            return None
        known = (now.children_rss or 0) + (now.direct or 0)
        committed = (now.old_committed or 0) + (now.eden_committed or 0) + (now.survivor_committed or 0)
        if plan.inputs and plan.inputs.heap.collector == "zgc":  # it commits more than its counters say
            committed = plan.max_heap or rss
        if rss - committed < _JVM_ITSELF and known < _GROWTH:
            return None
        rate = trend.rate(now.uptime)
        if not rate or (limit - rss) / rate > max(30, now.uptime):
            return None
        return (
            f"The process tree holds {size(rss)} of its {size(limit)} container, {size(outside)} of it"
            f" outside the heap. That grows {size(rate)}/s: at the limit {forecast((limit - rss) / rate)}."
        )

    def _virtual(self, now: Sample, plan: Plan) -> str | None:
        """Most clusters turn this check off on the nodes alone, and their tasks start out past the limit."""
        limit = plan.prediction.virtual_limit if plan.prediction else None
        if not limit or not now.vsize or now.uptime < _SETTLED_SECONDS:
            return None
        self._had_virtual_room |= now.vsize < 0.9 * limit
        if self._had_virtual_room and now.vsize >= _NEAR * limit:
            return f"The process tree's virtual size is {size(now.vsize)}, and YARN's limit is {size(limit)}."
        return None
