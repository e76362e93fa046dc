"""A whole job's dataflow, stated or counted, and its share for one map and one reducer."""

import math
from collections import Counter

from msgspec import Struct
from msgspec.structs import asdict, replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas import counted, dataflow
from hmtop.engines.mapreduce.formulas.buffers import spill_buffer
from hmtop.engines.mapreduce.formulas.terms import MapFlow, ReduceFlow
from hmtop.engines.mapreduce.records import AttemptRecord, JobRecord
from hmtop.engines.operators.keys import PIG_SPLIT
from hmtop.model.settings import Settings
from hmtop.text import MIB

ASSUMED_SPLIT = 128 * MIB
ASSUMED_RECORD = 100
SEGMENT_GROUPS = 16

Shares = tuple[tuple[float, int], ...]
"""The maps' shares of the job's output, as (share of each, how many)."""


class Dataflow(Struct, frozen=True, kw_only=True):
    """What is known of a job's data. Sizes are bytes, and a ratio is records out over records in."""

    input_size: int | None = None
    """Of the whole job."""
    maps: int | None = None
    reducers: int | None = None
    record_size: float | None = None
    map_ratio: float | None = None
    output_record_size: float | None = None
    """Of a map's output, key and value together."""
    combine_ratio: float | None = None
    """In a spill. None: there is no combiner."""
    merge_combine_ratio: float | None = None
    reduce_ratio: float | None = None
    skew: float | None = None
    """The largest reducer's data over the mean."""


def job_counters(job: JobRecord) -> dict[str, int]:
    """The totals. An unfinished job has none that are whole, so its finished maps stand for all."""
    done = [
        attempt for attempt in job.attempts_of("map") if attempt.state == "succeeded" and attempt.counters
    ]
    if job.counters and (job.state == "succeeded" or not job.attempts):
        return job.counters
    totals: Counter[str] = Counter()
    for attempt in done:
        totals.update(attempt.counters)
    return {name: value * (job.maps or len(done)) // len(done) for name, value in totals.items()}


def counted_dataflow(job: JobRecord) -> Dataflow:
    counters = job_counters(job)
    whole = counted.map_flow(counters)
    maps = job.maps or sum(attempt.state == "succeeded" for attempt in job.attempts_of("map")) or None
    if not whole.input_records or whole.output_records is None:
        return Dataflow(maps=maps, reducers=job.reduces)
    input_size = whole.input_bytes or whole.input_records * ASSUMED_RECORD
    reduced = counters.get("REDUCE_INPUT_RECORDS")
    shuffled = [attempt.counters.get("REDUCE_SHUFFLE_BYTES", 0) for attempt in job.attempts_of("reduce")]
    mean = counters.get("MAP_OUTPUT_MATERIALIZED_BYTES", 0) / max(job.reduces or 1, 1)
    return Dataflow(
        input_size=input_size,
        maps=maps,
        reducers=job.reduces,
        record_size=input_size / whole.input_records,
        map_ratio=whole.output_records / whole.input_records,
        output_record_size=(whole.output_bytes or 0) / max(whole.output_records, 1) or None,
        combine_ratio=whole.combine_ratio,
        merge_combine_ratio=whole.merge_combine_ratio if whole.combine_ratio is not None else None,
        reduce_ratio=counters.get("REDUCE_OUTPUT_RECORDS", 0) / reduced if reduced else None,
        skew=max(max(shuffled) / mean, 1.0) if shuffled and mean else None,
    )


def combined(stated: Dataflow, recorded: Dataflow, settings: Settings) -> Dataflow:
    """What the user states, over what was counted. Notes in `settings` where each figure came from."""
    usual = settings.integer(PIG_SPLIT) or ASSUMED_SPLIT
    if stated.input_size and not stated.maps:
        # A trial run's small splits say nothing of the real run's.
        split = max((recorded.input_size or 0) // (recorded.maps or 1), usual)
        recorded = replace(recorded, maps=None)
        assumed = Dataflow(maps=math.ceil(stated.input_size / split))
    else:
        assumed = Dataflow(maps=settings.integer(keys.MAPS) or math.ceil((recorded.input_size or 1) / usual))
    if not (stated.input_size or recorded.input_size):
        return Dataflow(maps=stated.maps or recorded.maps)
    record_size = stated.record_size or recorded.record_size or ASSUMED_RECORD
    assumed = replace(
        assumed, record_size=record_size, map_ratio=1.0, output_record_size=record_size, skew=1.0
    )
    values = {}
    for origin, layer in (("assumed", assumed), ("counters", recorded), ("override", stated)):
        for name, value in asdict(layer).items():
            if value is not None and name != "reducers":
                values[name] = value
                shown = value if isinstance(value, int) else f"{value:.4g}"
                settings.note(name.replace("_", " "), shown, origin)  # type: ignore[arg-type]
    return Dataflow(**values)


def mean_map(flow: Dataflow) -> MapFlow:
    if not (flow.input_size and flow.maps and flow.record_size):
        return MapFlow()
    records = flow.input_size / flow.maps / flow.record_size
    outputs = round(records * (flow.map_ratio or 0))
    return MapFlow(
        input_bytes=flow.input_size // flow.maps,
        input_records=round(records),
        output_records=outputs,
        output_bytes=round(outputs * (flow.output_record_size or 0)),
        combine_ratio=flow.combine_ratio,
        merge_combine_ratio=1.0 if flow.merge_combine_ratio is None else flow.merge_combine_ratio,
    )


def largest_reducer(flow: Dataflow, settings: Settings, hadoop: int, shares: Shares = ()) -> ReduceFlow:
    """The paper's shuffledSegments, times the skew."""
    factor, min_spills = settings.integer(keys.SORT_FACTOR), settings.integer(keys.MIN_SPILLS)
    spills = dataflow.spills(mean_map(flow), spill_buffer(settings, hadoop), factor, min_spills)
    if spills is None or not flow.maps:
        return ReduceFlow()
    share = min((flow.skew or 1) / max(settings.integer(keys.REDUCES), 1), 1)
    records = round(spills.output_records * flow.maps * share)
    shuffled = counted.raw_bytes(records, flow.output_record_size or 0)
    segments = _segments(shuffled, shares or ((1 / flow.maps, flow.maps),))
    return ReduceFlow(shuffled, segments, records, None, flow.reduce_ratio, flow.combine_ratio)


def output_shares(job: JobRecord) -> Shares:
    """Empty unless every map's output is recorded."""
    sizes = sorted(
        attempt.counters.get("MAP_OUTPUT_MATERIALIZED_BYTES", 0)
        for attempt in job.attempts_of("map")
        if attempt.state == "succeeded"
    )
    if not (total := sum(sizes)) or len(sizes) < (job.maps or 0):
        return ()
    step = math.ceil(len(sizes) / SEGMENT_GROUPS)
    groups = [sizes[start : start + step] for start in range(0, len(sizes), step)]
    return tuple((sum(group) / len(group) / total, len(group)) for group in groups)


def _segments(shuffled: int, shares: Shares) -> tuple[tuple[int, int], ...]:
    return tuple((round(shuffled * share), count) for share, count in shares)


def counted_reducer(
    attempt: AttemptRecord, expansion: float, shares: Shares, typical: ReduceFlow
) -> ReduceFlow:
    """An attempt that did not finish had at least what it counted, and presumably the typical share."""
    counters, maps = attempt.counters, sum(count for _, count in shares)
    shuffled = round(max(counters.get("REDUCE_SHUFFLE_BYTES", 0) - counted.CHECKSUM * maps, 0) * expansion)
    if attempt.state != "succeeded" and shuffled <= (typical.shuffled_bytes or 0):
        return typical
    if "REDUCE_SHUFFLE_BYTES" not in counters:
        return typical
    records = counters.get("REDUCE_INPUT_RECORDS") if attempt.state == "succeeded" else None
    scale = shuffled / typical.shuffled_bytes if typical.shuffled_bytes else None
    return ReduceFlow(
        shuffled,
        _segments(shuffled, shares),
        round((typical.shuffled_records or 0) * scale) if scale else records,
        records,
        counters.get("REDUCE_OUTPUT_RECORDS", 0) / records if records else typical.output_ratio,
        typical.combine_ratio,
    )


def counted_map(attempt: AttemptRecord, typical: MapFlow) -> MapFlow:
    flow = counted.map_flow(attempt.counters)
    if attempt.state == "succeeded" and flow.input_records is not None:
        return flow
    if attempt.progress and attempt.progress >= counted.LEAST_PROGRESS and flow.input_records:
        return counted.map_flow(attempt.counters, 1 / min(attempt.progress / counted.MAP_PROGRESS, 1))
    return flow if (flow.input_records or 0) > (typical.input_records or 0) else typical
