"""When a task is flagged. Each alert is raised once. docs/verdicts.md gives the rules in words."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hmtop.events.jvm import LogFact, Sample
from hmtop.jvm.packages import JDK_PACKAGES
from hmtop.model.holdings import Plan
from hmtop.model.views import AlertCode
from hmtop.monitor.estimate.liveset import USED, LiveSet
from hmtop.monitor.judge.container import ContainerWatch
from hmtop.text import MIB, duration, forecast, size

_UNPROVEN_MARGIN = 16 * MIB
_MOSTLY_FULL = 0.6
_NEARLY_FULL = 0.8
_THRASH_SECONDS = 10.0
_THRASH_SHARE = 0.5


UNKNOWN, OK, SUSPECT, OVER = range(4)
"""Indexes into VERDICTS."""


class Charge(NamedTuple):
    """An alert, before it has a time."""

    code: AlertCode
    message: str
    limit: str | None = None
    outside: bool = False
    """It is a forecast from memory outside the heap."""


class Judge:
    def __init__(self, live: LiveSet) -> None:
        self.plan = Plan()
        self.over = False
        self._live = live
        self._container = ContainerWatch()
        self._full_pauses: deque[tuple[float, float]] = deque(maxlen=64)

    def adopt(self, plan: Plan) -> None:
        """What proved too much in set-up is still there. Under a higher line it must be proved again."""
        before, self.plan = self.plan, plan
        same_phase = plan.phase == before.phase or before.stage in (None, "starting")
        self.over &= same_phase and (plan.line or 0) <= (before.line or 0)

    def verdict(self) -> int:
        live, plan = self._live, self.plan
        if self.over:
            return OVER
        if live.high is None or plan.line is None:
            return UNKNOWN
        if live.high <= plan.line:
            return OK
        self.over = live.low > plan.line and not (plan.prediction and plan.prediction.guessed)
        return OVER if self.over else UNKNOWN if live.basis == USED else SUSPECT

    def sampled(self, now: Sample) -> Iterable[Charge]:
        found = self._container.sample(now, self.plan)
        return (Charge("container-limit", *found, self._container.grows_outside),) if found else ()

    def collected(self, uptime: float) -> Iterator[Charge]:
        live, plan = self._live, self.plan
        trend = live.growth.believed(uptime)
        if trend is None or not plan.max_heap:
            return
        rate = trend.rate(uptime)
        seconds = max(plan.max_heap - live.after_gc, 0) / rate
        margin = 0 if trend is live.growth.proven else _UNPROVEN_MARGIN
        if plan.line and live.after_gc > plan.line + margin:
            message = (
                f"What collections leave has risen {size(trend.rise)} in {duration(uptime - trend.since)}, to"
                f" {size(live.after_gc)}; the line is at {size(plan.line)}. At {size(rate)}/s the heap is"
                f" full {forecast(seconds)}."
            )
            yield Charge("growing", message)
        # Below the line, growth may be a Hive or Pig table that is flushed when it reaches its share.
        full = live.low / plan.max_heap >= (_MOSTLY_FULL if live.low > (plan.line or 0) else _NEARLY_FULL)
        if full and seconds <= max(60, uptime - trend.since):
            message = (
                f"At least {size(live.low)} of the {size(plan.max_heap)} heap is live, and it grows"
                f" {size(rate)}/s: full {forecast(seconds)}."
            )
            yield Charge("heap-exhaustion", message)

    def fully_collected(self, uptime: float, gc_time: float) -> Iterator[Charge]:
        pauses, live, plan = self._full_pauses, self._live, self.plan
        if not plan.max_heap or live.heap.collector == "shenandoah":
            return
        pauses.append((uptime, gc_time))
        while len(pauses) > 3 and uptime - pauses[1][0] >= _THRASH_SECONDS:
            pauses.popleft()
        seconds = uptime - pauses[0][0]
        if len(pauses) < 3 or seconds < _THRASH_SECONDS / 2:
            return
        share = (gc_time - pauses[0][1]) / seconds
        # A healthy shuffle keeps the heap nearly full, and on a busy node its collections are slow.
        expected = (plan.line or 0) if plan.stage == "fetching" else 0
        if share >= _THRASH_SHARE and live.low >= max(_MOSTLY_FULL * plan.max_heap, expected):
            message = (
                f"Collections took {min(share, 1):.0%} of the last {duration(seconds)}, and at least"
                f" {size(live.low)} of the {size(plan.max_heap)} heap stays live."
            )
            yield Charge("gc-thrash", message)


def fatal_charge(fact: LogFact) -> Charge | None:
    if fact.code == "out_of_memory":
        frame = next((frame for frame in fact.frames if not frame.startswith(JDK_PACKAGES)), None)
        error = f"OutOfMemoryError: {fact.text}" if fact.text else "OutOfMemoryError"
        return Charge("out-of-memory", f"{error}, in {frame}." if frame else f"{error}.")
    if fact.text not in ("physical", "virtual"):
        return None
    used, limit = fact.values.get("used"), fact.values.get("limit")
    figures = f": {size(used)} of {size(limit)}" if used and limit else ""
    return Charge("killed", f"Killed for passing its {fact.text} memory limit{figures}.", fact.text)
