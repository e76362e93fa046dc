"""Section 2.5 of the paper, corrected: where the objects lie, and how far garbage fills the heap.

The model follows a task's allocation through eden: start-up, then each phase's tObj with a margin of 20%, its
new rObj and its segments. With no profile tObj is unknown, and is taken to fill eden as far as it can grow.
"""

from hmtop.engines.mapreduce.formulas.objects import BASELINE, PhaseObjects
from hmtop.jvm.eden import Eden
from hmtop.jvm.layout import Heap
from hmtop.model.prediction import PhasePrediction, Usage
from hmtop.text import MIB

START_UP = 92 * MIB
"""What a task allocates before it reads a record. Measured in GC logs."""
START_UP_SPREAD = 16 * MIB
"""How much less it may be. Less can mean a collection fewer, and so more garbage."""
UNFILLED = 0.2
"""Of the first eden, what the many threads of start-up take as allocation buffers and never fill."""
EACH_PHASE = 10 * MIB
"""What the framework's streams and reports add in each phase."""
MARGIN = 1.2
"""On tObj. Allocation is known from samples, and one collection more can double eden."""
ENDLESS = 2**60
"""Stands for an amount that nothing tells."""


def lay_out(phases: dict[str, PhaseObjects], heap: Heap) -> dict[str, PhasePrediction]:
    course = _HeapModel(heap, next(iter(phases.values())).framework[BASELINE])
    return {phase: course.through(phase, holding) for phase, holding in phases.items()}


class _HeapModel:
    """One task's heap, from phase to phase. Garbage stays until a collection, whatever phase made it."""

    def __init__(self, heap: Heap, baseline: int) -> None:
        self._heap, self._eden = heap, Eden(heap)
        start_up = START_UP + int(UNFILLED * min(heap.eden_initial, 2 * START_UP))
        certain = self._eden.allocate(start_up - START_UP_SPREAD, baseline)
        self._at_start = max(certain, self._eden.may_allocate(START_UP_SPREAD, baseline))
        if 2 * self._at_start <= start_up:
            self._at_start += baseline  # it was promoted before eden's last filling
        self._dropped = self._eden.fill
        self._segments = self._kept = self._copy = self._cycled = 0

    def through(self, phase: str, holding: PhaseObjects) -> PhasePrediction:
        heap, objects = self._heap, _objects(holding, self._heap)
        made = {name: ENDLESS if size is None else size for name, size in holding.temporary.items()}
        fetched, tobj = made.pop("shuffledSegments", 0), sum(made.values())
        self._segments += fetched
        occupied, collections = _occupied(objects, self._segments, heap), self._eden.collections
        # START_UP covers the streams of the first phase.
        garbage = int(MARGIN * tobj) + (0 if phase in ("setup", "shuffle_sort") else EACH_PHASE)
        lasting = self._newly_kept(phase, holding)
        if occupied >= heap.old_max:
            garbage += fetched  # Old has no room for more dead segments
        elif heap.takes_in_eden(holding.largest_array):
            lasting += fetched
        early, late = self._highest(garbage, lasting, occupied)
        # Racing GC threads can each copy a large array out of eden, and the spare copy lies dead in Old.
        racing = heap.collector in ("parallel", "cms") and self._eden.collections > collections
        if racing and holding.largest_array < heap.eden_initial:
            self._copy = max(self._copy, holding.largest_array)
        copy = max(min(self._copy, heap.old_max - occupied), 0)
        peak, self._at_start = min(max(self._at_start, early, late + copy), heap.max_heap), 0
        return _split(holding, objects, occupied + copy, peak, heap)

    def _newly_kept(self, phase: str, holding: PhaseObjects) -> int:
        """What passes through eden in this phase and stays live, segments aside."""
        kept = max(sum(holding.user.values()) - self._kept, 0)
        self._kept += kept
        if self._kept > EACH_PHASE:
            self._eden.promote_user_objects()
        buffer = holding.largest_array if phase == "setup" else 0
        return kept + (buffer if self._heap.takes_in_eden(buffer) else 0)

    def _highest(self, garbage: int, lasting: int, occupied: int) -> tuple[int, int]:
        """Heap used at the phase's first collection, and after it. `occupied` includes `lasting`."""
        eden, collections = self._eden, self._eden.collections
        before = max(occupied - lasting, 0)
        at_first_collection = min(before + eden.capacity(occupied), occupied + self._dropped + garbage)
        fullest = max(eden.allocate(garbage + lasting, occupied), self._cycled)
        if eden.collections == collections:
            self._dropped += garbage
            return 0, occupied + min(fullest, max(self._dropped, self._cycled))
        if garbage > EACH_PHASE or eden.fill < EACH_PHASE:
            # The estimate is too rough to rule out that the last collection comes a phase later.
            self._cycled = min(fullest, self._dropped + garbage)
        self._dropped = garbage
        return at_first_collection, occupied + min(fullest, garbage)


def _occupied(objects: dict[str, int], segments: int, heap: Heap) -> int:
    """Segments outlive young collections, and then lie dead in Old until a full one."""
    resident = sum(objects.values())
    dead = max(segments - sum(size for name, size in objects.items() if name.startswith("Segment")), 0)
    return min(resident + dead, max(heap.old_max, resident))


def _split(
    holding: PhaseObjects, objects: dict[str, int], occupied: int, peak: int, heap: Heap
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


def _objects(holding: PhaseObjects, heap: Heap) -> dict[str, int]:
    objects = holding.framework | holding.user
    # What an allowance permits is long-lived. A task that takes more than Old holds does nothing but collect.
    for name, size in holding.allowed.items():
        objects[name] = max(min(size, heap.old_max - sum(objects.values())), 0)
    return {name: size for name, size in objects.items() if size}
