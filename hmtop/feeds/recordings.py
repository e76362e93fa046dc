"""Recordings folded into a monitor that holds the selected tasks and no others."""

import gc
from collections.abc import Callable, Sequence
from itertools import chain

from msgspec.structs import replace

from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.feeds.selection import EVERYTHING, Selection
from hmtop.inputs.location import Place, locate
from hmtop.model.assumptions import Assumptions
from hmtop.monitor.monitor import Monitor
from hmtop.text import warn
from hmtop.trace.opening import Inputs

_FILTER_EVERY = 50_000
"""Events. Dropping unwanted tasks along the way keeps a week's folder from filling memory."""
_LATE_NEWS = 600.0
"""How long after a task's end YARN may still say that it was killed, which would flag it."""


class NoMatchError(HmtopError):
    """The filters leave nothing to judge."""


class LoadedMonitor(Monitor):
    engines: frozenset[str | None] = frozenset()
    """Of the tasks that passed the filters, flagged or not."""


class TaskFilter:
    """Feeds a monitor, and has it forget the tasks that turn out not to be selected."""

    def __init__(self, monitor: Monitor, selection: Selection) -> None:
        self._monitor, self._selection = monitor, selection
        self._unfiltered = 0
        self.engines: set[str | None] = set()
        """Of the tasks that passed the filters, flagged or not."""

    def feed(self, events: list[Event]) -> None:
        self._monitor.feed_all(events)
        self._unfiltered += len(events)
        if self._unfiltered >= _FILTER_EVERY:
            self.drop_others(final=False)
            gc.freeze()  # the tasks hold no cycles, and a collection that walked them all would stall a seek

    def drop_others(self, final: bool) -> None:
        self._unfiltered = 0
        if self._selection == EVERYTHING and not final:
            return
        snapshot, filters = self._monitor.snapshot(None), replace(self._selection, flagged=False)
        for task in snapshot.tasks:
            if task.engine not in self.engines and filters.matches(task):
                self.engines.add(task.engine)
            settled = final or (task.state == "ended" and task.last_seen < snapshot.t - _LATE_NEWS)
            if settled and not self._selection.matches(task):
                self._monitor.forget(task.key)


def label_of(paths: Sequence[Place]) -> str:
    first = locate(paths[0]).name
    return first if len(paths) == 1 else f"{first} and {len(paths) - 1} more"


def load(
    paths: Sequence[Place],
    assumptions: Assumptions,
    selection: Selection = EVERYTHING,
    warn: Callable[[str], None] = warn,
    zone: str | None = None,
) -> LoadedMonitor:
    """`paths` hold traces, or anything that can be imported. Where they hold no task, that is an error."""
    inputs = Inputs(paths, selection.since, zone)
    monitor = LoadedMonitor(assumptions)
    selected = TaskFilter(monitor, selection)
    for batch in chain(inputs.stored(), *inputs.pipes):
        selected.feed(batch)
    selected.drop_others(final=True)
    for warning in inputs.warnings():
        warn(warning)
    if selected.engines:
        monitor.engines = frozenset(selected.engines)
        return monitor
    if (filters := replace(selection, flagged=False)) != EVERYTHING:
        raise NoMatchError(
            label_of(paths), filters.explain_none(), "Without them, `hmtop check` lists everything in it"
        )
    cause = "; ".join([filters.explain_none(), *inputs.warnings()[:1]])
    raise HmtopError(label_of(paths), cause, "Record while a job runs. `hmtop doctor` says why one is missed")
