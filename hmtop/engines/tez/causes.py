"""What a flagged task's stack, phase and operators say of the cause."""

import re

from hmtop.engines.operators.allowances import table_size
from hmtop.engines.operators.state import Operators
from hmtop.engines.tez import keys
from hmtop.engines.tez.distributor import granted
from hmtop.engines.tez.footprint import VertexInputs, VertexPrediction
from hmtop.model.holdings import Plan
from hmtop.model.symptoms import Symptoms
from hmtop.model.views import Diagnosis
from hmtop.text import count, size

CAUSES = {
    "sort-buffer": "The sort buffer is too large for the heap.",
    "shuffle-segments": "Shuffle segments take too much of the heap.",
    "output-buffer": "The buffers of an unordered output are too large for the heap.",
    "map-join": "A map join's hash table is too large for the heap.",
    "hash-aggregation": "Hive's hash aggregation holds more than it reckons.",
    "file-writers": "Too many ORC or Parquet files are open for writing at once.",
    "hot-key": "Unmodelled user memory built up in reduce: probably the values of one key.",
    "master-heap": "The application master's heap is too small for its DAGs.",
}
MANY_WRITERS = 8
_SORTER = re.compile(r"(Pipelined|Default)Sorter\.(<init>|allocateSpace)")
_UNORDERED = re.compile(r"UnorderedPartitionedKVWriter(\$WrappedBuffer\.<init>|\.<init>|\.getNextBuffer)")
_SEGMENT = re.compile(r"orderedgrouped\.(MapOutput|MergeManager|Fetcher)|MemoryFetchedInput")
_TABLE = re.compile(r"HashTableLoader|loadHashTable|mapjoin\.fast\.\w+\.(put|add|expand|allocate|<init>)")
_WRITER = re.compile(
    r"orc\.impl\.(writer\.|Writer|OutStream|PhysicalFsWriter|StringRedBlack)|parquet\.\S*Writ"
)
_HASHING = re.compile(r"processHashAggr|ProcessingModeHashAggregate")
_GROUP = re.compile(r"MkCollectionEvaluator|RowContainer|PTFPartition|PTFGroupBatches|\.processAggr\(")
_FUNCTION = re.compile(
    r"GenericUDFBridge|GenericUDAFBridge|^(?!org\.apache\.|com\.google\.|javax?\.|sun\.|jdk\.|com\.sun\.)",
    re.M,
)
_ADVISE = "`hmtop advise` gives values."


def blame(symptoms: Symptoms) -> Diagnosis | None:
    inputs, prediction = _plan(symptoms).inputs, _plan(symptoms).prediction
    if not (isinstance(inputs, VertexInputs) and isinstance(prediction, VertexPrediction)):
        return None
    if inputs.role == "master":
        step = f"Raise {keys.MASTER_MB.name} before the session starts, or make fewer, larger tasks."
        return Diagnosis("master-heap", CAUSES["master-heap"], step)
    cause = _by_allocation(symptoms, inputs, prediction) or _by_operator(symptoms, inputs)
    return Diagnosis(cause, *_words(cause, inputs, prediction)) if cause else None


def _plan(symptoms: Symptoms) -> Plan:
    return symptoms.last_plan if symptoms.fatal else symptoms.plan


def _by_allocation(symptoms: Symptoms, inputs: VertexInputs, prediction: VertexPrediction) -> str | None:
    """The allocation that fails may be a small one, after a large one has taken the room."""
    frames, phase, state = symptoms.frames, _plan(symptoms).phase, inputs.operators
    taken = {
        "sort-buffer": prediction.array,
        "output-buffer": granted(prediction.grants, "unordered_output"),
        "map-join": state.table_input if state.joins else 0,
    }
    if "wont-fit" in symptoms.alerts:
        return "sort-buffer"
    if _SORTER.search(frames) or _UNORDERED.search(frames):
        return max(taken, key=taken.__getitem__)
    if phase == "load" or _TABLE.search(frames):
        return (
            "sort-buffer"
            if prediction.array > max(table_size(state), prediction.max_heap // 2)
            else "map-join"
        )
    surplus = symptoms.alerts.keys() & {"over-resident", "growing"}
    if _SEGMENT.search(frames) or (phase == "shuffle_sort" and (symptoms.fatal or not surplus)):
        return "shuffle-segments"
    crowded = not (surplus or prediction.guessed) and sum(taken.values()) > 0.6 * prediction.max_heap
    return max(taken, key=taken.__getitem__) if crowded else None


def _by_operator(symptoms: Symptoms, inputs: VertexInputs) -> str | None:
    frames, state = symptoms.frames, inputs.operators
    if _WRITER.search(frames) and state.writers != 1:
        return "file-writers"
    if _HASHING.search(frames):
        return "hash-aggregation"
    if _GROUP.search(frames):
        return "hash-aggregation" if state.aggregates and not _grouped(inputs) else "hot-key"
    if frames and _FUNCTION.search(frames):
        return None  # the user's own code was running
    if state.writers >= MANY_WRITERS:
        return "file-writers"
    # A table that is flushed in time stays under the line, so one that kills the task was misjudged.
    if state.aggregates and symptoms.alerts.keys() & {"out-of-memory", "heap-exhaustion", "gc-thrash"}:
        return "hash-aggregation"
    return "hot-key" if inputs.hive and _grouped(inputs) else None


def _grouped(inputs: VertexInputs) -> bool:
    return any(grant.port == "merged_input" for grant in inputs.grants)


def _words(cause: str, inputs: VertexInputs, prediction: VertexPrediction) -> tuple[str, str]:
    heap, state = f"the {size(prediction.max_heap)} heap", inputs.operators
    if prediction.guessed:
        return CAUSES[
            cause
        ], "The container's own log has the sizes, and with it `hmtop advise` gives values."
    fetching = granted(prediction.grants, "merged_input") or granted(prediction.grants, "unordered_input")
    outgoing = granted(prediction.grants, "unordered_output")
    return {
        "sort-buffer": (
            f"The {size(prediction.array)} sort buffer is too large for {heap}.",
            f"Lower {keys.SORT_MB.name}; {_ADVISE}",
        ),
        "output-buffer": (
            f"{size(outgoing)} of unordered buffers are too much for {heap}.",
            f"Lower {keys.UNORDERED_MB.name}; {_ADVISE}",
        ),
        "shuffle-segments": (
            f"Shuffle segments may take {size(fetching)} of {heap}, and each must fit one generation.",
            f"Lower {keys.FETCH_PERCENT.name} and {keys.SINGLE_PERCENT.name}; {_ADVISE}",
        ),
        "map-join": (
            f"A map join's hash table{_rows(state)} does not fit {heap}.",
            f"Raise {keys.HIVE_MB.name}, or shuffle the join with hive.auto.convert.join=false; {_ADVISE}",
        ),
        "hash-aggregation": (
            f"Hive's hash aggregation probably filled {heap}: it misjudges lists, sets and long keys.",
            "Lower hive.map.aggr.hash.percentmemory, or set hive.map.aggr=false.",
        ),
        "file-writers": (
            f"It opened {count(state.writers, 'file')} for writing, and their buffers do not fit {heap}.",
            f"Have Hive sort by partition, so that one is open at a time; {_ADVISE}",
        ),
        "hot-key": (
            f"The values of one key probably filled {heap}: a collected list, a window or a join's rows.",
            "Split the key, or keep less of it. A larger container helps only while the key fits.",
        ),
    }[cause]


def _rows(state: Operators) -> str:
    return f", made from {size(state.table_input)} of rows," if state.table_input else ""


def blame_growth(symptoms: Symptoms, amount: str, quiet: float) -> Diagnosis | None:
    """Outside Hive, only the vertex's other tasks can show that one key is to blame."""
    inputs = symptoms.plan.inputs
    others = [peer for peer in symptoms.peers if peer.key != symptoms.own.key]
    fine = [peer for peer in others if peer.fine and peer.fetched * 1.5 <= symptoms.own.fetched]
    if not (isinstance(inputs, VertexInputs) and _grouped(inputs) and fine and 2 * len(fine) >= len(others)):
        return None
    return Diagnosis(
        "hot-key",
        f"{amount} built up, and {count(len(fine), 'other task')} of the vertex fetched less and held none:"
        " probably the values of one key.",
        "Stream a key's values instead of collecting them, or split the key.",
    )
