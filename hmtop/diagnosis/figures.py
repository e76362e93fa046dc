"""What the text and the user say of a JVM's sizes and settings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from hmtop.diagnosis.passage import Passage
from hmtop.diagnosis.sightings import COMMAND, Sighting
from hmtop.diagnosis.suspects import Identity, launched
from hmtop.diagnosis.tables import lowered, tables_of
from hmtop.engines.knowledge import SIZE, Knob, Victim
from hmtop.jvm.flags import numbers
from hmtop.jvm.options import words_of
from hmtop.sizes import parse_size
from hmtop.text import KIB, MIB

_USAGE = rf"({SIZE}) of ({SIZE}) (physical|virtual)"
_OLD_USAGE = r"usage : (\d{1,18})bytes\. limit : (\d{1,18})bytes"
_PROCESS = r"\|- (?:\d+ ){4}\(([^)]{1,20})\) (?:\d+ ){3}(\d{1,12})\b"
_OPTIONS = r"""(?<=")-[^"]{1,2000}(?=")|(?<=')-[^']{1,2000}(?=')|-x[\w:+=./%-]+(?: -x[\w:+=./%-]+)*"""
_PAGE = 4 * KIB
_MAX_COMMANDS = 50


@dataclass
class Figures:
    """Bytes, or None where unknown."""

    heap: int | None = None
    container: int | None = None
    used: int | None = None
    """Of the container."""
    reserved: int | None = None
    reserved_limit: int | None = None
    need: int | None = None
    limit: int | None = None
    """Of whatever the message is about."""
    options: str | None = None
    """The user's own."""
    child: tuple[str, int] | None = None
    """The name and memory of the processes beside the JVM."""


class Stated:
    """Present settings: those given with --conf and -D, then those that the text mentions."""

    def __init__(self, given: Mapping[str, str], whole: Passage) -> None:
        self.given, self.whole = given, whole

    def options(self, knob: Knob) -> str | None:
        return next(self._texts(knob, _OPTIONS), None)

    def amount(self, knob: Knob, least: bool = False) -> float | None:
        """Of several values the largest, so that advice to raise it never lowers it, or else the `least`."""
        found = [amount for text in self._texts(knob, rf"-1\b|{SIZE}") if (amount := amount_of(knob, text))]
        return (min if least else max)(found, default=None)

    def has(self, knob: Knob, value: str) -> bool:
        return any(text.lower() == value.lower() for text in self._texts(knob, r"-?\w+"))

    def _texts(self, knob: Knob, value: str) -> Iterator[str]:
        names = (knob.key, *knob.older, *knob.flags)
        if given := next((self.given[name] for name in names if self.given.get(name, "").strip()), None):
            yield given.strip()
            return
        for name in names:
            pattern = rf"{re.escape(name)}(?<![a-z.]{re.escape(name)})|-d{re.escape(name)}"
            link = r"""(?:</name> ?<value>|[ "':=,(]{1,5})"""
            for match in lowered(rf"(?:{pattern}){link}({value})").finditer(self.whole.low):
                yield " ".join(self.whole.text[match.start(1) : match.end(1)].split())


def amount_of(knob: Knob, text: str | None) -> float | None:
    """Bytes, or a plain number. None where it is unset, unlimited or unreadable."""
    if text and knob.unit == "options":
        return numbers(words_of(text)).get("MaxHeapSize")
    if not text or parse_size(text) is None:
        return None
    if knob.unit in ("count", "ratio"):
        return (parse_size(text, 1000) or 0) / 1000 or None
    return parse_size(text, 1 if knob.unit == "bytes" else MIB) or None


def measure(
    sightings: Sequence[Sighting], identity: Identity, passages: Sequence[Passage], whole: Passage
) -> Figures:
    """From the messages of one failure, the most telling first."""
    figures = Figures()
    for sighting in reversed(sightings[:_MAX_COMMANDS]):
        for name in ("heap", "need", "limit"):
            setattr(figures, name, sighting.sizes.get(name) or getattr(figures, name))
        if sighting.sign.contained:
            _usage(sighting, figures)
    command = next(_commands(sightings, identity, passages, whole), None)
    if command is not None:
        words = [word.strip("'\"") for word in words_of(command)]
        figures.heap = numbers(words).get("MaxHeapSize") or figures.heap
        added = "|".join(table.launcher_flags for table in tables_of(identity.engine) if table.launcher_flags)
        flags = _jvm_flags(words)
        figures.options = " ".join(word for word in flags if not re.match(added, word, re.I))
    return figures


def _usage(sighting: Sighting, figures: Figures) -> None:
    low, start = sighting.passage.low, max(sighting.start - 150, sighting.lead)
    for used, limit, which in lowered(_USAGE).findall(low, start, sighting.end + 300):
        if which == "physical":
            figures.used, figures.container = parse_size(used), parse_size(limit) or None
        else:
            figures.reserved, figures.reserved_limit = parse_size(used), parse_size(limit) or None
    for used, limit in lowered(_OLD_USAGE).findall(low, start, sighting.end + 100):
        figures.used, figures.container = int(used), int(limit) or None
    rows = lowered(_PROCESS).findall(low[sighting.end : sighting.tail + 2000].partition("beyond")[0])
    children = [(int(pages) * _PAGE, name) for name, pages in rows if name not in ("java", "bash")]
    if children:
        figures.child = max(children)[1], sum(held for held, _ in children)


def _commands(
    sightings: Sequence[Sighting], identity: Identity, passages: Sequence[Passage], whole: Passage
) -> Iterator[str]:
    """The command lines of this JVM: those that follow its messages, then any other."""
    for sighting in sightings[:_MAX_COMMANDS]:
        for start, end in sighting.passage.around(COMMAND, sighting.end):
            if sighting.end <= start < sighting.tail:
                yield sighting.passage.text[start:end]
    for passage in dict.fromkeys([*(sighting.passage for sighting in sightings), *passages]):
        for start, end in passage.spans(COMMAND)[:_MAX_COMMANDS]:
            main = _end_of_command(passage.low, start, end)
            if (
                tuple(each.victim.heap.key for each in launched(passage, start, main, whole))
                == identity.heaps
            ):
                yield passage.text[start:main]


def _end_of_command(low: str, start: int, end: int) -> int:
    """Its main class and first arguments. In flattened text, nothing else marks where it ends."""
    main = lowered(r" [a-z]+(?:\.\w+){2,}(?= |$)").search(low, start, end)
    return min(main.end() + 100, end) if main else start


def _jvm_flags(words: list[str]) -> Iterator[str]:
    for word in words:
        if re.fullmatch(r"[a-z]+(?:\.\w+){2,}", word):
            return
        if word.startswith("-") and word not in ("-cp", "-classpath"):
            yield word


def settle(figures: Figures, victim: Victim, stated: Stated) -> Figures:
    """With what the settings add. What a JVM was seen to run with outranks them."""
    heap = figures.heap or stated.amount(victim.heap)
    container = figures.container or (victim.container and stated.amount(victim.container))
    if not container and heap and victim.overhead and (overhead := stated.amount(victim.overhead)):
        container = heap + overhead
    knob = victim.options or victim.heap
    options = stated.options(knob) if knob.unit == "options" else None
    return replace(
        figures,
        heap=int(heap) if heap else None,
        container=int(container) if container else None,
        options=figures.options if options is None else options,
    )
