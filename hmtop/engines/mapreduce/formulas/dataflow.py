"""Section 2.4 of the paper: how many records and bytes pass through each step of one task."""

import heapq
import math

from msgspec import Struct

from hmtop.engines.mapreduce.formulas.buffers import RECORD_METADATA, ShuffleLimits, SpillBuffer
from hmtop.engines.mapreduce.formulas.terms import MapFlow, ReduceFlow

MAX_SIMULATED_SPILLS = 2000


class Spills(Struct, frozen=True):
    spill_records: int
    spill_times: int
    mem_combine_out: int
    """Records that the spills write, with or without a combiner."""
    disk_combine_in: int
    """0 when the combiner does not run in the merge."""
    output_records: int
    spilled_records: int
    """Hadoop's counter: every record written to disk, in spills and in each merge pass."""


def spill_records(buffer: SpillBuffer, bpr: float) -> int:
    if buffer.soft_records is None:
        return max(math.ceil(buffer.soft_bytes / (bpr + RECORD_METADATA)), 1)
    return max(min(math.ceil(buffer.soft_bytes / max(bpr, 1)), buffer.soft_records), 1)


def spills(flow: MapFlow, buffer: SpillBuffer, factor: int, min_spills: int) -> Spills | None:
    records = flow.output_records
    if records is None or flow.output_bytes is None:
        return None
    per_spill = min(spill_records(buffer, flow.output_bytes / max(records, 1)), max(records, 1))
    spill_times = math.ceil(records / per_spill)
    written = round(records * (1 if flow.combine_ratio is None else flow.combine_ratio))
    # A single spill is renamed, and the combiner joins a merge only from minspills on.
    combines = flow.combine_ratio is not None and spill_times >= max(min_spills, 2)
    output = round(written * flow.merge_combine_ratio) if combines else written
    rewritten = _intermediate_records(records, per_spill, factor) * written // max(records, 1)
    spilled = written + (rewritten + output if spill_times > 1 else 0)
    return Spills(per_spill, spill_times, written, written if combines else 0, output, spilled)


def _intermediate_records(records: int, per_spill: int, factor: int) -> int:
    """Merger's passes before the last: smallest files first, and all passes but the first full."""
    full, rest = divmod(records, per_spill)
    if full > MAX_SIMULATED_SPILLS:
        return int(records * max(math.log(full, factor) - 1, 0))
    files = [rest] * bool(rest) + [per_spill] * full
    width, rewritten = (len(files) - 2) % (factor - 1) + 2, 0
    while len(files) > factor:
        merged = sum(heapq.heappop(files) for _ in range(width))
        heapq.heappush(files, merged)
        width, rewritten = factor, rewritten + merged
    return rewritten


class Shuffle(Struct, frozen=True):
    in_memory: int
    """All that passes through the heap."""
    highest: int
    """An upper bound: how near a reducer comes to it depends on whether fetching outruns merging."""
    retained: int
    """Still in memory when reduce starts."""
    merge_times: int | None = None
    merged: int = 0
    """Bytes that the in-memory merges take."""
    sizes: tuple[tuple[int, int], ...] = ()
    """Of the segments in memory, as (bytes, how many)."""


def shuffle(
    flow: ReduceFlow, limits: ShuffleLimits, hadoop: int, factor: int, most_segments: int
) -> Shuffle | None:
    """`most_segments` is Hadoop 1's second trigger for a merge."""
    if not flow.segments:
        total = flow.shuffled_bytes
        return (
            None
            if total is None
            else Shuffle(total, min(total, limits.highest), min(total, limits.reduce_buffer))
        )
    # Hadoop 1 and 2.7 send a segment of exactly the limit to disk. Later versions keep it.
    sizes = tuple((size, count) for size, count in flow.segments if 0 < size < limits.single + (hadoop == 3))
    in_memory, held = sum(size * count for size, count in sizes), sum(count for _, count in sizes)
    if not held:
        return Shuffle(0, 0, 0, 0)
    segment = in_memory / held
    per_merge = max(math.ceil(limits.merge_queue / segment), 1)
    if hadoop == 1:
        per_merge = min(max(per_merge, 2), most_segments if most_segments > 0 else held + 1)
    # The paper rounds up, but what is left when the shuffle ends is never combined.
    merge_times, left = divmod(held, per_merge)
    kept = min(left, int(limits.reduce_buffer / segment))
    if _files_on_disk(sum(count for _, count in flow.segments) - held + merge_times, factor) == factor:
        kept = left  # finalMerge hands them to the on-disk merge, whose only pass is reduce itself
    overshoot = limits.highest - limits.shuffle_bound
    if overshoot <= limits.single:
        overshoot = min(overshoot, max(size for size, _ in sizes))
    highest = min(in_memory, limits.shuffle_bound + overshoot)
    return Shuffle(in_memory, highest, int(kept * segment), merge_times, int((held - left) * segment), sizes)


def _files_on_disk(written: int, factor: int) -> int:
    """Each time there are 2 * factor - 1 files, `factor` of them become one."""
    return written if written < factor else factor + (written - factor) % (factor - 1)
