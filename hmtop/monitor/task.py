"""All that is kept of one row: an attempt, or a JVM that runs none."""

from operator import attrgetter
from typing import Literal

from msgspec import Struct, msgpack

from hmtop.events.heap import HeapSnapshot
from hmtop.events.jvm import Attempt, Jvm, Kind, LogFact, Problem, Sample, Source
from hmtop.model.prediction import Phase
from hmtop.monitor.history import History, Row, Timeline
from hmtop.monitor.plan import Plan
from hmtop.monitor.snapshot import Alert, AlertCode, Mark
from hmtop.text import size

Ending = Literal["done", "failed", "out-of-memory", "killed", "unknown"]

UNKNOWN, OK, SUSPECT, OVER = range(4)
"""Indexes into VERDICTS."""

_JDK_FRAMES = ("java.", "javax.", "jdk.", "sun.")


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


class Task:
    def __init__(self, key: str, jvm: Jvm, attempt: Attempt) -> None:
        self.key = key
        self.jvm = jvm
        self.attempt = attempt
        self.kind: Kind | None = None
        self.first_seen = self.last_seen = attempt.t
        self.ended: float | None = None
        self.ending: Ending = "unknown"
        self.fatal: LogFact | None = None
        self.samples = 0
        self.step = 0.0
        """Seconds between samples."""
        self.fetched = 0
        self.history = History()
        self.plans = Timeline(Plan())
        self.phases: Timeline[Phase | None] = Timeline(None)
        self.problems: Timeline[tuple[Problem, ...]] = Timeline(())
        self.details = Timeline(b"")
        """Packed, in a fifth of the room: a night's recording holds thousands of tasks."""
        self.last_sample: Sample | None = None
        self.marks: list[Mark] = []
        self.heap_snapshots: tuple[HeapSnapshot, ...] = ()
        self.alerts: dict[AlertCode, Alert] = {}
        self.grows_outside_heap = False
        self.worst: Row | None = None
        """The strongest evidence of the worst verdict."""

    def details_at(self, at: float) -> Details | None:
        last = self.last_sample
        if last and last.t <= at:
            return details_of(last)
        return _unpack(packed) if (packed := self.details.at(at)) else None

    def keep_details(self, t: float, details: Details) -> None:
        self.details.set(t, msgpack.encode(details))

    def flag(self, code: AlertCode, t: float, message: str) -> None:
        """An alert keeps the time at which it was first raised."""
        t = self.alerts[code].t if code in self.alerts else max(t, self.first_seen)
        self.alerts[code] = Alert(code, t, round(max(t - self.jvm.started, 0), 3), message)

    def note_ending(self, fact: LogFact) -> None:
        """YARN may tell of a kill after the JVM has gone, and also kills tasks that are done."""
        if fact.code in ("done", "failed"):
            if self.ending == "unknown":
                self.ending = "done" if fact.code == "done" else "failed"
        elif fact.code in ("out_of_memory", "killed") and self.ending != "done":
            if self.ending != "out-of-memory":
                self.ending = "killed" if fact.code == "killed" else "out-of-memory"
            if self.fatal is None or (fact.frames and not self.fatal.frames):
                self.fatal = fact
                self._flag_fatal(fact)

    def _flag_fatal(self, fact: LogFact) -> None:
        if fact.code == "out_of_memory":
            frame = next((frame for frame in fact.frames if not frame.startswith(_JDK_FRAMES)), None)
            error = f"OutOfMemoryError: {fact.text}" if fact.text else "OutOfMemoryError"
            self.flag("out-of-memory", fact.t, f"{error}, in {frame}." if frame else f"{error}.")
        elif fact.text in ("physical", "virtual"):
            used, limit = fact.values.get("used"), fact.values.get("limit")
            figures = f": {size(used)} of {size(limit)}" if used and limit else ""
            self.flag("killed", fact.t, f"Killed for passing its {fact.text} memory limit{figures}.")
