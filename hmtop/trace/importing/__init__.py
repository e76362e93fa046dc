"""Files that other programs saved, turned into the events that watching the same JVMs would have given.

`scan` reads each file by its content, `grouping` sorts the files by JVM, `clock` puts their times on one
axis, and `build` makes the events.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from hmtop.events import Event
from hmtop.trace.importing.build import events_of
from hmtop.trace.importing.grouping import collect
from hmtop.trace.importing.hints import Hints, Named, parse_zone

__all__ = ["Hints", "Named", "import_files", "import_path", "parse_zone"]


def import_files(named: Sequence[Named], hints: Hints) -> list[Event]:
    """In time order. The files among `named` describe one JVM, and a folder holds one or many."""
    return events_of(collect(named, hints), hints)


def import_path(
    path: Path, warn: Callable[[str], None] = lambda _: None, zone: str | None = None
) -> list[Event]:
    """A container's log folder, a folder of them, or one file."""
    return import_files([Named(path)], Hints(warn, zone=parse_zone(zone)))
