"""Whether a JVM does little but collect."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from hmtop.monitor.estimate.thresholds import HABIT, MOSTLY

_KEPT = 32
"""Readings with a collection in them. So many in a row is a long time, however old the JVM."""
_BRIEF = 0.1
"""Of a JVM's age. A burst that is shorter than this is a buffer being moved, or a busy node."""
NOTICEABLE = 5.0
"""Seconds. A JVM that grows its heap to load a table collects this long with nothing wrong."""


class GcWindow(NamedTuple):
    seconds: float
    share: float
    """Of them, in collections."""
    least: int
    """That collections left, in Old where the generations are fixed."""
    lasting: bool

    @property
    def stalled(self) -> bool:
        """Whatever the heap holds."""
        return self.lasting and self.share >= MOSTLY and self.seconds >= NOTICEABLE


class ThrashWatch:
    def __init__(self) -> None:
        self._readings: deque[tuple[float, float, int]] = deque(maxlen=_KEPT)

    def collected(self, uptime: float, gc_time: float, left: int) -> Iterator[GcWindow]:
        """The latest brief stretch and the latest lasting one, if collections took half of their time."""
        readings = self._readings
        readings.append((uptime, gc_time, left))
        if (
            len(readings) <= HABIT
            or 2 * (gc_time - readings[-1 - HABIT][1]) < uptime - readings[-1 - HABIT][0]
        ):
            return
        for lasting in (False, True):
            since = uptime * (1 - _BRIEF * (HABIT if lasting else 1))
            older = [place for place in range(len(readings) - HABIT) if readings[place][0] <= since]
            if older or len(readings) == _KEPT:
                first, *rest = list(readings)[max(older, default=0) :]
                seconds = uptime - first[0]
                if 0 < seconds <= 2 * (gc_time - first[1]):
                    share = min((gc_time - first[1]) / seconds, 1)
                    yield GcWindow(seconds, share, min(left for _, _, left in rest), lasting)
