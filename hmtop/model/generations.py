"""Section 2.5 of the paper, corrected: where the objects lie, and how far garbage fills the heap."""

from hmtop.model.eden import Eden
from hmtop.model.heap import Heap
from hmtop.model.objects import BASELINE, Holding
from hmtop.model.prediction import Phase, PhasePrediction, Usage
from hmtop.text import MIB

START_UP = 110 * MIB
"""What a task allocates before it reads a record. Measured; see docs/model.md."""
EACH_PHASE = 4 * MIB
"""And what the framework's streams and reports add in each phase."""
MARGIN = 1.2
"""On tObj. Allocation is known from samples, and one collection more can double eden."""
ENDLESS = 2**60
"""Stands for an amount that nothing tells."""


def lay_out(phases: dict[Phase, Holding], heap: Heap) -> dict[Phase, PhasePrediction]:
    predicted: dict[Phase, PhasePrediction] = {}
    eden = Eden(heap)
    baseline = next(iter(phases.values())).framework[BASELINE]
    at_start = eden.allocate(START_UP, baseline)
    if 2 * at_start <= START_UP:
        at_start += baseline  # it was promoted before eden's last filling
    dropped, segments, kept, copy = eden.fill, 0, 0, 0
    collections = eden.collections
    for phase, holding in phases.items():
        objects = _objects(holding, heap)
        made = {name: ENDLESS if size is None else size for name, size in holding.temporary.items()}
        fetched = made.pop("shuffledSegments", 0)
        garbage = int(MARGIN * sum(made.values())) + EACH_PHASE
        newly_kept = max(sum(holding.user.values()) - kept, 0)
        segments, kept = segments + fetched, kept + newly_kept
        occupied = _occupied(objects, segments, heap)
        # Eden holds live objects too, but those are counted already. Only its garbage adds to the peak.
        dropped += garbage + (fetched if occupied >= heap.old_max else 0)
        young = min(eden.allocate(garbage + newly_kept + fetched, occupied), dropped)
        # Racing GC threads can each copy a large array out of eden, and the spare copy lies dead in Old.
        if heap.collector in ("parallel", "cms") and holding.largest_array < heap.eden_initial:
            copy = max(copy, holding.largest_array if eden.collections > collections else 0)
        occupied = max(min(occupied + copy, heap.old_max), occupied)
        peak = min(max(occupied + young, 0 if predicted else at_start), heap.max_heap)
        predicted[phase] = _split(holding, objects, occupied, peak, heap)
    return predicted


def _occupied(objects: dict[str, int], segments: int, heap: Heap) -> int:
    """Segments outlive young collections, and then lie dead in Old until a full one."""
    resident = sum(objects.values())
    dead = max(segments - sum(size for name, size in objects.items() if name.startswith("Segment")), 0)
    return min(resident + dead, max(heap.old_max, resident))


def _split(
    holding: Holding, objects: dict[str, int], occupied: int, peak: int, heap: Heap
) -> PhasePrediction:
    """All that lasts is promoted in the end, as far as Old has room."""
    resident = sum(objects.values())
    old, old_peak = min(resident, heap.old_max), min(occupied, heap.old_max)
    new_peak = max(peak - old_peak, resident - old)
    if not heap.generational:
        new_peak, old_peak = resident - old, max(peak, old)
    elif old_peak == heap.old_max:
        new_peak = max(new_peak, heap.eden_max)  # both fill, though not at the same moment
    return PhasePrediction(
        resident,
        peak,
        Usage(resident - old, new_peak),
        Usage(old, old_peak),
        objects,
        {name: size for name, size in holding.temporary.items() if size},
        allowance=sum(objects.get(name, 0) for name in holding.allowed),
    )


def _objects(holding: Holding, heap: Heap) -> dict[str, int]:
    objects = holding.framework | holding.user
    # What an allowance permits is long-lived. A task that takes more than Old holds does nothing but collect.
    for name, size in holding.allowed.items():
        objects[name] = max(min(size, heap.old_max - sum(objects.values())), 0)
    return {name: size for name, size in objects.items() if size}
