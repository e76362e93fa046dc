"""The Python processes of one JVM: their memory together, and the largest rise of any."""

import contextlib
import os
import re
import time
from typing import Iterable

from .growth import Growth
from .process import LARGE, Lend, PythonProcess, cpu_time, stat_of, text_of

_PERIOD, _DRIVERS_PERIOD = 0.05, 0.2
"""Seconds between polls. A gigabyte takes a few tenths of a second to fill."""
_SHARE, _CREDIT = 0.008, 0.15
"""Stacks are read while all this has taken less than that share of a core a worker, and so many seconds."""
_RIVAL = 1.05
"""A later rise takes the place of the largest once it is this much larger."""
_MOST_PROCESSES, _MOST_GENERATIONS = 256, 16


def _is_python(pid: int, name: str) -> bool:
    with contextlib.suppress(OSError):
        name = os.readlink(f"/proc/{pid}/exe").rpartition("/")[2]
    return bool(re.match(r"(?:platform-)?(?:python|pypy)", name))


class WorkerGroup:
    def __init__(self, jvm: int, lend: "Lend | None" = None) -> None:
        self._jvm, self._lend = jvm, lend
        self.members: dict[int, PythonProcess] = {}
        self.total = 0
        """Their PSS at the last poll."""
        self.largest: dict[str, object] = {}
        """The fields of a `python` record."""
        self._growth: Growth | None = None
        self._peak = 0
        self._credit, self._polled = _CREDIT, time.monotonic()

    @property
    def period(self) -> float:
        return _DRIVERS_PERIOD if all(each.role == "driver" for each in self.members.values()) else _PERIOD

    def _role(self, pid: int) -> str:
        """Empty for a process that is not Python, or is another JVM's."""
        stat, jvm = stat_of(text_of(pid, "stat")), stat_of(text_of(self._jvm, "stat"))
        if pid == os.getpid() or not _is_python(pid, stat.name):
            return ""
        if pid == jvm.parent:
            return "driver" * ("pyspark-shell" in text_of(self._jvm, "cmdline"))
        command, ancestor = text_of(pid, "cmdline"), stat.parent
        for _ in range(_MOST_GENERATIONS):
            if ancestor == self._jvm:
                if "PYSPARK_GATEWAY_PORT=" in text_of(pid, "environ") and "\0-m\0" not in command:
                    return "driver"
                return "daemon" if "daemon" in command and stat.parent not in self.members else "worker"
            between = stat_of(text_of(ancestor, "stat"))
            if between.name == jvm.name:
                break
            ancestor = between.parent
        return ""

    def consider(self, pids: Iterable[int]) -> None:
        """Of the JVM's parent and descendants."""
        for pid in sorted(set(pids) - self.members.keys()):
            with contextlib.suppress(OSError):
                role = self._role(pid)
                if role and len(self.members) < _MOST_PROCESSES:
                    self.members[pid] = PythonProcess(pid, role, self._lend)
                    self._shares_change(self.members[pid])

    def _shares_change(self, child: PythonProcess) -> None:
        if child.stat.parent in self.members:
            self.members[child.stat.parent].pss_due = 0

    def poll(self) -> None:
        now, began = time.monotonic(), cpu_time()
        for pid in [pid for pid, each in self.members.items() if each.role == "daemon"]:
            self.consider(map(int, text_of(pid, f"task/{pid}/children").split()))
        for process in list(self.members.values()):
            try:
                growth = process.poll(now, self._credit > 0)
            except OSError:
                growth = process.growth
                growth.ended = "exited"
                self.members.pop(process.pid).close()
                self._shares_change(process)
            self._compare(process, growth)
        self.total = sum(each.pss for each in self.members.values())
        earned = _SHARE * max(len(self._workers()), 1) * (now - self._polled)
        self._credit = max(min(self._credit + earned - (cpu_time() - began), _CREDIT), -_CREDIT / 10)
        self._polled = now

    def _workers(self) -> "list[PythonProcess]":
        return [each for each in self.members.values() if each.role == "worker"]

    def _compare(self, process: PythonProcess, growth: Growth) -> None:
        peak, same = growth.peak - process.shared, growth is self._growth
        if not (same or (process.large and peak > max(_RIVAL * self._peak, LARGE))):
            return
        self._growth, self._peak = growth, max(peak, self._peak)
        workers = self._workers()
        counts = {"workers": len(workers), "alike": sum(2 * each.pss > self._peak for each in workers)}
        self.largest = {
            **growth.figures,
            **{name: max(count, same and int(str(self.largest[name]))) for name, count in counts.items()},
            "peak": self._peak,
            "rise": max(growth.peak - process.base, 0),
            "site": growth.site,
            "given": growth.given,
            "ended": growth.ended,
            "driver": process.role == "driver",
        }

    def close(self) -> None:
        while self.members:
            self.members.popitem()[1].close()
