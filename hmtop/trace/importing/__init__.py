"""Files that other programs saved, turned into the events that watching the same JVMs would have given.

`scan` reads each file by its content, `grouping` sorts the files by JVM, `clock` puts their times on one
axis, and `assemble` makes the events.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from hmtop.engines import registry
from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.events.jvm import Collection, Counters, LogFact, Sample
from hmtop.inputs.location import Place, files_in
from hmtop.trace.importing.assemble import events_of
from hmtop.trace.importing.grouping import collect
from hmtop.trace.importing.hints import Hints, NamedFile, parse_zone

__all__ = ["Hints", "NamedFile", "import_files", "import_path", "parse_zone", "require_readings"]


def import_files(named: Sequence[NamedFile], hints: Hints) -> list[Event]:
    """In time order. The files among `named` describe one JVM, and a folder holds one or many."""
    files = {file: item.content for item in named for file in files_in([item.place])}
    unknown = [file for file, content in files.items() if not content]
    found = [engine.read_recording(unknown, hints.warn) or () for engine in registry.ENGINES]
    # A folder's other files need not be of the recording's job. An empty file only marks a state.
    folders = {file.root for file in unknown if file.recording}
    rest = {
        file: content
        for file, content in files.items()
        if not (file.recording or (file.root in folders and (file.root or file.size == 0)))
    }
    if rest:
        found.append(events_of(collect(rest, hints), hints))
    return sorted(chain(*found), key=lambda event: event.t)


def require_readings(events: Iterable[Event], name: object) -> None:
    if not any(isinstance(event, Sample | Collection | LogFact | Counters) for event in events):
        cause = "it holds no sample, collection or line about memory"
        raise HmtopError(name, cause, "Give the whole log, from a JVM that did some work")


def import_path(
    place: Place, warn: Callable[[str], None] = lambda _: None, zone: str | None = None
) -> list[Event]:
    """A container's log folder, a folder of them, or one file."""
    return import_files([NamedFile(place)], Hints(warn, zone=parse_zone(zone)))
