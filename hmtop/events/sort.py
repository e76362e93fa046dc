"""What a run of the native sort or stream benchmarks reports."""

from hmtop.events.base import Record


class SortRecord(Record, frozen=True, tag="sort"):
    run: str


SortEvent = SortRecord
