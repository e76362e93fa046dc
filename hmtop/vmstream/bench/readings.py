"""What the kernel says of this process's memory."""

import re
import resource
from pathlib import Path
from typing import NamedTuple

from hmtop.text import KIB

_SIZES = re.compile(rb"^Vm(\w+):\s+(\d+) kB", re.MULTILINE)


class Footprint(NamedTuple):
    committed: int
    highest: int
    virtual: int
    page_tables: int
    page_faults: int


def _read() -> Footprint:
    sizes = {name: int(value) * KIB for name, value in _SIZES.findall(Path("/proc/self/status").read_bytes())}
    usage = resource.getrusage(resource.RUSAGE_SELF)
    rss = sizes[b"RSS"]
    faults = usage.ru_minflt + usage.ru_majflt
    return Footprint(rss, sizes.get(b"HWM", rss), sizes[b"Size"], sizes.get(b"PTE", 0), faults)


class Meter:
    """Readings above the process as it was when this was made."""

    def __init__(self) -> None:
        try:
            Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
            self._marks_highest = True
        except OSError:  # some sandboxes have no such file, which leaves the highest sample
            self._marks_highest = False
        idle = _read()
        self._idle = idle._replace(highest=idle.committed)
        self.peak = self.page_tables = 0

    def zero_faults(self) -> None:
        self._idle = self._idle._replace(page_faults=_read().page_faults)

    def read(self) -> Footprint:
        reading = Footprint(*(max(0, now - idle) for now, idle in zip(_read(), self._idle, strict=True)))
        self.peak = max(self.peak, reading.highest if self._marks_highest else reading.committed)
        self.page_tables = max(self.page_tables, reading.page_tables)
        return reading
