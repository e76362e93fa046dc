"""A feed over a monitor that another thread keeps folding events into."""

import threading
from typing import Literal

from hmtop.events.sort import SortEvent
from hmtop.model.inputs import Assumptions
from hmtop.monitor.monitor import Monitor
from hmtop.monitor.snapshot import Series, Snapshot, TaskSummary


class MonitorFeed:
    """Subclasses add `status`, and hold `lock` while they use `monitor`, but never during I/O."""

    def __init__(self, assumptions: Assumptions) -> None:
        self.monitor = Monitor(assumptions)
        self.lock = threading.Lock()

    def snapshot(self, at: float | None) -> Snapshot:
        with self.lock:
            return self.monitor.snapshot(at)

    def summary(self, key: str, at: float | None) -> TaskSummary | None:
        with self.lock:
            return self.monitor.summary(key, at)

    def series(self, key: str, start: float, end: float, points: int, what_if: dict[str, str]) -> Series:
        with self.lock:
            return self.monitor.series(key, start, end, points, what_if)

    def moments(self, kind: Literal["alert", "phase"], key: str | None) -> list[tuple[float, str]]:
        with self.lock:
            return self.monitor.moments(kind, key)

    def sort_events(self, at: float | None) -> list[SortEvent]:
        with self.lock:
            return self.monitor.sort_events(at)
