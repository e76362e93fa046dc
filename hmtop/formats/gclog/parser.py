"""A GC log of either family, a line at a time, amid whatever else the JVM prints."""

import re
import time
from datetime import tzinfo
from typing import Literal

from hmtop.events.jvm import Collection
from hmtop.formats.gclog.entry import Entry
from hmtop.formats.gclog.legacy import LegacyReader
from hmtop.formats.gclog.preamble import Preamble
from hmtop.formats.gclog.unified import UnifiedReader, times

MAX_LINE = 8 * 1024
"""Characters read of one line. The longest list the JVM's flags."""

_DECORATED = re.compile(r"((?:\[[\w:.,+-]{1,60} {0,40}\]){1,12} +|(?=GC\())(?:GC\((\d{1,10})\) +)?", re.ASCII)


class GcLogParser:
    def __init__(self, jvm: str, started: float) -> None:
        self.header = Preamble()
        self.clock: Literal["uptime", "date"] | None = None
        """What dated the last collection. None: the log has no times."""
        self.logged_start: float | None = None
        """When the JVM started, if the log gives both dates and uptimes."""
        self.zone: tzinfo | None = None
        """Of its dates."""
        self.exit_uptime: float | None = None
        self._jvm = jvm
        self._started = started
        self._legacy = LegacyReader()
        self._unified = UnifiedReader()

    def feed(self, line: str, now: float | None = None) -> list[Collection]:
        """`now` dates a collection that the log does not. It defaults to the present."""
        line = line[:MAX_LINE].strip()
        decorated = _DECORATED.match(line)
        if decorated:
            entry = self._read_unified(decorated[1], decorated[2], line[decorated.end() :])
        else:
            self.header.read_legacy(line)
            entry = self._legacy.feed(line)
        return [self._collection(entry, now)] if entry else []

    def _read_unified(self, decorations: str, gc_number: str | None, message: str) -> Entry | None:
        if gc_number is None:
            self.header.read_unified(message)
            if message == "Heap" and "exit" in decorations:
                self.exit_uptime = times(decorations)[0]
            return None
        self.header.note_collector(message)
        if message.startswith("Max Capacity"):  # ZGC in JDK 11 says it nowhere else
            self.header.read_limits(message)
        return self._unified.feed(decorations, int(gc_number), message, self.header.heap.region)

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
        if entry.date is not None:
            self.zone = entry.date.tzinfo
        if entry.uptime is not None:
            self.clock = "uptime"
            if entry.date is not None and self.logged_start is None:
                self.logged_start = entry.date.timestamp() - entry.uptime
            return entry.uptime
        if entry.date is not None:
            self.clock = "date"
            return entry.date.timestamp() - self._started
        self.clock = None
        return (time.time() if now is None else now) - self._started
