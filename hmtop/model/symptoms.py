"""What is known of a flagged task, for its diagnosis."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hmtop.events.jvm import LogFact
from hmtop.model.holdings import Plan
from hmtop.model.moment import Moment
from hmtop.model.views import Alert


class Peer(NamedTuple):
    """A task of the same job and kind."""

    key: str
    phase: str | None
    fine: bool
    fetched: int


class Symptoms(NamedTuple):
    own: Peer
    peers: Sequence[Peer]
    """Those that were measured, itself included."""
    alerts: Mapping[str, Alert]
    fatal: LogFact | None
    plan: Plan
    """When it was first flagged."""
    course: Sequence[Moment]
    """Evenly spaced readings of the phase that it was then in."""
    last: Moment
    outside: Mapping[str, int | None]
    """What is known to lie outside the heap."""
    grows_outside: bool
    last_plan: Plan
    started: float
    running: bool

    @property
    def frames(self) -> str:
        return "\n".join(self.fatal.frames) if self.fatal else ""
