"""What to ask YARN about this node's JVMs, and when. It has no thread or clock of its own.

A task is looked at every 6 s, with two requests. In a large job the period grows with the number of running
tasks, so that an hmtop on every node adds up to about 10 requests a second for the job: with 1,000 tasks
running, each is looked at every 5 minutes. On top of that, a node makes two requests when it first sees a
job, and up to six for a task that exits without logging its success. It makes at most five such inquiries a
second, one at a time.

Kills for speculation or preemption raise no alert. The diagnostics quote command lines, so only their numbers
are kept.
"""

import random
from dataclasses import dataclass

from msgspec.structs import replace

from hmtop.diagnosis.facts import kill_in
from hmtop.engines import registry
from hmtop.engines.master import PERIOD, Master
from hmtop.errors import HmtopError, UnreachableError
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Counters, Exit, Jvm, LogFact, Notice
from hmtop.system.yarn import replies
from hmtop.system.yarn.service import NotRunningError, Yarn
from hmtop.text import MIB

RETRY = 30.0
AFTER_EXIT = (1.0, 2.0, 4.0, 8.0, 15.0, 30.0)
"""Seconds between the attempts to learn why a JVM ended. Its master hears of it a few heartbeats later."""


@dataclass
class _Watched:
    jvm: Jvm
    due: float
    attempt: str = ""
    job_id: str = ""
    master: Master | None = None
    container: int | None = None
    asked_size: bool = False
    job_found: bool = False
    done: bool = False
    waits: list[float] | None = None
    """What is left of AFTER_EXIT. None while the JVM lives."""
    last: Counters | None = None
    trouble: str = ""


class YarnPoller:
    """`now` is a monotonic time. The events that come out have no time yet."""

    def __init__(self, yarn: Yarn) -> None:
        self._yarn = yarn
        self._watched: dict[str, _Watched] = {}
        self._masters = {engine: engine.master(yarn) for engine in registry.ENGINES}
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
        master = self._masters[registry.engine_of(watched.jvm)]
        if master and attempt != watched.attempt and (job_id := master.job_of(attempt)):
            watched.master, watched.job_id = master, job_id
            watched.attempt, watched.due, watched.done, watched.last = attempt, now, False, None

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
        if not watched.master or watched.done:
            return []
        period, sizes = watched.master.job(watched.job_id, now)
        first, watched.job_found = not watched.job_found, True
        if first and period > PERIOD:
            # A wave of short tasks must not bring a wave of requests.
            watched.due = now + random.uniform(0, period)
            return [Counters(0, watched.jvm.jvm, {}, job=sizes)]
        watched.due = now + period
        if not (progress := watched.master.progress(watched.attempt)):
            return []
        counters = Counters(0, watched.jvm.jvm, *progress, sizes)
        changed, watched.last = counters != watched.last, counters
        return [counters] if changed else []

    def _post_mortem(self, watched: _Watched) -> list[Event]:
        """A master may remember its tasks. Of other containers the NodeManager knows, for a moment."""
        if watched.master and watched.jvm.role != "master":
            settled, failure = watched.master.outcome(watched.attempt)
        else:
            container = self._yarn.container(watched.jvm.container_id)
            failure = kill_in(replies.text(container, "diagnostics"))
            settled = replies.text(container, "state") in ("", "DONE")
        if failure or settled:
            watched.due = float("inf")
        return [replace(failure, jvm=watched.jvm.jvm)] if failure and failure.code == "killed" else []


def _resized(watched: _Watched) -> list[Event]:
    """The scheduler rounds requests up, so only YARN knows a container's true limit."""
    if watched.container in (None, watched.jvm.container):
        return []
    return [replace(watched.jvm, container=watched.container)]
