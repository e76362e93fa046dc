"""What a JVM's finished tasks leave behind, beside the blocks that its engine stores.

What a task holds dies with it. So a rise that spans several rounds of tasks, and that a collection of Old did
not take back, belongs to none of them.
"""

from collections import deque

from hmtop.events.jvm import Sample
from hmtop.jvm.flags import numbers
from hmtop.model.holdings import Plan
from hmtop.monitor.estimate.liveset import LiveSet
from hmtop.monitor.estimate.proofs import MIXED_COLLECTIONS
from hmtop.monitor.estimate.thresholds import HABIT
from hmtop.monitor.estimate.trend import Trend

_MARKING_PERCENT = 45
"""The default of InitiatingHeapOccupancyPercent."""


class Leftovers:
    def __init__(self, live: LiveSet) -> None:
        self._live = live
        self.trend = Trend(live.scale)
        self.level = 0
        self._stored = self._round = 0
        self._base = self._before_round = self._largest_round = 0
        self._marked: deque[tuple[int, int]] = deque(maxlen=4 * MIXED_COLLECTIONS)
        """The count of young collections and the level, at G1's latest cycles."""
        self._pauses: int | None = None
        self.found = 0
        """The most of `level` that has outlasted a collection of Old during this rise."""

    def collected(self, uptime: float, plan: Plan, committed: float) -> None:
        live, trend, holdings = self._live, self.trend, self._live.holdings
        if holdings.stored is None:
            trend.clear()
            return
        if abs(holdings.stored - self._stored) > live.scale.tolerance:  # a block's size is only an estimate
            self._stored = holdings.stored
            trend.clear()
        if holdings.rounds != self._round:
            self._round, self._before_round = holdings.rounds, self.level
        self.level = max(live.after_gc - holdings.stored, 0)
        trend.add(uptime, self.level)
        if not trend.steps:
            self._base = self._before_round = self.level
            self._largest_round = self.found = 0
            self._marked.clear()
        self._largest_round = max(self._largest_round, self.level - self._before_round)
        if live.found_at > trend.since:
            self.found = max(self.found, live.found - holdings.stored)
        if live.heap.collector == "g1" and live.last_sample and plan.inputs:
            percent = numbers(plan.inputs.flags).get("InitiatingHeapOccupancyPercent", _MARKING_PERCENT)
            self._follow_marking(live.last_sample, 100 * live.after_gc > percent * committed)

    def _follow_marking(self, now: Sample, full_enough: bool) -> None:
        """The garbage that a cycle finds goes in the next few collections. Java 8 does not count its cycles,
        but a heap that is full enough starts one."""
        marked, count, pauses = self._marked, now.young_count or 0, now.concurrent_count
        if full_enough if pauses is None else pauses != self._pauses:
            marked.append((count, self.level))
        self._pauses = pauses
        while marked and marked[0][0] <= count - MIXED_COLLECTIONS:
            self.found = max(self.found, marked.popleft()[1])

    def lasting(self, uptime: float) -> bool:
        """Whether the rise goes on, no round made over a third of it, and half of it was found live."""
        rise = self.level - self._base
        spread = HABIT * self._largest_round <= rise
        return bool(spread and 2 * (self.found - self._base) >= rise and self.trend.rate(uptime))
