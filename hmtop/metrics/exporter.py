"""One node's tasks as a Prometheus collector."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace
from prometheus_client import Metric
from prometheus_client.registry import Collector

from hmtop import __version__
from hmtop.engines import registry
from hmtop.events import Event
from hmtop.metrics import names
from hmtop.metrics.rebuild import as_stale
from hmtop.model.views import Snapshot, TaskView
from hmtop.monitor.monitor import Monitor
from hmtop.text import printable

MAX_LABEL = 500
"""Characters. A Hive job's name can be its whole query."""
MAX_ENDED = 2000

_SWEEP_EVERY = 60.0
_HELP = {
    names.NODE: "When this node was last sampled.",
    names.NOTICE: "Something that degrades what this node reports.",
    names.INFO: "Which executor, driver or task this is.",
    names.STATUS: "Its state, phase and verdict. Once it has ended, its worst verdict.",
    names.CAUSE: "Why it holds or needs too much.",
    names.ALERT: "When the alert was raised. Whatever has one is flagged.",
    names.START: "When it was first seen.",
    names.END: "When it was last seen, once it no longer runs.",
    names.SPILLS: "Spills to disk.",
    names.YOUNG_COLLECTIONS: "Young collections.",
    names.FULL_COLLECTIONS: "Full collections.",
    **dict((*names.FROM_VIEW.values(), *names.FROM_HISTORY.values(), *names.LIMITS.values())),
}


class Measure(NamedTuple):
    name: str
    value: float | None
    labels: dict[str, object] = {}


class Exporter(Collector):
    """Fed by the sampling loop, and scraped from the server's threads."""

    def __init__(self, monitor: Monitor, node: str, linger: float, clock: Callable[[], float] = time.time):
        """An ended task's series stay for `linger` seconds."""
        self._monitor, self._node, self._linger, self._clock = monitor, node, linger, clock
        self._lock = threading.Lock()
        self._swept = clock()
        self._sampled: float | None = None

    def feed(self, events: list[Event]) -> None:
        with self._lock:
            self._monitor.feed_all(events)
            self._sampled = self._clock()
            if abs(self._sampled - self._swept) >= _SWEEP_EVERY:  # even if nobody scrapes
                self._current()

    def collect(self) -> list[Metric]:
        with self._lock:
            snapshot = self._current()
            readings = [Measure(names.NODE, self._sampled, {"node": self._node, "version": __version__})]
            readings += [Measure(names.NOTICE, 1, {"text": text}) for text in set(snapshot.notices)]
            readings += [reading for task in snapshot.tasks for reading in task_readings(self._monitor, task)]
        return families(readings)

    def _current(self) -> Snapshot:
        """Judged by the clock and not the last event, so that a stuck sampler's tasks go stale."""
        now = self._swept = self._clock()
        snapshot = self._monitor.snapshot(max(now, self._monitor.last or 0))
        over = {t.key for t in snapshot.tasks if t.state == "ended" and now - t.last_seen > self._linger}
        for key in over:
            self._monitor.forget(key)
        self._monitor.prune(ended_before=0, keep_ended=MAX_ENDED)
        return replace(snapshot, tasks=tuple(task for task in snapshot.tasks if task.key not in over))


def task_readings(monitor: Monitor, task: TaskView) -> Iterator[Measure]:
    task = as_stale(task) if task.state == "stale" else task
    for name, value, labels in chain(_of_view(task), _of_history(monitor, task)):
        yield Measure(name, value, {"task": task.key, **labels})


def _of_history(monitor: Monitor, task: TaskView) -> Iterator[Measure]:
    latest = monitor.series(task.key, task.last_seen, task.last_seen, 2)
    yield from (Measure(gauge.name, getattr(latest, name)) for name, gauge in names.LIMITS.items())
    if task.state == "running" and latest.times:
        yield from (
            Measure(gauge.name, latest.columns[name][-1]) for name, gauge in names.FROM_HISTORY.items()
        )
    if summary := monitor.summary(task.key):
        yield Measure(
            names.SPILLS, summary.spills or (0 if task.kind in registry.named(task.engine).spilling else None)
        )
        yield Measure(names.YOUNG_COLLECTIONS, summary.activity.young_count)
        yield Measure(names.FULL_COLLECTIONS, summary.activity.full_count)


def _of_view(task: TaskView) -> Iterator[Measure]:
    shown = replace(task, kind=task.shown_kind)
    yield Measure(names.INFO, 1, {"node": task.host, **_fields(shown, names.INFO_LABELS)})
    yield Measure(names.STATUS, 1, _fields(task, names.STATUS_LABELS))
    yield Measure(names.START, task.first_seen)
    yield Measure(names.END, None if task.state == "running" else task.last_seen)
    yield from (Measure(gauge.name, getattr(task, name)) for name, gauge in names.FROM_VIEW.items())
    for alert in task.alerts:
        yield Measure(names.ALERT, alert.t, {"code": alert.code, "message": alert.message})
    if task.diagnosis:
        yield Measure(names.CAUSE, 1, {"cause": task.diagnosis.cause, "next_step": task.diagnosis.next_step})


def families(readings: list[Measure]) -> list[Metric]:
    """A missing reading is left out, so that it shows as a gap."""
    found: dict[str, Metric] = {}
    for name, value, labels in readings:
        if value is None or math.isnan(value):
            continue
        if name not in found:
            kind = "counter" if name.endswith("_total") else "gauge"
            found[name] = Metric(name.removesuffix("_total"), _HELP[name], kind)
        texts = {label: printable(str(text))[:MAX_LABEL] for label, text in labels.items() if text}
        found[name].add_sample(name, texts, value)
    return list(found.values())


def _fields(task: TaskView, fields: tuple[str, ...]) -> dict[str, object]:
    return {field: getattr(task, field) for field in fields}
