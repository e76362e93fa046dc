"""Section 2.3 of the paper, corrected: the objects that a task holds and drops in each phase.

The framework's terms are the live set at `setup()`, less the buffer, of Hadoop 3 tasks on Java 8 to 25. It
grows from Java 9, where the directories of open jars are on the heap. A longer class path holds more, and
`hmtop fit` learns the difference as rObj. The fetchers' term is the live set in a shuffle, less its segments.
"""

from msgspec import Struct
from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas import dataflow
from hmtop.engines.mapreduce.formulas.buffers import ShuffleLimits, shuffle_limits, spill_buffer
from hmtop.engines.mapreduce.formulas.context import Context
from hmtop.engines.mapreduce.formulas.dataflow import Shuffle
from hmtop.engines.mapreduce.formulas.query import allowances
from hmtop.engines.mapreduce.formulas.terms import MapFlow, ReduceFlow
from hmtop.model.profile import Profile, Terms
from hmtop.text import KIB, MIB

BASELINE = "framework"
PADDING = "region padding"
FETCHERS = 1280 * KIB
"""The shuffle's connections and stream buffers."""


class PhaseObjects(Struct, frozen=True):
    """One phase's objects, by the paper's names."""

    framework: dict[str, int] = {}
    user: dict[str, int] = {}
    allowed: dict[str, int] = {}
    temporary: dict[str, int | None] = {}
    """None: nothing says how much."""
    largest_array: int = 0


class TaskObjects(Struct, frozen=True):
    phases: dict[str, PhaseObjects]
    dataflow: dict[str, int] = {}
    limits: ShuffleLimits | None = None


def baseline(context: Context) -> int:
    """What the framework always holds, which the paper leaves out."""
    # From JDK 9 the directories of the open jars are on the heap.
    held = 13400 * KIB if context.host.java >= 9 else 5400 * KIB
    held += {"task": 0, "master": 9 * MIB}.get(context.task.role, 2 * MIB)
    collector = context.heap.collector
    return held + (16 * MIB if collector == "zgc" else 600 * KIB if context.heap.region else 0)


def map_side(context: Context, flow: MapFlow, profile: Profile) -> TaskObjects:
    settings, mapper = context.settings, profile.terms("map")
    records = flow.input_records if flow.input_records is not None else mapper.records_in(flow.input_bytes)
    counts = _known(mapInRecs=records, mapOutRecs=flow.output_records)
    sorts = settings.integer(keys.REDUCES) != 0
    arrays, spills = _spill_buffer(context, flow) if sorts else ({}, None)
    # Hadoop allocates the buffer before it calls setup().
    setup = PhaseObjects(
        _framework(context, arrays),
        {"rObj(setup)": profile.terms("setup").robj(0)},
        {} if profile.methods else allowances(context),
        largest_array=arrays.get("kvbuffer", 0),
    )
    mapping = replace(
        setup,
        user=setup.user | {"rObj(map)": mapper.robj(records)},
        temporary={"tObj(map)": mapper.tobj(records, flow.output_records)},
    )
    if not sorts:
        return TaskObjects({"setup": setup, "map_spill": mapping}, counts)
    # Hadoop 1 frees the byte array before merging. Later versions keep a view of it. What the mapper
    # held stays too, for all that the model can tell: a static field outlives it.
    kept = {name: size for name, size in arrays.items() if context.hadoop > 1 or name != "kvbuffer"}
    merging = replace(mapping, framework=_framework(context, kept), temporary={})
    if combiner := profile.methods.get("combine"):
        at_once = spills.spill_records if spills else None
        mapping = _combining(mapping, "memCombine", combiner, at_once, flow.output_records)
        if spills and (merged := spills.disk_combine_in):
            at_once = merged // max(settings.integer(keys.REDUCES), 1)
            merging = _combining(merging, "diskCombine", combiner, at_once, merged)
    counts |= _spill_counts(spills) if spills else {}
    return TaskObjects({"setup": setup, "map_spill": mapping, "merge": merging}, counts)


def _spill_buffer(context: Context, flow: MapFlow) -> tuple[dict[str, int], dataflow.Spills | None]:
    settings = context.settings
    buffer = spill_buffer(settings, context.hadoop)
    if native_output(context):
        return {}, None
    factor, min_spills = settings.integer(keys.SORT_FACTOR), settings.integer(keys.MIN_SPILLS)
    return buffer.arrays(), dataflow.spills(flow, buffer, factor, min_spills)


def _combining(
    holding: PhaseObjects, name: str, combiner: Terms, at_once: int | None, total: int | None
) -> PhaseObjects:
    """Each call of a combiner frees its objects, so only the largest is resident."""
    return replace(
        holding,
        user=holding.user | {f"rObj({name})": combiner.robj(at_once)},
        temporary=holding.temporary | {f"tObj({name})": combiner.tobj(total, None)},
    )


def native_output(context: Context) -> bool:
    """That collector keeps its buffer outside the heap. Of several listed, only the log tells which ran."""
    names = (context.settings.text(keys.OUTPUT_COLLECTOR) or "").split(",")
    return all("NativeMapOutputCollector" in name for name in names)


def _framework(context: Context, arrays: dict[str, int]) -> dict[str, int]:
    padding = sum(context.heap.footprint(size) - size for size in arrays.values())
    return {BASELINE: baseline(context), **arrays, PADDING: padding}


def _spill_counts(spills: dataflow.Spills) -> dict[str, int]:
    return {
        "spillRecords": spills.spill_records,
        "SpillTimes": spills.spill_times,
        "memCombineOutRecs": spills.mem_combine_out,
        "diskCombineInRecs": spills.disk_combine_in,
        "diskCombineOutRecs": spills.output_records,
        "spilledRecs": spills.spilled_records,
    }


def reduce_side(context: Context, flow: ReduceFlow, profile: Profile) -> TaskObjects:
    limits = shuffle_limits(context.settings, context.hadoop, context.shuffle_heap, context.task.logged)
    shuffle = _shuffle(context, flow, limits)
    shuffling, merges = _shuffling(context, shuffle, limits), shuffle.merge_times if shuffle else None
    combined = _combined_records(context, flow, shuffle)
    if combined and (combiner := profile.methods.get("combine")):
        shuffling = _combining(shuffling, "memCombine", combiner, combined // (merges or 1), combined)
    reducer, records = profile.terms("reduce"), _reduce_records(context, flow, combined, profile)
    outputs = None if records is None or flow.output_ratio is None else round(records * flow.output_ratio)
    retained = _retained(context, shuffle, limits)
    padding = int(retained * _segment_padding(context, shuffle))
    reducing = PhaseObjects(
        {BASELINE: baseline(context), "Segment(reduceBuffer)": retained, PADDING: padding},
        {"rObj(reduce)": reducer.robj(records)},
        {} if profile.methods else allowances(context),
        {"tObj(reduce)": reducer.tobj(records, outputs)},
    )
    counts = _known(
        shuffledSegments=flow.shuffled_bytes,
        largestSegment=max((size for size, _ in shuffle.sizes), default=None) if shuffle else None,
        MergeTimes=merges,
        memCombineInRecs=combined or None,
        reduceInRecs=records,
        reduceOutRecs=outputs,
    )
    return TaskObjects({"shuffle_sort": shuffling, "reduce": reducing}, counts, limits)


def _shuffling(context: Context, shuffle: Shuffle | None, limits: ShuffleLimits) -> PhaseObjects:
    highest = shuffle.highest if shuffle else limits.highest
    room = max(context.heap.max_heap - baseline(context) - FETCHERS - highest, 0)
    return PhaseObjects(
        {
            BASELINE: baseline(context),
            "fetchers": FETCHERS,
            "Segment(MergeQueue)": min(highest, limits.merge_queue),
            "Segment(ShuffleQueue)": max(highest - limits.merge_queue, 0),
            PADDING: min(int(highest * _segment_padding(context, shuffle)), room),
        },
        temporary={"shuffledSegments": shuffle.in_memory if shuffle else None},
        largest_array=max((size for size, _ in shuffle.sizes), default=0) if shuffle else 0,
    )


def _retained(context: Context, shuffle: Shuffle | None, limits: ShuffleLimits) -> int:
    logged = context.task.logged.retained_bytes
    if logged is None or context.settings.overridden(keys.REDUCE_PERCENT):
        return shuffle.retained if shuffle else limits.reduce_buffer
    context.settings.note("Segment(reduceBuffer)", logged, "log")
    return logged


def _shuffle(context: Context, flow: ReduceFlow, limits: ShuffleLimits) -> Shuffle | None:
    settings, logged = context.settings, context.task.logged
    if logged.shuffled_bytes is not None and not flow.segments:
        settings.note("shuffledSegments", logged.shuffled_bytes, "log")
        flow = ReduceFlow(logged.shuffled_bytes)
    most_segments = settings.integer(keys.MERGE_SEGMENTS) if context.hadoop == 1 else 0
    return dataflow.shuffle(flow, limits, context.hadoop, settings.integer(keys.SORT_FACTOR), most_segments)


def _segment_padding(context: Context, shuffle: Shuffle | None) -> float:
    """The heap that whole regions waste, for each byte of segments."""
    heap, largest = context.heap, context.task.logged.largest_segment
    if shuffle and shuffle.sizes:
        return sum(heap.footprint(size) * count for size, count in shuffle.sizes) / shuffle.in_memory - 1
    if not heap.region or not shuffle or (largest and heap.footprint(2 * largest) == 2 * largest):
        return 0
    # Sizes are unknown, so this is the worst case for segments of half the largest.
    return heap.region / max((largest or 0) // 2, heap.region)


def _combined_records(context: Context, flow: ReduceFlow, shuffle: Shuffle | None) -> int:
    """What a combiner reads during the shuffle. From Hadoop 2 on, only an old-API one runs there."""
    if flow.combine_ratio is None or not (shuffle and flow.shuffled_records and flow.shuffled_bytes):
        return 0
    if context.hadoop > 1 and not context.settings.stated(keys.OLD_COMBINER):
        return 0
    return flow.shuffled_records * shuffle.merged // flow.shuffled_bytes


def _reduce_records(context: Context, flow: ReduceFlow, combined: int, profile: Profile) -> int | None:
    if flow.input_records is not None:
        return flow.input_records
    if flow.shuffled_records is not None:
        return flow.shuffled_records - round(combined * (1 - (flow.combine_ratio or 0)))
    terms = profile.terms("reduce")
    if flow.shuffled_bytes is not None:
        return terms.records_in(flow.shuffled_bytes)
    # The log leaves out segments that went to disk, so it can only raise the profile's own figure.
    logged = terms.records_in(context.task.logged.shuffled_bytes)
    return logged if logged and logged > terms.input_records else None


def _known(**counts: int | None) -> dict[str, int]:
    return {name: value for name, value in counts.items() if value is not None}
