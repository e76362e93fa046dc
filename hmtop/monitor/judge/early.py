"""When a task that is still under its line is said to be `growing`, and when that is taken back.

It is taken back when its reason stops, or the JVM ends, short of the line. Where, when and why it is said:

- A Spark executor or driver, with its log at INFO: Beside blocks and broadcasts, a steady rise of a fifth of
  the heap reaches 40% of the room that they leave. No round of tasks (on a driver, no job) made over a third
  of it, and half of it has outlasted a collection of Old. A stream's state does not count. What a task holds
  dies with it, and Spark leaves user code 40%.
- A driver, during `collect` or `toPandas`: A rise of a fifth of the heap keeps step with the stage's finished
  tasks, and all of them would fill the heap. Without proof, a third of the rise counts. Every result stays.
- An executor with the plugin: A rise of a fifth of the heap over 5 s or more is proven, or keeps step with
  allocation. Spark's share is measured.
- A MapReduce or Tez task with fixed generations: One full collection leaves 85% of Old's room beside the
  buffers full. A query's allowances can put the line above Old.
"""

from collections.abc import Callable

from hmtop.model.holdings import Plan
from hmtop.monitor.estimate.leftovers import Leftovers
from hmtop.monitor.estimate.liveset import LiveSet
from hmtop.monitor.estimate.projection import Projection
from hmtop.monitor.estimate.thresholds import HABIT, MOSTLY
from hmtop.monitor.estimate.trend import Trend
from hmtop.monitor.judge.thrash import NOTICEABLE
from hmtop.text import duration, forecast, size

_EARLY = 0.2
"""Of a heap. A rise of less is never told under the line."""
_USERS_SHARE = 0.4
"""Of the heap beside stored blocks. Spark counts on the rest for its tasks."""


class EarlyWarning:
    def __init__(self, live: LiveSet, by_progress: Projection) -> None:
        self._live, self._by_progress = live, by_progress
        self._leftovers = Leftovers(live)
        self.holds: Callable[[float], object] | None = None
        """While a warning stands: whether its reason still does, at an uptime."""
        self._trend: Trend | None = None
        self._harmless = 0.0
        """The largest rise that came to nothing."""
        self._crowding = False

    def follow(self, uptime: float, plan: Plan, committed: float, old_after_full: int | None) -> None:
        """After every collection."""
        self._leftovers.collected(uptime, plan, committed)
        if self._trend:
            self._harmless = max(self._harmless, self._trend.rise)
        if old_after_full is not None:
            self._crowding = self._crowds_old(plan, old_after_full)

    def withdraw(self) -> None:
        self.holds = self._trend = None

    def warning(self, uptime: float, plan: Plan) -> str | None:
        heap = plan.max_heap or 0
        return (
            self._measured(uptime, heap)
            or self._left_behind(uptime, heap)
            or self._outruns_input(heap)
            or self._old_is_full()
        )

    def _measured(self, uptime: float, heap: int) -> str | None:
        """Where the framework's share is measured, any lasting rise beyond it counts."""
        live = self._live
        trend = live.growth.lasting(uptime, live.holdings.churning) if live.holdings.measured else None
        enough = max(_EARLY * heap, 2 * self._harmless, HABIT * live.scale.tolerance)
        share = 1 - live.traits.unswept * (trend is live.growth.proven)  # of the rise, what a proof shows
        if not (trend and trend.rise >= enough * share):
            return None
        return self._rise("What collections leave beyond the framework's share", trend, uptime, heap)

    def _left_behind(self, uptime: float, heap: int) -> str | None:
        left, room = self._leftovers, heap - (self._live.holdings.stored or 0)
        large = left.level >= _USERS_SHARE * room and left.trend.rise >= max(
            _EARLY * heap, 2 * self._harmless
        )
        if not (large and left.lasting(uptime)):
            return None
        return self._rise("What outlasts the work that made it", left.trend, uptime, heap)

    def _rise(self, subject: str, trend: Trend, uptime: float, heap: int) -> str | None:
        if uptime - trend.first_step < NOTICEABLE:
            return None
        self._trend, self.holds, rate = trend, trend.rate, trend.rate(uptime)
        return (
            f"{subject} has risen {size(trend.rise)} in {duration(uptime - trend.since)}. At {size(rate)}/s"
            f" the heap is full {forecast(max(heap - self._live.after_gc, 0) / rate)}."
        )

    def _live_at_end(self) -> int:
        """A result arrives in two copies that are dropped again, so a third of an unproven rise counts."""
        live, course = self._live, self._by_progress
        at_end = course.at_end() if live.holdings.gathers else None
        if not at_end or live.after_gc <= course.first:
            return 0
        found = max(live.found, self._leftovers.found + (live.holdings.stored or 0))
        share = min(max((found - course.first) / (live.after_gc - course.first), 1 / 3), 1)
        return int(course.first + share * (at_end - course.first))

    def _outruns_input(self, heap: int) -> str | None:
        course, at_end = self._by_progress, self._live_at_end()
        if at_end <= MOSTLY * heap or self._live.after_gc - course.first < _EARLY * heap:
            return None
        began = course.progress
        self.holds = lambda _: began <= course.progress and (course.at_end() or 0) > MOSTLY * heap
        return (
            f"What collections leave rises with the tasks' results, to {size(self._live.after_gc)} at"
            f" {began:.0%} of the stage. All would take {size(at_end)} or more of the {size(heap)} heap."
        )

    def _crowds_old(self, plan: Plan, left: int) -> bool:
        """A query's allowances can put the line above Old, although nothing that lasts has room elsewhere."""
        live, old = self._live, self._live.heap.old_max
        budgeted = plan.prediction and plan.prediction.slack  # its engine spills before the line
        if (
            live.traits.regions
            or not (old and plan.line)
            or budgeted
            or plan.stage in ("starting", "fetching")
        ):
            return False
        known = sum(part.high for part in live.holdings.parts if part.low) + live.holdings.baseline
        if self._crowding:  # a spill that frees little is no relief
            return 2 * (left - known) > old - known
        full = left - known >= max(MOSTLY * (old - known), live.scale.noise)
        return full and live.proof > MOSTLY * left

    def _old_is_full(self) -> str | None:
        if not self._crowding:
            return None
        self.holds = lambda _: self._crowding
        return (
            f"A full collection left {size(self._live.after_gc)}, and Old holds only"
            f" {size(self._live.heap.old_max)}."
        )
