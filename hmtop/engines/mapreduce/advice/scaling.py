"""Where a term that grows with the input leads."""

from hmtop.engines.mapreduce.formulas.terms import Kind
from hmtop.model.prediction import TaskPrediction
from hmtop.model.profile import Terms
from hmtop.text import size


def records_that_fit(kind: Kind, terms: Terms, prediction: TaskPrediction) -> int:
    """The input records of one task at which its heap runs out."""
    phase = prediction.phases["map_spill" if kind == "map" else "reduce"]
    fixed = phase.resident - phase.objects.get(f"rObj({kind})", 0) + terms.robj_fixed
    return int(min(max(prediction.max_heap - fixed, 0) / terms.robj_per_input_record, 2**62))


def growth_sentence(kind: Kind, terms: Terms, prediction: TaskPrediction) -> str:
    records = records_that_fit(kind, terms, prediction)
    in_bytes = f" ({size(records * terms.bytes_per_input_record)})" if terms.bytes_per_input_record else ""
    return (
        f"rObj({kind}) grows with the input, by {terms.robj_per_input_record:,.1f} bytes a record. "
        f"A heap of {size(prediction.heap.xmx)} runs out at {records:,} records{in_bytes} in one task."
    )
