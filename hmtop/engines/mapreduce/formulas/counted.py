"""A task's dataflow, from Hadoop's counters."""

from collections.abc import Mapping

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.context import Context
from hmtop.engines.mapreduce.formulas.terms import MapFlow, ReduceFlow

MAP_PROGRESS = 0.667
"""Of a map task's progress, the part that is reading input. The rest is the merge."""
SHUFFLE_PROGRESS = 1 / 3
LEAST_PROGRESS = 0.02
"""Counters from earlier than this say too little of the whole input."""
CHECKSUM = 4
"""Bytes that follow each segment in transfer."""

Counted = Mapping[str, int]


def map_flow(counters: Counted, scale: float = 1.0, split_bytes: int | None = None) -> MapFlow:
    def scaled(name: str) -> int | None:
        return round(counters[name] * scale) if name in counters else None

    spill_ratio, merge_ratio = combine_ratios(counters)
    return MapFlow(
        input_bytes=split_bytes or scaled("BYTES_READ") or scaled("MAP_INPUT_BYTES") or None,
        input_records=scaled("MAP_INPUT_RECORDS"),
        output_records=scaled("MAP_OUTPUT_RECORDS"),
        output_bytes=scaled("MAP_OUTPUT_BYTES"),
        combine_ratio=spill_ratio,
        merge_combine_ratio=merge_ratio,
    )


def combine_ratios(counters: Counted) -> tuple[float | None, float]:
    """The combiner's output over its input, in spills and in the merge. The counters add both together."""
    made, read = counters.get("MAP_OUTPUT_RECORDS", 0), counters.get("COMBINE_INPUT_RECORDS", 0)
    written = counters.get("COMBINE_OUTPUT_RECORDS", 0)
    if not made or not read:
        return None, 1.0
    if read <= made:
        return min(written / read, 1.0), 1.0
    # What was read beyond the map's output is what the spills wrote.
    left = min(max(made - read + written, 1), made)
    spilled = min(max(read - made, left), made)
    return spilled / made, left / spilled


def raw_bytes(records: float, bpr: float) -> int:
    """Of records in a segment, where each has two variable-length integers before it."""
    return round(records * (bpr + (2 if bpr < 128 else 3 if bpr < 256 else 4)))


def raw_map_output(counters: Counted) -> int | None:
    """After combining and before compression."""
    flow = map_flow(counters)
    stored = counters.get("MAP_OUTPUT_MATERIALIZED_BYTES")
    if not flow.output_records or flow.output_bytes is None:
        return stored
    records = flow.output_records * (flow.combine_ratio or 1) * flow.merge_combine_ratio
    estimate = raw_bytes(records, flow.output_bytes / flow.output_records)
    # The stored size is exact unless the output was compressed, and then it is much the smaller.
    return stored if stored and stored > 0.9 * estimate else estimate


def expansion(job: Counted) -> float | None:
    """Uncompressed over transferred bytes."""
    raw, stored = raw_map_output(job), job.get("MAP_OUTPUT_MATERIALIZED_BYTES")
    return raw / stored if raw and stored else None


def watched_map_flow(context: Context) -> MapFlow:
    task = context.task
    share = 1.0
    if task.progress is not None:
        sorts = context.settings.integer(keys.REDUCES) != 0
        share = min(task.progress / (MAP_PROGRESS if sorts else 1), 1.0)
    if not share >= LEAST_PROGRESS:
        return MapFlow(input_bytes=task.logged.split_bytes)
    return map_flow(task.counters, 1 / share, task.logged.split_bytes)


def watched_reduce_flow(context: Context) -> ReduceFlow:
    """Only what cannot be too small: a verdict rests on it, and any reducer may be the skewed one."""
    task = context.task
    job, own = task.job_counters, task.counters
    shuffled = None
    if job.get("maps") and job.get("maps_completed") == job["maps"]:
        shuffled = raw_map_output(job)
    if "REDUCE_SHUFFLE_BYTES" in own and (task.progress is None or task.progress > SHUFFLE_PROGRESS + 0.01):
        factor = expansion(job) if context.settings.switch(keys.COMPRESS) else 1
        shuffled = round(own["REDUCE_SHUFFLE_BYTES"] * factor) if factor else shuffled
    share = 1.0 if task.progress is None else min(3 * task.progress - 2, 1.0)
    records = own.get("REDUCE_INPUT_RECORDS") if share >= LEAST_PROGRESS else None
    return ReduceFlow(
        shuffled,
        input_records=None if records is None else round(records / share),
        output_ratio=own.get("REDUCE_OUTPUT_RECORDS", 0) / records if records else None,
    )
