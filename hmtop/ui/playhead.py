"""Which moment the screen shows."""

from collections.abc import Callable
from time import monotonic

from hmtop.feeds.feed import Status

SPEEDS = (0.25, 0.5, 1, 2, 5, 10, 30, 60, 300, 1800)


class Playhead:
    """`at` is None for the latest moment: now on a live feed, the end of a recording."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self.at: float | None = None
        self.playing = False
        """A recording is being played. A live feed is only ever followed or paused."""
        self.speed: float = 1
        self._clock = clock
        self._ticked = 0.0

    def toggle(self, status: Status, shown: float) -> None:
        if status.following:
            self.at = shown if self.at is None else None
        elif self.playing:
            self.playing = False
        elif status.first is not None:
            self.at = status.first if self.at is None else self.at
            self.playing = True
            self._ticked = self._clock()

    def seek(self, t: float, status: Status) -> None:
        if status.first is None or status.last is None:
            return
        self.at = min(max(t, status.first), status.last)
        if t >= status.last and not status.following and status.loading is None:
            self.to_end()

    def to_end(self) -> None:
        self.at, self.playing = None, False

    def advance(self, status: Status) -> None:
        now = self._clock()
        if self.playing and self.at is not None:
            self.seek(self.at + (now - self._ticked) * self.speed, status)
        self._ticked = now

    def change_speed(self, steps: int) -> None:
        self.speed = SPEEDS[max(0, min(SPEEDS.index(self.speed) + steps, len(SPEEDS) - 1))]
