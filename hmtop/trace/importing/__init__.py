"""Files that other programs saved, turned into the events that watching the same JVMs would have given.

`scan` reads each file by its content, `grouping` sorts the files by JVM, `clock` puts their times on one
axis, and `assemble` makes the events.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path

from hmtop.engines import registry
from hmtop.events import Event
from hmtop.trace.importing.assemble import events_of
from hmtop.trace.importing.grouping import collect
from hmtop.trace.importing.hints import Hints, Named, parse_zone

__all__ = ["Hints", "Named", "import_files", "import_path", "parse_zone"]


def import_files(named: Sequence[Named], hints: Hints) -> list[Event]:
    """In time order. The files among `named` describe one JVM, and a folder holds one or many."""
    recorded = {
        item: events for item in named if not item.content and (events := _recording(item.path, hints))
    }
    rest = [item for item in named if item not in recorded]
    found = [*recorded.values(), events_of(collect(rest, hints), hints) if rest else []]
    return sorted(chain(*found), key=lambda event: event.t)


def _recording(path: Path, hints: Hints) -> Iterable[Event] | None:
    return next(filter(None, (engine.read_recording(path, hints.warn) for engine in registry.ENGINES)), None)


def import_path(
    path: Path, warn: Callable[[str], None] = lambda _: None, zone: str | None = None
) -> list[Event]:
    """A container's log folder, a folder of them, or one file."""
    return import_files([Named(path)], Hints(warn, zone=parse_zone(zone)))
