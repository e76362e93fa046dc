"""The frozen views that screens, reports and the exporter read."""

from typing import Literal

from msgspec import Struct

from hmtop.events.contents import HeapSnapshot
from hmtop.events.holders import HolderSurvey
from hmtop.events.jvm import Collector, Jvm, Problem, Source
from hmtop.model.diagnosis import Diagnosis
from hmtop.model.finding import Finding
from hmtop.model.inputs import TaskInputs
from hmtop.model.prediction import TaskPrediction

Verdict = Literal["unknown", "ok", "suspect", "over"]
VERDICTS: tuple[Verdict, ...] = ("unknown", "ok", "suspect", "over")
"""From best to worst."""
VERDICT_LABELS: dict[Verdict, str] = {
    "ok": "● ok",
    "suspect": "◆ suspect",
    "over": "▲ over",
    "unknown": "○ unknown",
}

FAILED = ("failed", "out-of-memory", "killed")
"""Of a task's endings."""
AlertCode = Literal[
    "over-resident",
    "growing",
    "state-growing",
    "wont-fit",
    "heap-exhaustion",
    "gc-thrash",
    "container-limit",
    "out-of-memory",
    "killed",
    "aborted",
]


class Alert(Struct, frozen=True):
    code: AlertCode
    t: float
    at: float
    """Seconds since the JVM started."""
    message: str
    limit: str | None = None
    """Of a container, physical or virtual."""


class TaskView(Struct, frozen=True):
    """One row: an attempt, or a JVM that runs none, at one moment."""

    key: str
    jvm: str
    host: str
    pid: int | None
    name: str
    """The engine's short name for it, or the main class of a JVM that is no task."""
    attempt: str | None = None
    job_id: str | None = None
    job_name: str = ""
    user: str = ""
    kind: str | None = None
    """The model that it is judged by. `shown_kind` is for output."""
    phase: str | None = None
    state: Literal["running", "ended", "stale"] = "running"
    """`stale`: no news of it, and none of its end."""
    ending: Literal["done", "failed", "out-of-memory", "killed", "unknown"] | None = None
    first_seen: float = 0.0
    last_seen: float = 0.0
    source: Source | None = None
    collector: Collector | None = None
    new_used: int | None = None
    old_used: int | None = None
    max_heap: int | None = None
    live_low: int | None = None
    live_high: int | None = None
    predicted_resident: int | None = None
    predicted_peak: int | None = None
    line: int | None = None
    """Predicted resident plus the tolerance: what the live range is compared with."""
    rss: int | None = None
    python: int | None = None
    container: int | None = None
    gc_share: float | None = None
    """Of the last ten seconds or so, from 0 to 1."""
    progress: float | None = None
    verdict: Verdict = "unknown"
    """Of an ended task, the worst that it reached."""
    reason: str = ""
    risk: float = 0.0
    """How near it is to failing: the larger share in use of its heap (live) and its container (RSS)."""
    alerts: tuple[Alert, ...] = ()
    diagnosis: Diagnosis | None = None
    problems: tuple[Problem, ...] = ()
    engine: str | None = None
    executor: str | None = None
    detail: str = ""
    """Shown in place of the phase."""
    bound: bool = False
    """`predicted_resident` is an upper limit."""

    @property
    def shown_kind(self) -> str | None:
        """In local mode Spark's driver runs the tasks, so it is judged as an executor is."""
        return "driver" if self.kind and self.executor == "driver" else self.kind

    @property
    def full_name(self) -> str:
        """Tells it from those of other jobs."""
        if self.executor:
            return f"{self.name} of {self.job_id}" if self.job_id else self.name
        return self.attempt or self.name


class Snapshot(Struct, frozen=True):
    t: float
    tasks: tuple[TaskView, ...] = ()
    notices: tuple[str, ...] = ()


class Span(Struct, frozen=True):
    phase: str
    start: float
    end: float
    short: str = ""
    """Its label where there is little room."""


class Mark(Struct, frozen=True):
    t: float
    kind: Literal["spill", "merge", "young", "full", "cycle", "alert"]
    label: str = ""
    number: int = 0
    """Of spills, how many there have been."""


Plotted = Literal[
    "new_used",
    "new_committed",
    "new_resident",
    "new_peak",
    "old_used",
    "old_committed",
    "old_resident",
    "old_peak",
    "used",
    "committed",
    "resident",
    "peak",
    "line",
    "live_low",
    "live_high",
    "rss",
    "python",
]


class Series(Struct, frozen=True):
    """A stretch of history, thinned so that peaks and troughs stay. NaN is a gap: never draw through it."""

    start: float
    end: float
    times: list[float] = []
    columns: dict[Plotted, list[float]] = {}
    """Each as long as `times`."""
    spans: tuple[Span, ...] = ()
    marks: tuple[Mark, ...] = ()
    new_max: int | None = None
    old_max: int | None = None
    max_heap: int | None = None
    allowance: int | None = None
    """What a task with Python processes and no container is held to."""


class PhaseSummary(Struct, frozen=True):
    """Predicted against observed. The observed figures are the highest of the phase."""

    phase: str | None
    start: float
    end: float
    predicted_resident: int | None
    predicted_peak: int | None
    live_low: int | None
    live_high: int | None
    used: int | None
    allocated: int
    """An estimate of all that was allocated in the phase."""
    verdict: Verdict
    after_gc: tuple[tuple[int, int, bool], ...] = ()
    """Some of its collections: allocation since the phase began, what was left, and whether it was full."""
    most_left: int = 0
    """By any of its collections."""


class Activity(Struct, frozen=True):
    """What the collector and the process are doing. Rates are bytes a second, over the last ten or so."""

    allocation_rate: float | None = None
    promotion_rate: float | None = None
    young_count: int | None = None
    young_time: float | None = None
    full_count: int | None = None
    full_time: float | None = None
    cause: str | None = None
    committed: int | None = None
    metaspace: int | None = None
    direct: int | None = None
    threads: int | None = None
    vsize: int | None = None
    children_rss: int | None = None


class Peaks(Struct, frozen=True):
    """The most that a JVM took while it ran one task, in bytes, or 0 where nothing tells."""

    live: int = 0
    """What a collection left."""
    heap: int = 0
    """All that lived between two collections lay in this much, since it was committed and touched."""
    outside: int = 0
    children: int = 0
    virtual: int = 0
    whole: bool = False
    """It was read every second or at every collection, from its start to its end."""


class TaskSummary(Struct, frozen=True):
    """An attempt's life up to one moment."""

    view: TaskView
    jvm: Jvm | None = None
    inputs: TaskInputs | None = None
    prediction: TaskPrediction | None = None
    worst: Verdict = "unknown"
    worst_reason: str = ""
    samples: int = 0
    max_old_used: int | None = None
    max_rss: int | None = None
    max_heap_used: int | None = None
    spills: int = 0
    transient: int = 0
    """See `Holdings`."""
    phases: tuple[PhaseSummary, ...] = ()
    activity: Activity = Activity()
    heap_snapshots: tuple[HeapSnapshot, ...] = ()
    findings: tuple[Finding, ...] = ()
    """What its engine says of it, flagged or not."""
    at_heap_snapshot: "TaskSummary | None" = None
    """The same, at the moment of the last of them."""
    surveys: tuple[HolderSurvey, ...] = ()
    max_python: int | None = None
    peaks: Peaks = Peaks()
    run_ended: dict[str, int] = {}
    """Of the run that it was part of: what its `run_ended` facts say. See docs/trace-format.md."""
