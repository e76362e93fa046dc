"""The plugin's observations in an event log. They are kept as they were written until they are read."""

import heapq
from collections.abc import Iterable, Iterator
from operator import attrgetter

import msgspec
from msgspec.structs import replace

from hmtop.engines.spark.names import identifier
from hmtop.engines.spark.plugin.observed import BatchDecoder, described
from hmtop.engines.spark.plugin.rows import VERSION, Batch, Description, too_new
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Counters, Exit, Jvm, LogFact, Problem

EVENT = "hmtop.plugin.Observations"
_decode = msgspec.json.Decoder(list[Batch]).decode


class LoggedBatches:
    def __init__(self) -> None:
        self.batches: dict[str, list[Batch]] = {}
        """By executor."""
        self._later_version = 0

    def take(self, version: int, batches: msgspec.Raw) -> list[str]:
        """Returns the executors that they are of."""
        if version > VERSION:
            self._later_version = version
            return []
        taken = [batch for batch in _decode(batches) if identifier(batch.id)]
        for batch in taken:
            self.batches.setdefault(batch.id, []).append(batch)
        return [batch.id for batch in taken]

    def add_to(self, executor: str, life: Iterable[Event]) -> Iterable[Event]:
        """`life` is what Spark's own events say of it. Its name, counters and end are kept from that."""
        batches = self.batches.get(executor, [])
        if told := next((batch.jvm for batch in batches if batch.jvm), None):
            return _merged(list(life), told, batches)
        if self._later_version:
            return _explained(life, too_new(self._later_version), "Upgrade hmtop")
        if self.batches:
            return _explained(life, "the plugin sent nothing from this JVM", "Look for `hmtop` in its log")
        return life


def _explained(life: Iterable[Event], reason: str, remedy: str) -> Iterator[Event]:
    for event in life:
        yield replace(event, reason=reason, remedy=remedy) if isinstance(event, Problem) else event


def _merged(life: list[Event], told: Description, batches: list[Batch]) -> Iterator[Event]:
    jvm = described(next(event for event in life if isinstance(event, Jvm)), told, batches)
    yield jvm
    yield from (replace(event, t=jvm.t) for event in life if isinstance(event, Attempt))
    peaks = {name: n for event in life if isinstance(event, Counters) for name, n in event.values.items()}
    observed = BatchDecoder(jvm, told.unified, peaks)
    facts = [replace(event, t=max(event.t, jvm.t)) for event in life if isinstance(event, LogFact)]
    states = sorted((fact for fact in facts if fact.code == "state"), key=attrgetter("t"))
    facts = [fact for fact in facts if fact.code != "state"]
    deaths = [fact for fact in facts if fact.code not in ("done", "run_ended")]
    told_events = (event for batch in batches for event in observed.events(batch))
    yield from heapq.merge(told_events, states, deaths, key=attrgetter("t"))
    observed.t = max([observed.t, *(fact.t for fact in deaths)])
    exits = [event for event in life if isinstance(event, Exit)]
    yield from observed.closing(cut_short=bool(deaths) or not exits)
    end = max([observed.t, *(event.t for event in exits if not observed.ended)])
    yield from (replace(fact, t=end) for fact in facts if fact not in deaths)
    yield from (replace(event, t=end) for event in exits)
