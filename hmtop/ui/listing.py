"""Which tasks are listed, in what order, and how they add up to jobs."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any

from msgspec import Struct

from hmtop.engines import registry
from hmtop.model.views import VERDICTS, TaskView, Verdict
from hmtop.ui.labels import state_of

_SEVERITY = {verdict: rank for rank, verdict in enumerate(VERDICTS)}


def urgency(task: TaskView) -> tuple[bool, bool, bool, int]:
    """Risk counts in tenths, or rows would change places at every sample."""
    return bool(task.alerts), task.state == "running", task.verdict == "suspect", int(task.risk * 10)


ORDERS: dict[str, Callable[[TaskView], Any]] = {
    "RISK": urgency,
    "NAME": lambda task: task.name,
    "NODE": lambda task: task.host,
    "PHASE": state_of,
    "NEW": lambda task: task.new_used or 0,
    "OLD": lambda task: task.old_used or 0,
    "LIVE": lambda task: task.live_high or 0,
    "RESIDENT": lambda task: task.predicted_resident or 0,
    "RSS/LIMIT": lambda task: task.rss or 0,
    "GC%": lambda task: task.gc_share or 0,
    "VERDICT": lambda task: _SEVERITY[task.verdict],
    "ALERTS": lambda task: len(task.alerts),
    "GC": lambda task: task.collector or "",
    "PID": lambda task: task.pid or 0,
    "AGE": lambda task: task.last_seen - task.first_seen,
}
"""By the table's headings. JOB is an order too: it keeps each job together, the most urgent first."""
_FROM_A_TO_Z = {"JOB", "NAME", "NODE", "PHASE", "GC", "PID"}


class JobGroup(Struct, frozen=True):
    key: str
    name: str
    user: str
    tasks: int
    running: int
    stale: int
    flagged: int
    nodes: int
    verdict: Verdict
    worst: TaskView


class Listing(Struct, frozen=True):
    order: str = "RISK"
    reverse: bool = False
    words: str = ""
    job: str | None = None
    """Only the tasks of the job with this key."""

    @property
    def descending(self) -> bool:
        return self.reverse == (self.order in _FROM_A_TO_Z)

    def tasks(self, tasks: Sequence[TaskView]) -> list[TaskView]:
        if self.job is not None:
            tasks = [task for task in tasks if job_key(task) == self.job]
        kept = sorted(self._matching(tasks), key=attrgetter("first_seen", "key"))
        if self.order == "JOB":
            kept.sort(key=urgency, reverse=True)
            jobs = list(_by_job(kept).values())
            return [task for job in (jobs[::-1] if self.reverse else jobs) for task in job]
        kept.sort(key=ORDERS[self.order], reverse=self.descending)
        return kept

    def jobs(self, tasks: Sequence[TaskView]) -> list[JobGroup]:
        jobs = [_job(key, members) for key, members in sorted(_by_job(self._matching(tasks)).items())]
        return sorted(jobs, key=lambda job: urgency(job.worst), reverse=True)

    def _matching(self, tasks: Sequence[TaskView]) -> Sequence[TaskView]:
        words = self.words.casefold().split()
        if not words:
            return tasks
        return [task for task in tasks if all(map(_haystack(task).__contains__, words))]


def job_key(task: TaskView) -> str:
    return task.job_id or task.job_name


def _haystack(task: TaskView) -> str:
    flags = " flagged " + " ".join(alert.code for alert in task.alerts) if task.alerts else ""
    return (
        f"{task.name} {task.attempt or ''} {task.job_id or ''} {task.job_name} {task.host} {task.user} "
        f"{task.pid or ''} {task.shown_kind or ''} {registry.phase_label(task.phase) if task.phase else ''} "
        f"{task.state} {task.ending or ''} {task.verdict}{flags}"
    ).casefold()


def _by_job(tasks: Iterable[TaskView]) -> dict[str, list[TaskView]]:
    jobs: dict[str, list[TaskView]] = {}
    for task in tasks:
        jobs.setdefault(job_key(task), []).append(task)
    return jobs


def _job(key: str, tasks: list[TaskView]) -> JobGroup:
    states = [task.state for task in tasks]
    return JobGroup(
        key,
        name=next((task.job_name for task in tasks if task.job_name), ""),
        user=tasks[0].user,
        tasks=len(tasks),
        running=states.count("running"),
        stale=states.count("stale"),
        flagged=sum(1 for task in tasks if task.alerts),
        nodes=len({task.host for task in tasks}),
        verdict=max({task.verdict for task in tasks}, key=_SEVERITY.__getitem__),
        worst=max(tasks, key=urgency),
    )
