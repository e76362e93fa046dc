"""One pass over a file with every parser. Names mean little: stdout may hold a GC log and an error."""

import math
import re
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from hmtop.engines import registry
from hmtop.errors import HmtopError
from hmtop.events.jvm import Collection, Sample
from hmtop.formats.gclog import GcLogParser
from hmtop.formats.jstat import JstatParser
from hmtop.formats.launcher import Launcher
from hmtop.formats.logs import log_lines
from hmtop.formats.tasklog.log4j import ENTRY, epoch
from hmtop.formats.tasklog.parser import Said, TaskLogParser
from hmtop.formats.yarnlogs import YarnLogSplitter
from hmtop.inputs.source import Source
from hmtop.text import GIB
from hmtop.trace.importing.hints import Content

MAX_BYTES = 4 * GIB
MAX_EVENTS = 2_000_000
"""From one log: three weeks of jstat at a row a second."""
EARLIEST_DATE = 9e8
"""Times below this are uptimes."""
_STEP_BACK = 5.0
"""Seconds by which a concurrent collection may be logged out of order."""


class Scan:
    """What one file holds. Its events belong to no JVM yet, and keep the file's own times."""

    def __init__(self, name: str, modified: float | None, container: str = "", host: str = "") -> None:
        self.name = name
        self.modified = modified
        self.uploaded = bool(container)
        """Whether it is part of the output of `yarn logs`."""
        self.launcher = Launcher(host, container)
        self.readers = {
            engine: engine.log_reader(engine.name, Path(name).name) for engine in registry.ENGINES
        }
        """Until its JVM is known, an engine's facts bear that engine's name."""
        self.log = TaskLogParser("", list(self.readers.values()), registry.RELAYS, 0, registry.guard_in)
        self.gc = GcLogParser("", started=0)
        self.jstat = JstatParser("")
        self.facts: list[Said] = []
        """Dated by the wall clock as if it were UTC, or else by an uptime, or infinity for "last"."""
        self.collections: list[Collection] = []
        self.samples: list[Sample] = []
        """An uptime is NaN where the row has no timestamp."""
        self.jstat_began: float | None = None
        """From a line of `date +%s` above the rows."""
        self.cut_rows = 0
        self.span: tuple[float, float] | None = None
        """The first and last timestamps, read as if they were UTC."""
        self._first_stamp = ""
        self._uptime = math.inf

    def feed(self, line: str, number: int) -> None:
        self.facts += self.log.feed(line, self._uptime)
        if ENTRY.match(line):
            self._first_stamp = self._first_stamp or self.log.stamp
        elif line.startswith(("export ", "exec ")):
            self.launcher.feed(line)
        else:
            self._read_collections(line, number)
            self._read_row(line, number)

    def finish(self) -> None:
        self.facts += self.log.flush()
        first, last = (epoch(stamp, 0) if stamp else None for stamp in (self._first_stamp, self.log.stamp))
        self.span = None if first is None or last is None else (first, last)

    def holds(self) -> set[Content]:
        found: dict[Content, object] = {
            "jstat": self.samples or self.jstat.geometry.xmx,
            "gc-log": self.collections or self.gc.header.heap.collector or self.gc.header.flags,
            "syslog": self.facts or any(map(self.said, ("kind", "hadoop", "role"))),
        }
        return {content for content, evidence in found.items() if evidence}

    def said(self, field: str) -> Any:
        """What the first engine to have found that field of a LogReader found."""
        return next(filter(None, (getattr(reader, field) for reader in self.readers.values())), None)

    def java(self) -> str:
        return self.said("java") or self.gc.header.java

    def last_uptime(self) -> float:
        """Of the readings that have one."""
        times = [sample.uptime for sample in self.samples[-1:]] + [c.uptime for c in self.collections[-1:]]
        return max((uptime for uptime in times if uptime < EARLIEST_DATE), default=0)

    def size(self) -> int:
        return len(self.facts) + len(self.collections) + len(self.samples)

    def _read_collections(self, line: str, number: int) -> None:
        for collection in self.gc.feed(line, now=0):
            if self.gc.clock == "uptime":
                if self.collections and collection.uptime < self.collections[-1].uptime - _STEP_BACK:
                    raise self._second_jvm(number, "the uptime")
                self._uptime = collection.uptime
            self.collections.append(collection)

    def _read_row(self, line: str, number: int) -> None:
        if sample := self.jstat.feed(line, 0, None):
            if self.samples and (sample.young_count or 0) < (self.samples[-1].young_count or 0):
                raise self._second_jvm(number, "the count of collections")
            self.samples.append(sample if self.jstat.timestamp is not None else _untimed(sample))
        elif not self.samples and re.fullmatch(r"1\d{9}(\.\d{1,9})?", line.strip(), re.ASCII):
            self.jstat_began = float(line) + (0 if "." in line else 0.5)
        elif "OU" in self.jstat.columns and re.match(r"\s*[\d.,]{1,20}[\s;]+[\d.,-]{1,20}[\s;]", line):
            self.cut_rows += 1

    def _second_jvm(self, number: int, what: str) -> HmtopError:
        cause = f"{what} goes back at line {number}, so a second JVM starts there"
        return HmtopError(self.name, cause, "Split the file there and import each part")


def _untimed(sample: Sample) -> Sample:
    return replace(sample, uptime=math.nan)


def scan_file(file: Source) -> list[Scan]:
    """The file's own scan, then one for each file of each container if it is the output of `yarn logs`."""
    splitter, section = YarnLogSplitter(), None
    scan = Scan(file.name, None)
    scans = {("", ""): scan}
    for number, line in enumerate(log_lines(file, MAX_BYTES), 1):
        if not splitter.feed(line):
            continue
        if splitter.section is not section and (section := splitter.section):
            new = Scan(
                f"{file.name}: {section.container}/{section.name}", None, section.container, section.host
            )
            scan = scans.setdefault((section.container, section.name), new)
            scan.modified = section.modified
        scan.feed(line, number)
        if scan.size() > MAX_EVENTS:
            raise HmtopError(
                file.name, f"more than {MAX_EVENTS:,} readings", "Cut it down to the part you need"
            )
    scans["", ""].modified = file.modified
    for scan in scans.values():
        scan.finish()
    return list(scans.values())
