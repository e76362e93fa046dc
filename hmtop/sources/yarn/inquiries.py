"""What to ask YARN about this node's JVMs, and when. It has no thread or clock of its own."""

import random
import re
from dataclasses import dataclass, field

from msgspec.structs import replace

from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Counters, Exit, Jvm, LogFact, Notice
from hmtop.formats.diagnostics import kill_fact
from hmtop.model.record import AttemptRecord, memory_failure
from hmtop.sources.yarn import replies
from hmtop.sources.yarn.client import UnreachableError
from hmtop.sources.yarn.service import NotRunningError, Yarn
from hmtop.text import MIB

PERIOD = 6.0
"""Seconds between looks at a task of a small job. Tasks report no more often."""
JOB_RATE = 10.0
"""Requests a second that all nodes together make of one job, however many of its tasks run."""
RETRY = 30.0
AFTER_EXIT = (1.0, 2.0, 4.0, 8.0, 15.0, 30.0)
"""Seconds between the attempts to learn why a JVM ended. Its master hears of it a few heartbeats later."""
_REQUESTS_A_LOOK = 3  # two for the task, and its share of two for the job
_ATTEMPT = r"attempt_(\d{1,20}_\d{1,10})(_[mr]_\d{1,10})_\d{1,10}"


@dataclass
class _Job:
    period: float = PERIOD
    due: float = 0.0
    sizes: dict[str, int] = field(default_factory=dict)


@dataclass
class _Watched:
    jvm: Jvm
    due: float
    attempt: re.Match[str] | None = None
    container: int | None = None
    asked_size: bool = False
    job_found: bool = False
    done: bool = False
    waits: list[float] | None = None
    """What is left of AFTER_EXIT. None while the JVM lives."""
    last: Counters | None = None
    trouble: str = ""

    @property
    def job_id(self) -> str:
        return f"job_{self.attempt[1]}" if self.attempt else ""

    @property
    def attempts_path(self) -> str:
        return f"/tasks/task_{self.attempt[1]}{self.attempt[2]}/attempts" if self.attempt else ""


class Inquiries:
    """`now` is a monotonic time. The events that come out have no time yet."""

    def __init__(self, yarn: Yarn) -> None:
        self._yarn = yarn
        self._watched: dict[str, _Watched] = {}
        self._jobs: dict[str, _Job] = {}
        self._check_due: float | None = 0.0
        self._outage = self._notice = ""

    def observe(self, event: Event, now: float) -> list[Event]:
        if isinstance(event, Jvm):
            known = self._watched.setdefault(event.jvm, _Watched(event, now))
            known.jvm = event
            return _resized(known)
        if not isinstance(event, Attempt | LogFact | Exit) or not (watched := self._watched.get(event.jvm)):
            return []
        if isinstance(event, Attempt):
            self._begin(watched, event.attempt, now)
        elif isinstance(event, Exit):
            self._end(watched, now)
        elif event.code == "attempt":
            self._begin(watched, event.text, now)
        elif event.code == "done":
            watched.done = True
        return []

    def next_due(self) -> float:
        if self._check_due is not None:
            return self._check_due
        return min((watched.due for watched in self._watched.values()), default=float("inf"))

    def step(self, now: float) -> list[Event]:
        """Makes the inquiry that is most overdue, if any is."""
        events: list[Event] = []
        if self.next_due() <= now and self._check_due is not None:
            self._check(now)
        elif self.next_due() <= now:
            events = self._inquire(min(self._watched.values(), key=lambda watched: watched.due), now)
        trouble = self._outage or next(filter(None, (w.trouble for w in self._watched.values())), "")
        if trouble != self._notice:
            self._notice = trouble
            events.append(Notice(0, "yarn", trouble and f"No counters or diagnostics from YARN: {trouble}"))
        return events

    def _begin(self, watched: _Watched, attempt: str, now: float) -> None:
        match = re.fullmatch(_ATTEMPT, attempt, re.ASCII)
        if match and (not watched.attempt or watched.attempt[0] != attempt):
            watched.attempt, watched.due, watched.done, watched.last = match, now, False, None

    def _end(self, watched: _Watched, now: float) -> None:
        watched.waits, watched.due = list(AFTER_EXIT[1:]), now + AFTER_EXIT[0]
        succeeded = watched.done and watched.jvm.role == "task"
        if succeeded or self._outage or not (watched.attempt or watched.jvm.container_id):
            self._forget(watched)

    def _forget(self, watched: _Watched) -> None:
        self._watched.pop(watched.jvm.jvm, None)

    def _check(self, now: float) -> None:
        try:
            self._yarn.check()
        except HmtopError as error:
            self._outage, self._check_due = str(error), now + RETRY
        else:
            self._outage, self._check_due = "", None

    def _inquire(self, watched: _Watched, now: float) -> list[Event]:
        watched.trouble = ""
        watched.due = now + watched.waits.pop(0) if watched.waits else float("inf")
        try:
            return self._look(watched, now) if watched.waits is None else self._post_mortem(watched)
        except HmtopError as error:
            if not isinstance(error, NotRunningError):
                watched.trouble = str(error)
            elif not watched.job_found and watched.waits is None:  # else its history is yet to come
                watched.trouble = f"it does not know {watched.job_id}. Is it this node's cluster?"
            watched.due = now + RETRY if watched.waits is None else watched.due
            if isinstance(error, UnreachableError):
                self._check(now)
            return []
        finally:
            if watched.waits is not None and watched.due == float("inf"):
                self._forget(watched)

    def _look(self, watched: _Watched, now: float) -> list[Event]:
        if watched.jvm.container_id and not watched.asked_size:
            watched.asked_size, watched.due = True, now
            megabytes = replies.whole(self._yarn.container(watched.jvm.container_id), "totalMemoryNeededMB")
            watched.container = megabytes * MIB if megabytes and megabytes < MIB * MIB else None
            return _resized(watched)
        if not watched.attempt or watched.done:
            return []
        job = self._job(watched.job_id, now)
        first, watched.job_found = not watched.job_found, True
        if first and job.period > PERIOD:
            # A wave of short tasks must not bring a wave of requests.
            watched.due = now + random.uniform(0, job.period)
            return [Counters(0, watched.jvm.jvm, {}, job=job.sizes)]
        watched.due = now + job.period
        return self._counters(watched, job)

    def _job(self, job_id: str, now: float) -> _Job:
        """Kept until it is due again, even if no task of it runs here meanwhile: the next may be about to."""
        self._jobs = {name: job for name, job in self._jobs.items() if job.due > now}
        job = self._jobs.setdefault(job_id, _Job())
        if job.due <= now:
            fields = replies.part(self._yarn.job(job_id), "job")
            names = {"maps": "mapsTotal", "reduces": "reducesTotal", "maps_completed": "mapsCompleted"}
            sizes = {
                ours: n for ours, theirs in names.items() if (n := replies.whole(fields, theirs)) is not None
            }
            running = sum(replies.whole(fields, name) or 0 for name in ("mapsRunning", "reducesRunning"))
            job.sizes = replies.job_counters(self._yarn.job(job_id, "/counters")) | sizes
            job.period = max(PERIOD, running * _REQUESTS_A_LOOK / JOB_RATE)
            job.due = now + 2 * job.period
        return job

    def _counters(self, watched: _Watched, job: _Job) -> list[Event]:
        attempt = self._attempt(watched)
        if not attempt or attempt.state != "running":
            return []
        reply = self._yarn.job(watched.job_id, f"{watched.attempts_path}/{attempt.attempt}/counters")
        counters = Counters(0, watched.jvm.jvm, replies.attempt_counters(reply), attempt.progress, job.sizes)
        changed, watched.last = counters != watched.last, counters
        return [counters] if changed else []

    def _attempt(self, watched: _Watched) -> AttemptRecord | None:
        attempts = replies.attempts(self._yarn.job(watched.job_id, watched.attempts_path))
        return next(
            (found for found in attempts if watched.attempt and found.attempt == watched.attempt[0]), None
        )

    def _post_mortem(self, watched: _Watched) -> list[Event]:
        """A MapReduce master remembers its tasks. Of other containers the NodeManager knows, for a moment."""
        if watched.attempt and watched.jvm.role != "master":
            attempt = self._attempt(watched)
            failure = attempt.failure if attempt else None
            settled = not attempt or attempt.state != "running"
        else:
            container = self._yarn.container(watched.jvm.container_id)
            failure = memory_failure(replies.text(container, "diagnostics"))
            settled = replies.text(container, "state") in ("", "DONE")
        if failure or settled:
            watched.due = float("inf")
        killed = kill_fact(0, watched.jvm.jvm, failure)
        return [killed] if killed else []


def _resized(watched: _Watched) -> list[Event]:
    """The scheduler rounds requests up, so only YARN knows a container's true limit."""
    if watched.container in (None, watched.jvm.container):
        return []
    return [replace(watched.jvm, container=watched.container)]
