"""A GC log of either family, a line at a time, amid whatever else the JVM prints."""

import re
import time
from typing import Literal

from hmtop.events.jvm import Collection
from hmtop.formats.gclog.entry import Entry
from hmtop.formats.gclog.header import Header
from hmtop.formats.gclog.legacy import LegacyReader
from hmtop.formats.gclog.unified import UnifiedReader

MAX_LINE = 8 * 1024
"""Characters read of one line. The longest list the JVM's flags."""

_DECORATED = re.compile(r"((?:\[[\w:.,+ -]{1,60}\]){1,12} +|(?=GC\())(?:GC\((\d{1,10})\) +)?", re.ASCII)


class GcLogParser:
    def __init__(self, jvm: str, started: float) -> None:
        self.header = Header()
        self.clock: Literal["uptime", "date"] | None = None
        """What dated the last collection. None: the log has no times."""
        self.logged_start: float | None = None
        """When the JVM started, if the log gives both dates and uptimes."""
        self._jvm = jvm
        self._started = started
        self._legacy = LegacyReader()
        self._unified = UnifiedReader()

    def feed(self, line: str, now: float | None = None) -> list[Collection]:
        """`now` dates a collection that the log does not. It defaults to the present."""
        line = line[:MAX_LINE].strip()
        decorated = _DECORATED.match(line)
        if decorated and decorated[2]:
            message = line[decorated.end() :]
            self.header.note_collector(message)
            entry = self._unified.feed(decorated[1], int(decorated[2]), message, self.header.heap.region)
        else:
            self.header.read(line[decorated.end() :] if decorated else line)
            entry = self._legacy.feed(line)
        return [self._collection(entry, now)] if entry else []

    def _collection(self, entry: Entry, now: float | None) -> Collection:
        uptime = self._uptime(entry, now)
        return Collection(
            self._started + uptime,
            self._jvm,
            round(uptime, 6),
            "gc-log",
            entry.kind,
            round(entry.pause, 7),
            entry.cause,
            *entry.heap,
            *entry.old,
            entry.live,
        )

    def _uptime(self, entry: Entry, now: float | None) -> float:
        if entry.uptime is not None:
            self.clock = "uptime"
            if entry.date is not None and self.logged_start is None:
                self.logged_start = entry.date - entry.uptime
            return entry.uptime
        if entry.date is not None:
            self.clock = "date"
            return entry.date - self._started
        self.clock = None
        return (time.time() if now is None else now) - self._started
