"""One row of facts for each collector: what its counters mean, and what its collections prove."""

from typing import NamedTuple

from hmtop.events.jvm import Collector


class Traits(NamedTuple):
    concurrent: bool = False
    """It collects the whole heap while the task allocates, so no reading is of the moment after."""
    regions: bool = False
    """Its generations are regions of one heap, and a large array goes straight to Old."""
    races: bool = False
    """Its threads may each copy an array that they reach at once."""
    full_counts_cycles: bool = False
    """Its count of full collections includes the pauses of concurrent cycles."""
    times_cycles: bool = False
    """Its time is that of whole concurrent cycles, not of pauses."""
    marks: bool = False
    """Its counters show a marking of Old as two pauses."""
    unswept: float = 0.0
    """The garbage that such a cycle leaves in regions that are not worth moving."""
    dead_wood: float = 0.05
    """The garbage that a full collection may leave in place: MarkSweepDeadRatio."""
    page: float = 0.0
    """Of the heap, the empty half of its open page for medium objects, which counts as used."""


_TRAITS: dict[Collector | None, Traits] = {
    None: Traits(),
    "serial": Traits(),
    "parallel": Traits(races=True, dead_wood=0.1),  # ParallelOldDeadWoodLimiter, at its most
    "cms": Traits(races=True, full_counts_cycles=True, marks=True),
    "g1": Traits(regions=True, marks=True, unswept=0.15),  # G1MixedGCLiveThresholdPercent
    "zgc": Traits(concurrent=True, regions=True, unswept=0.25, page=1 / 64),  # ZFragmentationLimit
    "shenandoah": Traits(  # ShenandoahGarbageThreshold
        concurrent=True, regions=True, full_counts_cycles=True, times_cycles=True, unswept=0.25
    ),
}
traits_of = _TRAITS.__getitem__


def dead_wood(collector: Collector | None, cause: str | None, after: int, old_size: int, array: int) -> int:
    """What a full collection that left `after` may have left of garbage, to save moving what lies behind."""
    share = traits_of(collector).dead_wood
    if collector == "g1":  # region by region, and an array has regions of its own
        return int(max(after - array, 0) * share)
    if collector == "parallel":  # most when Old is half full, and a tenth of that when it is full or empty
        density = min(after / (old_size or 1), 1.0)
        share *= 0 if cause == "System.gc()" else 0.1 + 3.6 * density * (1 - density)
    return int(old_size * share)
