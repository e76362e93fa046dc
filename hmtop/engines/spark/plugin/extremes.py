"""A JVM's batches, cut down to the few rows that hold its peaks. Hours of rows are decoded as arrays."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from hmtop.engines.spark.plugin.rows import DIGITS, LARGEST, TYPES, Batch, CollectionRow, SampleRow

Table = NDArray[np.int64]
_AT_ONCE = 1 << 19
"""Characters of rows."""
_VALUES = np.full(256, -1, np.int64)
_VALUES[list(DIGITS.encode())] = range(64)
_FIELDS = (SampleRow._fields, CollectionRow._fields)
_LEVELS = "uptime", "tasks_ended", "oldest_task", "stage", "threads", "metaspace", "eden", "survivor", "old"
_COLLECTIONS = [at for at, name in enumerate(SampleRow._fields) if name.endswith("_count")]
_PEAKS = [
    name
    for name in SampleRow._fields
    if name not in _LEVELS and not name.endswith(("_count", "_millis", "_committed", "_read", "broadcast"))
]


def extremes(batches: Sequence[Batch]) -> list[Batch]:
    """Batches with a gap or damage come back as they are, so that reading them tells of it."""
    best: dict[tuple[int, int], tuple[int, int, list[int]]] = {}
    seen = 0
    try:
        for part in _parts(batches):
            tables, seen = _decoded(part, seen)
            tables[0][1][:, _COLLECTIONS] = 0  # or each jump would be taken for a collection that went untold
            for kind, (numbers, table) in enumerate(tables):
                for place, score in enumerate(_scores(kind, numbers, table) if len(table) else ()):
                    row = int(score.argmax())
                    if (kind, place) not in best or score[row] > best[kind, place][0]:
                        best[kind, place] = int(score[row]), int(numbers[row]), table[row].tolist()
    except ValueError:
        return list(batches)
    kept = sorted({number: (kind, row) for (kind, _), (_, number, row) in best.items()}.items())[::-1]
    thinned, first = [], 0
    for batch, end in zip(batches, [*(batch.first for batch in batches[1:]), seen], strict=True):
        rows = [kept.pop()[1] for _ in range(sum(number < end for number, _ in kept))]
        if (each := replace(batch, first=first, rows=_encoded(rows))) != Batch(batch.id, first, ""):
            thinned.append(each)
        first += len(rows)
    return thinned


def _parts(batches: Sequence[Batch]) -> Iterator[Sequence[Batch]]:
    start = length = 0
    for at, batch in enumerate(batches, 1):
        if (length := length + len(batch.rows)) > _AT_ONCE or at == len(batches):
            yield batches[start:at]
            start, length = at, 0


def _decoded(batches: Sequence[Batch], seen: int) -> tuple[list[tuple[Table, Table]], int]:
    """For each type, the numbers of its rows and their values; and the number of the next row."""
    digits = _VALUES[np.frombuffer("".join(batch.rows for batch in batches).encode("ascii"), np.uint8)]
    ends = np.flatnonzero(digits < 32)
    starts = np.r_[0, ends[:-1] + 1]
    if not len(ends) or digits.min() < 0 or digits[-1] > 31 or (ends - starts).max() > 11:
        raise ValueError("not a number")
    places = np.arange(len(digits)) - np.repeat(starts, ends - starts + 1)
    numbers = np.add.reduceat((digits & 31) << 5 * places, starts)
    steps, heads, openers, at = (np.bitwise_count(numbers // TYPES) + 1).tolist(), list[int](), [], 0
    edges = np.searchsorted(ends, np.cumsum([len(batch.rows) for batch in batches])).tolist()
    for batch, edge in zip(batches, edges, strict=True):
        opener = len(heads)
        while at < edge:
            heads.append(at)
            at += steps[at]
        openers += [opener] * (len(heads) - opener)
        if at != edge or batch.first != seen + opener:
            raise ValueError("a gap")
    is_head = np.zeros(len(numbers), bool)
    is_head[heads] = True
    masks, kinds = np.divmod(numbers[is_head], TYPES)
    changes, width = numbers[~is_head], max(int(masks.max()).bit_length(), len(SampleRow._fields))
    table = np.zeros((len(heads), width), np.int64)
    table[(masks[:, None] >> np.arange(width) & 1).astype(bool)] = (changes >> 1) ^ -(changes & 1)
    tables = []
    for kind, fields in enumerate(_FIELDS):
        rows = np.flatnonzero(kinds == kind)
        sums, batch_of = np.cumsum(table[rows, : len(fields)], axis=0), np.array(openers)[rows]
        before = np.vstack([np.zeros(len(fields), np.int64), sums])[np.searchsorted(batch_of, batch_of)]
        values = sums - before  # each batch counts from zero
        if len(values) and (values.min() < -1 or values.max() >= LARGEST or values[:, 0].min() < 0):
            raise ValueError("out of range")
        tables.append((rows + seen, values))
    return tables, seen + len(heads)


def _scores(kind: int, numbers: Table, table: Table) -> list[Table]:
    """The row with the highest of each is kept."""
    column = dict(zip(_FIELDS[kind], np.maximum(table, 0).T, strict=True))
    if kind:
        return [column["before"], column["young_after"] + column["old_after"]]
    committed = column["eden_committed"] + column["survivor_committed"] + column["old_committed"]
    used = column["eden"] + column["survivor"] + column["old"]
    return [numbers, -numbers, used, column["rss"] - committed, *(column[name] for name in _PEAKS)]


def _encoded(rows: Sequence[tuple[int, list[int]]]) -> str:
    latest, text = [[0] * len(fields) for fields in _FIELDS], []
    for kind, row in rows:
        changes = (value - before for value, before in zip(row, latest[kind], strict=True))
        for number in (((1 << len(row)) - 1) * TYPES + kind, *((n << 1) ^ (n >> 63) for n in changes)):
            while number > 31:
                text.append(DIGITS[32 | number & 31])
                number >>= 5
            text.append(DIGITS[number])
        latest[kind] = row
    return "".join(text)
