"""A JVM's threads, by the 15 bytes of each name that /proc shows without an attach."""

import os

from hmtop.system.procfs import read_small


class ThreadNames:
    def __init__(self, pid: int) -> None:
        self._folder = f"/proc/{pid}/task"
        self.names: dict[str, str] = {}
        """By ID. A change makes a new one."""
        self._unsettled: set[str] = set()
        self._stamp: object = None

    def refresh(self, stamp: object) -> None:
        """`stamp` is None, or something that changes when threads come or go."""
        if stamp is not None and stamp == self._stamp and not self._unsettled:
            return
        first, self._stamp = not self.names, stamp
        try:
            threads = set(os.listdir(self._folder))  # noqa: PTH208 - a Path for each thread is most of the cost
        except OSError:
            return
        # A thread starts under its parent's name and takes its own a moment later, so each is read twice.
        new = threads - self.names.keys()
        self.names = {
            thread: self._read(thread) if thread in new or thread in self._unsettled else self.names[thread]
            for thread in threads
        }
        self._unsettled = set(sorted(new, key=int)[-4:]) if first else new

    def _read(self, thread: str) -> str:
        try:
            return read_small(f"{self._folder}/{thread}/comm").decode("utf-8", "replace").rstrip("\n")
        except OSError:
            return ""
