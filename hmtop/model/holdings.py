"""What an engine holds in a heap and what it should hold, in terms that need none of its words."""

from typing import Literal, NamedTuple

from msgspec import Struct

from hmtop.model.inputs import TaskInputs
from hmtop.model.prediction import PhasePrediction, TaskPrediction

Stage = Literal["starting", "fetching", "working", "finishing"]
"""What a phase means for the heap. While `starting` or `fetching`, no user code is known to run, and objects
can be there before the log says so. `finishing` is work after an earlier phase's objects were dropped."""


class Holding(NamedTuple):
    name: str
    low: int
    high: int
    flushed: bool = False
    """It is filled and emptied over and over, which leaves garbage of unknown size."""


class Holdings(Struct):
    """Now, as far as the engine can tell. The baseline is not among the parts."""

    phase: str | None = None
    stage: Stage | None = None
    parts: tuple[Holding, ...] = ()
    modelled: bool = False
    baseline: int = 0
    array: int = 0
    """Of the parts, one large array. A collector moves it whole, and may leave a dead copy."""
    planned_array: int = 0
    """The same, whether or not it is there yet."""
    transient: int = 0
    """Of the parts, what comes in pieces that are dropped again."""
    piece: int = 0
    """The largest of those pieces."""
    fetched: int | None = None
    """All such pieces so far. None: no log tells."""
    detail: str = ""
    """Says more than the phase's label, and is shown in its place."""
    measured: bool = False
    """The parts are the framework's own readings, and no bounds."""
    churning: bool = False
    """The framework drops much of what it holds and takes more, which leaves garbage in Old."""
    stored: int | None = None
    """Of the parts, the blocks that are kept from task to task. None: unknown, or it runs only one task."""
    rounds: int = 0
    """How many times all of its running work has been replaced."""
    gathers: bool = False
    """It takes in the results of others' tasks, and drops none until they are all done."""
    low: int = 0
    high: int = 0

    @property
    def flushed(self) -> int:
        return sum(part.high for part in self.parts if part.flushed)

    def __post_init__(self) -> None:
        self.low, self.high = sum(part.low for part in self.parts), sum(part.high for part in self.parts)


class Plan(Struct, frozen=True):
    """What a task is measured against in one stretch of its life."""

    phase: str | None = None
    stage: Stage | None = None
    inputs: TaskInputs | None = None
    prediction: TaskPrediction | None = None
    standard: PhasePrediction | None = None
    """The figures that apply."""
    line: int | None = None
    array: int = 0
    array_in_new: bool = False
    """Its promotion has not been seen."""
    start_up: int = 0
    tolerance: int = 0
    detail: str = ""
    max_heap: int | None = None
    container: int | None = None
