"""What is observed of a JVM and of the task attempts that it runs."""

from typing import Literal

from msgspec import Struct

from hmtop.events.base import Amount, JvmRecord, Record, Seconds, Share, Time

Collector = Literal["serial", "parallel", "cms", "g1", "zgc", "shenandoah"]
Source = Literal["perf", "jstat", "jmx", "gc-log", "event-log", "plugin"]
GcKind = Literal["young", "mixed", "full", "remark", "cycle"]
Role = Literal["task", "master", "local", "other"]
"""A `task` JVM is there to run tasks. A `master` directs them, and a `local` client runs its own."""


class Geometry(Struct, frozen=True, omit_defaults=True):
    """The limits of a heap. Under G1 and ZGC each generation's maximum is the whole heap."""

    collector: Collector | None = None
    xmx: Amount | None = None
    xms: Amount | None = None
    new_max: Amount | None = None
    """Eden and both survivors, as jstat's NGCMX."""
    old_max: Amount | None = None
    region: Amount | None = None


class Jvm(JvmRecord, frozen=True, tag="jvm"):
    """Precedes a JVM's other events. Sent again, whole, when more becomes known."""

    host: str
    pid: Amount | None
    started: Time
    role: Role = "other"
    main_class: str = ""
    user: str = ""
    java: str = ""
    hadoop: str = ""
    """As exact as is known: `3.5.0`, or just `2`."""
    heap: Geometry = Geometry()
    flags: tuple[str, ...] = ()
    """Heap and collector flags only."""
    container_id: str = ""
    container: Amount | None = None
    host_memory: Amount | None = None
    cpus: Amount | None = None
    engine: str = ""
    """Whose words its kinds, facts and settings are in. The first recordings name none."""


class Attempt(JvmRecord, frozen=True, tag="attempt"):
    """A task attempt starts. With the same `attempt` again, it updates the settings."""

    attempt: str
    """Empty when nothing names it."""
    kind: str | None = None
    job_name: str = ""
    settings: dict[str, str] = {}
    """The allow-listed part of its settings, expanded, under the newest key names. Empty if unread."""
    job_id: str = ""
    serial: Amount = 0
    """Tells apart the unnamed attempts of one JVM."""


class Sample(JvmRecord, frozen=True, tag="sample"):
    """The heap's counters at one moment. A heap without generations is all `old`."""

    uptime: Seconds
    source: Source
    eden_used: Amount | None = None
    survivor_used: Amount | None = None
    old_used: Amount | None = None
    eden_committed: Amount | None = None
    survivor_committed: Amount | None = None
    """Both survivors."""
    old_committed: Amount | None = None
    young_count: Amount | None = None
    young_time: Seconds | None = None
    full_count: Amount | None = None
    """jstat's FGC. CMS and Shenandoah count the pauses of their concurrent cycles here too."""
    full_time: Seconds | None = None
    full_at: Seconds | None = None
    """The uptime at which the last collection ended, if that was a full one."""
    concurrent_count: Amount | None = None
    """jstat's CGC: the pauses of concurrent cycles."""
    concurrent_time: Seconds | None = None
    cause: str | None = None
    """Of the last collection."""
    metaspace: Amount | None = None
    direct: Amount | None = None
    threads: Amount | None = None
    rss: Amount | None = None
    """Summed over the process tree, as are `vsize` and, for the JVM's descendants alone, `children_rss`."""
    vsize: Amount | None = None
    children_rss: Amount | None = None
    python: Amount | None = None
    """The PSS of its Python processes together: the most since the sample before."""
    bytes_read: Amount | None = None
    """By the JVM so far, from any file. Only of one that reads a single input of known size."""


class Collection(JvmRecord, frozen=True, tag="gc"):
    """One collection, exactly, from a GC log, JMX or the plugin. `t` and `uptime` are when it ended."""

    uptime: Seconds
    source: Source
    kind: GcKind
    """`remark` ends a concurrent marking. `cycle` is a whole concurrent collection, sweep included."""
    pause: Seconds = 0.0
    cause: str | None = None
    before: Amount | None = None
    after: Amount | None = None
    committed: Amount | None = None
    old_before: Amount | None = None
    old_after: Amount | None = None
    old_committed: Amount | None = None
    live: Amount | None = None
    """What marking found live, where the collector says, or the least that it can have found."""
    count: Amount = 1
    """How many of its kind it stands for. It is the last of them, and `before` is their highest."""


class LogFact(JvmRecord, frozen=True, tag="log"):
    """What a log line says about the current attempt. The line itself may hold secrets and is not kept."""

    code: str
    """The engine's own, or one that all share: `attempt` (text: one that starts in this JVM), `done`,
    `failed` (text: the exception's class), `out_of_memory` (text: its message; frames), `killed` (text:
    physical, virtual or another reason; used and limit, if given) and `run_ended` (see `TaskSummary`)."""
    values: dict[str, Amount] = {}
    text: str = ""
    frames: tuple[str, ...] = ()
    """The top of a stack trace, innermost first."""


class Threads(JvmRecord, frozen=True, tag="threads"):
    """Which of the engine's telltale threads exist. Sent when that changes."""

    roles: tuple[str, ...] = ()


class Counters(JvmRecord, frozen=True, tag="counters"):
    """The current attempt's counters, by the engine's names, from its log or from YARN."""

    values: dict[str, Amount]
    progress: Share | None = None
    """From 0 to 1."""
    job: dict[str, Amount] = {}
    """The whole job's counters, with its numbers of tasks."""


class Problem(JvmRecord, frozen=True, tag="problem"):
    """Part of a JVM cannot be read. An empty reason clears the topic."""

    topic: Literal["counters", "stale", "settings", "log", "jmx"]
    reason: str = ""
    remedy: str = ""


class Exit(JvmRecord, frozen=True, tag="exit"):
    """The JVM is gone."""


class Notice(Record, frozen=True, tag="notice"):
    """Something that degrades the whole view, such as an unreachable service. An empty text clears it."""

    topic: str
    text: str = ""
    error: tuple[str, str, str] | None = None
    """Where `text` tells of one: what it concerns, its cause and its remedy."""


WatchEvent = Jvm | Attempt | Sample | Collection | LogFact | Threads | Counters | Problem | Exit | Notice
