"""A feed over a monitor that another thread keeps folding events into."""

import threading
from collections.abc import Iterable
from typing import Literal

from hmtop.events import Event
from hmtop.events.bench import SortEvent
from hmtop.model.assumptions import Assumptions
from hmtop.model.views import Series, Snapshot, TaskSummary
from hmtop.monitor.monitor import Monitor


class MonitorFeed:
    """Subclasses add `status`, and hold `lock` while they use `monitor`, but never during I/O."""

    def __init__(self, assumptions: Assumptions) -> None:
        self.monitor = Monitor(assumptions)
        self.lock = threading.Lock()
        self._runs: dict[str, list[SortEvent]] = {}

    def keep_runs(self, events: Iterable[Event]) -> None:
        """The sort's benchmarks, which are none of the monitor's business."""
        for event in events:
            if isinstance(event, SortEvent):
                self._runs.setdefault(event.run, []).append(event)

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
            until = float("inf") if at is None else at
            started = [events for events in self._runs.values() if events[0].t <= until]
            return [event for event in started[-1] if event.t <= until] if started else []
