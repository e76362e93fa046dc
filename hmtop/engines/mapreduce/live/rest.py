"""A job's pages, from its master while it runs and then from the history server."""

import re
from contextlib import suppress
from typing import Any

from hmtop.engines.mapreduce.ids import ATTEMPT, job_of, parse_attempt
from hmtop.engines.mapreduce.live import pages
from hmtop.engines.mapreduce.records import AttemptRecord
from hmtop.engines.master import PERIOD
from hmtop.errors import HmtopError, UnreachableError
from hmtop.events.jvm import LogFact
from hmtop.system.yarn import replies
from hmtop.system.yarn.addresses import web_address
from hmtop.system.yarn.client import NotFoundError
from hmtop.system.yarn.service import NotRunningError, Yarn

JOB_RATE = 10.0
"""Requests a second that all nodes together make of one job, however many of its tasks run."""
_REQUESTS_A_LOOK = 3  # two for the task, and its share of two for the job


class JobPages:
    def __init__(self, yarn: Yarn) -> None:
        self._yarn = yarn
        self._finished = ""
        """The job last found on the history server."""
        self._jobs: dict[str, tuple[float, float, dict[str, int]]] = {}
        """When each is due again, its period and its counters."""

    def job_of(self, attempt: str) -> str | None:
        return (
            job_of(attempt) if re.fullmatch(ATTEMPT, attempt, re.ASCII) and "local" not in attempt else None
        )

    def job(self, job_id: str, now: float) -> tuple[float, dict[str, int]]:
        """Kept until it is due again, even if no task of it runs here meanwhile: the next may be about to."""
        self._jobs = {name: job for name, job in self._jobs.items() if job[0] > now}
        if job_id not in self._jobs:
            fields = replies.part(self.page(job_id), "job")
            names = {"maps": "mapsTotal", "reduces": "reducesTotal", "maps_completed": "mapsCompleted"}
            sizes = {
                ours: n for ours, theirs in names.items() if (n := replies.whole(fields, theirs)) is not None
            }
            running = sum(replies.whole(fields, name) or 0 for name in ("mapsRunning", "reducesRunning"))
            period = max(PERIOD, running * _REQUESTS_A_LOOK / JOB_RATE)
            self._jobs[job_id] = (
                now + 2 * period,
                period,
                pages.job_counters(self.page(job_id, "/counters")) | sizes,
            )
        return self._jobs[job_id][1:]

    def progress(self, attempt: str) -> tuple[dict[str, int], float | None] | None:
        found = self._attempt(attempt)
        if not found or found.state != "running":
            return None
        return pages.attempt_counters(self._task_page(attempt, f"/{attempt}/counters")), found.progress

    def outcome(self, attempt: str) -> tuple[bool, LogFact | None]:
        found = self._attempt(attempt)
        return (
            (found.state != "running", found.failure.fact if found.failure else None)
            if found
            else (True, None)
        )

    def _attempt(self, attempt: str) -> AttemptRecord | None:
        return next(
            (each for each in pages.attempts(self._task_page(attempt)) if each.attempt == attempt), None
        )

    def _task_page(self, attempt: str, path: str = "") -> Any:
        named = parse_attempt(attempt)
        assert named
        return self.page(named.job, f"/tasks/{named.task}/attempts{path}")

    def page(self, job_id: str, path: str = "") -> Any:
        """A page under /jobs/JOB, which masters and the history server have alike."""
        if self._yarn.managers and job_id != self._finished:
            application = job_id.replace("job_", "application_")
            try:
                return self._yarn.manager(f"/proxy/{application}/ws/v1/mapreduce/jobs/{job_id}{path}")
            except NotFoundError as error:
                self._follow(job_id, error.moved_to)
            except UnreachableError:
                with suppress(HmtopError):  # the history server may still be up, and the job over
                    return self._from_history(job_id, path)
                raise
        return self._from_history(job_id, path)

    def _follow(self, job_id: str, page: str | None) -> None:
        """The proxy sends a job without a master to its page on the history server, or else to its own."""
        if page and "/jobhistory/" in page:
            self._yarn.history = self._yarn.history or web_address(page, "the job's tracking URL", 19888)
        elif page and (state := self._unfinished_state(job_id)):
            raise NotRunningError(job_id, f"is {state} and has no master yet", "Try again once it runs")

    def _unfinished_state(self, job_id: str) -> str:
        reply = self._yarn.manager(f"/ws/v1/cluster/apps/{job_id.replace('job_', 'application_')}")
        state = replies.text(replies.part(reply, "app"), "state")
        return state if state in ("NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED") else ""

    def _from_history(self, job_id: str, path: str) -> Any:
        if not self._yarn.history:
            remedy = "Check the ID, or name the history server with --history-server"
            raise NotRunningError(job_id, f"is not running on {self._yarn.managers[0]}", remedy)
        try:
            reply = self._yarn.client.get(self._yarn.history, f"/ws/v1/history/mapreduce/jobs/{job_id}{path}")
        except NotFoundError as error:
            remedy = "Check the ID. A job that has just ended takes a moment to appear"
            raise NotRunningError(
                job_id, f"is not running, and {self._yarn.history} has no history of it", remedy
            ) from error
        self._finished = job_id
        return reply
