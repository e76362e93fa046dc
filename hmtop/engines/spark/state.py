"""A streaming query's state in one executor, and whether it grows without bound.

The alert `state-growing`, with the cause `streaming-state`, comes after four batches or more, when:

- the last third of the input still adds three quarters as much for each row as all of it did, and
- the state is a tenth of the heap, or half of it where there is a watermark or rows are dropped.

State that levels off is healthy, and counts towards the prediction. So is the RocksDB store's, which is not
in the heap. A recording on the node has no progress events. There a stream that shuffles and builds up is
called probable state.
"""

from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct

from hmtop.engines.spark.names import identifier
from hmtop.events.jvm import LogFact
from hmtop.text import duration, forecast, size

MAX_STATEFUL = 16
"""Operators that are followed."""
_NOTABLE, _CROWDING = 0.1, 0.5
"""Of the heap: for state that nothing ever drops, and for state that may only be filling its window."""
_STEADY = 0.75
"""Of the growth for each row of input so far. State that gains less by now is levelling off."""
_FEWEST = 4
_MAX_POINTS = 512
_UNEVEN = 1.5
"""One of several executors may hold this many times its even share."""


class Reading(Struct, frozen=True):
    """Of one stateful operator, after a batch. `input` and `removed` count the rows of all batches so far."""

    name: str = ""
    input: int = 0
    rows: int = 0
    bytes: int = 0
    removed: int = 0
    watermark: int = 0

    def fact(self, t: float, jvm: str, operator: int, executors: int) -> LogFact:
        """`executors` share the state."""
        values = {name: min(max(getattr(self, name), 0), 2**55) for name in self.__struct_fields__[1:]}
        return LogFact(
            t, jvm, "state", values | {"operator": operator, "executors": executors}, identifier(self.name)
        )


class StreamState(Struct, frozen=True):
    operator: str
    """The one that holds most, by the name that progress events give it."""
    size: int
    """Of all operators, this executor's share."""
    allowance: int
    """The most that it may be until the next batch ends."""
    rows: int
    watermark: bool
    drops: bool
    """Some of its rows have been removed."""
    growing: bool
    level: bool
    """Every operator's has stopped rising, so the run shows what the next one needs."""


class _Point(Struct, frozen=True):
    t: float
    input: int
    rows: int
    bytes: int


class StateWatch:
    def __init__(self) -> None:
        self.state: StreamState | None = None
        self.warning: str | None = None
        self._points: dict[int, list[_Point]] = {}
        self._latest: dict[int, LogFact] = {}

    def take(self, fact: LogFact, heap: int) -> None:
        told, number = fact.values, fact.values.get("operator", 0)
        points, self._latest[number] = self._points.setdefault(number, []), fact
        if points and points[-1].input == told.get("input"):  # a batch with no data may still drop rows
            points.pop()
        points.append(_Point(fact.t, *(told.get(name, 0) for name in ("input", "rows", "bytes"))))
        if len(points) > _MAX_POINTS:
            del points[1::2]
        sharing = told.get("executors") or 1
        total = sum(each[-1].bytes for each in self._points.values())
        soon = sum(map(_next_size, self._points.values()))
        share = total // sharing
        growing = {
            each for each in self._points if self._unbounded(each, share / (heap or float("inf")), total)
        }
        number = max(growing or self._points, key=lambda each: self._points[each][-1].bytes)
        points, fact = self._points[number], self._latest[number]
        self.state = StreamState(
            fact.text,
            share,
            int(soon * min(_UNEVEN / sharing, 1)),
            points[-1].rows,
            bool(fact.values.get("watermark")),
            bool(fact.values.get("removed")),
            bool(growing),
            all(map(_level, self._points.values())),
        )
        self.warning = _warning(points, share, sharing, heap) if growing else None

    def _unbounded(self, number: int, of_heap: float, total: int) -> bool:
        points, told = self._points[number], self._latest[number].values
        limited = told.get("watermark") or told.get("removed")
        if (
            len(points) < _FEWEST
            or of_heap < (_CROWDING if limited else _NOTABLE)
            or 4 * points[-1].bytes < total / len(self._points)
        ):
            return False
        # Its size is an estimate that wavers, so only its rows can show a slow rise.
        least = 0.02 if of_heap >= _CROWDING else 0.25
        return _steady(points, [p.rows for p in points], least) or _steady(
            points, [p.bytes for p in points], 0.5
        )


def _level(points: Sequence[_Point]) -> bool:
    earlier, late = points[: len(points) // 2], points[len(points) // 2 :]
    return len(points) >= 2 * _FEWEST and all(
        max(map(figure, late)) <= margin * max(map(figure, earlier))
        for figure, margin in ((attrgetter("rows"), 1.02), (attrgetter("bytes"), 1.2))
    )


def _next_size(points: Sequence[_Point]) -> int:
    """Spark's estimate wavers, so this is its recent most, and the most that a recent batch has added."""
    sizes = [0, *(point.bytes for point in points[-4:])][-4:]
    return max(sizes) + max(0, *(after - before for before, after in pairwise(sizes)))


def _steady(points: Sequence[_Point], levels: Sequence[int], least: float) -> bool:
    """Whether it has gained the `least` share of its size, and gains as much from its input as ever."""

    def gain(since: int) -> float:
        return (levels[-1] - levels[since]) / max(points[-1].input - points[since].input, 1)

    late = points[-1].input - (points[-1].input - points[0].input) / 3
    since = max((index for index, point in enumerate(points[:-1]) if point.input <= late), default=0)
    grew = levels[-1] - levels[0] >= least * levels[-1] > 0
    grew &= levels[-1] > max(levels[: since + 1]) * (1 + least / 4)  # windows fill and are dropped in turn
    return grew and gain(since) >= _STEADY * gain(0) and gain(-3) >= gain(0) / 4


def _warning(points: Sequence[_Point], share: int, sharing: int, heap: int) -> str:
    first, last = points[0], points[-1]
    rate = (last.bytes - first.bytes) / sharing / max(last.t - first.t, 1)
    full = f" At {size(rate)}/s the heap is full {forecast(max(heap - share, 0) / rate)}." if rate > 0 else ""
    return (
        f"A streaming query's state has grown steadily for {duration(last.t - first.t)}, to {last.rows:,}"
        f" rows and {size(share)} of the {size(heap)} heap.{full}"
    )
