"""The plugin's format, which docs/trace-format.md describes. Row.java and Batch.java write it."""

import re
import string
from functools import lru_cache
from itertools import islice
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from hmtop.events.base import Amount

VERSION = 1
UNIT = 64 << 10
"""Of every size in a row. Moments are hundredths of a second since the JVM started, and -1 is missing."""
DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_NUMBER = re.compile(r"[g-z0-9+/]{0,12}[A-Za-f]")
TYPES = 4
LARGEST = 1 << 36

Text = Annotated[str, Meta(max_length=2000)]


class Description(Struct, rename="camel"):
    """Of a JVM. Its sizes are bytes, and 0 is unknown."""

    started: Annotated[int, Meta(ge=0, le=5 * 10**12)]
    host: Text = ""
    pid: Amount = 0
    java: Text = ""
    cpus: Amount = 0
    host_memory: Amount = 0
    container: Amount = 0
    flags: Annotated[list[Text], Meta(max_length=200)] = []
    collector: Text = ""
    xmx: Amount = 0
    old_max: Amount = 0
    unified: Amount = 0


class Error(Struct):
    uptime: Annotated[int, Meta(ge=0, le=LARGEST)]
    message: Text = ""
    frames: Annotated[list[Text], Meta(max_length=200)] = []


class Batch(Struct, gc=False):
    id: str
    first: Amount
    """The number of its first row, among all of that JVM's."""
    rows: str
    jvm: Description | None = None
    error: Error | None = None
    python: Text | None = None
    """JSON, with the fields of a `PythonGrowth`."""
    action: Text | None = None
    end: bool = False
    removed: str | None = None


class SampleRow(NamedTuple):
    uptime: int
    eden: int
    rss: int
    survivor: int
    old: int
    young_count: int
    young_millis: int
    execution: int
    tasks_ended: int
    oldest_task: int
    metaspace: int
    storage: int
    eden_committed: int
    survivor_committed: int
    old_committed: int
    vsize: int
    largest_read: int
    median_read: int
    concurrent_count: int
    concurrent_millis: int
    full_count: int
    full_millis: int
    children_rss: int
    tasks_running: int
    threads: int
    direct: int
    stage: int
    task_execution: int
    spills: int
    broadcasts: int
    largest_broadcast: int
    unbuilt_broadcast: int
    off_heap_execution: int
    off_heap_storage: int
    stage_shuffles: int
    python: int


class CollectionRow(NamedTuple):
    uptime: int
    before: int
    young_after: int
    old_after: int
    pause_millis: int
    collections: int
    kind: int
    allocated: int


_ROWS = (SampleRow, CollectionRow)


def too_new(version: int) -> str:
    return f"the plugin writes format {version}, and this hmtop reads up to {VERSION}"


@lru_cache(maxsize=1 << 15)
def _number(digits: str) -> int:
    return sum((DIGITS.index(digit) & 31) << 5 * place for place, digit in enumerate(digits))


@lru_cache(maxsize=1 << 12)
def _columns(mask: int) -> list[int]:
    return [column for column in range(mask.bit_length()) if mask >> column & 1]


def rows_of(batch: Batch) -> list[SampleRow | CollectionRow | None]:
    """None for a type of row that a later release has added. Raises ValueError if the batch is damaged."""
    digits = _NUMBER.findall(batch.rows)
    if sum(map(len, digits)) != len(batch.rows):
        raise ValueError("not a number")
    numbers, latest = map(_number, digits), [[0] * 64 for _ in range(TYPES)]
    rows: list[SampleRow | CollectionRow | None] = []
    for head in numbers:
        mask, kind = divmod(head, TYPES)
        values, columns = latest[kind], _columns(mask)
        for column, change in zip(columns, islice(numbers, len(columns)), strict=True):
            values[column] += (change >> 1) ^ -(change & 1)
        row = _ROWS[kind]._make(values[: len(_ROWS[kind]._fields)]) if kind < len(_ROWS) else None
        rows.append(row)
        if row and not (min(row) >= -1 and max(row) < LARGEST and row.uptime >= 0):
            raise ValueError("out of range")
    return rows
