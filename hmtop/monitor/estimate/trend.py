"""Telling a steady rise from a step or a sawtooth."""

from collections import deque

from hmtop.text import MIB

_STEP = MIB
_WOBBLE = 6 * MIB  # survivors differ by this much from one collection to the next


class Trend:
    """The current run of rises in a level. A real fall ends it."""

    def __init__(self) -> None:
        self.steps = 0
        self.rise = 0.0
        self.largest_step = 0.0
        self.since = 0.0
        self._points: deque[tuple[float, float]] = deque(maxlen=8)

    def clear(self) -> None:
        self.steps = 0
        self.rise = self.largest_step = 0.0
        self._points.clear()

    def add(self, at: float, level: float) -> None:
        points = self._points
        if points:
            step = level - points[-1][1]
            if step >= _STEP:
                self.steps += 1
                self.rise += step
                self.largest_step = max(self.largest_step, step)
                points.append((at, level))
                return
            if self.steps and -step <= _WOBBLE + 0.1 * self.rise:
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
        if end <= start or now - end > 3 * (end - start) / (len(self._points) - 1) + 1:
            return 0.0
        return (last - first) / (end - start)
