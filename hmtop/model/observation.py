"""What a recording shows of one task's user objects."""

from itertools import combinations, pairwise
from statistics import median_low

from msgspec import Struct

from hmtop.model.inputs import TaskInputs
from hmtop.text import MIB

NOISE = 4 * MIB
"""What a collection finds in flight, and the error of the framework's baseline."""
LOADING = 0.6
"""Code that keeps more than this share of what it allocates is loading something."""


class Leftover(Struct, frozen=True):
    allocated: int
    """Since the phase began."""
    held: int
    """What a collection left, beyond the framework's objects."""
    full: bool = False


class Observation(Struct, frozen=True):
    """Of the phase in which the task's own code ran. Framework objects are taken out throughout."""

    attempt: str
    inputs: TaskInputs
    allocated: int
    readings: tuple[Leftover, ...] = ()
    at_least: int = 0
    at_most: int | None = None
    """The monitor's range for the live set."""
    afterwards: int | None = None
    """The most that a collection left in the phase after it."""
    records: int | None = None
    outputs: int | None = None
    input_bytes: int | None = None
    classes: dict[str, str] = {}
    """See `Profile`."""


class Retention(Struct, frozen=True):
    """A task's resident user objects at the end of its input."""

    held: int
    grown: int | None
    """The part that came with the input. None: one task's readings cannot tell."""
    measured: bool = True
    """False: no collection was seen, and `held` is only a bound."""


def retention(seen: Observation) -> Retention:
    """Reads the live set against allocation. Unlike time, allocation keeps pace with the records."""
    readings = _trusted(seen.readings)
    if not readings:
        bound = seen.allocated if seen.at_most is None else min(seen.at_most, seen.allocated)
        # So small a bound is the framework's own garbage as likely as not, and within a verdict's tolerance.
        return Retention(max(bound if bound > 4 * NOISE else 0, seen.at_least), None, measured=False)
    last, highest = readings[-1], max(seen.at_least, *(reading.held for reading in readings))
    slope = _slope(_after_loading(readings))
    if slope is None:
        # It was still loading, or keeps all that it allocates. Either way the rest may be kept too.
        loading = highest > NOISE and last.held > LOADING * last.allocated
        return Retention(
            highest + (seen.allocated - last.allocated) * loading, None if highest > NOISE else 0
        )
    held = last.held + slope * (seen.allocated - last.allocated)
    # What was loaded was also allocated, and is not part of the allocation that records caused.
    grown = min(slope * max(seen.allocated - held, 0) / (1 - slope), held)
    if grown < NOISE + 0.05 * held:
        return Retention(highest, 0)
    return Retention(max(round(held), highest), round(grown))


def _trusted(readings: tuple[Leftover, ...]) -> list[Leftover]:
    """Once a full collection has found garbage in Old, young ones say little."""
    ordered = sorted(readings, key=lambda reading: reading.allocated)
    if any(now.full and now.held < 0.75 * before.held - NOISE for before, now in pairwise(ordered)):
        return [reading for reading in ordered if reading.full]
    return ordered


def _after_loading(readings: list[Leftover]) -> list[Leftover]:
    """From the first reading that comes after the last steep rise."""
    start = 0
    for index, (before, now) in enumerate(pairwise(readings), 1):
        if now.held - before.held > max(LOADING * (now.allocated - before.allocated), NOISE):
            start = index
    # Loading ended at some point after that reading, so the next stretch is part load and part work.
    loaded = readings[start].held > LOADING * readings[start].allocated or start > 0
    return readings[start + 1 :] if loaded else readings


def _slope(readings: list[Leftover]) -> float | None:
    """The median over pairs, which one odd reading cannot move. Pairs close together are mostly noise."""
    apart = max((readings[-1].allocated - readings[0].allocated) // 2, NOISE) if readings else 0
    slopes = [
        (second.held - first.held) / (second.allocated - first.allocated)
        for first, second in combinations(readings, 2)
        if second.allocated - first.allocated >= apart
    ]
    return min(max(median_low(slopes), 0), LOADING) if slopes else None
