"""Recordings on the screen: shown at once, and folded on a thread meanwhile."""

import threading
import time
from collections.abc import Sequence
from typing import Literal, Self

from hmtop.errors import HmtopError
from hmtop.feeds.feed import Status
from hmtop.feeds.monitored import MonitorFeed
from hmtop.feeds.recordings import TaskFilter, label_of
from hmtop.feeds.selection import EVERYTHING, Selection
from hmtop.inputs.location import Place
from hmtop.model.assumptions import Assumptions
from hmtop.model.views import Snapshot
from hmtop.trace.merge import Batches
from hmtop.trace.opening import Inputs

_BREATH = 0.0002
"""Seconds between batches. Locks are not fair, so without it the screen would wait for the whole file."""


class ReplayFeed(MonitorFeed):
    """Bad paths are refused at once. Loading runs while the feed is entered."""

    def __init__(
        self,
        paths: Sequence[Place],
        assumptions: Assumptions,
        selection: Selection = EVERYTHING,
        zone: str | None = None,
        label: str | None = None,
    ) -> None:
        super().__init__(assumptions)
        self._inputs = Inputs(paths, selection.since, zone)
        self._selection, self._label = selection, label or label_of(paths)
        self._filter = TaskFilter(self.monitor, selection)
        self._stored = self._inputs.stored()
        self._unfinished = {self._stored, *self._inputs.pipes}
        self._notices: list[str] = []
        self._crash: Exception | None = None
        self._span: tuple[float, float] | None = None
        self._closed = False

    def __enter__(self) -> Self:
        for batches in list(self._unfinished):
            threading.Thread(target=self._load, args=[batches], name="hmtop-load", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True

    def status(self) -> Status:
        if self._crash:
            raise self._crash
        with self.lock:
            loading = self._stored in self._unfinished
            streaming = bool(self._unfinished - {self._stored})
            first, last = self._span or (self.monitor.first, self.monitor.last)
        empty = "Waiting for a JVM." if streaming else f"{self._selection.explain_none().capitalize()}."
        progress = self._inputs.progress() if loading else None
        return Status("replay", self._label, 1.0, first, last, streaming, progress, empty=empty)

    def snapshot(self, at: float | None) -> Snapshot:
        if at is None and self._span:
            at = self._span[1]
        snapshot, wanted = super().snapshot(at), self._wanted()
        tasks = tuple(task for task in snapshot.tasks if wanted is None or task.key in wanted)
        return Snapshot(snapshot.t, tasks, (*snapshot.notices, *self.warnings()))

    def moments(self, kind: Literal["alert", "phase"], key: str | None) -> list[tuple[float, str]]:
        wanted = self._wanted()
        return [moment for moment in super().moments(kind, key) if wanted is None or moment[1] in wanted]

    def warnings(self) -> list[str]:
        return self._notices + self._inputs.warnings()

    def _wanted(self) -> set[str] | None:
        """Until loading ends, the monitor also holds tasks that may or may not come to be selected."""
        if self._selection == EVERYTHING or not self._unfinished:
            return None
        return {task.key for task in super().snapshot(None).tasks if self._selection.matches(task)}

    def _load(self, batches: Batches) -> None:
        try:
            for batch in batches:
                if self._closed:
                    return
                with self.lock:
                    self._filter.feed(batch)
                    self.keep_runs(batch)
                time.sleep(_BREATH)
            if batches is not self._stored:
                self._notices.append("The stream has ended.")
        except HmtopError as error:
            self._notices.append(str(error))
        except Exception as error:
            self._crash = error  # raised where the screen can restore the terminal first
        with self.lock:
            self._unfinished.remove(batches)
            if not self._unfinished:
                self._narrow()

    def _narrow(self) -> None:
        """So that one task out of a week's folder fills the timeline."""
        self._filter.drop_others(final=True)
        if self._selection != EVERYTHING and (tasks := self.monitor.snapshot(None).tasks):
            times = [t for task in tasks for t in (task.first_seen, task.last_seen)]
            self._span = min(times), max(times + [alert.t for task in tasks for alert in task.alerts])
