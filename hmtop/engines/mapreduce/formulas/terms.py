"""What the formulas take and give."""

from typing import Literal

from msgspec import Struct

from hmtop.engines.operators.state import Operators
from hmtop.model.inputs import TaskInputs
from hmtop.model.prediction import TaskPrediction

Kind = Literal["map", "reduce"]


class LoggedSizes(Struct, frozen=True):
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


class AttemptInputs(TaskInputs, frozen=True):
    kind: Kind
    logged: LoggedSizes = LoggedSizes()
    operators: Operators = Operators()
    job_counters: dict[str, int] = {}
    flow: MapFlow | ReduceFlow | None = None
    """Stated outright, in place of what the counters and the log suggest."""


class AttemptPrediction(TaskPrediction, frozen=True, kw_only=True):
    sort_buffer: int
    """On the heap, with G1's rounding. 0 for reducers, map-only jobs and native output."""
    largest_array: int
    """The buffer's kvbuffer, which must fit one generation."""
    buffer_in_merge: int
    """What stays of the sort buffer during the merge."""
    shuffle_limit: int | None

    @property
    def array(self) -> int:
        return self.sort_buffer

    @property
    def buffers(self) -> dict[str, int]:
        return {"sort-buffer": self.array, "shuffle-segments": self.shuffle_limit or 0}
