"""One Python process: its share of memory, and each rise of that."""

import contextlib
import mmap
import os
import re
import time
from typing import Callable, NamedTuple

from . import BARE
from .growth import Growth
from .interpreter import UNREADABLE, Interpreter, Stack
from .symbols import Read

LARGE = 48 << 20
"""A smaller rise is not worth a reading of the stack."""
_STEP = 2 << 20
_PAGE = mmap.PAGESIZE
_KEPT_ENOUGH = 5
_TRIES, _TRY_SECONDS = 12, 0.0005
_PSS_SHARE = 0.001
"""Of a core. For PSS the kernel walks every page, so between two readings it is taken to move with RSS."""

Lend = Callable[[int, int, int], bytes]
"""A `Read` by someone who may, with the PID first."""


class Stat(NamedTuple):
    name: str
    running: bool
    parent: int
    faults: int
    resident: int


def cpu_time() -> float:
    return time.clock_gettime(time.CLOCK_THREAD_CPUTIME_ID)


def text_of(pid: int, name: str) -> str:
    """Empty if it cannot be read."""
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            return file.read().decode("utf-8", "replace")
    except OSError:
        return ""


def stat_of(data: str) -> Stat:
    head, _, tail = data.rpartition(") ")
    fields = tail.split(" ", 22)
    if len(fields) < 22 or fields[21] == "0":  # one that exits gives up its pages first
        raise ProcessLookupError
    return Stat(
        head.partition("(")[2], fields[0] == "R", int(fields[1]), int(fields[7]), int(fields[21]) * _PAGE
    )


class PythonProcess:
    """Raises OSError once the process is gone, as does `poll`."""

    def __init__(self, pid: int, role: str, lend: "Lend | None") -> None:
        """`role` is `driver`, `daemon` or `worker`."""
        self.pid, self.role, self._lend = pid, role, lend
        # A descriptor stays with its process, so a reused PID reads as an exit.
        self._files = {"stat": os.open(f"/proc/{pid}/stat", os.O_RDONLY)}
        try:
            self.stat = self._stat()
        except OSError:
            self.close()
            raise
        with contextlib.suppress(OSError):
            self._files["io"] = os.open(f"/proc/{pid}/io", os.O_RDONLY)
        self.shared, self.pss_due = 0, 0.0
        """RSS less PSS, and when to read that again."""
        self.base = min(self.stat.resident, BARE)
        self.growth = Growth(self.stat.resident)
        self._read_before, self._written_before = self._io()
        self._interpreter: Interpreter | None = None
        self._opened = False

    @property
    def pss(self) -> int:
        return max(self.stat.resident - self.shared, 0)

    @property
    def large(self) -> bool:
        return self.growth.peak - self.base >= LARGE

    def _stat(self) -> Stat:
        return stat_of(os.pread(self._files["stat"], 1024, 0).decode("latin-1"))

    def _io(self) -> "tuple[int, int]":
        """The bytes that it has read and written. A worker's socket counts."""
        fields = os.pread(self._files["io"], 128, 0).split() if "io" in self._files else ()
        return (int(fields[1]), int(fields[3])) if fields else (0, 0)

    def _memory(self) -> Read:
        """Under Yama only an ancestor may read it, which the JVM is."""
        lend, pid = self._lend, self.pid
        try:
            file = self._files["mem"] = os.open(f"/proc/{pid}/mem", os.O_RDONLY)
        except PermissionError:
            if not lend:
                raise
            return lambda address, length: lend(pid, address, length)
        return lambda address, length: os.pread(file, length, address)

    def _stack(self) -> "Stack | None":
        with contextlib.suppress(*UNREADABLE):
            if not self._opened:
                self._opened = True
                self._interpreter = Interpreter(self._memory(), text_of(self.pid, "maps"))
            return self._interpreter.stack() if self._interpreter else None
        return None

    def _takes_pages(self) -> bool:
        """Waits a moment for that, since the line that allocates may be a small part of its time."""
        now = self._stat()
        for _ in range(_TRIES):
            time.sleep(_TRY_SECONDS)
            before, now = now, self._stat()
            if now.running and now.faults > before.faults and now.resident > before.resident:
                return True
        return False

    def _reads_a_file(self) -> bool:
        with contextlib.suppress(OSError):
            for link in os.scandir(f"/proc/{self.pid}/fd"):
                to_read = not link.stat(follow_symlinks=False).st_mode & 0o200
                if to_read and re.match("/(?!dev/[nuz]|proc/|sys/)", os.readlink(link.path)):
                    return True
        return False

    def _measure_sharing(self, now: float) -> None:
        began = cpu_time()
        maps = text_of(self.pid, "smaps_rollup") or text_of(self.pid, "smaps")  # before Linux 4.14
        rss, pss = (sum(map(int, re.findall(name + r": +(\d+)", maps))) for name in ("\nRss", "\nPss"))
        self.shared, self.pss_due = (rss - pss) << 10, now + max((cpu_time() - began) / _PSS_SHARE, 0.5)

    def poll(self, now: float, may_look: bool) -> Growth:
        """The rise that it is in, or that has just ended. `may_look`: there is time to read its stack."""
        before, self.stat, growth = self.stat, self._stat(), self.growth
        resident = self.stat.resident
        if now >= self.pss_due:
            self._measure_sharing(now)
        self.base, growth.peak = min(self.base, resident), max(growth.peak, resident)
        if 2 * resident < self.base + growth.peak - _STEP:
            written = self._io()[1]
            growth.ended, growth.figures["sent"] = "freed", written - self._written_before
            self.growth, self._written_before = Growth(resident), written
        elif resident - growth.explained >= _STEP and self.role != "daemon":
            if may_look and resident - self.base >= LARGE / 4:
                self._rose(growth)
        else:
            self._read_before = self._io()[0]
            steady = abs(resident - before.resident) < (resident - self.base) / 20
            curious = (steady and growth.figures["kept"] < _KEPT_ENOUGH) or not growth.site
            if may_look and self.large and curious:
                growth.stayed((self.role == "worker" and self._stack()) or Stack(), steady)
        return growth

    def _rose(self, growth: Growth) -> None:
        caught = self.large and self._takes_pages()
        stack, read = self._stack(), self._io()[0]
        received, self._read_before = read - self._read_before, read
        if stack and stack.starting:
            self.base += growth.peak - growth.explained
            growth.explained = growth.peak
        elif stack:
            growth.rose(stack, caught, received, bool(received) and self._reads_a_file())

    def close(self) -> None:
        while self._files:
            os.close(self._files.popitem()[1])
