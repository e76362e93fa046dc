"""What the model says of one task attempt."""

from typing import Literal

from msgspec import Struct

from hmtop.events.jvm import Geometry

Origin = Literal["override", "log", "job.xml", "jvm", "counters", "profile", "derived", "default", "assumed"]
"""`default`: the job's whole job.xml was read, and does not set it."""


class Usage(Struct, frozen=True):
    resident: int
    peak: int


class PhasePrediction(Struct, frozen=True):
    resident: int
    peak: int
    new: Usage
    old: Usage
    """The generations' resident figures add up to the heap's, with the sort buffer promoted."""
    objects: dict[str, int]
    """What is resident, by the paper's names. They add up to `resident`."""
    temporary: dict[str, int] = {}
    """What is allocated and dropped in the course of the phase, where it is known: tObj, and segments."""
    allowance: int = 0
    """The part of `resident` that Hive's or Pig's settings permit, and that a task need not use."""


class Input(Struct, frozen=True):
    """One value that the prediction rests on."""

    name: str
    value: str
    origin: Origin


class TaskPrediction(Struct, frozen=True):
    phases: dict[str, PhasePrediction]
    heap: Geometry
    """With the gaps filled in."""
    max_heap: int
    """Runtime.maxMemory(), which is less than -Xmx."""
    container: int | None
    virtual_limit: int | None
    """None where the settings turn YARN's check off."""
    baseline: int
    inputs: tuple[Input, ...]
    profile: str | None = None
    """The name of the profile that matched."""
    dataflow: dict[str, int] = {}
    """The counters of the paper's dataflow model, where the task's data is known."""

    guessed: bool = False
    """It rests on a size that nothing confirms, so passing it proves nothing."""
    slack: int = 0
    """What the engine sets aside for user code. The line is at least this far above what is resident."""
    room: int = 0
    """What the settings leave for Python beside the heap, whether or not anything enforces it."""
    allowance: int | None = None
    """What its container would be, where its kind of cluster has none."""
    bound: bool = False
    """What is resident is an upper limit, and no reading."""

    @property
    def buffers(self) -> dict[str, int]:
        """The framework's own, by the cause that each would be."""
        return {"sort-buffer": self.array}

    @property
    def array(self) -> int:
        """See `Holdings.planned_array`."""
        return 0
