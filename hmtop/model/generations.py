"""Section 2.5 of the paper, corrected: where the objects lie, and how far garbage fills the heap."""

from hmtop.model.heap import Heap
from hmtop.model.objects import Holding
from hmtop.model.prediction import Phase, PhasePrediction, Usage


def lay_out(phases: dict[Phase, Holding], heap: Heap) -> dict[Phase, PhasePrediction]:
    predicted = {}
    for phase, holding in phases.items():
        objects = _objects(holding, heap)
        resident = sum(objects.values())
        old = min(resident, heap.old_max)
        peak = min(resident + heap.eden_max, heap.max_heap)
        predicted[phase] = PhasePrediction(
            resident,
            peak,
            Usage(resident - old, heap.eden_max),
            Usage(old, old),
            objects,
            {name: size for name, size in holding.temporary.items() if size},
            allowance=sum(objects.get(name, 0) for name in holding.allowed),
        )
    return predicted


def _objects(holding: Holding, heap: Heap) -> dict[str, int]:
    objects = holding.framework | holding.user
    for name, size in holding.allowed.items():
        objects[name] = max(min(size, heap.max_heap - sum(objects.values())), 0)
    return {name: size for name, size in objects.items() if size}
