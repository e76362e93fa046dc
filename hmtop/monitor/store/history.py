"""A task's past, packed so that a million samples fit in memory and any moment is a bisect away."""

import struct
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from hmtop.model.history_row import MISSING, HistoryRow

T = TypeVar("T")


WIDTH = len(HistoryRow._fields)
COLUMNS = {name: index for index, name in enumerate(HistoryRow._fields)}
pack = struct.Struct(f"{WIDTH}d").pack
_BLOCK = 256


def reading(value: float) -> int | None:
    return None if value < 0 else int(value)


class History:
    def __init__(self) -> None:
        self._cells = array("d")
        self._extremes: dict[tuple[object, int], list[float]] = {}
        self.append = self._cells.frombytes
        """Takes a row as `pack` gives it."""

    def __len__(self) -> int:
        return len(self._cells) // WIDTH

    def __getitem__(self, index: int) -> HistoryRow:
        start = index % len(self) * WIDTH
        return HistoryRow._make(self._cells[start : start + WIDTH])

    def count_until(self, t: float) -> int:
        """How many rows are no later than `t`."""
        return bisect_right(range(0, len(self._cells), WIDTH), t, key=self._cells.__getitem__)

    def column(self, name: str, start: int, stop: int) -> list[float]:
        return self._cells[start * WIDTH + COLUMNS[name] : stop * WIDTH : WIDTH].tolist()

    def extreme(self, pick: Callable[[Iterable[float]], float], name: str, start: int, stop: int) -> float:
        """`min` or `max` of a stretch of one column. Whole blocks are worked out only once."""
        first, last = -(-start // _BLOCK), stop // _BLOCK
        if first >= last:
            return pick(self.column(name, start, stop) or [MISSING])
        blocks = self._extremes.setdefault((pick, COLUMNS[name]), [])
        for block in range(len(blocks), last):
            blocks.append(pick(self.column(name, block * _BLOCK, (block + 1) * _BLOCK)))
        edges = self.column(name, start, first * _BLOCK) + self.column(name, last * _BLOCK, stop)
        return pick(edges + blocks[first:last])

    def thin(self) -> None:
        """Halves the detail of the older half, keeping the fuller of each two rows."""
        pairs = len(self) // 4
        kept = array("d")
        for index in range(pairs):
            first, second = self[2 * index], self[2 * index + 1]
            fuller = first if first.used >= second.used else second
            kept.extend(
                fuller._replace(
                    collection=max(first.collection, second.collection),
                    python=max(first.python, second.python),
                )
            )
        self._cells[: 2 * pairs * WIDTH] = kept
        self._extremes.clear()


class Timeline(Generic[T]):
    """A value that changes now and then. The first value reaches back to the beginning."""

    def __init__(self, first: T) -> None:
        self.times = [0.0]
        self.values = [first]

    @property
    def latest(self) -> T:
        return self.values[-1]

    def set(self, t: float, value: T) -> None:
        if t <= self.times[-1]:
            self.values[-1] = value
        elif value != self.values[-1]:
            self.times.append(t)
            self.values.append(value)

    def at(self, t: float) -> T:
        return self.values[max(0, bisect_right(self.times, t) - 1)]

    def thin(self, limit: int) -> None:
        """Past `limit` changes, forgets every other one of the older half."""
        if len(self.times) > limit:
            older = slice(1, len(self.times) // 2, 2)
            del self.times[older], self.values[older]
