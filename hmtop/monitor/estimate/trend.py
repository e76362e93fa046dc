"""Telling a steady rise from a step or a sawtooth."""

from collections import deque

from hmtop.monitor.estimate.thresholds import HABIT, Thresholds

_RECENT = 8
"""Rises that give the rate. A fall of less than one such share of the whole rise does not end it."""


class Trend:
    """The current run of rises in a level. A real fall ends it."""

    def __init__(self, scale: Thresholds) -> None:
        self._scale = scale
        self.steps = 0
        self.rise = 0.0
        self.largest_step = 0.0
        self.since = self.first_step = 0.0
        self._points: deque[tuple[float, float]] = deque(maxlen=_RECENT)

    def clear(self) -> None:
        self.steps = 0
        self.rise = self.largest_step = 0.0
        self._points.clear()

    def add(self, at: float, level: float) -> None:
        points = self._points
        if points:
            step = level - points[-1][1]
            if step >= self._scale.step:
                self.first_step = self.first_step if self.steps else at
                self.steps += 1
                self.rise += step
                self.largest_step = max(self.largest_step, step)
                points.append((at, level))
                return
            if self.steps and -step <= self._scale.noise + self.rise / _RECENT:
                return
            if not self.steps and step > 0:
                return  # it may be creeping up
            self.clear()
        self.since = at
        points.append((at, level))

    @property
    def steady_rise(self) -> float:
        """What remains without the largest step, which a copy of a buffer could explain."""
        return self.rise - self.largest_step

    def rate(self, now: float) -> float:
        """Bytes a second over the last few rises, or 0 if there is no run or it has levelled off."""
        if self.steps < 2:
            return 0.0
        (start, first), (end, last) = self._points[0], self._points[-1]
        if end <= start or now - end > (HABIT + 1) * (end - start) / (len(self._points) - 1):
            return 0.0
        return (last - first) / (end - start)

    def arrives(self, now: float, room: float) -> bool:
        """Whether it fills `room` soon. A forecast reaches as far ahead as the JVM and the rise are old."""
        return room <= self.rate(now) * (now + now - self.since)
