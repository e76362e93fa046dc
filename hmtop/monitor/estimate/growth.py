"""Whether what collections leave behind is growing, and how far that can be believed.

Garbage that is promoted looks just like a leak until Old is collected. So each rise is put down as doubtful
when a healthy task could have caused it, and only the rest counts.
"""

from hmtop.monitor.estimate.thresholds import HABIT, MOSTLY, Thresholds
from hmtop.monitor.estimate.trend import Trend

_BACKGROUND = 0.001  # of allocation: heartbeats and I/O buffers reach Old in any task
_BORNE_OUT = 0.15  # of a rise: a marking proves only what was there long before it, less wide allowances


class Growth:
    def __init__(self, scale: Thresholds) -> None:
        self._scale = scale
        self.rising = Trend(scale)
        self.proven = Trend(scale)
        """Of the live set's lower bound, which needs no such caution."""
        self.even = Trend(scale)
        """The rise for as long as it keeps step with allocation. Garbage falls behind when a task ends."""
        self._even_allocated = self._even_trusted = 0
        self.survival = 0.0
        """The share of allocation that has lately stayed."""
        self.stride = 0
        """The usual step of a rise that is under way."""
        self.gained = 0
        self.trusted = 0
        self.churned = 0
        """The doubtful bytes that the task's later behaviour shows to be garbage."""
        self._excess = 0
        self._doubtful = 0
        self._allocated = 0
        self._rose = False
        self._level = 0
        """How many of this phase's collections left no more than the one before."""
        self._calm = 0
        self._most_copied = 0
        """By one collection whose rise was doubtful."""
        self._old_held_garbage = False
        self._good_sweeps = 0
        self._churn_lives = False
        """A proof has found live what was taken for garbage, so the rest of it may be too."""

    @property
    def _ordinary(self) -> int:
        """The most that one collection of a healthy task copies: what it has in use, and the baseline."""
        return 2 * self._scale.tolerance

    def refute(self) -> None:
        """What was believed was garbage. From now on only proof counts."""
        self._old_held_garbage = True
        self.proven.clear()

    def restart(self) -> None:
        self.rising.clear()
        self.even.clear()
        self.proven.clear()
        self.survival = 0.0
        self._doubtful = self._excess
        self._most_copied = max(self._most_copied, self.trusted)
        self.trusted = self.stride = self._level = 0

    def doubts(self, eden: int, room: int, survivors: int, promoted: int) -> bool:
        """Whether a healthy task could have caused what a young collection promoted."""
        overflowed, copied = survivors >= MOSTLY * room, survivors + promoted
        # A young generation that is too small shows from the start. Later, more than the tolerance is news.
        ordinary = self._scale.tolerance if self._level >= HABIT else self._ordinary
        return (
            promoted > 0 and copied <= ordinary and (overflowed or 2 * eden < HABIT * self._scale.tolerance)
        )

    def collected(
        self, uptime: float, excess: int, allocated: int, doubt: int, survivors: int, count: int
    ) -> None:
        """`excess` is what `count` collections left beyond the framework's share.

        Up to `doubt` of a rise may be garbage.
        """
        change = excess - self._excess
        self._excess = excess
        if change > 0:
            self._doubtful += min(change, doubt)
            if doubt:
                self._most_copied = max(self._most_copied, survivors + change // count)
        else:
            self._doubtful = min(self._doubtful, excess)
        self._infer_garbage(change, survivors)
        counts = change > 0 and allocated and self._rose and not self._good_sweeps
        lasting = change - doubt if doubt < change else change  # a segment or a buffer's copy comes but once
        self.survival = min(lasting / allocated, 1.0) if counts else 0.0
        self._level += abs(change) < self._scale.step
        self._rose = 2 * change > self._scale.step
        trusted = excess - self._doubtful
        self.gained, self.trusted = trusted - self.trusted, trusted
        if self.gained < -max(self._ordinary, trusted):
            self._old_held_garbage = True
        self._allocated = self._allocated + allocated if self.rising.steps else 0
        self._follow_even(uptime, change, allocated)
        rising = self.rising
        rising.add(uptime, trusted)
        self.stride = int(rising.steady_rise / (rising.steps - 1)) if rising.rate(uptime) else 0

    def _follow_even(self, uptime: float, change: int, allocated: int) -> None:
        even = self.even
        due = even.rise * allocated / self._even_allocated if self._even_allocated else 0
        if max(change, 0) + self._scale.noise < due / 2:
            even.clear()
        even.add(uptime, self._excess)
        self._even_allocated = self._even_allocated + allocated if even.steps else 0
        self._even_trusted = self._even_trusted + self.gained if even.steps else 0

    def lasting(self, uptime: float, churning: bool) -> Trend | None:
        """A rise that needs no line to be believed: one that is proven, or even and partly borne out."""
        # Where Old fills with garbage, each proof finds tasks at another point, and a few can rise by chance.
        noisy = churning or self._old_held_garbage
        trends, rise = [self.proven], self.even.rise
        if not noisy and (2 * self._even_trusted >= rise or self.proven.rise >= _BORNE_OUT * rise):
            trends.append(self.even)
        steps = 2 * HABIT if noisy else HABIT - 1
        found = (trend for trend in trends if trend.steps >= steps and trend.rate(uptime))
        return max(found, key=lambda trend: trend.rise, default=None)

    def _infer_garbage(self, change: int, survivors: int) -> None:
        if change < -self._scale.tolerance:
            # Old was collected. If that took it back to about the model's level, what is promoted is garbage.
            self._churn_lives = False
            self._good_sweeps = 2 if self._excess <= self._ordinary else max(self._good_sweeps - 1, 0)
        # Objects that keep dying in the survivors are the kind that overflowed before those grew.
        self._calm = self._calm + 1 if change < self._scale.step and survivors >= 2 * self._scale.step else 0
        same_objects = (
            self._doubtful <= self._ordinary or self._most_copied * MOSTLY <= survivors + self._scale.noise
        )
        if self._churn_lives and not self._good_sweeps:
            self.churned = 0
        elif self._good_sweeps or (self._calm >= HABIT and same_objects):
            self.churned = self._doubtful + survivors if self._doubtful else 0
        else:
            self.churned = (
                min(self.churned, self._doubtful + survivors) if change >= -self._scale.tolerance else 0
            )

    def prove(self, uptime: float, excess: int) -> None:
        self.proven.add(uptime, excess)
        if excess > self._excess - self.churned:
            mistaken = min(excess, self._excess) - (self._excess - self.churned)
            self._churn_lives |= mistaken > self._scale.tolerance
            self.churned = 0 if self._churn_lives else max(self._excess - excess, 0)
            self._good_sweeps *= excess <= self._scale.tolerance

    def rate(self, uptime: float) -> float:
        """Bytes a second. Of a rise that has proved to be live, the doubtful part counts too."""
        return max(self.rising.rate(uptime), self.even.rate(uptime) if self._churn_lives else 0)

    def believed(self, uptime: float) -> Trend | None:
        """The trend that shows a lasting rise, if one does."""
        proven, rising = self.proven, self.rising
        if proven.steps >= 2 and proven.steady_rise >= self._scale.tolerance / 2 and proven.rate(uptime):
            return proven
        if rising.steps < HABIT or rising.steady_rise < self._scale.tolerance or self._old_held_garbage:
            return None
        return rising if rising.rise >= _BACKGROUND * self._allocated and rising.rate(uptime) else None
