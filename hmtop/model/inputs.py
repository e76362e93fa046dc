"""What a prediction for one task attempt is made from."""

from typing import Literal

from msgspec import Struct

from hmtop.events.jvm import Geometry, Kind, Role
from hmtop.model.profile import Profile
from hmtop.text import MIB


class Assumptions(Struct, frozen=True):
    """What the user says. It outranks what a task logs, which outranks its job.xml."""

    properties: dict[str, str] = {}
    """From --conf and -D, under the newest key names."""
    hadoop: int | None = None
    profiles: tuple[Profile, ...] = ()
    model: Literal["corrected", "paper"] = "corrected"
    tolerance: float = 0.10
    tolerance_floor: int = 16 * MIB


class Logged(Struct, frozen=True):
    """What the task itself has logged so far."""

    split_bytes: int | None = None
    reduces: int | None = None
    sort_mb: int | None = None
    collector_class: str | None = None
    shuffle_limit: int | None = None
    single_limit: int | None = None
    merge_threshold: int | None = None
    largest_segment: int | None = None
    """Of those fetched into memory."""
    shuffled_bytes: int | None = None
    """Everything fetched into memory. Known once the shuffle is over."""
    retained_bytes: int | None = None
    """Segments still in memory when reduce starts."""


class MapFlow(Struct, frozen=True):
    """One map's data, at the end of its input."""

    input_bytes: int | None = None
    input_records: int | None = None
    output_records: int | None = None
    output_bytes: int | None = None
    combine_ratio: float | None = None
    """Records out over records in, in a spill. None: no combiner."""
    merge_combine_ratio: float = 1.0


class ReduceFlow(Struct, frozen=True):
    """One reducer's data."""

    shuffled_bytes: int | None = None
    """Uncompressed."""
    segments: tuple[tuple[int, int], ...] = ()
    """As (bytes, how many). Where sizes are unknown, every segment is taken to pass through memory."""
    shuffled_records: int | None = None
    input_records: int | None = None
    """None: the shuffled records, less what a combiner takes out."""
    output_ratio: float | None = None
    combine_ratio: float | None = None


class TaskInputs(Struct, frozen=True):
    kind: Kind
    job_name: str = ""
    settings: dict[str, str] = {}
    hadoop: str = ""
    java: str = ""
    heap: Geometry = Geometry()
    flags: tuple[str, ...] = ()
    container: int | None = None
    host_memory: int | None = None
    cpus: int | None = None
    logged: Logged = Logged()
    counters: dict[str, int] = {}
    progress: float | None = None
    job_counters: dict[str, int] = {}
    role: Role = "task"
    """A `master` or `local` JVM holds more than the task."""
    flow: MapFlow | ReduceFlow | None = None
    """Stated outright, in place of what the counters and the log suggest."""
