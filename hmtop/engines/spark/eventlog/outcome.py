"""How an application ended, and which of its JVMs each failure is of."""

import re

from msgspec.structs import replace

from hmtop.diagnosis.facts import Failure, failure_in
from hmtop.engines.spark.eventlog.entries import EndReason, Thrown
from hmtop.engines.spark.names import DRIVER
from hmtop.events.jvm import LogFact

_RELEASED = re.compile(r"killed by driver|Executor killed by|exited with code 0\b|^Finished|idle", re.I)
_CANCELLED = re.compile(r"cancell?ed(?! because SparkContext)|InterruptedException")
_TAKEN_AWAY = ("preempted", "node-lost", "cancelled")
_MAX_READ = 50
"""Of one JVM's errors. A stage that fails may log a million."""


class Outcome:
    def __init__(self) -> None:
        self.failed = self.doubtful = False
        """A job failed. Or part of the work was lost, cancelled or left out, so the peaks may be too low."""
        self.open_jobs = 0
        """And open queries, which have pauses between their jobs."""
        self.facts: dict[str, LogFact] = {}
        """By JVM, its failure. One of memory outranks any other."""
        self._errors: dict[str, int] = {}
        self._relayed = False
        """The driver is blamed for a task's failure, of which the log may tell only after its job's end."""
        self.retrying: dict[tuple[int, int], tuple[str, float, Failure]] = {}
        """By stage and index, the tasks whose last error was not of memory, and that have not succeeded
        since."""

    def finish(self) -> None:
        for jvm, t, failure in self.retrying.values():
            if self.failed or failure.cause not in (*_TAKEN_AWAY, "exception", "fetch-failed"):
                self._blame(jvm, t, failure.fact)
        if self._relayed and len(self.facts) > 1 and not self.died(DRIVER):
            del self.facts[DRIVER]

    def died(self, jvm: str) -> bool:
        return jvm in self.facts and self.facts[jvm].code != "failed"

    def _blame(self, jvm: str, t: float, fact: LogFact) -> None:
        """A stack says more than the exit code that may come before it."""
        known = self.facts.get(jvm, fact)
        exact = known.code == fact.code and fact.frames and not known.frames
        if known is fact or exact or (known.code == "failed" and fact.code != "failed"):
            self.facts[jvm] = replace(fact, t=t)

    def _read(self, jvm: str, text: str) -> Failure | None:
        self._errors[jvm] = self._errors.get(jvm, 0) + 1
        return failure_in(text, "spark") if self._errors[jvm] <= _MAX_READ or "Memory" in text[:300] else None

    def task_failed(self, jvm: str, t: float, task: tuple[int, int], ended: EndReason) -> bool:
        """Whether for lack of memory."""
        frames = (
            f"\tat {each.get('Declaring Class')}.{each.get('Method Name')}()"
            for each in ended.stack_trace or ()
        )
        text = ended.full_stack_trace or "\n".join([f"{ended.class_name}: {ended.description}", *frames])
        if ended.reason == "FetchFailed":  # any other error that it quotes is the sender's
            text = ended.message or ""
            text = text if "OutOfDirectMemoryError" in text[:300] else "FetchFailed"
        elif ended.reason != "ExceptionFailure":
            text = ended.loss_reason or ""
        if not text or not (failure := self._read(jvm, text)):
            return False
        self.doubtful |= failure.cause != "exception"
        if failure.shortage != "none":
            self._blame(jvm, t, failure.fact)
        elif len(self.retrying) < _MAX_READ:
            self.retrying[task] = jvm, t, failure
        return failure.shortage != "none"

    def executor_removed(self, jvm: str, t: float, reason: str) -> bool:
        """Whether it was lost, and nothing says why."""
        failure = failure_in(reason, "spark")
        if (failure and failure.shortage != "none") or not _RELEASED.search(reason[:200]):
            self.doubtful = True
            if failure and failure.cause not in _TAKEN_AWAY:
                self._blame(jvm, t, failure.fact)
        return bool(failure and failure.cause in ("unproven", "timeout") and not self.died(jvm))

    def job_failed(self, t: float, thrown: Thrown, whole_job: bool) -> None:
        """The error of a query that ran no job is often caught, so it counts only if it is of memory."""
        message, self.doubtful = thrown.message or "", True
        failure = failure_in(message, "spark")
        lacked = failure and failure.shortage != "none"
        if not lacked and (not whole_job or _CANCELLED.search(message[:200])):
            return
        self.failed, relayed = True, re.search(r"Lost task|stage failure", message[:2000])
        if failure and lacked and (failure.jvm == DRIVER or not relayed):
            self._blame(DRIVER, t, failure.fact)
        elif not (self.facts or (relayed and self.retrying)):
            fact = LogFact(0, "", "failed")
            if failure and not lacked and failure.jvm != DRIVER:
                fact = failure.fact
            elif failure and failure.jvm == DRIVER and _stopped_itself(thrown):
                fact = replace(failure.fact, values={"aborted": 1})
            self._blame(DRIVER, t, fact)
            self._relayed = bool(relayed) and not fact.values


def _stopped_itself(thrown: Thrown) -> bool:
    """Spark does that from a thread of its own after a fatal error. A timeout goes through a shutdown
    hook."""
    classes = [str(frame.get("Declaring Class")) for frame in thrown.stack_trace or ()]
    return not classes or any("SparkContext$$anon$" in name for name in classes)
