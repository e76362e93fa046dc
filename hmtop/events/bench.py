"""What a run of `hmtop bench` reports.

A run is a BenchStart, then for each trial a BenchTrial, its samples and a BenchResult, then a BenchEnd.
"""

from typing import Annotated

from msgspec import Meta, Struct

from hmtop.events.base import Amount, Record, Seconds, Share

Positive = Annotated[int, Meta(ge=1, le=2**56)]


class BenchPlan(Struct, frozen=True, omit_defaults=True):
    """What was asked for. A field that the benchmark has no use for is left out."""

    benchmark: str
    """sort, stream or io."""
    size: Positive
    contenders: tuple[str, ...]
    """Such as `hmtop-2`, the sort on two threads, `single-buffer` or `numpy`."""
    rounds: Positive = 1
    block_size: Amount = 0
    """For the sort, 0 suits the size."""
    block_count: Amount = 0
    distribution: str = ""
    cache: str = ""
    """warm or cold."""
    argsort: bool = False
    """The sort finds the keys' order, and leaves them where they are."""


class BenchRecord(Record, frozen=True):
    run: str


class BenchStart(BenchRecord, frozen=True, tag="bench_start"):
    plan: BenchPlan
    machine: str


class BenchTrial(BenchRecord, frozen=True, tag="bench_trial"):
    """A contender's turn begins, with the making of its input. What follows is about it."""

    contender: str
    predicted_peak: Amount | None = None


class BenchSample(BenchRecord, frozen=True, tag="bench_sample"):
    elapsed: Seconds
    committed: Amount
    """The kernel's RSS above the idle process's."""
    virtual: Amount
    page_faults: Amount
    read: Amount | None = None
    """How much has been read. Of the sort, how much of the input is in buckets."""
    written: Amount | None = None
    """Of the sort, how much is in its final place."""
    library_committed: Amount | None = None
    library_reserved: Amount | None = None
    block_faults: Amount | None = None
    """Faults that a stream handled. The sort asks for a block where a stream would fault."""
    buckets: tuple[Amount, ...] = ()
    """What is mapped in each."""
    held: tuple[Amount, Amount] | None = None
    """The offsets between which a stream has blocks."""


class BenchResult(BenchRecord, frozen=True, tag="bench_result"):
    contender: str
    seconds: Seconds
    verified: bool
    peak: Amount
    """The kernel's highest RSS above the idle process's. It counts every page of the pool."""
    page_tables: Amount
    page_faults: Amount
    block_faults: Amount | None = None
    write_seconds: Seconds | None = None
    read_seconds: Seconds | None = None
    mapping_seconds: Seconds | None = None
    cached: Share | None = None
    """How much of the file was in the page cache when reading began."""
    kernel: str | None = None
    """The instructions that a peer of the sort was fastest with, such as `avx2`."""


class BenchEnd(BenchRecord, frozen=True, tag="bench_end"):
    outcome: str
    """done, cancelled or failed."""
    cause: str = ""


SortEvent = BenchStart | BenchTrial | BenchSample | BenchResult | BenchEnd
