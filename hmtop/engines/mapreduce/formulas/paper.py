"""Sections 2.3 to 2.5 of the paper exactly as printed, for `--model paper`."""

import math

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.context import Context
from hmtop.engines.mapreduce.formulas.terms import MapFlow, ReduceFlow
from hmtop.model.prediction import PhasePrediction, Usage
from hmtop.model.profile import Profile, Terms
from hmtop.text import MIB

Phases = dict[str, PhasePrediction]


def map_stage(context: Context, flow: MapFlow, profile: Profile) -> tuple[Phases, dict[str, int]]:
    settings, max_heap = context.settings, context.heap.xmx
    total, record_percent = settings.integer(keys.SORT_MB) * MIB, settings.number(keys.RECORD_PERCENT)
    kvbuffer = round(total * (1 - record_percent))
    kvoffsets = round(total * record_percent / 4)
    buffer = {"kvbuffer": kvbuffer, "kvindices": 3 * kvoffsets, "kvoffsets": kvoffsets}

    mapper, combiner = profile.terms("map"), profile.terms("combine")
    in_recs = flow.input_records if flow.input_records is not None else mapper.records_in(flow.input_bytes)
    out_recs, reduces = flow.output_records or 0, max(settings.integer(keys.REDUCES), 1)
    spill_percent, bpr = settings.number(keys.SPILL_PERCENT), (flow.output_bytes or 0) / max(out_recs, 1)
    spill_records = int(min(kvbuffer * spill_percent / max(bpr, 1), kvoffsets * spill_percent / 4, out_recs))
    spill_times = math.ceil(out_recs / spill_records) if spill_records else 0
    mem_in = (spill_times - 1) * spill_records + out_recs % spill_records if spill_records else 0
    mem_out = round(mem_in * (1 if flow.combine_ratio is None else flow.combine_ratio))

    setup = profile.terms("setup").robj(0)
    user = {"rObj(map)": mapper.robj(in_recs), "rObj(memCombine)": combiner.robj(spill_records)}
    made = {"tObj(map)": mapper.tobj(in_recs, flow.output_records) or 0}
    made["tObj(memCombine)"] = combiner.tobj(mem_in, mem_out) or 0
    in_new = sum(made.values()) + user["rObj(map)"] + spill_times * user["rObj(memCombine)"]
    disk = {"rObj(diskCombine)": combiner.robj(mem_out // reduces)}
    disk_made = {"tObj(diskCombine)": combiner.tobj(mem_out, None) or 0}
    disk_combine = disk_made["tObj(diskCombine)"] + reduces * disk["rObj(diskCombine)"]
    total_map = sum(buffer.values()) + in_new
    phases: Phases = {
        "setup": _phase({}, {"rObj(setup)": setup}, {}, setup, setup, max_heap),
        "map_spill": _phase(buffer, user, made, total_map, in_new, max_heap),
        "merge": _phase({}, disk, disk_made, total_map + disk_combine, disk_combine, max_heap),
    }
    counts = {
        "mapInRecs": in_recs or 0,
        "mapOutRecs": out_recs,
        "spillRecords": spill_records,
        "SpillTimes": spill_times,
        "memCombineOutRecs": mem_out,
        "diskCombineInRecs": mem_out,
        "diskCombineOutRecs": round(mem_out * flow.merge_combine_ratio),
    }
    return phases, counts if flow.output_records is not None else {}


def shuffle_bound(context: Context) -> int:
    return int(context.heap.xmx * context.settings.number(keys.SHUFFLE_PERCENT))


def reduce_stage(context: Context, flow: ReduceFlow, profile: Profile) -> tuple[Phases, dict[str, int]]:
    settings, max_heap, bound = context.settings, context.heap.xmx, shuffle_bound(context)
    merge_queue = max(int(bound * settings.number(keys.MERGE_PERCENT)), 1)
    reduce_buffer = int(max_heap * settings.number(keys.REDUCE_PERCENT))
    # The formulas need a size. Without one, the data is taken to be large enough to fill every buffer.
    known = flow.shuffled_bytes is not None
    shuffled = max_heap if flow.shuffled_bytes is None else flow.shuffled_bytes
    left = shuffled % merge_queue if known else merge_queue
    merge_times = math.ceil(shuffled / merge_queue)

    reducer, combiner = profile.terms("reduce"), profile.terms("combine")
    mem_in = flow.shuffled_records or 0
    mem_out = round(mem_in * (1 if flow.combine_ratio is None else flow.combine_ratio))
    in_recs = flow.input_records
    if in_recs is None and flow.shuffled_records:
        in_recs = mem_out + left * mem_in // max(shuffled, 1)
    out_recs = None if in_recs is None or flow.output_ratio is None else round(in_recs * flow.output_ratio)

    queued = {"Segment(MergeQueue)": min(shuffled, merge_queue, bound)}
    fresh = {
        "Segment(ShuffleQueue)": max(min(bound, shuffled) - merge_queue, 0),
        "rObj(memCombine)": combiner.robj(mem_in // max(merge_times, 1)),
    }
    made = {"shuffledSegments": shuffled, "tObj(memCombine)": combiner.tobj(mem_in, mem_out) or 0}
    total_shuffle = sum(made.values()) + merge_times * fresh["rObj(memCombine)"]
    kept = {"Segment(reduceBuffer)": min(reduce_buffer, left)}
    user = {"rObj(reduce)": reducer.robj(in_recs)}
    reduce_made = {"tObj(reduce)": reducer.tobj(in_recs, out_recs) or 0}
    in_new = user["rObj(reduce)"] + reduce_made["tObj(reduce)"]
    phases: Phases = {
        "shuffle_sort": _phase(queued, fresh, made, total_shuffle, total_shuffle, max_heap),
        "reduce": _phase(
            kept, user, reduce_made, total_shuffle + sum(kept.values()) + in_new, in_new, max_heap
        ),
    }
    counts = {
        "shuffledSegments": shuffled,
        "MergeTimes": merge_times,
        "reduceInRecs": in_recs or 0,
        "reduceOutRecs": out_recs or 0,
    }
    return phases, counts if known else {}


def collect(terms: Terms, reduce_out_recs: int | None, max_heap: int) -> PhasePrediction:
    """The driver, reading the reducers' output after the job. Both models use this one."""
    held, made = terms.robj(reduce_out_recs), terms.tobj(reduce_out_recs, 0) or 0
    return _phase({}, {"rObj(collect)": held}, {"tObj(collect)": made}, held + made, held + made, max_heap)


def _phase(
    old: dict[str, int], new: dict[str, int], made: dict[str, int], total: int, new_peak: int, max_heap: int
) -> PhasePrediction:
    in_old, in_new = sum(old.values()), sum(new.values())
    return PhasePrediction(
        resident=in_old + in_new,
        peak=min(total, max_heap),
        new=Usage(in_new, min(new_peak, max_heap)),
        old=Usage(in_old, in_old),
        objects={name: size for name, size in (old | new).items() if size},
        temporary={name: size for name, size in made.items() if size},
    )
