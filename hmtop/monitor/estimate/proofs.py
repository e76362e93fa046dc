"""How much of what a collection of Old leaves is surely live.

Each kind of evidence, with its allowance for garbage:

- A forced histogram: None.
- A full collection: What it may leave in place: 5% of Old (Serial, CMS), 1% to 10% of Old (Parallel), 5%
  (G1).
- A completed marking cycle (G1 from JDK 11; CMS, once the next has run): Recent promotion; under G1 also 15%
  and 5% of the heap.
- A major cycle of generational ZGC, with no minor one meanwhile: A quarter of all but the sort buffer, and
  1/64 of the heap for its half-empty page.
- A cycle of ZGC, with the Spark plugin: All that was allocated meanwhile, 1/16 of the heap, and a quarter of
  the rest.
- What one young collection copied: A third, since dead objects in Old can keep young ones alive. None of it
  counts if it may be a copy of the buffer, or if G1 had no room to copy to.
"""

from hmtop.events.jvm import Sample
from hmtop.jvm.collectors import Traits

MIXED_COLLECTIONS = 10  # G1MixedGCCountTarget, and the young collection on either side


class Marking:
    """What a concurrent cycle of G1 or CMS proves, given only sampled counters.

    They show a cycle's two pauses, not what it found. But once it has run and its garbage is reclaimed,
    the part of Old that was there before and did not go is live, less what was not worth collecting.
    """

    def __init__(self, traits: Traits) -> None:
        self._traits = traits
        self._pauses: int | None = None
        self._old = 0
        self._kept = 0
        self._largest_rise = 0
        self._marked: int | None = None
        """The count of young collections when the marking ended."""

    def restart(self) -> None:
        self._pauses = None

    def sample(self, now: Sample, old: int, buffer: int) -> int | None:
        """The bytes of Old that are live, each time a cycle is known to be over."""
        pauses = now.full_count if self._traits.full_counts_cycles else now.concurrent_count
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
        if pauses - self._pauses >= 2 and self._marked is None:
            self._marked = now.young_count or 0
        mixed = self._marked is not None and (now.young_count or 0) - self._marked >= MIXED_COLLECTIONS
        if pauses - self._pauses < 2 * 2 and not (
            mixed and self._traits.regions
        ):  # or the next cycle is over
            return None
        outlasted = max(self._kept - 2 * self._largest_rise, 0)
        self._pauses, self._kept, self._marked = pauses, old, None
        self._largest_rise //= 2
        if not self._traits.regions:
            return outlasted
        committed = (now.old_committed or 0) + (now.eden_committed or 0)
        return outlasted - int(
            max(outlasted - buffer, 0) * self._traits.unswept + committed * self._traits.dead_wood
        )


class MajorCycles:
    """What a major collection of generational ZGC proves, if no minor one promoted garbage meanwhile."""

    def __init__(self, traits: Traits) -> None:
        self._traits = traits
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
            return old - int(max(old - buffer, 0) * self._traits.unswept)
        return None


def marking_of(traits: Traits) -> Marking | MajorCycles | None:
    if traits.marks:
        return Marking(traits)
    return MajorCycles(traits) if traits.concurrent and not traits.times_cycles else None
