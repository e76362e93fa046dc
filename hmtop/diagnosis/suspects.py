"""Which JVM a message is about."""

from collections.abc import Iterator
from typing import NamedTuple

from hmtop.diagnosis.passage import Passage
from hmtop.diagnosis.sightings import Sighting
from hmtop.diagnosis.tables import TABLES, UNKNOWN, tables_of
from hmtop.engines.knowledge import SOME_TASK, Victim, Weight

_DISTANT = 2.5
"""What a clue loses outside the message's own lines. A distant heading still beats a hint nearby."""


class Suspect(NamedTuple):
    engine: str
    victim: Victim


class Identity(NamedTuple):
    engine: str
    role: str
    suspects: tuple[Suspect, ...]
    """Several where the text does not tell them apart."""

    @property
    def heaps(self) -> tuple[str, ...]:
        """Two names for one JVM share the setting of its heap."""
        return tuple(suspect.victim.heap.key for suspect in self.suspects)


class _Vote(NamedTuple):
    weight: float
    nearness: int
    engine: str
    victim: str


def identify(sighting: Sighting, whole: Passage) -> Identity:
    votes = sorted(_votes(sighting), reverse=True)
    strong = (vote.engine for vote in votes if vote.engine and vote.weight >= Weight.HEADING - _DISTANT)
    marked = (table.engine for table in TABLES if table.marks and whole.holds(table.marks))
    weak = (vote.engine for vote in votes if vote.engine)
    engine = sighting.engine or next(strong, "") or next(marked, "") or next(weak, UNKNOWN)
    names = [
        *filter(None, [sighting.sign.victim]),
        *(vote.victim for vote in votes if vote.engine in (engine, "")),
    ]
    contained = sighting.sign.contained
    for name in names:
        contained |= name == SOME_TASK
        suspects = named(engine, name, whole)
        if suspects and (not contained or _contained(suspects[0].victim)):
            return Identity(engine, suspects[0].victim.role, suspects)
    if engine == UNKNOWN and sighting.stack and not contained:
        return Identity(engine, UNKNOWN, named(engine, "jvm", whole))
    return _anyone(engine, whole)


def known(engine: str, kind: str, whole: Passage) -> Identity | None:
    """Of a task that was watched. Where its kind is no JVM's name, it is the engine's usual one."""
    if not any(table.engine == engine for table in TABLES if table.engine):
        return None
    suspects = named(engine, kind, whole) or _anyone(engine, whole).suspects[:1]
    return Identity(engine, suspects[0].victim.role, suspects) if suspects else None


def named(engine: str, name: str, whole: Passage) -> tuple[Suspect, ...]:
    """The JVM of that name. Under an unknown engine, that of each."""
    fitting = (
        Suspect(engine, victim)
        for table in tables_of(engine)
        for victim in table.victims
        if victim.name == name and whole.holds(victim.when)
    )
    if suspect := next(fitting, None):
        return (suspect,)
    return (
        tuple(each for other in _engines() for each in named(other, name, whole)) if engine == UNKNOWN else ()
    )


def _engines() -> list[str]:
    return sorted(table.engine for table in TABLES if table.engine)


def _anyone(engine: str, whole: Passage) -> Identity:
    suspects: list[Suspect] = []
    for each in _engines() if engine == UNKNOWN else [engine]:
        names = dict.fromkeys(victim.name for victim in tables_of(each)[0].victims if victim.usual)
        suspects += (suspect for name in names for suspect in named(each, name, whole))
    roles = {suspect.victim.role for suspect in suspects}
    return Identity(engine, roles.pop() if len(roles) == 1 else UNKNOWN, tuple(suspects))


def _contained(victim: Victim) -> bool:
    return bool(victim.container or victim.overhead)


def _votes(sighting: Sighting) -> Iterator[_Vote]:
    for table in TABLES:
        for clue in table.clues:
            for start, end in sighting.passage.around(clue.pattern, sighting.start):
                own = sighting.lead < end and start < sighting.tail
                # A heading comes before what it introduces.
                distance = (
                    sighting.start - end
                    if start < sighting.start
                    else 0
                    if own
                    else 4 * (start - sighting.end)
                )
                yield _Vote(clue.weight - (0 if own else _DISTANT), -distance, table.engine, clue.victim)


def launched(passage: Passage, start: int, end: int, whole: Passage) -> tuple[Suspect, ...]:
    """The JVM that the command line between these positions starts."""
    found = [
        (clue.weight, table.engine, clue.victim)
        for table in TABLES
        for clue in table.clues
        if table.engine and any(start <= at < end for at, _ in passage.around(clue.pattern, start))
    ]
    return named(*max(found)[1:], whole) if found else ()
