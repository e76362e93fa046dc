"""The fold: events in, the state of any moment out. Live and replay run this same code."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Literal

from msgspec.structs import replace

from hmtop.engines import registry
from hmtop.events import Event
from hmtop.events.base import JvmRecord
from hmtop.events.contents import HeapSnapshot
from hmtop.events.holders import HolderSurvey
from hmtop.events.jvm import (
    Attempt,
    Collection,
    Counters,
    Exit,
    Jvm,
    LogFact,
    Notice,
    Problem,
    Sample,
    Threads,
)
from hmtop.events.python import PythonGrowth
from hmtop.events.stages import Query, Stage
from hmtop.model.assumptions import Assumptions
from hmtop.model.readings import Peer
from hmtop.model.views import Series, Snapshot, TaskSummary, TaskView
from hmtop.monitor.judge.planner import Planner
from hmtop.monitor.judge.rules import fatal_alert
from hmtop.monitor.store import recall
from hmtop.monitor.store.history import Timeline
from hmtop.monitor.store.series import series
from hmtop.monitor.store.task import Task
from hmtop.monitor.store.work import JobWork
from hmtop.monitor.tracker import Tracker
from hmtop.redaction import redact

_FOREVER = float("inf")
_MAX_NOTICE_CHANGES = 200
_MAX_ROWS = 4000


class Monitor:
    def __init__(self, assumptions: Assumptions | None = None) -> None:
        self.assumptions = assumptions or Assumptions()
        self.first: float | None = None
        self.last: float | None = None
        self._tasks: dict[str, Task] = {}
        self._running: dict[str, Tracker] = {}
        self._latest: dict[str, Task] = {}
        """By JVM, as are the running ones."""
        self._work: defaultdict[str | None, JobWork] = defaultdict(JobWork)
        """By job."""
        self._planner = Planner(self.assumptions)
        self._final_views: dict[str, TaskView] = {}
        self._notices: Timeline[dict[str, str]] = Timeline({})

    def feed(self, event: Event) -> None:
        self.feed_all((event,))

    def feed_all(self, events: Iterable[Event]) -> None:
        """Each JVM's events must come in order. Any that are of no announced JVM only mark the time."""
        running = self._running
        first, last = _FOREVER if self.first is None else self.first, self.last or 0.0
        for event in events:
            if type(event) is Sample:
                if tracker := running.get(event.jvm):
                    tracker.sample(event)
            elif isinstance(event, Jvm):
                self._announce(event)
            elif isinstance(event, Notice):
                self._notices.set(event.t, self._notices.latest | {event.topic: event.text})
                self._notices.thin(_MAX_NOTICE_CHANGES)
            elif isinstance(event, JvmRecord):
                self._dispatch(event)
            elif isinstance(event, Stage | Query):
                self._work[event.job_id].take(event)
            if event.t > last:
                last = event.t
            if event.t < first:
                first = event.t
        if first != _FOREVER:
            self.first, self.last = first, last

    def _announce(self, jvm: Jvm) -> None:
        if tracker := self._running.get(jvm.jvm):
            tracker.enter(jvm)
        elif jvm.jvm not in self._latest and jvm.main_class not in registry.LAUNCHERS:
            self._start(jvm, Attempt(jvm.t, jvm.jvm, ""), 0)

    def _start(self, jvm: Jvm, attempt: Attempt, number: int) -> Tracker:
        task = Task(number, jvm, attempt)
        self._tasks[task.key] = self._latest[jvm.jvm] = task
        tracker = self._running[jvm.jvm] = Tracker(task, self._planner, self._running.get(jvm.jvm))
        return tracker

    def _dispatch(self, event: JvmRecord) -> None:
        if isinstance(event, LogFact) and (task := self._latest.get(event.jvm)):
            task.note_ending(event)
            if event in (task.fatal, task.failure) and (pending := fatal_alert(event)):
                task.flag(event.t, pending)
            self._final_views.pop(task.key, None)
        tracker = self._running.get(event.jvm)
        if tracker is None:
            return
        match event:
            case Collection():
                tracker.collection(event)
            case LogFact(code="attempt"):
                kind = tracker.task.engine.kind_of(event.text)
                self._attempt(
                    tracker, replace(tracker.task.attempt, t=event.t, attempt=event.text, kind=kind, serial=0)
                )
            case Attempt():
                self._attempt(tracker, replace(event, job_name=redact(event.job_name)))
            case LogFact() | Threads() | Counters() | Problem():
                tracker.enter(event)
                if isinstance(event, LogFact) and (stage := tracker.stage_in(event)) and stage.job_id:
                    self._work[stage.job_id].take(stage)
            case HeapSnapshot():
                tracker.heap_snapshot(event)
            case PythonGrowth():
                tracker.python_growth(event)
            case HolderSurvey():
                tracker.holder_survey(event)
            case Exit():
                tracker.end(event.t)
                del self._running[event.jvm]

    def _attempt(self, tracker: Tracker, attempt: Attempt) -> None:
        task = tracker.task
        known, number = task.attempt, task.number
        same = (attempt.attempt, attempt.serial) == (known.attempt, known.serial)
        if same or not (known.attempt or known.serial or number):  # the JVM's row becomes its first attempt's
            tracker.enter(attempt)
            return
        task.ended = max(attempt.t, task.last_seen)
        successor = self._start(task.jvm, replace(attempt, t=task.ended), number + 1)
        for problem in task.problems.latest:
            successor.enter(problem)

    def forget(self, key: str) -> None:
        task = self._tasks.pop(key, None)
        self._final_views.pop(key, None)
        if task and self._latest.get(task.jvm.jvm) is task:
            del self._latest[task.jvm.jvm]
            self._running.pop(task.jvm.jvm, None)

    def prune(self, ended_before: float, keep_ended: int) -> None:
        """Bounds the memory of a monitor that runs for ever. Flagged tasks are the last to go."""
        ended = [task for task in self._tasks.values() if task.ended is not None]
        ended.sort(key=lambda task: (bool(task.alerts), task.ended), reverse=True)
        for rank, task in enumerate(ended):
            if rank >= keep_ended or ((task.ended or 0) < ended_before and not task.alerts):
                self.forget(task.key)
        for job in self._work.keys() - {task.label.job_id for task in self._tasks.values()}:
            del self._work[job]
        for task in self._latest.values():
            if len(task.history) > _MAX_ROWS:
                task.history.thin()

    def _moment(self, at: float | None) -> float:
        return (self.last or 0.0) if at is None else at

    def _views(self, tasks: Iterable[Task], at: float) -> list[TaskView]:
        @cache
        def peers() -> dict[tuple[str | None, str | None], list[Peer]]:
            grouped: dict[tuple[str | None, str | None], list[Peer]] = {}
            for task in self._tasks.values():
                if task.label.job_id and task.worst:
                    grouped.setdefault((task.label.job_id, task.kind), []).append(recall.peer(task))
            return grouped

        @cache
        def drivers() -> dict[str | None, Task]:
            return {
                task.label.job_id: task
                for task in self._tasks.values()
                if task.kind == "driver" and task.fatal
            }

        def orphaned(task: Task, at: float) -> bool:
            driver = drivers().get(task.label.job_id) if task.label.job_id and not task.fatal else None
            return bool(driver and driver.fatal and driver.fatal.t <= at)

        def view(task: Task, at: float) -> TaskView:
            if not task.alerts:
                return recall.view(task, at, (), self.assumptions, job=self._work.get(task.label.job_id))
            alike = peers().get((task.label.job_id, task.kind), ())
            return recall.view(
                task, at, alike, self.assumptions, orphaned(task, at), self._work.get(task.label.job_id)
            )

        def latest(task: Task) -> TaskView:
            if task.ended is None or at < task.ended:
                return view(task, at)
            if task.key not in self._final_views:
                self._final_views[task.key] = view(task, _FOREVER)
            return self._final_views[task.key]

        return [latest(task) for task in tasks if task.first_seen <= at]

    def snapshot(self, at: float | None = None) -> Snapshot:
        at = self._moment(at)
        notices = tuple(text for text in self._notices.at(at).values() if text)
        return Snapshot(at, tuple(self._views(self._tasks.values(), at)), notices)

    def summary(self, key: str, at: float | None = None) -> TaskSummary | None:
        task = self._tasks.get(key)
        found = self._summary(task, self._moment(at)) if task else None
        if task and found and found.heap_snapshots:
            return replace(found, at_heap_snapshot=self._summary(task, found.heap_snapshots[-1].t))
        return found

    def _summary(self, task: Task, at: float) -> TaskSummary | None:
        return next((recall.summary(task, view, at) for view in self._views([task], at)), None)

    def summaries(self, brief: bool = False) -> list[TaskSummary]:
        """Of every task, at the end. `brief` leaves out what only fitting and the screen read."""
        at = self._moment(None)
        return [
            recall.summary(self._tasks[view.key], view, at, brief)
            for view in self._views(self._tasks.values(), at)
        ]

    def series(
        self, key: str, start: float, end: float, points: int, what_if: dict[str, str] | None = None
    ) -> Series:
        task = self._tasks.get(key)
        if task is None:
            return Series(start, end)
        found, work = (
            series(task, self._planner, start, end, points, what_if or {}),
            self._work.get(task.label.job_id),
        )
        stages = tuple(work.spans(max(start, task.first_seen), min(end, task.ended or end))) if work else ()
        return replace(found, spans=stages or found.spans)

    def moments(self, kind: Literal["alert", "phase"], key: str | None) -> list[tuple[float, str]]:
        tasks = [task for task in self._tasks.values() if key in (None, task.key)]
        if kind == "alert":
            return sorted((alert.t, task.key) for task in tasks for alert in task.alerts.values())
        return sorted((max(t, task.first_seen), task.key) for task in tasks for t in task.phases.times)
