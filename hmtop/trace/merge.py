"""Several traces as one run of events, in order of time."""

import heapq
from collections.abc import Iterator, Sequence

import msgspec

from hmtop.events import Event
from hmtop.events.jvm import Exit, Sample
from hmtop.trace.reader import TraceReader

Batches = Iterator[list[Event]]


def merge(readers: Sequence[TraceReader]) -> Batches:
    """Interleaves whole batches, which keeps each JVM's events in order at no cost per event.

    A file stays closed until its time comes, since a daemon's folder may hold thousands.
    """
    if len(readers) == 1:
        yield from readers[0].batches()
        return
    repeats = _Repeats()
    waiting: list[tuple[float, int, list[Event]]] = []
    for index, reader in enumerate(readers):
        if first := reader.peek():
            heapq.heappush(waiting, (_time_of(first), index, []))
    opened: dict[int, Batches] = {}
    while waiting:
        t, index, batch = heapq.heappop(waiting)
        if batch:
            yield repeats.remove(batch, index)
        else:
            opened[index] = readers[index].batches()
            repeats.forget_before(t)
        if following := next(opened[index], None):
            heapq.heappush(waiting, (_time_of(following), index, following))


def _time_of(batch: list[Event]) -> float:
    """Samples are stamped as they are written, whereas a preamble or a log line may be hours older."""
    return next((event for event in batch if type(event) is Sample), batch[-1]).t


class _Repeats:
    """A rotated file opens by repeating what is known of the running JVMs. That must not count twice."""

    def __init__(self) -> None:
        self._first_seen_in: dict[str, dict[int, int]] = {}
        self._exits: dict[str, float] = {}

    def remove(self, batch: list[Event], trace: int) -> list[Event]:
        return [event for event in batch if type(event) is Sample or self._is_new(event, trace)]

    def forget_before(self, t: float) -> None:
        for jvm in [jvm for jvm, ended in self._exits.items() if ended < t]:
            del self._exits[jvm], self._first_seen_in[jvm]

    def _is_new(self, event: Event, trace: int) -> bool:
        if isinstance(event, Exit):
            self._exits[event.jvm] = event.t
        seen = self._first_seen_in.setdefault(getattr(event, "jvm", ""), {})
        # Within one trace, two equal events are two facts, such as two segments of one size.
        return seen.setdefault(hash(msgspec.json.encode(event)), trace) == trace
