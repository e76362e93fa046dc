"""jstat's counters, read straight from a JVM's hsperfdata file.

The file is read, not mapped: a mapped file that shrinks would end us with SIGBUS.
"""

import contextlib
import os
import re
from collections.abc import Iterator

from hmtop.events.jvm import Collector, Geometry, Sample
from hmtop.formats.hsperfdata import MAX_BYTES, Layout
from hmtop.system.procfs import Process

_POLICIES: dict[str, Collector] = {
    "Copy:MSC": "serial",
    "ParNew:MSC": "serial",
    "ParScav:MSC": "parallel",
    "ParNew:CMS": "cms",
    "Copy:CMS": "cms",
    "GarbageFirst": "g1",
}
_EDEN, _S0, _S1 = (b"sun.gc.generation.0.space.%d." % space for space in range(3))
_OLD = b"sun.gc.generation.1.space.0."
_YOUNG, _FULL, _CONCURRENT = (b"sun.gc.collector.%d." % slot for slot in range(3))
_PADDING = ~1023  # G1 pads each capacity by a few bytes, up to JDK 17


class PerfCounters:
    """Raises OSError if the file cannot be opened, and BadPerfData whenever it is not whole."""

    def __init__(self, process: Process) -> None:
        self.fd = _open(process)
        try:
            self._load()
        except (OSError, ValueError):
            self.close()
            raise
        self.collector = self._collector()
        self._finished = {_YOUNG: 0, _FULL: 0}

    def close(self) -> None:
        os.close(self.fd)

    def _load(self) -> None:
        self._data = os.pread(self.fd, min(os.fstat(self.fd).st_size, MAX_BYTES), 0)
        self._layout = Layout(self._data)

    def refresh(self) -> None:
        self._data = os.pread(self.fd, self._layout.size, 0)
        if not self._layout.describes(self._data):
            self._load()

    def number(self, name: bytes) -> int | None:
        return self._layout.number(self._data, name)

    def text(self, name: bytes) -> str:
        return self._layout.text(self._data, name)

    def _collector(self) -> Collector | None:
        if self.text(_FULL + b"name").startswith("Shenandoah"):
            return "shenandoah"
        policy = self.text(b"sun.gc.policy.name")
        if not policy and self.text(b"sun.gc.generation.1.name") == "old":
            return "zgc"
        return _POLICIES.get(policy)

    @property
    def stale(self) -> bool:
        """JDK 25 dropped the thread that kept these two collectors' usage fresh between collections."""
        return self.collector in ("serial", "parallel") and self.number(b"sun.os.hrt.ticks") is None

    @property
    def thread_stamp(self) -> object:
        """Changes when a Java thread starts or ends."""
        return self.number(b"java.threads.started"), self.number(b"java.threads.live")

    def geometry(self) -> Geometry:
        new, old = (
            (self.number(b"sun.gc.generation.%d.maxCapacity" % generation) or 0) & _PADDING
            for generation in range(2)
        )
        fixed_boundary = self.collector in ("serial", "parallel", "cms")
        xmx = new + old if fixed_boundary else old
        return Geometry(self.collector, xmx or None, new_max=new or None, old_max=old or None)

    def sample(self, t: float, jvm: str, uptime: float) -> Sample:
        """As of the last `refresh`."""
        number = self.number
        cause = self.text(b"sun.gc.lastCause")
        young_count, full_count, full_at = self._collections(cause)
        return Sample(
            t,
            jvm,
            uptime,
            "perf",
            eden_used=number(_EDEN + b"used"),
            survivor_used=self._survivors(b"used"),
            old_used=number(_OLD + b"used"),
            eden_committed=number(_EDEN + b"capacity"),
            survivor_committed=self._survivors(b"capacity"),
            old_committed=number(_OLD + b"capacity"),
            young_count=young_count,
            young_time=self._seconds(_YOUNG + b"time"),
            full_count=full_count,
            full_time=self._seconds(_FULL + b"time"),
            full_at=full_at,
            concurrent_count=number(_CONCURRENT + b"invocations"),
            concurrent_time=self._seconds(_CONCURRENT + b"time"),
            cause=None if cause == "No GC" else cause or None,
            metaspace=number(b"sun.gc.metaspace.used"),
            threads=number(b"java.threads.live"),
        )

    def _survivors(self, counter: bytes) -> int | None:
        first, second = self.number(_S0 + counter), self.number(_S1 + counter)
        return None if first is None or second is None else first + second

    def _seconds(self, name: bytes) -> float | None:
        # A starting JVM publishes its file before it adds the frequency.
        ticks, frequency = self.number(name), self.number(b"sun.os.hrt.frequency")
        return round(ticks / frequency, 4) if frequency and ticks is not None else None

    def _collections(self, cause: str) -> tuple[int | None, int | None, float | None]:
        """The young and full collections that have finished, and when the last did if it was a full one.

        HotSpot counts a collection as it begins. Passing that on would present the garbage that is about
        to go as what the collection left.
        """
        young, full = self.number(_YOUNG + b"invocations"), self.number(_FULL + b"invocations")
        if young is None or full is None or self.collector in ("zgc", "shenandoah"):
            return young, full, None
        counts = {_YOUNG: young, _FULL: full}
        latest = max(counts, key=lambda slot: self.number(slot + b"lastEntryTime") or 0)
        collecting = self.text(b"sun.gc.cause") not in ("No GC", "")
        if collecting:
            counts[latest] = max(counts[latest] - 1, self._finished[latest])
        self._finished = counts
        was_full = latest == _FULL and not collecting and not cause.startswith("CMS")
        return counts[_YOUNG], counts[_FULL], self._seconds(_FULL + b"lastExitTime") if was_full else None


def _open(process: Process) -> int:
    """Raises FileNotFoundError if the JVM has no such file."""
    for path in _places(process):
        with contextlib.suppress(FileNotFoundError):
            return process.open(path)
    raise FileNotFoundError(f"/tmp/hsperfdata_*/{process.nspid}")


def _places(process: Process) -> Iterator[str]:
    # The JVM's own map is asked, since SIGKILL leaves stale files under PIDs that are reused, and
    # since a container may know its user under another name.
    for path in process.mapped_files():
        if re.search(r"/hsperfdata_[^/]+/\d+$", path):
            yield path
            yield "/tmp" + path[path.rindex("/hsperfdata_") :]  # /tmp may be a link or a mount of its own
