"""JDK 6 to 8. A collection is a nest of brackets, which other output may break over several lines."""

import re
from datetime import timedelta

from hmtop.events.jvm import GcKind
from hmtop.formats.gclog.entry import (
    DATE,
    SECONDS,
    SIZE,
    Entry,
    Occupancy,
    cause_in,
    change_in,
    combine,
    date,
    number,
)
from hmtop.sizes import parse_size

MAX_ENTRY = 64 * 1024
"""Characters in one collection, with the tenuring tables and class names printed in the midst of it."""

_OPENING = r"\[(?:Full GC|GC)(?=[ \d(\[-]|$)(?! concurrent| Worker| ref-proc)"
_STAMPS = rf"(?:({DATE}): )?(?:(?<![\d.,])({SECONDS}): )?(?:#\d+: )?$"
_YOUNG = ("PSYoungGen", "DefNew", "ParNew", "ASParNew")
_OLD = r"PSOldGen|ParOldGen|Tenured|(?:AS)?CMS(?!-| Perm)"


class LegacyReader:
    def __init__(self) -> None:
        self._stamps = ""
        self._text = ""
        self._depth = 0
        self._awaiting_sizes: Entry | None = None

    def feed(self, line: str) -> Entry | None:
        opening = re.search(_OPENING, line) if "GC" in line else None
        if opening and (not self._text or re.fullmatch(r"[\dT:.,+# -]*", line[: opening.start()])):
            self._stamps, line = line[: opening.start()][-60:], line[opening.start() :]
            self._text, self._depth, self._awaiting_sizes = line, 0, None
        elif self._text:
            self._text = f"{self._text} {line}" if len(self._text) < MAX_ENTRY else ""
        else:
            return self._with_g1_sizes(line) if self._awaiting_sizes else None
        if not self._text or not self._closes(line):
            return None
        groups, self._text = _groups(self._text), ""
        entry = _entry(self._stamps, groups)
        if entry and entry.heap.after is None and groups[0].startswith("GC pause"):
            self._awaiting_sizes = entry
            return None
        return entry

    def _closes(self, line: str) -> bool:
        """Counted as lines come, since a program's output can keep an entry open for thousands of them."""
        for bracket in re.findall(r"[\[\]]", line):
            self._depth += 1 if bracket == "[" else -1
            if not self._depth:
                return True
        return False

    def _with_g1_sizes(self, line: str) -> Entry | None:
        """With details on, G1 prints the sizes some twenty lines below the pause."""
        entry = self._awaiting_sizes
        young, _, heap = line.rpartition("Heap:")
        if not entry or not line.startswith("[") or not (change := change_in(heap)):
            return None
        if not young and not re.match(rf"\[ ?{SIZE}->", line):  # JDK 6 gives the heap alone
            return None
        self._awaiting_sizes = None
        eden, survivors = (change_in(part) for part in young.partition("Survivors:")[::2])
        old = combine(change, combine(eden, survivors), -1) if eden and survivors else Occupancy()
        return entry._replace(heap=change, old=old)


def _groups(text: str) -> list[str]:
    """Each bracket's own text, without that of those inside it, outermost first."""
    groups: list[str] = []
    open_groups: list[int] = []
    for piece in re.split(r"([\[\]])", text)[1:]:
        if piece == "[":
            open_groups.append(len(groups))
            groups.append("")
        elif piece == "]":
            open_groups.pop()
            if not open_groups:
                break
        else:
            groups[open_groups[-1]] += piece
    return groups


def _entry(stamps: str, groups: list[str]) -> Entry | None:
    head = groups[0]
    pauses = re.findall(rf" ({SECONDS}) secs", head, re.ASCII)
    young = next((change_in(group) for group in groups if group.startswith(_YOUNG)), None)
    old = next((change_in(group) for group in groups if re.match(_OLD, group)), None)
    heap = change_in(head)
    kind = _kind(groups, collected_old=old is not None, changed=heap is not None)
    if not pauses or not kind:
        return None
    if kind == "remark" and not heap:
        heap = _occupancy(head)
        old = next((_occupancy(group) for group in groups if "CMS-remark" in group), None)
    if heap and young and not old:
        old = combine(heap, young, -1)
    pause = number(pauses[-1])
    match = re.search(_STAMPS, stamps, re.ASCII)
    began = date(match[1]) if match and match[1] else None
    uptime = number(match[2]) + pause if match and match[2] else None
    return Entry(
        kind,
        uptime,
        began and began + timedelta(seconds=pause),
        pause,
        cause_in(head),
        heap or Occupancy(),
        old or Occupancy(),
    )


def _kind(groups: list[str], collected_old: bool, changed: bool) -> GcKind | None:
    head = groups[0]
    # A young collection whose promotion fails goes on to collect Old without saying "Full".
    if head.startswith("Full") or collected_old:
        return "full" if changed else None
    if head.startswith(("GC remark", "GC cleanup", "GC (CMS Final")) or any(
        "CMS-remark" in g for g in groups
    ):
        return "remark"
    if head.startswith("GC pause"):
        return "mixed" if "(mixed)" in head or "(partial)" in head else "young"
    return "young" if changed else None


def _occupancy(text: str) -> Occupancy | None:
    match = re.search(rf" ({SIZE})\(({SIZE})\)", text, re.ASCII)
    return match and Occupancy(parse_size(match[1]), parse_size(match[1]), parse_size(match[2]))
