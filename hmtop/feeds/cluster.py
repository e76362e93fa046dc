"""Every node's tasks, from the Prometheus that scrapes their exporters."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal, Self, TypeVar

from hmtop.errors import HmtopError
from hmtop.events.bench import SortEvent
from hmtop.feeds.feed import Status
from hmtop.metrics import names
from hmtop.metrics.curves import fetch_series
from hmtop.metrics.prometheus import Prometheus, quoted
from hmtop.metrics.rebuild import as_stale
from hmtop.metrics.snapshot import fetch_snapshot
from hmtop.model.views import Series, Snapshot, TaskSummary

REFRESH = 5.0
WINDOW = 3600.0
"""How far back the timeline reaches without --from."""

_PHASE_STEPS = 3600
_EMPTY = "Jobs show here while `hmtop export` runs on their nodes, and Prometheus scrapes it."

T = TypeVar("T")


class ClusterFeed:
    """A Feed that never raises: a server that fails leaves the tasks stale, with a notice."""

    def __init__(
        self, url: str, start: float | None = None, end: float | None = None, ca_cert: Path | None = None
    ) -> None:
        now = time.time()
        self._following = start is None and end is None
        self._start, self._last = start, now if end is None else min(end, now)
        if start is not None and start >= self._last:
            raise HmtopError("--from", "the window is empty", "Give a past time that comes before --to")
        self._server = Prometheus(url, ca_cert)
        self._shown = Snapshot(self._last)
        self._shown_at: float | None = math.nan
        self._failure: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def status(self) -> Status:
        label = self._server.label.partition("://")[2]
        return Status("cluster", label, REFRESH, self._first, self._last, self._following, empty=_EMPTY)

    def snapshot(self, at: float | None) -> Snapshot:
        try:
            if self._following:  # by the server's clock, which may not be ours
                self._last = next((now.value[0] for now in self._server.at("vector(0)", None)), self._last)
            self._shown, self._failure = fetch_snapshot(self._server, at or self._last), None
        except HmtopError as error:
            self._failure = str(error)
            tasks = tuple(as_stale(task, "Prometheus does not answer.") for task in self._shown.tasks)
            self._shown = Snapshot(at or self._last, tasks, (self._failure,))
        self._shown_at = at
        return self._shown

    def summary(self, key: str, at: float | None) -> TaskSummary | None:
        """From the last snapshot, if it was of that moment. Settings and histograms stay on the node."""
        snapshot = self._shown if at == self._shown_at else self.snapshot(at)
        view = next((task for task in snapshot.tasks if task.key == key), None)
        return TaskSummary(view, worst=view.verdict, worst_reason=view.reason) if view else None

    def series(self, key: str, start: float, end: float, points: int, what_if: dict[str, str]) -> Series:
        return self._try(lambda: fetch_series(self._server, key, start, end, points)) or Series(start, end)

    def moments(self, kind: Literal["alert", "phase"], key: str | None) -> list[tuple[float, str]]:
        """Phases are known for only one task at a time."""
        if kind == "alert":
            return self._try(lambda: self._alerts(key)) or []
        spans = self.series(key, self._first, self._last, _PHASE_STEPS, {}).spans if key else ()
        return [(span.start, key or "") for span in spans]

    def sort_events(self, at: float | None) -> list[SortEvent]:
        return []

    @property
    def _first(self) -> float:
        return self._last - WINDOW if self._start is None else self._start

    def _try(self, fetch: Callable[[], T]) -> T | None:
        """Once the server has failed, only a snapshot asks it again, so that time-outs do not add up."""
        try:
            return None if self._failure else fetch()
        except HmtopError as error:
            self._failure = str(error)
            return None

    def _alerts(self, key: str | None) -> list[tuple[float, str]]:
        first, last = self._first, self._last
        selector = names.ALERT + (f"{{task={quoted(key)}}}" if key else "")
        raised = self._server.at(f"last_over_time({selector}[{math.ceil(last - first)}s])", last)
        return sorted({(p.value[1], p.metric.get("task", "")) for p in raised if first <= p.value[1] <= last})
