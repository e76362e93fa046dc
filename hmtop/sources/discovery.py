"""The node's processes, kept up to date by looking only at those that are new."""

import contextlib
import time

import psutil

from hmtop.system.procfs import Stat, parse_statm, read_small, read_stat

_LAUNCHERS = ("java", "jsvc")
_YOUNG_SECONDS = 10.0  # a launch script turns into its JVM within this time
_ROUND = 60  # older processes are looked at again once in this many scans


def since_boot() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class ProcessTable:
    def __init__(self) -> None:
        self.stats: dict[int, Stat] = {}
        self.jvms: set[int] = set()
        self._children: dict[int, set[int]] = {}
        self._young: set[int] = set()
        self._scans = 0

    def scan(self) -> None:
        pids = psutil.pids()
        present = set(pids)
        self._scans += 1
        orphans: set[int] = set()
        for pid in self.stats.keys() - present:
            orphans |= self._children.get(pid, set())
            self._drop(pid)
        due = (
            (present - self.stats.keys()) | self._young | orphans | set(pids[self._scans % _ROUND :: _ROUND])
        )
        now = since_boot()
        for pid in due & present:
            self.look_again(pid, now)

    def look_again(self, pid: int, now: float) -> None:
        self._drop(pid)
        try:
            stat = self.stats[pid] = read_stat(pid)
        except OSError:
            return
        self._children.setdefault(_guardian(pid, stat), set()).add(pid)
        # A JVM's fork has its name and command line until it executes, but only one thread.
        if stat.name in _LAUNCHERS and stat.threads > 1 and stat.state != "Z":
            self.jvms.add(pid)
        elif now - stat.started < _YOUNG_SECONDS:
            self._young.add(pid)

    def _drop(self, pid: int) -> None:
        self.jvms.discard(pid)
        self._young.discard(pid)
        if stat := self.stats.pop(pid, None):
            siblings = self._children[_guardian(pid, stat)]
            siblings.discard(pid)
            if not siblings:
                del self._children[_guardian(pid, stat)]

    def descends_from(self, pid: int, ancestors: set[int]) -> bool:
        seen = set()
        while pid not in ancestors and pid in self.stats and pid not in seen:
            seen.add(pid)
            pid = self.stats[pid].parent
        return pid in ancestors

    def descendants(self, pid: int) -> set[int]:
        found: set[int] = set()
        waiting = [pid]
        while waiting:
            children = self._children.get(waiting.pop(), set()) - found
            found |= children
            waiting += children
        return found


def _guardian(pid: int, stat: Stat) -> int:
    """Whose child YARN takes it for. An orphan still belongs to the process that leads its session."""
    return stat.session if stat.parent == 1 and stat.session not in (0, pid) else stat.parent


def memory_of(pids: set[int], forked_from: int | None = None) -> tuple[int, int]:
    """RSS and virtual size, summed as YARN sums them.

    A process whose virtual size is `forked_from` is a fork that has yet to execute. It shows its parent's
    pages a second time, which YARN forgives.
    """
    rss = vsize = 0
    for pid in pids:
        with contextlib.suppress(OSError, ValueError):
            resident, virtual = parse_statm(read_small(f"/proc/{pid}/statm"))
            if virtual != forked_from:
                rss, vsize = rss + resident, vsize + virtual
    return rss, vsize
