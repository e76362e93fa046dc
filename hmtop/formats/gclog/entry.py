"""What both families of GC log say about a collection, and how they write numbers."""

import re
from datetime import datetime
from typing import NamedTuple

from hmtop.events.jvm import GcKind
from hmtop.sizes import parse_size

# The decimal mark follows the JVM's locale.
SECONDS = r"\d{1,8}[.,]\d{1,9}"
NUMBER = r"\d{1,15}(?:[.,]\d{1,9})?"
SIZE = rf"{NUMBER} ?[BKMGT]"
DATE = r"2[01]\d\d-\d\d-\d\dT\d\d:\d\d:\d\d[.,]\d{3}[+-]\d{4}"


# Parenthesised words that say which step a pause is, not why it happened.
_STEPS = ("Normal", "Concurrent Start", "Concurrent End", "Prepare Mixed", "Mixed", "young", "mixed")
_MORE_STEPS = ("initial-mark", "partial", "to-space", "unload classes", "Young", "Old", "Global")


class Occupancy(NamedTuple):
    before: int | None = None
    after: int | None = None
    committed: int | None = None


class Entry(NamedTuple):
    """`uptime` and `date` are when the collection ended, if the log says."""

    kind: GcKind
    uptime: float | None
    date: datetime | None
    pause: float = 0.0
    cause: str | None = None
    heap: Occupancy = Occupancy()
    old: Occupancy = Occupancy()
    live: int | None = None


def number(text: str) -> float:
    return float(text.replace(",", "."))


def date(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def change_in(text: str) -> Occupancy | None:
    """The first `before->after(committed)`. ZGC gives a percentage instead, and some lines two sizes."""
    pattern = rf"(?<![\d.])({SIZE})(?:\([^()]{{1,20}}\))?->({SIZE})(?:\(({SIZE})\))?"
    match = re.search(pattern, text, re.ASCII)
    return match and Occupancy(*(parse_size(size) if size else None for size in match.groups()))


def combine(first: Occupancy, second: Occupancy, sign: int = 1) -> Occupancy:
    pairs = zip(first, second, strict=True)
    return Occupancy(*(None if a is None or b is None else max(a + sign * b, 0) for a, b in pairs))


def cause_in(text: str) -> str | None:
    causes = re.findall(r"\((System\.gc\(\)|[A-Za-z][\w -]{2,40})\)", text, re.ASCII)
    return next((cause for cause in causes if not cause.startswith(_STEPS + _MORE_STEPS)), None)
