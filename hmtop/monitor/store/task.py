"""All that is kept of one row: an attempt, or a JVM that runs none."""

from operator import attrgetter
from typing import Literal

from msgspec import Struct, msgpack

from hmtop.engines import registry
from hmtop.events.contents import HeapSnapshot
from hmtop.events.holders import HolderSurvey
from hmtop.events.jvm import Attempt, Jvm, LogFact, Problem, Sample, Source
from hmtop.events.python import PythonGrowth
from hmtop.model.history_row import HistoryRow
from hmtop.model.holdings import Plan
from hmtop.model.views import Alert, AlertCode, Mark
from hmtop.monitor.estimate.projection import Projection
from hmtop.monitor.judge.rules import PendingAlert
from hmtop.monitor.store.history import History, Timeline

MAX_CHANGES = 200

Ending = Literal["done", "failed", "out-of-memory", "killed", "unknown"]


class Details(Struct, frozen=True, array_like=True, gc=False):
    """The readings that change slowly or are only displayed. They are kept now and then."""

    source: Source = "gc-log"
    young_count: int | None = None
    young_time: float | None = None
    full_count: int | None = None
    full_time: float | None = None
    cause: str | None = None
    metaspace: int | None = None
    direct: int | None = None
    threads: int | None = None
    vsize: int | None = None
    children_rss: int | None = None


_detailed = attrgetter(*Details.__struct_fields__)
_unpack = msgpack.Decoder(Details).decode


def details_of(sample: Sample) -> Details:
    return Details(*_detailed(sample))


def joined(known: dict[str, int], news: dict[str, int]) -> dict[str, int]:
    """What is known of a run's end. A failure stands, whatever follows it."""
    merged = known | news
    for name in known.keys() & news.keys():
        merged[name] = min(known[name], news[name]) if name == "succeeded" else known[name] + news[name]
    return merged


class Task:
    def __init__(self, number: int, jvm: Jvm, attempt: Attempt) -> None:
        self.number = number
        """How many attempts its JVM ran before."""
        self.key = f"{jvm.jvm}#{number}"
        self.describe(jvm, attempt)
        self.kind: str | None = None
        self.first_seen = self.last_seen = attempt.t
        self.ended: float | None = None
        self.ending: Ending = "unknown"
        self.fatal: LogFact | None = None
        self.failure: LogFact | None = None
        """One that is not known to be of memory."""
        self.run_ended: dict[str, int] = {}
        self.most_outside = self.most_children = self.most_virtual = 0
        self.heap_by_progress, self.outside_by_progress = Projection(), Projection()
        self.longest_step = 0.0
        self.samples = 0
        self.step = 0.0
        """Seconds between samples."""
        self.fetched = 0
        self.history = History()
        self.plans = Timeline(Plan())
        self.phases: Timeline[str | None] = Timeline(None)
        self.problems: Timeline[tuple[Problem, ...]] = Timeline(())
        self.details = Timeline(b"")
        """Packed, in a fifth of the room: a night's recording holds thousands of tasks."""
        self.python: Timeline[PythonGrowth | None] = Timeline(None)
        self.last_sample: Sample | None = None
        self.marks: list[Mark] = []
        self.heap_snapshots: tuple[HeapSnapshot, ...] = ()
        self.surveys: tuple[HolderSurvey, ...] = ()
        self.alerts: dict[AlertCode, Alert] = {}
        self.withdrawn: tuple[tuple[Alert, float], ...] = ()
        """Each with the time until which it stood."""
        self.grows_outside_heap = False
        self.worst: HistoryRow | None = None
        """The strongest evidence of the worst verdict."""

    def describe(self, jvm: Jvm, attempt: Attempt) -> None:
        self.jvm, self.attempt, self.engine = jvm, attempt, registry.engine_of(jvm)
        self.label = self.engine.label(attempt)

    def details_at(self, at: float) -> Details | None:
        last = self.last_sample
        if last and last.t <= at:
            return details_of(last)
        return _unpack(packed) if (packed := self.details.at(at)) else None

    def keep_details(self, t: float, details: Details) -> None:
        self.details.set(t, msgpack.encode(details))
        self.details.thin(MAX_CHANGES)

    def flag(self, t: float, pending: PendingAlert) -> None:
        """An alert keeps the time at which it was first raised."""
        code = pending.code
        t = self.alerts[code].t if code in self.alerts else max(t, self.first_seen)
        self.alerts[code] = Alert(
            code, t, round(max(t - self.jvm.started, 0), 3), pending.message, pending.limit
        )
        self.grows_outside_heap |= pending.outside

    def withdraw(self, t: float, code: AlertCode) -> None:
        if alert := self.alerts.pop(code, None):
            self.withdrawn += ((alert, t),)

    def alerts_at(self, at: float) -> tuple[Alert, ...]:
        standing = [*self.alerts.values(), *(alert for alert, until in self.withdrawn if at < until)]
        return tuple(sorted((alert for alert in standing if alert.t <= at), key=lambda alert: alert.t))

    def keep_plan(self, t: float, plan: Plan) -> None:
        since = t if t > self.first_seen else 0
        self.kind = plan.inputs.kind if plan.inputs else None
        self.plans.set(since, plan)
        self.plans.thin(MAX_CHANGES)
        self.phases.set(since, plan.phase)

    def keep_problem(self, problem: Problem) -> None:
        others = tuple(known for known in self.problems.latest if known.topic != problem.topic)
        self.problems.set(problem.t, (*others, problem) if problem.reason else others)
        self.problems.thin(MAX_CHANGES)

    def note_ending(self, fact: LogFact) -> None:
        """YARN may tell of a kill after the JVM has gone, and also kills tasks that are done."""
        if fact.code == "run_ended":
            self.run_ended = joined(self.run_ended, fact.values)
        elif fact.code == "done" and self.ending == "unknown":
            self.ending = "done"
        elif fact.code == "failed" and self.ending == "unknown":
            self.ending, self.failure = "failed", fact
        elif fact.code in ("out_of_memory", "killed") and self.ending != "done":
            if self.ending != "out-of-memory":
                self.ending = "killed" if fact.code == "killed" else "out-of-memory"
            if self.fatal is None or (fact.frames and not self.fatal.frames):
                self.fatal = fact
