"""One run of a job in a few figures. None may hold a secret."""

from typing import Literal

from msgspec import Struct

from hmtop.model.diagnosis import Diagnosis
from hmtop.text import GIB

Outcome = Literal["succeeded", "partial", "failed", "unfinished"]
"""`partial`: it ended, but was cancelled, lost a JVM or is not all in its log."""


class Demand(Struct, frozen=True, omit_defaults=True, gc=False):
    """The most that the JVMs of one kind took in a run. Sizes are bytes, and 0 where nothing tells."""

    used: int = 0
    """Of the heap, with garbage."""
    live: int = 0
    """What a collection left."""
    managed: int = 0
    """The part of that which the engine would spill or evict."""
    resident: int = 0
    outside: int = 0
    least_heap: int = 0
    least_outside: int = 0
    fixed: bool = False
    """Old has a fixed share of the heap."""
    obstacle: str = ""
    """Why it should stay as it is, whatever its heap held."""
    doubt: str = ""
    """Why these figures do not bound its peak."""


class Usage(Struct, frozen=True, gc=False):
    heap: int
    reserved: int
    """The container, or the heap where there is none."""
    seconds: float
    """Of all these JVMs together. 0 for a client, which takes nothing from the cluster."""
    demand: Demand
    launch: bytes
    """The `Jvm` and `Attempt` of the largest, packed. Most runs' are never unpacked."""

    @property
    def gb_hours(self) -> float:
        return self.reserved / GIB * self.seconds / 3600


class Run(Struct, omit_defaults=True, gc=False):
    engine: str
    id: str = ""
    name: str = ""
    user: str = ""
    program: str = ""
    """Its script or main class."""
    start: float = 0
    end: float = 0
    outcome: Outcome = "unfinished"
    lost: bool = False
    """A JVM was killed or fell silent, and nothing says why."""
    input_bytes: int = 0
    plan: frozenset[int] = frozenset()
    """Checksums of the names of its operators and tables."""
    gb_hours: float = 0
    usage: dict[str, Usage] = {}
    """By role."""
    failures: tuple[Diagnosis, ...] = ()
    danger: Diagnosis | None = None
    """Of streaming state that grew without bound, or of a JVM at its limit that was not seen to end well."""
    close_call: str = ""
    """What took a JVM to its limit, though it lived."""
    traced: bool = False
    """From a trace, which may hold only one node or one hour of it."""
    private: bool = False
    """Its cures quote JVM options that may be shown, but not stored."""
    log: str = ""

    @property
    def deaths(self) -> list[Diagnosis]:
        return [each for each in self.failures if each.failure not in (None, "none")]


class Summary(Struct, omit_defaults=True, gc=False):
    """Of one log. A trace may hold many runs, and a file that is no log has neither runs nor problems."""

    runs: list[Run] = []
    problems: tuple[str, ...] = ()
    unreachable: bool = False
