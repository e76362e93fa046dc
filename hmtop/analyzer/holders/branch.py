"""The tree that holders are chosen from, whether a dump or samples gave it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from hmtop.analyzer.holders.ranks import Rank, purpose_of, rank_of, standing
from hmtop.events.holders import HolderKind
from hmtop.jvm.packages import JDK_PACKAGES
from hmtop.model.holder_names import BASELINE, FieldRole


class Place(NamedTuple):
    """Where a reference is kept."""

    name: str
    kind: HolderKind
    rank: Rank = Rank.NONE
    part: str = BASELINE
    purpose: FieldRole | None = None


def field_place(owner: str, name: str, kind: HolderKind) -> Place:
    rank, part = standing(owner)
    if not rank and not owner.startswith(JDK_PACKAGES):
        rank = Rank.ENGINE  # a library's static, with no caller's field above it
    purpose = purpose_of(f"{owner}.{name}")
    return Place(f"{owner}.{name}", kind, rank, purpose.part if purpose else part, purpose)


class CodeLine(NamedTuple):
    owner: str
    method: str
    source: str
    line: int

    def __str__(self) -> str:
        where = f"{self.source}:{self.line}" if self.line > 0 else self.source
        return f"{self.owner}.{self.method}({where or 'Unknown Source'})"


def local_place(stack: Sequence[CodeLine]) -> Place:
    """What the JDK's frames have in hand is put down to their caller. The stack is innermost first."""
    frame = next((frame for frame in stack if rank_of(frame.owner)), stack[0] if stack else None)
    if frame is None:
        return Place("(a thread's stack)", "root")
    return Place(f"{frame.owner}.{frame.method} (local variable)", "local", *standing(frame.owner))


@dataclass(eq=False)
class Branch:
    """All that is reached through one chain of places."""

    place: Place | None
    """None for the top, and for objects that two branches share."""
    size: int = 0
    heads: int = 1
    """How many objects the place refers to."""
    objects: int = 0
    children: list[Self] = field(default_factory=list)
    via: Self | None = None
    """The branch that refers to it. That is its parent, unless it is shared."""
    is_shared: bool = False
    partner: Self | None = None
    """The other branch that refers to what is shared."""
    number: int = 0

    def way(self) -> Iterator[Self]:
        """From itself to a root."""
        at: Self | None = self
        while at:
            yield at
            at = at.via

    def path(self) -> tuple[str, ...]:
        return tuple(reversed([at.place.name for at in self.way() if at.place]))
