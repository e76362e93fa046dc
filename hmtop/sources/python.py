"""The Python processes of a JVM on this node. A thread polls them, since a second is too long.

The probe polls 20 times a second, and while a process grows it reads the main thread's frames from
/proc/PID/mem. Memory is PSS, so pages that forks share count once. Only the largest rise of each JVM is kept.
"""

import threading

import msgspec

from hmtop.events.python import PythonGrowth
from hmtop.probe.family import WorkerGroup

_FIRST_POLL = 0.3
"""Seconds to wait for it. A process can make a reader of its memory wait for ever."""


class PythonWatch:
    def __init__(self, pid: int, key: str) -> None:
        self._family, self._key = WorkerGroup(pid), key
        self._pids: set[int] = set()
        self._highest = 0
        self._told: dict[str, object] = {}
        self._thread: threading.Thread | None = None
        self._polled, self._closed = threading.Event(), threading.Event()

    def take(self, pids: set[int]) -> int | None:
        """The most that they held since the last call. `pids` are the JVM's parent and descendants."""
        self._pids = pids
        if not (self._thread and self._thread.is_alive()):
            self._family.consider(pids)
            if self._family.members:
                self._thread = threading.Thread(target=self._run, name="python-watch", daemon=True)
                self._thread.start()
                self._polled.wait(_FIRST_POLL)
        highest, self._highest = max(self._highest, self._family.total), 0
        return highest or None

    def news(self, t: float) -> list[PythonGrowth]:
        told, self._told = self._told, self._family.largest
        fields = {"t": t, "jvm": self._key, **self._told}
        return [msgspec.convert(fields, PythonGrowth)] if self._told != told else []

    def _run(self) -> None:
        family, known = self._family, self._pids
        while family.members and not self._closed.is_set():
            if known is not self._pids:
                family.consider(known := self._pids)
            family.poll()
            self._highest = max(self._highest, family.total)
            self._polled.set()
            self._closed.wait(family.period)
        family.close()

    def close(self) -> None:
        self._closed.set()
