"""What the framework holds in one attempt's heap, folded from its events. It does no I/O."""

from typing import Any, Self

from msgspec.structs import replace

from hmtop.events.jvm import Attempt, Collection, Counters, Jvm, LogFact, Problem, Sample, Threads
from hmtop.events.stages import Stage
from hmtop.model.holdings import Holdings, Plan
from hmtop.model.inputs import TaskInputs
from hmtop.model.views import Mark

SETUP_SECONDS = 60.0
"""A JVM that is older when it is first seen is past its set-up."""

Entered = Jvm | Attempt | LogFact | Threads | Counters | Problem


class Ledger:
    waiting = False
    """For a change that no event will announce, so `tick` must be called."""
    growing = False
    """The task had that alert after the last collection."""

    def __init__(self, jvm: Jvm, attempt: Attempt, fresh: bool) -> None:
        """`fresh`: the attempt is watched from about its start."""
        self.jvm, self.attempt, self.fresh = jvm, attempt, fresh
        self.counters = Counters(attempt.t, jvm.jvm, {})

    def inherit(self, earlier: Self) -> None:
        """In a reused JVM, before anything is entered: the ledger of the attempt before."""

    def enter(self, event: Entered) -> Mark | None:
        """Returns a mark for the chart."""
        if isinstance(event, Jvm):
            self.jvm = event
        elif isinstance(event, Attempt):
            self.attempt = event
        elif isinstance(event, Counters):
            known = self.counters
            self.counters = replace(event, values=known.values | event.values, job=known.job | event.job)
        return None

    def tick(self, t: float) -> bool:
        """Whether time alone has changed anything."""
        return False

    def collected(self, unexplained: int) -> bool:
        """What a collection left beyond the baseline and the parts' low sizes. True: plan again."""
        return False

    def progress(self, now: Sample) -> float | None:
        """The share of its present input that it has taken in. Asked at every sample."""
        return None

    def inputs(self) -> TaskInputs | None:
        """For `Engine.predict`, which runs whenever they change. None: there is no model."""
        return None

    def holdings(self, prediction: Any) -> Holdings:
        """`prediction` is that of `inputs`, or None."""
        return Holdings()

    def wont_fit(self, plan: Plan, full: Collection | None) -> str | None:
        """An allocation that is bound to fail. Asked when the plan changes, and after a full collection."""
        return None

    def unbounded(self) -> str | None:
        """What the framework itself reports to be growing without bound, for as long as it does."""
        return None

    def stage_in(self, fact: LogFact) -> Stage | None:
        """The stage of its job that this fact begins or ends."""
        return None

    def common_inputs(self) -> dict[str, Any]:
        """The fields of TaskInputs, but for its kind."""
        jvm, attempt = self.jvm, self.attempt
        shared = ("hadoop", "java", "heap", "flags", "container", "host_memory", "cpus")
        return {name: getattr(jvm, name) for name in shared} | {
            "job_name": attempt.job_name,
            "settings": attempt.settings,
            "counters": self.counters.values,
            "progress": self.counters.progress,
            "role": "task" if jvm.role == "other" else jvm.role,
        }
