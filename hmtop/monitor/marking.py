"""What a concurrent marking cycle of G1 or CMS proves, given only sampled counters.

The counters show a cycle's two pauses, not what it found. But once it has run and its garbage has been
reclaimed, the part of Old that was there before and did not go is live, less what the collector leaves.
"""

from hmtop.events.jvm import Collector

_PAUSES = 2  # remark and cleanup; under CMS, initial mark and remark
_MIXED_COLLECTIONS = 10  # G1MixedGCCountTarget, and the young collection on either side
_SWEEP_SECONDS = 5.0
_DENSE = 0.85  # G1MixedGCLiveThresholdPercent: fuller regions are left alone
_WASTE = 0.05  # G1HeapWastePercent


class Marking:
    def __init__(self, collector: Collector) -> None:
        self._g1 = collector == "g1"
        self._pauses: int | None = None
        self._old = 0
        self._kept = 0
        self._largest_rise = 0
        self._marked: tuple[float, int] | None = None

    def restart(self) -> None:
        self._pauses = None

    def sample(self, uptime: float, old: int, pauses: int, young_count: int) -> int | None:
        """The bytes of Old that outlasted a whole cycle, each time one is known to be over."""
        change, self._old = old - self._old, old
        if self._pauses is None or pauses == self._pauses:
            # A cycle marks before its first counted pause, so the latest rise may be floating garbage.
            self._largest_rise = max(change, 0, self._largest_rise // 2) if self._pauses is not None else 0
            self._pauses, self._kept, self._marked = pauses, old, None
            return None
        if change < 0:
            self._kept += change
        # Promotion between two samples can hide a fall of the same size.
        self._largest_rise = max(self._largest_rise, change)
        if pauses - self._pauses >= _PAUSES and self._marked is None:
            self._marked = uptime, young_count
        if pauses - self._pauses < 2 * _PAUSES and not self._reclaimed(uptime, young_count):
            return None
        outlasted = self._kept - 2 * self._largest_rise
        self._pauses, self._kept, self._marked = pauses, old, None
        self._largest_rise //= 2
        return max(outlasted, 0)

    def _reclaimed(self, uptime: float, young_count: int) -> bool:
        if self._marked is None:
            return False
        if self._g1:
            return young_count - self._marked[1] >= _MIXED_COLLECTIONS
        return uptime - self._marked[0] >= _SWEEP_SECONDS

    def leftover(self, outlasted: int, committed: int) -> int:
        """How much of it may be garbage that was not worth collecting."""
        return int(outlasted * (1 - _DENSE) + committed * _WASTE) if self._g1 else 0
