"""The tables that `jstat -gc` and `jstat -gccapacity` print, from JDK 6 to 25 and in any locale.

jstat's columns do not tell Serial from Parallel, nor either from CMS on JDK 8 and earlier. Add the GC log or
job.xml for a CMS task, because its `FGC` column also counts concurrent cycles.
"""

import re

from msgspec.structs import replace

from hmtop.events.jvm import Collector, Geometry, Sample, Source
from hmtop.text import KIB

MAX_LINE = 1000
"""Characters in a row. The widest table has about 250."""

_LONGEST_UPTIME = 5e8
_TIMES = ("TIMESTAMP", "YGCT", "FGCT", "CGCT")
_SEPARATORS = re.compile(r"[\s;]+")
_CELL = re.compile(r"-|\d{1,12}(?:[.,]\d{1,9})?", re.ASCII)

Cells = dict[str, float | None]


class JstatParser:
    """Headers may repeat or change, and lines that belong to no table (prompts, prose) are passed over."""

    def __init__(self, jvm: str, source: Source = "jstat") -> None:
        self.columns: list[str] = []
        """Of the current table, in upper case."""
        self.geometry = Geometry()
        """As far as the rows show it. Only `-gccapacity` has the maxima."""
        self.timestamp: float | None = None
        """The last row's `-t` column."""
        self._jvm = jvm
        self._source: Source = source

    def feed(self, line: str, t: float, uptime: float | None = None) -> Sample | None:
        """The sample in a row of `-gc`. Its uptime is the given one, else the row's own, else 0."""
        cells = cells_of(line)
        if is_header(cells):
            self.columns = cells
        elif cells and len(cells) == len(self.columns) and all(map(_CELL.fullmatch, cells)):
            row = {name: _number(cell) for name, cell in zip(self.columns, cells, strict=True)}
            return self._read(row, t, uptime)
        return None

    def _read(self, row: Cells, t: float, uptime: float | None) -> Sample | None:
        longest = max(row.get(name) or 0 for name in _TIMES)
        if not row.keys() >= {"S0C", "OC", "FGC"} or longest > _LONGEST_UPTIME:
            return None
        if (collector := _collector(row)) != self.geometry.collector:
            self.geometry = replace(self.geometry, collector=collector)
        if "OU" not in row:
            self.geometry = _with_maxima(self.geometry, row)
            return None
        self.timestamp = row.get("TIMESTAMP")
        return self._sample(row, t, (self.timestamp or 0.0) if uptime is None else uptime)

    def _sample(self, row: Cells, t: float, uptime: float) -> Sample:
        return Sample(
            t,
            self._jvm,
            uptime,
            self._source,
            eden_used=_bytes(row, "EU"),
            survivor_used=_bytes(row, "S0U", "S1U"),
            old_used=_bytes(row, "OU"),
            eden_committed=_bytes(row, "EC"),
            survivor_committed=_bytes(row, "S0C", "S1C"),
            old_committed=_bytes(row, "OC"),
            young_count=_count(row, "YGC"),
            young_time=row.get("YGCT"),
            full_count=_count(row, "FGC"),
            full_time=row.get("FGCT"),
            concurrent_count=_count(row, "CGC"),
            concurrent_time=row.get("CGCT"),
            metaspace=_bytes(row, "MU", "PU"),
        )


def cells_of(line: str) -> list[str]:
    return _SEPARATORS.split(line.strip("; \t\r\n").upper()) if len(line) <= MAX_LINE else []


def is_header(cells: list[str]) -> bool:
    """Every table about the heap counts young collections and starts with a column's name."""
    return "YGC" in cells and len(cells) > 4 and all(cell.isalnum() for cell in cells)


def _number(cell: str) -> float | None:
    return None if cell == "-" else float(cell.replace(",", "."))


def _count(row: Cells, name: str) -> int | None:
    value = row.get(name)
    return None if value is None else int(value)


def _bytes(row: Cells, *names: str) -> int | None:
    known = [value for name in names if (value := row.get(name)) is not None]
    return round(sum(known) * KIB) if known else None


def _with_maxima(known: Geometry, row: Cells) -> Geometry:
    new, old = _bytes(row, "NGCMX") or None, _bytes(row, "OGCMX") or None
    if old is None:
        return known
    overlapping = new is None or known.collector in ("g1", "zgc")  # each may take the whole heap
    return replace(known, xmx=old if overlapping else old + (new or 0), new_max=new, old_max=old)


def _collector(row: Cells) -> Collector | None:
    """By the counters that each lacks. Serial and Parallel look alike, and so does CMS before JDK 11."""
    if row.get("S0C") is None:
        return "zgc" if row.get("FGC") is None else "shenandoah"
    if row["S0C"] == 0:
        return "g1"
    return None if row.get("CGC") is None else "cms"
