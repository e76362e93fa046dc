"""What is observed of a JVM and of the task attempts that it runs."""

from typing import Literal

from msgspec import Struct

from hmtop.events.base import Amount, JvmRecord, Record, Seconds, Share, Time

Collector = Literal["serial", "parallel", "cms", "g1", "zgc", "shenandoah"]
Source = Literal["perf", "jstat", "jmx", "gc-log"]
Kind = Literal["map", "reduce"]
Role = Literal["task", "master", "local", "other"]
"""`task` is a YarnChild or Child. A `master` may run uber tasks, and a `local` client runs its own."""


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


class Attempt(JvmRecord, frozen=True, tag="attempt"):
    """A task attempt starts. With the same `attempt` again, it updates the settings."""

    attempt: str
    """Empty when nothing names it."""
    kind: Kind | None = None
    job_name: str = ""
    settings: dict[str, str] = {}
    """The allow-listed part of job.xml, expanded, under the newest key names. Empty if it was not read."""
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


class Collection(JvmRecord, frozen=True, tag="gc"):
    """One collection, exactly, from a GC log or JMX. `t` and `uptime` are when it ended."""

    uptime: Seconds
    source: Source
    kind: Literal["young", "mixed", "full", "remark", "cycle"]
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
    """What marking found live, where the collector says."""


FactCode = Literal[
    "attempt",  # text: an attempt that starts in this JVM (local, uber, reused)
    "split",  # bytes, if the line gives them
    "reduces",  # count
    "sort_buffer",  # mb. 1.x logs it before allocating, later versions after
    "buffer_ready",  # soft_limit; 1.x adds data_bytes
    "collector",  # text: the class of the map output collector
    "spill_start",
    "spill_size",  # bytes or records
    "spill_end",  # index
    "flush",
    "merge",  # segments
    "last_pass",  # segments, bytes
    "shuffle_limits",  # limit, single; 2.x and later add threshold
    "segment",  # bytes (raw), in_memory (0 or 1)
    "shuffle_used",  # used, committed
    "memory_merge_start",  # segments
    "memory_merge_end",
    "final_merge",  # in_memory, on_disk, if the line gives them
    "evicted",  # segments, bytes
    "kept",  # segments, bytes: left in memory for the on-disk merge
    "reduce_input",  # segments, bytes: left in memory for reduce
    "done",
    "failed",  # text: the exception's class
    "out_of_memory",  # text: the error's message; frames
    "killed",  # text: physical, virtual or another reason; used and limit, if given
]


class LogFact(JvmRecord, frozen=True, tag="log"):
    """What a log line says about the current attempt. The line itself may hold secrets and is not kept."""

    code: FactCode
    values: dict[str, Amount] = {}
    text: str = ""
    frames: tuple[str, ...] = ()
    """The top of a stack trace, innermost first."""


ThreadRole = Literal["local_map", "local_reduce", "uber", "spill", "shuffle"]


class Threads(JvmRecord, frozen=True, tag="threads"):
    """Which of Hadoop's telltale threads exist. Sent when that changes."""

    roles: tuple[ThreadRole, ...] = ()


class Counters(JvmRecord, frozen=True, tag="counters"):
    """The current attempt's counters, by Hadoop's names (MAP_OUTPUT_BYTES), from its log or from YARN."""

    values: dict[str, Amount]
    progress: Share | None = None
    """From 0 to 1."""
    job: dict[str, Amount] = {}
    """The whole job's counters, with `maps`, `reduces` and `maps_completed`."""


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


WatchEvent = Jvm | Attempt | Sample | Collection | LogFact | Threads | Counters | Problem | Exit | Notice
