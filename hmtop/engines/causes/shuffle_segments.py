import re

from hmtop.diagnosis.cures import Lower, Set, together
from hmtop.diagnosis.evidence import Cure, Evidence
from hmtop.diagnosis.resizing import MORE_DIRECT, MORE_HEAP
from hmtop.diagnosis.rule import Frame, Message, Rule
from hmtop.engines.buffers import plan_of, scale_buffers
from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.engines.mapreduce.jvms import MORE_REDUCERS
from hmtop.engines.operators.jvms import MORE_HIVE_REDUCERS
from hmtop.engines.spark.cures import FETCH_TO_DISK, more_partitions
from hmtop.engines.tez import keys as tez
from hmtop.model.diagnosis import Change
from hmtop.model.key import Key
from hmtop.model.readings import Readings
from hmtop.text import MIB, size

_SHARE = "Fetched output may fill this share of the heap, whatever its size. The rest then goes to disk."
_IN_FLIGHT = Lower(
    Key("spark.reducer.maxSizeInFlight", "size", "48m", unit=MIB), "Each task then fetches less at once."
)
NOT_KEPT = Lower(keys.REDUCE_PERCENT, "Gives reduce() the heap that segments keep.", "0.0")


def smaller_segments(seen: Evidence) -> list[Change]:
    """Hadoop 1 lacks the setting. It must stay below the share at which segments merge."""
    key, merge = (
        (tez.SINGLE_PERCENT, tez.MERGE_PERCENT)
        if seen.engine == "tez"
        else (keys.SINGLE_PERCENT, keys.MERGE_PERCENT)
    )
    factor = max(2, 2 * (seen.settings.amount(key) or 0) / (seen.settings.amount(merge) or 1))
    return (
        [] if seen.jvm.legacy else Lower(key, "Sends large segments straight to disk.", factor=factor)(seen)
    )


def smaller_shuffle(seen: Evidence) -> list[Change]:
    if seen.readings and _retained(seen.readings):
        return NOT_KEPT(seen)
    cures: list[Cure] = [
        Lower(keys.SHUFFLE_PERCENT, _SHARE),
        Lower(tez.FETCH_PERCENT, _SHARE),
        smaller_segments,
        scale_buffers,
    ]
    if seen.heap and (seen.settings.amount(keys.SHUFFLE_BASE) or 0) > seen.heap:
        cures.append(Lower(keys.SHUFFLE_BASE, "The share is taken of more than the heap.", heap_share=0.8))
    if seen.settings.value(keys.MEMORY_TO_MEMORY) == "true":
        cures.append(
            Set(keys.MEMORY_TO_MEMORY, "That merge holds its input and its output at once.", "false")
        )
    return together(*cures)(seen)


def _retained(readings: Readings) -> int:
    """By a reducer, where that leaves it too little."""
    inputs, heap = readings.plan.inputs, readings.plan.max_heap or 0
    kept = (inputs.logged.retained_bytes or 0) if isinstance(inputs, AttemptInputs) else 0
    return (
        kept if 2 * kept > heap and readings.plan.phase == "reduce" and "wont-fit" in readings.alerts else 0
    )


class ShuffleSegments(Rule):
    """Output that is fetched from earlier tasks fills memory.

    Evidence: A stack in a fetcher, or a heap that fills during the shuffle.
    Cures: Lower the shuffle's share, fetch large blocks to disk, raise the heap, or use more partitions.
    """

    summary, rank = "Output that was fetched from earlier tasks filled the heap.", 10
    cures, cues = (smaller_shuffle, MORE_HEAP, MORE_REDUCERS, MORE_HIVE_REDUCERS), "should be less than merge"
    messages = (
        Message(
            r"maxSingleShuffleLimit should be less than mergeThreshold",
            *("limit", "Tasks refuse to start when one segment may be larger than what starts a merge."),
            (smaller_segments,),
            jvm="reduce",
        ),
    )
    frames = (
        Frame(
            r"tez\.runtime\.library\.common\.shuffle\.(?:orderedgrouped\.(?:MapOutput|MergeManager|Fetcher)|MemoryFetched|Fetcher)",
            words=r"error in shuffle in fetcher",
            only=("tez",),
        ),
        Frame(
            r"shuffleInMemory|InMemoryMapOutput|MergeManager(?:Impl)?\.\w*[rR]eserve|task\.reduce\.Fetcher\."
            r"|reduce\.MapOutput\.<init>|MapOutputCopier\.",
            words=r"error in shuffle|Map output copy failure",
            only=("mapreduce",),
            certain=True,
        ),
        Frame(r"ShuffleBlockFetcherIterator", cures=(MORE_HEAP, more_partitions, FETCH_TO_DISK)),
        Frame(
            r"ShuffleBlockFetcherIterator|spark\.network\.|netty\.buffer\.PoolArena",
            "Shuffle blocks that were being fetched did not fit the memory for network buffers.",
            (MORE_DIRECT, more_partitions, FETCH_TO_DISK, _IN_FLIGHT),
            words=r"FetchFailed",
            only=("executor",),
            shortages=("direct",),
        ),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        plan, alerts = plan_of(readings) if seen.engine == "tez" else readings.plan, readings.alerts
        if kept := _retained(readings):
            return f"{size(kept)} of shuffle segments stay in the heap during reduce."
        # A log can lag behind the task, and a stack cannot.
        reducing = re.search(r"ReduceTask\.run(?:New|Old)Reducer|Reducer\.run\(", readings.frames)
        other = seen.by_stack in ("sort-buffer", "output-buffer", "map-join") or (
            "wont-fit" in alerts and plan.array
        )
        shuffling = plan.phase == "shuffle_sort" and not (
            other or (reducing and "ombine" not in readings.frames)
        )
        excess = "over-resident" in alerts or (readings.excess and seen.engine == "tez")
        if seen.engine == "spark" or not (shuffling or seen.by_stack == self.name):
            return None
        limit = plan.prediction.buffers.get(self.name, 0) if plan.prediction and seen.heap else 0
        share = (
            f"{size(limit)} of the {size(plan.max_heap)}"
            if 0 < limit <= (plan.max_heap or 0)
            else "too much of the"
        )
        sentence = f"Shuffle segments may take {share} heap, and each must fit one generation."
        return sentence if readings.fatal or "wont-fit" in alerts or not excess else None
