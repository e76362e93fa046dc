"""How much of what a collection of Old leaves is surely live."""

from hmtop.events.jvm import Collector, Sample

_PAUSES = 2  # remark and cleanup; under CMS, initial mark and remark
_MIXED_COLLECTIONS = 10  # G1MixedGCCountTarget, and the young collection on either side
_SWEEP_SECONDS = 5.0
_DENSE = 0.85  # G1MixedGCLiveThresholdPercent: fuller regions are left alone
_WASTE = 0.05  # G1HeapWastePercent
_FRAGMENTS = 0.25  # ZYoungCompactionLimit: pages with less garbage are promoted as they are


class Marking:
    """What a concurrent cycle of G1 or CMS proves, given only sampled counters.

    They show a cycle's two pauses, not what it found. But once it has run and its garbage is reclaimed,
    the part of Old that was there before and did not go is live, less what was not worth collecting.
    """

    def __init__(self, collector: Collector) -> None:
        self._g1 = collector == "g1"
        self._pauses: int | None = None
        self._old = 0
        self._kept = 0
        self._largest_rise = 0
        self._marked: tuple[float, int] | None = None

    def restart(self) -> None:
        self._pauses = None

    def sample(self, now: Sample, old: int, buffer: int) -> int | None:
        """The bytes of Old that are live, each time a cycle is known to be over."""
        pauses = now.concurrent_count if self._g1 else now.full_count
        if pauses is None:
            return None
        change, self._old = old - self._old, old
        if self._pauses is None or pauses == self._pauses:
            # A cycle marks before its first counted pause, so the latest rise may be floating garbage.
            self._largest_rise = 0 if self._pauses is None else max(change, self._largest_rise // 2)
            self._pauses, self._kept, self._marked = pauses, old, None
            return None
        if change < 0:
            self._kept += change
        # Promotion between two samples can hide a fall of the same size.
        self._largest_rise = max(self._largest_rise, change)
        if pauses - self._pauses >= _PAUSES and self._marked is None:
            self._marked = now.uptime, now.young_count or 0
        if pauses - self._pauses < 2 * _PAUSES and not self._reclaimed(now):
            return None
        outlasted = max(self._kept - 2 * self._largest_rise, 0)
        self._pauses, self._kept, self._marked = pauses, old, None
        self._largest_rise //= 2
        if not self._g1:
            return outlasted
        committed = (now.old_committed or 0) + (now.eden_committed or 0)
        return outlasted - int(max(outlasted - buffer, 0) * (1 - _DENSE) + committed * _WASTE)

    def _reclaimed(self, now: Sample) -> bool:
        if self._marked is None:
            return False
        if self._g1:
            return (now.young_count or 0) - self._marked[1] >= _MIXED_COLLECTIONS
        return now.uptime - self._marked[0] >= _SWEEP_SECONDS


class MajorCycles:
    """What a major collection of generational ZGC proves, if no minor one promoted garbage meanwhile."""

    def __init__(self) -> None:
        self._idle: Sample | None = None

    def restart(self) -> None:
        self._idle = None

    def sample(self, now: Sample, old: int, buffer: int) -> int | None:
        if not now.cause or now.eden_used is None:  # it is under way, or there are no generations
            return None
        before, self._idle = self._idle, now
        if (
            before
            and now.concurrent_count != before.concurrent_count
            and now.young_count == before.young_count
        ):
            return old - int(max(old - buffer, 0) * _FRAGMENTS)
        return None


def marking_of(collector: Collector | None) -> Marking | MajorCycles | None:
    if collector in ("g1", "cms"):
        return Marking(collector)
    return MajorCycles() if collector == "zgc" else None
