"""The tasks that one executor runs, by its log."""

from collections import deque
from statistics import median_low

from msgspec import Struct

from hmtop.events.jvm import LogFact

_MAX_RUNNING = 2048
_COMPARED = 32


class RunningTask(Struct):
    stage: int
    since: float
    fetched: int | None = None
    """None: it reads no shuffle."""
    failed: bool = False


class Slots:
    """A task that failed is kept until another finishes, since the error that explains it is logged later."""

    def __init__(self) -> None:
        self.tasks: dict[int, RunningTask] = {}
        self.changed: float | None = None
        """When one last started or ended. None: the log has named none."""
        self.spills = 0
        self.spilling = False
        """A task of the present stages has spilled."""
        self.reading: dict[int, int] = {}
        """Broadcasts that are being read or built, or did not fit the store, and their sizes."""
        self._stages: set[int] = set()
        self._finished: deque[RunningTask] = deque(maxlen=_COMPARED)

    def fact(self, fact: LogFact) -> None:
        values = fact.values
        match fact.code:
            case "task_started":
                self._start(values.get("task", 0), RunningTask(values.get("stage", 0), fact.t))
            case "task_finished":
                if ended := self.tasks.pop(values.get("task", 0), None):
                    self._finished.append(ended)
                self.tasks = {number: task for number, task in self.tasks.items() if not task.failed}
                self.changed = fact.t
                if not self.tasks:
                    self.reading.clear()
            case "task_failed" if task := self.tasks.get(values.get("task", 0)):
                task.failed, self.changed = True, fact.t
            case "shuffle_read" if self.tasks:
                # The line names no task. Each asks as it starts, and a join asks twice.
                waiting = [task for task in self.tasks.values() if task.fetched is None and not task.failed]
                task = waiting[-1] if waiting else next(reversed(self.tasks.values()))
                task.fetched = (task.fetched or 0) + values.get("bytes", 0)
            case "spilled":
                self.spills, self.spilling = self.spills + 1, True
            case "broadcast_reading" if len(self.reading) < _MAX_RUNNING:
                self.reading[values.get("id", 0)] = values.get("bytes", 0)
            case "block_stored" if (number := fact.text.removeprefix("broadcast_")).isdecimal():
                # Not when the log says how long reading took: the value is built after that.
                self.reading.pop(int(number[:18]), None)

    def _start(self, number: int, task: RunningTask) -> None:
        if task.stage not in self._stages and not self.running:
            self.spilling = False
        self.tasks[number], self.changed = task, task.since
        if len(self.tasks) > _MAX_RUNNING:
            del self.tasks[next(iter(self.tasks))]
        self._stages = {task.stage for task in self.tasks.values()}

    @property
    def running(self) -> int:
        return sum(not task.failed for task in self.tasks.values())

    @property
    def stages(self) -> list[int]:
        """Those that ran last, between two tasks."""
        return sorted({task.stage for task in self.tasks.values() if not task.failed} or self._stages)

    @property
    def first(self) -> bool:
        return bool(self.tasks) and not any(task.stage in self._stages for task in self._finished)

    @property
    def skew(self) -> int | None:
        """The largest shuffle read over its stage's median. 0: no others. None: no shuffle."""
        readers = [task for task in self.tasks.values() if task.fetched is not None]
        if not readers:
            return None
        largest = max(readers, key=lambda task: task.fetched or 0)
        others = [
            task.fetched
            for task in (*self._finished, *readers)
            if task.stage == largest.stage and task is not largest and task.fetched
        ]
        return max((largest.fetched or 0) // median_low(others), 1) if others else 0
