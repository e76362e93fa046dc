"""The framework's buffers, sized by Hadoop's own arithmetic."""

from msgspec import Struct
from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.terms import LoggedSizes
from hmtop.jvm.arithmetic import INT_MAX, round_down, share_of
from hmtop.model.settings import Settings
from hmtop.text import MIB

RECORD_METADATA = 16
"""Bytes that the sort buffer spends on each record."""
SPILL_BUFFER = ("kvbuffer", "kvindices", "kvoffsets")


class SpillBuffer(Struct, frozen=True):
    """The paper's spillBuffer. From Hadoop 2 on it is one array, which holds the metadata too."""

    kvbuffer: int
    soft_bytes: int
    kvindices: int = 0
    kvoffsets: int = 0
    soft_records: int | None = None

    def arrays(self) -> dict[str, int]:
        return {name: size for name in SPILL_BUFFER if (size := getattr(self, name))}


def spill_buffer(settings: Settings, hadoop: int) -> SpillBuffer:
    total = settings.integer(keys.SORT_MB) * MIB
    spill_percent = settings.number(keys.SPILL_PERCENT)
    if hadoop > 1:
        return SpillBuffer(total, share_of(total, spill_percent))
    metadata = round_down(share_of(total, settings.number(keys.RECORD_PERCENT)), RECORD_METADATA)
    slots, kvbuffer = metadata // RECORD_METADATA, total - metadata
    return SpillBuffer(
        kvbuffer,
        soft_bytes=share_of(kvbuffer, spill_percent),
        kvindices=12 * slots,
        kvoffsets=4 * slots,
        soft_records=share_of(slots, spill_percent),
    )


class ShuffleLimits(Struct, frozen=True):
    shuffle_bound: int
    """The paper's shuffleBound, logged as memoryLimit."""
    single: int
    """A larger segment goes straight to disk."""
    merge_queue: int
    """The paper's MergeQueue, logged as mergeThreshold."""
    reduce_buffer: int = 0
    highest: int = 0
    """The most that can be reserved at once."""


def shuffle_limits(settings: Settings, hadoop: int, max_heap: int, logged: LoggedSizes) -> ShuffleLimits:
    limits = _with_logged(settings, hadoop, max_heap, logged)
    bound, reduce_percent = limits.shuffle_bound, settings.number(keys.REDUCE_PERCENT)
    if hadoop == 1:
        return replace(limits, reduce_buffer=min(share_of(max_heap, reduce_percent), INT_MAX), highest=bound)
    # A fetcher waits only once the limit is already passed, so one more segment always gets in.
    highest = bound + limits.single
    if settings.switch(keys.MEMORY_TO_MEMORY):
        highest *= 2  # that merge reserves its output while its input is still held
    return replace(limits, reduce_buffer=share_of(bound, reduce_percent), highest=highest)


def _with_logged(settings: Settings, hadoop: int, max_heap: int, logged: LoggedSizes) -> ShuffleLimits:
    base = settings.integer(keys.SHUFFLE_BASE) or max_heap
    bound = share_of(min(base, INT_MAX) if hadoop == 1 else base, settings.number(keys.SHUFFLE_PERCENT))
    if settings.overridden(keys.SHUFFLE_BASE, keys.SHUFFLE_PERCENT):
        logged = LoggedSizes()
    if logged.shuffle_limit:
        bound = logged.shuffle_limit
        settings.note("shuffleBound", bound, "log")
    single = min(share_of(bound, 0.25 if hadoop == 1 else settings.number(keys.SINGLE_PERCENT)), INT_MAX)
    if logged.single_limit and not settings.overridden(keys.SINGLE_PERCENT):
        single = logged.single_limit
    merge_queue = share_of(bound, settings.number(keys.MERGE_PERCENT))
    if logged.merge_threshold and not settings.overridden(keys.MERGE_PERCENT):
        merge_queue = logged.merge_threshold
    return ShuffleLimits(bound, single, merge_queue)


def one_spill_mb(output_bytes: int, records: int, spill_percent: float, record_percent: float | None) -> int:
    """The least sort buffer that takes a map's whole output. Only Hadoop 1 has a `record_percent`."""
    needed: float = output_bytes + RECORD_METADATA * records
    if record_percent:
        needed = max(output_bytes / max(1 - record_percent, 0.01), RECORD_METADATA * records / record_percent)
    return int(needed / spill_percent / MIB) + 1
