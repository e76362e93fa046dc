"""JDK 9 and later. Each line carries its collection's number, and a summary follows the details."""

import re
from datetime import UTC, datetime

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

_SUMMARIES: tuple[tuple[str, GcKind], ...] = (
    ("Pause Young (Mixed)", "mixed"),
    ("Pause Mixed", "mixed"),
    ("Pause Young", "young"),
    ("Pause Initial Mark (G1", "young"),  # JDK 9 and 10
    ("Pause Full", "full"),
    ("Pause Remark", "remark"),
    ("Pause Cleanup", "remark"),
    ("Garbage Collection", "cycle"),
    ("Major Collection", "cycle"),
    ("Minor Collection", "young"),
    # Shenandoah prints sizes only as it frees regions, which it does before it has moved anything too.
    ("Concurrent cleanup", "remark"),
    ("Pause Degenerated GC (Young)", "young"),
    ("Pause Degenerated", "cycle"),
)
_YOUNG = ("PSYoungGen:", "DefNew:", "ParNew:")
_OLD = ("ParOldGen:", "PSOldGen:", "Tenured:", "CMS:")
_EPOCH_MILLIS = 10**12


class UnifiedReader:
    def __init__(self) -> None:
        self._number = -1
        self._last_full = -1
        self._young: Occupancy | None = None
        self._old: Occupancy | None = None
        self._live: int | None = None

    def feed(self, decorations: str, gc_number: int, message: str, region: int | None) -> Entry | None:
        if gc_number != self._number:
            self._number = gc_number
            self._forget_details()
        if message.startswith("Live:"):
            live = re.search(rf" ({SIZE}) \(", message, re.ASCII)
            self._live = parse_size(live[1]) if live else None
        elif "->" not in message:
            return None
        elif message.startswith(_YOUNG):
            self._young = change_in(message)
        elif message.startswith(_OLD):
            self._old = change_in(message)
        elif counts := re.match(
            r"(?:Old|Humongous|Archive) regions: (\d{1,9})->(\d{1,9})", message, re.ASCII
        ):
            if region:
                added = Occupancy(int(counts[1]) * region, int(counts[2]) * region)
                self._old = combine(self._old, added) if self._old else added
        elif message.startswith("Old:") and (swept := change_in(message)):  # CMS
            return Entry("cycle", *times(decorations), old=swept)
        else:
            return self._summary(decorations, message)
        return None

    def _forget_details(self) -> None:
        self._young = self._old = self._live = None

    def _summary(self, decorations: str, message: str) -> Entry | None:
        kind = next((kind for prefix, kind in _SUMMARIES if message.startswith(prefix)), None)
        heap = change_in(message)
        if not kind or not heap:
            return None
        young, old, live = self._young, self._old or Occupancy(), self._live
        self._forget_details()
        if kind == "full":
            self._last_full = self._number
        elif young and self._number == self._last_full - 1:
            return None  # a young collection that turned into the full one just reported
        if young and old.after is not None:
            heap = combine(young, old)  # in KiB, where the summary drops all below a MiB
        else:  # regions are counted whole, however little they hold
            old = Occupancy(*(a and b and min(a, b) for a, b in zip(old, heap, strict=True)))
        took = re.search(rf" ({SECONDS})ms$", message, re.ASCII) if message.startswith("Pause") else None
        pause = number(took[1]) / 1000 if took else 0.0
        return Entry(kind, *times(decorations), pause, cause_in(message), heap, old, live)


def times(decorations: str) -> tuple[float | None, datetime | None]:
    """Uptime and date, from whichever decorators are on."""
    uptime = moment = None
    if match := re.search(DATE, decorations, re.ASCII):
        moment = date(match[0])
    for millis in map(int, re.findall(r"\[(\d{1,11}|1\d{12})ms *\]", decorations, re.ASCII)):
        if millis < _EPOCH_MILLIS:
            uptime = millis / 1000
        else:
            moment = datetime.fromtimestamp(millis / 1000, UTC)
    if match := re.search(rf"\[({SECONDS})s *\]", decorations, re.ASCII):
        uptime = number(match[1])
    return uptime, moment
