"""What the monitor has read of a task that was flagged or failed, for its diagnosis."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hmtop.events.jvm import LogFact
from hmtop.events.python import PythonGrowth
from hmtop.model.history_row import HistoryRow
from hmtop.model.holdings import Plan
from hmtop.model.views import Alert


class Peer(NamedTuple):
    """A task of the same job and kind."""

    key: str
    phase: str | None
    fine: bool
    fetched: int


class ProjectedNeed(NamedTuple):
    """What a JVM that died would have held at the end of its input, at its rate. 0: unknown."""

    live: int = 0
    outside: int = 0


class Readings(NamedTuple):
    own: Peer
    peers: Sequence[Peer]
    """The others that were measured."""
    alerts: Mapping[str, Alert]
    fatal: LogFact | None
    plan: Plan
    """When it was first flagged."""
    course: Sequence[HistoryRow]
    """Evenly spaced readings of the phase that it was then in."""
    last: HistoryRow
    children: int
    direct: int
    grows_outside: bool
    last_plan: Plan
    started: float
    ending: str | None
    python: PythonGrowth | None = None
    at_end: ProjectedNeed = ProjectedNeed()

    @property
    def frames(self) -> str:
        return "\n".join(self.fatal.frames) if self.fatal else ""

    @property
    def excess(self) -> bool:
        """It was flagged for holding more than predicted."""
        return bool(self.alerts.keys() & {"over-resident", "growing"})

    @property
    def most_held(self) -> int:
        return int(max((min(row.after_gc, row.live_high) for row in self.course), default=0))

    @property
    def committed(self) -> int:
        return int(max(self.last.new_committed, 0) + max(self.last.old_committed, 0))
