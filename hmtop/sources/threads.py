"""Hadoop's telltale threads, by the 15 bytes of each name that /proc shows without an attach."""

import os
from collections.abc import Iterable

from hmtop.events.jvm import ThreadRole
from hmtop.sources.procfs import read_small

_PREFIXES: dict[str, ThreadRole] = {
    "SpillThread": "spill",
    "LocalJobRunner": "local_map",
    "localfetcher#": "local_reduce",
    "uber-SubtaskRun": "uber",
    "fetcher#": "shuffle",
    "EventFetcher fo": "shuffle",
    "InMemoryMerger": "shuffle",
    "MapOutputCopier": "shuffle",
    "Thread for merg": "shuffle",
}
_ANY_PREFIX = tuple(_PREFIXES)


def thread_roles(names: Iterable[str]) -> tuple[ThreadRole, ...]:
    telling = [name for name in names if name.startswith(_ANY_PREFIX)]
    return tuple(
        sorted({role for prefix, role in _PREFIXES.items() for name in telling if name.startswith(prefix)})
    )


class ThreadNames:
    def __init__(self, pid: int) -> None:
        self.roles: tuple[ThreadRole, ...] = ()
        self.spiller = ""
        """The ID of the spill thread, which is new for each map task."""
        self._folder = f"/proc/{pid}/task"
        self._names: dict[str, str] = {}
        self._unsettled: set[str] = set()
        self._stamp: object = None

    def refresh(self, stamp: object) -> None:
        """`stamp` is None, or something that changes when threads come or go."""
        if stamp is not None and stamp == self._stamp and not self._unsettled:
            return
        first, self._stamp = not self._names, stamp
        try:
            threads = set(os.listdir(self._folder))  # noqa: PTH208 - a Path for each thread is most of the cost
        except OSError:
            return
        # A thread starts under its parent's name and takes its own a moment later, so each is read twice.
        new = threads - self._names.keys()
        self._names = {
            thread: self._read(thread) if thread in new or thread in self._unsettled else self._names[thread]
            for thread in threads
        }
        self._unsettled = set(sorted(new, key=int)[-4:]) if first else new
        self.roles = thread_roles(self._names.values())
        self.spiller = min(
            (thread for thread, name in self._names.items() if name == "SpillThread\n"), default=""
        )

    def _read(self, thread: str) -> str:
        try:
            return read_small(f"{self._folder}/{thread}/comm").decode("utf-8", "replace")
        except OSError:
            return ""
