"""Whether a task's process tree is nearing what YARN allows it."""

from hmtop.events.jvm import Sample
from hmtop.model.holdings import Plan
from hmtop.monitor.estimate.trend import Trend
from hmtop.text import MIB, forecast, size

_NEAR = 0.97
_HALFWAY = 0.5
_GROWTH = 48 * MIB
_JVM_ITSELF = 224 * MIB  # classes, compiled code, stacks and the collector's tables stay below this
_SETTLED_SECONDS = 10.0
_MAPPED_GROWTH, _MAPPED_STEPS = 64 * MIB, 5  # more than a malloc arena, and not in one burst
_USED = 0.8
_STACK = MIB


class _Mapped:
    """Memory that is mapped and used at once. It is not heap, whose addresses are reserved at the start.

    That shows while RSS cannot, because the heap is still being touched for the first time.
    """

    def __init__(self) -> None:
        self.trend = Trend()
        self._level = 0

    def change(self, before: Sample, now: Sample) -> None:
        if not (before.vsize and now.vsize and before.rss and now.rss):
            return
        stacks = max((now.threads or 0) - (before.threads or 0), 0) * _STACK
        mapped, used = now.vsize - before.vsize - stacks, now.rss - before.rss
        if mapped < 0 or used >= _USED * mapped:
            self._level += mapped
        self.trend.add(now.uptime, self._level)

    @property
    def growing(self) -> bool:
        return self.trend.steps >= _MAPPED_STEPS and self.trend.steady_rise >= _MAPPED_GROWTH


class ContainerWatch:
    def __init__(self) -> None:
        self._touched = 0
        self._outside = Trend()
        self._mapped = _Mapped()
        self._previous: Sample | None = None
        self._had_virtual_room = False
        self.grows_outside = False
        """Whether the alert is a forecast from memory outside the heap."""

    def sample(self, now: Sample, plan: Plan) -> tuple[str, str] | None:
        """The alert's message and the kind of limit, if one is due."""
        rss, limit = now.rss or 0, plan.container or 0
        if rss >= _NEAR * limit:
            return f"The process tree holds {size(rss)} of its {size(limit)} container.", "physical"
        before, self._previous = self._previous, now
        if before and before.vsize != now.vsize:
            self._mapped.change(before, now)
        if now.old_used is not None:
            # Heap pages stay resident once touched, so a rise beyond the heap's high-water mark is not heap.
            heap = now.old_used + (now.eden_committed or 0) + (now.survivor_committed or 0)
            if heap > self._touched:
                self._touched = heap
            if rss >= _HALFWAY * limit and (message := self._forecast(now, rss, limit, plan)):
                return message, "physical"
        return (message, "virtual") if (message := self._virtual(now, plan)) else None

    def _forecast(self, now: Sample, rss: int, limit: int, plan: Plan) -> str | None:
        outside = rss - self._touched
        self._outside.add(now.uptime, outside)
        if self._grows_beyond_the_jvm(now, rss, plan):
            trend, share = self._outside, f"{size(outside)} of it"
        elif self._mapped.growing:
            trend, share = self._mapped.trend, f"at least {size(self._mapped.trend.rise)} of it"
        else:
            return None
        rate = trend.rate(now.uptime)
        if not rate or (limit - rss) / rate > max(30, now.uptime):
            return None
        self.grows_outside = True
        return (
            f"The process tree holds {size(rss)} of its {size(limit)} container, {share} outside the heap."
            f" That grows {size(rate)}/s: at the limit {forecast((limit - rss) / rate)}."
        )

    def _grows_beyond_the_jvm(self, now: Sample, rss: int, plan: Plan) -> bool:
        if self._outside.steps < 3 or self._outside.steady_rise < _GROWTH:
            return False
        known = (now.children_rss or 0) + (now.direct or 0)
        committed = (now.old_committed or 0) + (now.eden_committed or 0) + (now.survivor_committed or 0)
        if plan.inputs and plan.inputs.heap.collector == "zgc":  # it commits more than its counters say
            committed = plan.max_heap or rss
        return rss - committed >= _JVM_ITSELF or known >= _GROWTH

    def _virtual(self, now: Sample, plan: Plan) -> str | None:
        """Most clusters turn this check off on the nodes alone, and their tasks start out past the limit."""
        limit = plan.prediction.virtual_limit if plan.prediction else None
        if not limit or not now.vsize or now.uptime < _SETTLED_SECONDS:
            return None
        self._had_virtual_room |= now.vsize < 0.9 * limit
        if self._had_virtual_room and now.vsize >= _NEAR * limit:
            return f"The process tree's virtual size is {size(now.vsize)}, and YARN's limit is {size(limit)}."
        return None
