"""Answers the screen's queries from a feed, asking it no more than it must."""

from collections.abc import Callable
from time import monotonic

from msgspec.structs import replace

from hmtop.engines import registry
from hmtop.feeds.feed import Feed, Status
from hmtop.model.views import Series, Snapshot, TaskSummary, TaskView
from hmtop.ui.frame import Frame, Query, TaskAlert

SHORTEST_CHART = 20.0
"""Seconds. A new task's lines grow from the left rather than two samples filling the width."""
MAX_DEPARTED = 500
"""The Alerts tab looks up this many tasks that are no longer listed, the latest first."""


class Fetcher:
    """Keeps the last snapshot, so that moving the selection does not fetch 5,000 tasks again."""

    def __init__(self, feed: Feed, clock: Callable[[], float] = monotonic) -> None:
        self._feed = feed
        self._clock = clock
        self._frame: Frame | None = None
        self._fetched = 0.0
        self._departed: dict[str, TaskView] = {}

    def fetch(self, query: Query) -> Frame | None:
        """None if the last frame still answers the query."""
        status, last = self._feed.status(), self._frame
        if last is None or self._outdated(last, status, query):
            self._fetched = self._clock()
            snapshot = self._feed.snapshot(query.at)
            alert_times = self._alert_times(status, query, last)
        elif query == last.query:
            return None
        else:
            status, snapshot, alert_times = last.status, last.snapshot, last.alert_times
        summary = self._feed.summary(query.key, query.at) if query.key else None
        self._frame = Frame(
            status,
            snapshot,
            query.at,
            summary,
            self._series(summary, snapshot.t, query) if summary else None,
            tuple(self._feed.sort_events(query.at)) if query.sort_events else (),
            self._alerts(status, snapshot, query) if query.alerts else (),
            alert_times,
            query,
            _noun(snapshot, last),
        )
        return self._frame

    def _outdated(self, last: Frame, status: Status, query: Query) -> bool:
        if (query.at, query.edition) != (last.query.at, last.query.edition):
            return True
        age = self._clock() - self._fetched
        if status.mode == "cluster":  # each snapshot is work for a server that others share
            return status.following and age >= status.interval
        # A new sample shows in the status. Without one, tasks still go stale and leave the list.
        return status != last.status or (status.following and age >= 2 * status.interval)

    def _alert_times(self, status: Status, query: Query, last: Frame | None) -> tuple[float, ...]:
        if status.following and query.at is None:
            return ()
        if last and last.status == status and (last.at is not None or not status.following):
            return last.alert_times
        return tuple(t for t, _ in self._feed.moments("alert", None))

    def _series(self, summary: TaskSummary, now: float, query: Query) -> Series:
        task = summary.view
        end = task.last_seen if task.state == "ended" else max(now, task.last_seen)
        start = task.first_seen if query.window is None else max(task.first_seen, end - query.window)
        series = self._feed.series(task.key, start, max(end, start + 1), query.points, query.what_if)
        if start == task.first_seen:  # its log may go back hours before the first sample
            used = zip(series.times, series.columns.get("used", ()), strict=False)
            start = max(start, next((t for t, value in used if value == value), start))
        shortest = 1 if task.state == "ended" else min(SHORTEST_CHART, query.window or SHORTEST_CHART)
        return replace(series, start=start, end=max(end, start + shortest))

    def _alerts(self, status: Status, snapshot: Snapshot, query: Query) -> tuple[TaskAlert, ...]:
        if status.mode == "cluster":  # there, each departed task would be a query
            tasks = {task.key: task for task in snapshot.tasks}
        else:
            latest = snapshot if query.at is None else self._feed.snapshot(None)
            tasks = {task.key: task for task in latest.tasks}
            tasks |= self._find_departed(tasks, keep=status.loading is None)
        raised = (TaskAlert(alert, task) for task in tasks.values() for alert in task.alerts)
        return tuple(sorted(raised, key=lambda one: -one.alert.t))

    def _find_departed(self, listed: dict[str, TaskView], keep: bool) -> dict[str, TaskView]:
        keys = dict.fromkeys(key for _, key in self._feed.moments("alert", None)[::-1] if key not in listed)
        found = {}
        for key in list(keys)[:MAX_DEPARTED]:
            if key in self._departed:
                found[key] = self._departed[key]
            elif summary := self._feed.summary(key, None):
                found[key] = summary.view
        self._departed = found if keep else {}
        return found


def _noun(snapshot: Snapshot, last: Frame | None) -> str:
    """It stays through a moment when nothing runs."""
    if last and (snapshot is last.snapshot or not snapshot.tasks):
        return last.noun
    return registry.wording_of({task.engine for task in snapshot.tasks}).row
