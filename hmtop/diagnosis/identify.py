"""Which JVM a message is about."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from hmtop.diagnosis.catalogue import SOME_TASK, HintWeight, tables
from hmtop.diagnosis.evidence import UNKNOWN, JvmKind
from hmtop.diagnosis.log_text import LogText
from hmtop.diagnosis.matches import ErrorMatch

_DISTANT = 2.5
"""What a clue loses outside the message's own lines. A distant heading still beats a hint nearby."""
_DATA_LIBRARIES = r"hadoop|parquet|iceberg|hudi|delta\.|\bscala\.|apache\.(?:orc|avro|arrow)"
"""A stack in these, with no engine's frame left in it, is most often Spark's."""


class JvmCandidate(NamedTuple):
    engine: str
    jvm: JvmKind


class JvmIdentity(NamedTuple):
    engine: str
    role: str
    suspects: tuple[JvmCandidate, ...]
    """Several where the text does not tell them apart."""
    sure: bool = False
    """The message's own lines name it."""

    @property
    def heaps(self) -> tuple[object, ...]:
        """Two names for one JVM share the setting of its heap."""
        return tuple(suspect.jvm.heap for suspect in self.suspects)


class _Vote(NamedTuple):
    weight: float
    nearness: int
    engine: str
    jvm: str


def identify(match: ErrorMatch, whole: LogText) -> JvmIdentity:
    votes, (own, _, stated) = sorted(_votes(match), reverse=True), match.message.jvm.rpartition(" ")
    strong = (vote.engine for vote in votes if vote.engine and vote.weight >= HintWeight.HEADING - _DISTANT)
    marked = (table.engine for table in tables() if table.marks and whole.holds(table.marks))
    weak = (vote.engine for vote in votes if vote.engine)
    engine = own or match.rule.engine or next(strong, "") or next(marked, "") or next(weak, UNKNOWN)
    contained = match.message.contained
    own_votes = [_Vote(HintWeight.HEADING, 0, engine, stated)] * bool(stated)
    for weight, _, _, name in own_votes + [vote for vote in votes if vote.engine in (engine, "")]:
        contained |= name == SOME_TASK
        suspects = named(engine, name, whole)
        if suspects and (not contained or suspects[0].jvm.container or suspects[0].jvm.overhead):
            return JvmIdentity(engine, suspects[0].jvm.role, suspects, weight >= HintWeight.LIKELY)
    if engine == UNKNOWN and match.stack and not contained:
        likely = _usual("spark", whole) if whole.holds(_DATA_LIBRARIES) else []
        return JvmIdentity(engine, UNKNOWN, (*likely, *named(engine, "jvm", whole)))
    turns = zip_longest(*(_usual(each, whole) for each in (_engines() if engine == UNKNOWN else [engine])))
    suspects = tuple(suspect for turn in turns for suspect in turn if suspect)
    roles = {suspect.jvm.role for suspect in suspects}
    return JvmIdentity(engine, roles.pop() if len(roles) == 1 else UNKNOWN, suspects)


def named(engine: str, name: str, whole: LogText) -> tuple[JvmCandidate, ...]:
    """The JVM of that name. Under an unknown engine, that of each."""
    kinds = (kind for table in tables(engine) for kind in table.kinds)
    if kind := next((kind for kind in kinds if kind.name == name and whole.holds(kind.when)), None):
        return (JvmCandidate(engine, kind),)
    return tuple(each for other in _engines() if engine == UNKNOWN for each in named(other, name, whole))


def _engines() -> list[str]:
    """Those that a text with no engine's words may be of. The others always name themselves."""
    return sorted(table.engine for table in tables() if table.attempts and table.engine)


def _usual(engine: str, whole: LogText) -> list[JvmCandidate]:
    names = dict.fromkeys(kind.name for kind in tables(engine)[0].kinds if kind.usual)
    return [suspect for name in names for suspect in named(engine, name, whole)]


def _votes(match: ErrorMatch) -> Iterator[_Vote]:
    for table in tables():
        for clue in table.clues:
            for start, end in match.log.around(clue.pattern, match.start):
                own = match.lead < end and start < match.tail
                # A heading comes before what it introduces.
                distance = match.start - end if start < match.start else 4 * (start - match.end) * (not own)
                yield _Vote(clue.weight - (0 if own else _DISTANT), -distance, table.engine, clue.jvm)


def launched(log: LogText, start: int, end: int, whole: LogText) -> tuple[JvmCandidate, ...]:
    """The JVM that the command line between these positions starts."""
    found = [
        (clue.weight, table.engine, clue.jvm)
        for table in tables()
        for clue in table.clues
        if table.engine and any(start <= at < end for at, _ in log.around(clue.pattern, start))
    ]
    return named(*max(found)[1:], whole) if found else ()
