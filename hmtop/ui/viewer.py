"""What the user is looking at: the moment, the listing and the selected task. It holds no widget."""

import threading
from collections.abc import Callable
from typing import Protocol, TypeVar

from msgspec.structs import replace

from hmtop.errors import HmtopError
from hmtop.feeds.feed import Controls, Feed
from hmtop.model.assumptions import Assumptions
from hmtop.model.views import TaskView
from hmtop.ui.fetcher import Fetcher
from hmtop.ui.frame import Frame, Query
from hmtop.ui.frame_thread import FrameThread
from hmtop.ui.listing import Listing, job_key, urgency
from hmtop.ui.playhead import Playhead

T = TypeVar("T")
WINDOWS = (10, 20, 40, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400)


class Display(Protocol):
    def soon(self, callback: Callable[[], object]) -> None:
        """Runs the callback on the screen's thread. May be called from any."""

    def redraw(self) -> None: ...

    def complain(self, error: HmtopError) -> None: ...

    def abort(self, error: Exception) -> None: ...


class Viewer:
    """The Session that tabs are given."""

    def __init__(self, feed: Feed, controls: Controls | None, assumptions: Assumptions, display: Display):
        self.feed, self.controls, self.assumptions = feed, controls, assumptions
        self.playhead = Playhead()
        self.listing = Listing()
        self.query = Query()
        self.frame: Frame | None = None
        self.tasks: list[TaskView] = []
        """As listed."""
        self.cursor = 0
        self.chosen = False
        """The user has picked the task. Until then, one that needs attention more may take its place."""
        self._display = display
        self._latest: Frame | None = None
        self.frame_thread = FrameThread(
            Fetcher(feed), self._deliver, lambda error: display.soon(lambda: display.abort(error))
        )

    @property
    def selected(self) -> TaskView | None:
        return self.tasks[self.cursor] if self.tasks else None

    @property
    def settled(self) -> bool:
        """The frame on show answers the latest query."""
        return self.frame is not None and self.frame.query == self.query

    @property
    def moment(self) -> float:
        if self.playhead.at is not None:
            return self.playhead.at
        return (self.frame.status.last or self.frame.snapshot.t) if self.frame else 0.0

    @property
    def what_if(self) -> dict[str, str]:
        return self.query.what_if

    def set_what_if(self, settings: dict[str, str]) -> None:
        self.ask(what_if=dict(settings))

    def request_frame(self) -> None:
        self.ask(edition=self.query.edition + 1)

    def ask(self, **changes: object) -> None:
        self.query = replace(self.query, **changes)
        self.frame_thread.ask(self.query)

    def perform(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[HmtopError], object] | None = None,
    ) -> None:
        def finish(outcome: T | Exception) -> None:
            if isinstance(outcome, HmtopError):
                self._display.complain(outcome)
                if failed:
                    failed(outcome)
            elif isinstance(outcome, Exception):
                self._display.abort(outcome)
            elif done:
                done(outcome)
            self.request_frame()

        def run() -> None:
            outcome: T | Exception
            try:
                outcome = work()
            except Exception as error:
                outcome = error
            self._display.soon(lambda: finish(outcome))

        threading.Thread(target=run, name="hmtop-action", daemon=True).start()

    def select(self, index: int) -> None:
        if self.tasks:
            self.chosen = True
            self._point_at(max(0, min(index, len(self.tasks) - 1)))
            self._display.redraw()

    def relist(self, **changes: object) -> None:
        self.listing = replace(self.listing, **changes)
        self._list(keep_absent=False)
        self._display.redraw()

    def zoom(self, steps: int) -> None:
        """In, for a positive step. Out ends at the task's whole life."""
        if task := self.selected:
            life = task.last_seen - task.first_seen
            windows: list[float | None] = [*(window for window in WINDOWS if window < life), None]
            index = windows.index(self.query.window if self.query.window in windows else None)
            self.ask(window=windows[max(0, min(index - steps, len(windows) - 1))])

    def go_to(self, t: float, key: str | None = None) -> None:
        """Stops at a moment, and on a task, even if that takes lifting the filter."""
        if self.frame is None:
            return
        self.playhead.playing = False
        self.playhead.seek(t, self.frame.status)
        if key:
            self.chosen = True
            if all(task.key != key for task in self.tasks):
                self.listing = replace(self.listing, words="", job=None)
            self._ask_about(key)
            self._list(keep_absent=True)
        self.follow_playhead()

    def follow_playhead(self) -> None:
        self.ask(at=self.playhead.at)
        self._display.redraw()

    def _deliver(self, frame: Frame) -> None:
        self._latest = frame
        self._display.soon(self._receive)

    def _receive(self) -> None:
        frame, before = self._latest, self.frame
        if frame is None or frame is before:
            return
        if before is None and frame.status.mode == "replay":
            self.listing = replace(self.listing, order="JOB")
        self.frame = frame
        if before is None or frame.snapshot is not before.snapshot:
            self._list(keep_absent=frame.query.at != self.query.at)
        self._display.redraw()

    def _list(self, keep_absent: bool) -> None:
        """With `keep_absent`, the selected task may be missing only because its moment is yet to come."""
        self.tasks = self.listing.tasks(self.frame.snapshot.tasks) if self.frame else []
        index = next((i for i, task in enumerate(self.tasks) if task.key == self.query.key), None)
        if not self.tasks:
            self.cursor = 0
            if not keep_absent:
                self._ask_about(None)
        elif index is None and keep_absent:
            self.cursor = min(self.cursor, len(self.tasks) - 1)
        elif self.chosen:
            self._point_at(min(self.cursor, len(self.tasks) - 1) if index is None else index)
        else:
            self._point_at(self._most_urgent(index))

    def _most_urgent(self, current: int | None) -> int:
        """The current task, unless another is flagged and it is not, or another runs and it has ended."""
        best = max(range(len(self.tasks)), key=lambda index: urgency(self.tasks[index]))
        if current is None or urgency(self.tasks[best])[:2] > urgency(self.tasks[current])[:2]:
            return best
        return current

    def _point_at(self, index: int) -> None:
        self.cursor = index
        self._ask_about(self.tasks[index].key)

    def _ask_about(self, key: str | None) -> None:
        if key != self.query.key:
            self.ask(key=key, what_if={})

    def open_job(self, key: str) -> None:
        if self.selected is None or job_key(self.selected) != key:
            self.cursor = 0
        self.relist(job=key)
