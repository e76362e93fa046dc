from hmtop.diagnosis.cures import either
from hmtop.diagnosis.evidence import Cure, Evidence
from hmtop.diagnosis.rule import Message, Rule
from hmtop.engines.causes.large_record import SKIP_LONG_LINES
from hmtop.engines.mapreduce.jvms import MORE_REDUCERS, SMALLER_SPLITS
from hmtop.engines.spark.cures import SMALLER_INPUTS, more_partitions
from hmtop.jvm import errors
from hmtop.model.diagnosis import Change


def _less_data(seen: Evidence) -> list[Change]:
    """That helps only where the array holds a task's whole input or output."""
    one_value = seen.holds(r"BufferHolder|aggregate\.Collect|LineReader|TreeString")
    cures: dict[str, tuple[Cure, ...]] = {
        "executor": (more_partitions, SMALLER_INPUTS),
        "map": (SMALLER_SPLITS,),
        "reduce": (MORE_REDUCERS,),
    }
    return [] if one_value else either(*cures.get(seen.jvm.name, ()))(seen)


class HugeArray(Rule):
    """No array, string or row can pass 2 GiB, whatever the heap.

    Evidence: `Requested array size exceeds` or `Cannot grow BufferHolder`.
    Cures: Split the value that is built in one piece, or use more partitions.
    """

    summary, rank = "One array or row would have passed 2G, which no heap of any size allows.", 10
    cures, in_code = (SKIP_LONG_LINES, _less_data), True
    advice = (
        "Split the record, string or partition that is built in one piece, such as a collect_list() of one"
        " key."
    )
    cues = "Required array |NegativeArraySize"
    operators = ("group", "window", "explode")
    messages = (
        Message(
            rf"{errors.ARRAY}|Requested array size exceeds|OutOfMemoryError(?=.{{0,200}}\.hugeCapacity\()",
            "heap",
        ),
        Message(
            r"Cannot grow BufferHolder|Cannot allocate a page with more than|exceeding the (?:array"
            r"|map) size limit|Can't make capacity bigger than"
            r"|NegativeArraySizeException(?=.{0,120}BufferHolder\.grow)",
            "limit",
            jvm="spark executor",
        ),
        Message(
            r"NegativeArraySizeException(?=.{0,160}(?:Text|BytesWritable)\.set(?:Capacity|Size))", "limit"
        ),
    )
