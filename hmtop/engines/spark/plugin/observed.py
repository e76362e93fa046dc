"""One JVM's batches, as the events that a recording on its node would hold."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from typing import get_args

import msgspec
from msgspec.structs import replace

from hmtop.engines.spark import counters
from hmtop.engines.spark.names import identifier
from hmtop.engines.spark.plugin.rows import UNIT, Batch, CollectionRow, Description, SampleRow, rows_of
from hmtop.events import Event
from hmtop.events.jvm import Collection, Collector, Counters, GcKind, Jvm, LogFact, Problem, Sample
from hmtop.events.python import PythonGrowth
from hmtop.jvm.collectors import traits_of
from hmtop.jvm.flags import geometry_of, heap_flags
from hmtop.text import MIB

_KINDS: dict[int, GcKind] = {0: "young", 1: "full", 2: "full", 3: "cycle"}
_REQUESTED = 2
_HELD = ("storage", "execution", "task_execution", "broadcasts", "largest_broadcast", "unbuilt_broadcast")
_OPEN_PAGES = 4
"""ZGC's half-empty ones: for medium and for small objects, of the tasks and of the collector."""
_LARGE_PROGRAM = 384 * MIB
"""A rise of a driver's Python that Spark's least overhead would not hold."""
_PEAK_STEP = 1.02
"""A peak is told again when it has risen this much, and at the end."""


def _size(units: int) -> int | None:
    return units * UNIT if units >= 0 else None


def _count(number: int) -> int | None:
    return number if number >= 0 else None


def _seconds(millis: int) -> float | None:
    return millis / 1000 if millis >= 0 else None


def _rows(batch: Batch) -> list[SampleRow | CollectionRow | None] | None:
    try:
        return rows_of(batch)
    except ValueError:
        return None


def described(jvm: Jvm, told: Description, batches: Iterable[Batch], offset: float = 0) -> Jvm:
    """As of its first row. `offset` is how far the cluster's clock is behind ours."""
    started = max(round(told.started / 1000 + offset, 3), 0)
    first = next((row.uptime for batch in batches for row in _rows(batch) or () if row), 0)
    flags = heap_flags(told.flags)
    collector = next((each for each in get_args(Collector) if each == told.collector), None)
    young = told.xmx if traits_of(collector).regions else max(told.xmx - told.old_max, 0)
    return replace(
        jvm,
        t=round(started + first / 100, 3),
        pid=told.pid or None,
        started=started,
        java=identifier(told.java),
        heap=replace(
            geometry_of(flags),
            collector=collector,
            xmx=told.xmx or None,
            new_max=young or None,
            old_max=told.old_max or None,
        ),
        flags=flags,
        container=told.container or None,
        host_memory=told.host_memory or None,
        cpus=told.cpus or None,
    )


class BatchDecoder:
    def __init__(self, jvm: Jvm, unified: int, peaks: Mapping[str, int] = {}) -> None:
        """`peaks` are those that Spark itself saw."""
        self.jvm, self.t, self.ended = jvm, jvm.t, False
        self._next, self._late = 0, False
        self._peaks = {**peaks, counters.UNIFIED: unified}
        self._told_peaks: dict[str, int] = {}
        self._held: dict[str, int] = {}
        self._spills = self._sampled = 0
        self._idle_after = 0
        """The tasks that it had run, if the last sample found it idle. If that is all, no peak is missing."""
        self._full_at: float | None = None
        self._collections: list[CollectionRow] = []

    def _at(self, uptime: int) -> float:
        self.t = max(self.t, round(self.jvm.started + uptime / 100, 3))
        return self.t

    def _lost(self, what: str) -> Problem:
        reason = f"the plugin's observations {what}, so its peak may have been higher"
        return Problem(self.t, self.jvm.jvm, "counters", reason, "Do not size the heap from this run")

    def closing(self, cut_short: bool = False) -> Iterator[Event]:
        """What is said last. `cut_short`: it died or still runs, so no last sample is expected."""
        yield self._counters()
        if not (self.ended or cut_short or 0 < self._peaks.get(counters.TASKS, 0) <= self._idle_after):
            yield self._lost("stop before its end")
        elif self._late:
            yield self._lost("begin after its start")

    def events(self, batch: Batch) -> Iterator[Event]:
        key, rows, error = self.jvm.jvm, _rows(batch), batch.error
        thrown = error and LogFact(0, key, "out_of_memory", {}, error.message, tuple(error.frames))
        self._late |= batch.first > self._next == 0  # as for anyone who begins to watch, so it is told last
        if rows is None or batch.first > self._next > 0:
            yield self._lost("have a gap")
        if batch.action is not None:
            yield LogFact(self.t, key, "job_started", text=identifier(batch.action.replace("$", "_")))
        if batch.python:
            yield from self._growth(batch.python)
        for number, row in enumerate(rows or (), batch.first):
            if number < self._next:
                continue
            self._next = number + 1
            if isinstance(row, CollectionRow) and row.kind in _KINDS and min(row[:-1]) >= 0:
                self._collections.append(row)
            elif isinstance(row, SampleRow):
                yield from self._interval(row)
                if error and thrown and error.uptime <= row.uptime:  # while the task that threw still counts
                    yield replace(thrown, t=self.t)
                    thrown = None
        if thrown:
            yield replace(thrown, t=self.t)
        self.ended |= batch.end

    def _growth(self, text: str) -> Iterator[PythonGrowth | LogFact]:
        """It goes before its batch's rows, since the rise was under way in them."""
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            fields = msgspec.json.decode(text, type=dict[str, object])
            yield (growth := msgspec.convert(fields | {"t": self.t, "jvm": self.jvm.jvm}, PythonGrowth))
            if growth.driver and growth.site and growth.rise > _LARGE_PROGRAM and not self.jvm.container:
                yield LogFact(self.t, self.jvm.jvm, "driver_python", text=growth.site)

    def _interval(self, row: SampleRow) -> Iterator[Event]:
        """What Spark held comes first, since it is the most that it held during these collections."""
        key, collections, self._collections = self.jvm.jvm, self._collections, []
        t = self._at(min([row.uptime, *(each.uptime for each in collections)]))
        if (held := self._holdings(row)) != self._held:
            self._held = held
            yield LogFact(t, key, "readings", held)
        if row.spills > self._spills:
            self._spills = row.spills
            yield LogFact(t, key, "spilled")
        used = max(row.eden, 0) + max(row.survivor, 0) + row.old
        for name, units in (
            (counters.MAX_HEAP_USED, max([used, *(each.before for each in collections)])),
            (counters.PEAK_EXECUTION, row.execution),
            (counters.PEAK_STORAGE, row.storage),
            (counters.PEAK_OFF_HEAP, row.off_heap_execution + row.off_heap_storage),
            (counters.PEAK_DIRECT, row.direct),
        ):
            if units * UNIT > self._peaks.get(name, 0):
                self._peaks[name] = units * UNIT
        if any(peak > _PEAK_STEP * self._told_peaks.get(name, 0) for name, peak in self._peaks.items()):
            yield self._counters()
        # The JVM can be late in telling of a young collection that the sample before has already counted.
        news = (each for each in collections if each.kind or each.uptime > self._sampled)
        yield from (self._collection(each, row) for each in news)
        self._sampled, self._idle_after = row.uptime, 0 if row.tasks_running else row.tasks_ended
        yield self._sample(row)

    def _counters(self) -> Counters:
        self._told_peaks = dict(self._peaks)
        return Counters(self.t, self.jvm.jvm, self._told_peaks)

    def _holdings(self, row: SampleRow) -> dict[str, int]:
        """In whole MiB, so that they seldom change. What is missing is left out."""
        held = {name: -(-getattr(row, name) * UNIT // MIB) * MIB for name in _HELD if getattr(row, name) >= 0}
        held |= {
            "running": row.tasks_running,
            "stage": row.stage,
            "shuffles": row.stage_shuffles,
            "spills": row.spills,
            "oldest": int(self.jvm.started * 1000 + row.oldest_task * 10) if row.oldest_task > 0 else -1,
        }
        if row.largest_read > 0:
            held["skew"] = max(row.largest_read // row.median_read, 1) if row.median_read > 0 else 0
        return {name: value for name, value in held.items() if value >= 0}

    def _collection(self, row: CollectionRow, sample: SampleRow) -> Collection:
        kind, after = _KINDS[row.kind], (row.young_after + row.old_after) * UNIT
        self._full_at = row.uptime / 100 if kind == "full" else None
        live = None
        if row.allocated >= 0:  # what was there before the cycle and is still there, less what it may skip
            traits = traits_of(self.jvm.heap.collector)
            outlasted = after - row.allocated * UNIT - _OPEN_PAGES * traits.page * (self.jvm.heap.xmx or 0)
            live = int(max(outlasted, 0) * (1 - traits.unswept))
        return Collection(
            self._at(row.uptime),
            self.jvm.jvm,
            row.uptime / 100,
            "plugin",
            kind,
            pause=row.pause_millis / 1000,
            cause="System.gc()" if row.kind == _REQUESTED else None,
            before=row.before * UNIT,
            after=after,
            old_after=row.old_after * UNIT,
            old_committed=_size(sample.old_committed),
            live=live,
            count=row.collections,
        )

    def _sample(self, row: SampleRow) -> Sample:
        return Sample(
            self._at(row.uptime),
            self.jvm.jvm,
            row.uptime / 100,
            "plugin",
            eden_used=_size(row.eden),
            survivor_used=_size(row.survivor),
            old_used=_size(row.old),
            eden_committed=_size(row.eden_committed),
            survivor_committed=_size(row.survivor_committed),
            old_committed=_size(row.old_committed),
            young_count=_count(row.young_count),
            young_time=_seconds(row.young_millis),
            full_count=_count(row.full_count),
            full_time=_seconds(row.full_millis),
            full_at=self._full_at,
            concurrent_count=_count(row.concurrent_count),
            concurrent_time=_seconds(row.concurrent_millis),
            metaspace=_size(row.metaspace),
            direct=_size(row.direct),
            threads=_count(row.threads),
            rss=_size(row.rss),
            vsize=_size(row.vsize),
            children_rss=_size(row.children_rss) or None,
            python=_size(row.python) or None,
        )
