"""What the locations that a user names turn out to hold: traces, pipes, or files to import."""

import os
from collections.abc import Sequence
from itertools import chain, groupby

from hmtop.errors import HmtopError, UnreachableError
from hmtop.events import Event
from hmtop.inputs.location import Place, files_in, locate
from hmtop.inputs.source import Source
from hmtop.trace.header import FORMAT
from hmtop.trace.merge import Batches, merge
from hmtop.trace.reader import NotATraceError, TraceReader


class Inputs:
    """Opens `places`, so that a bad one is refused before any work starts. Waits for a pipe's header.

    In a folder, traces last written before `since` are left out.
    """

    def __init__(self, places: Sequence[Place], since: float | None = None, zone: str | None = None) -> None:
        self.pipes: list[Batches] = []
        """Each goes on for as long as its writer does."""
        self._files: list[TraceReader] = []
        self._pipe_readers: list[TraceReader] = []
        self._foreign: list[Source] = []
        self._warnings: list[str] = []
        if any(locate(place).is_stdin for place in places) and os.isatty(0):
            raise HmtopError("-", "standard input is a terminal", "Pipe a trace into it, or name a file")
        for folder, files in groupby(files_in(places), lambda file: file.root):
            if folder:
                self._add_folder(folder, list(files), since)
            else:
                self._foreign += [file for file in files if not self._add(file)]
        self._imported = self._import(zone) if self._foreign else []

    def stored(self) -> Batches:
        """Everything but the pipes."""
        return chain([self._imported], merge(self._files))

    def progress(self) -> float:
        """Of `stored`, from 0 to 1."""
        files = [reader.source for reader in self._files]
        return min(1.0, sum(file.position for file in files) / max(sum(file.size or 0 for file in files), 1))

    def warnings(self) -> list[str]:
        readers = self._files + self._pipe_readers
        return self._warnings + [warning for reader in readers for warning in reader.warnings()]

    def _add(self, file: Source, since: float | None = None) -> bool:
        """Whether it is a trace."""
        reader = TraceReader(file)
        try:
            if file.pipe:
                self.pipes.append(reader.batches())
                self._pipe_readers.append(reader)
                file.pipe.once = True
            else:
                reader.peek()
                self._files += [reader] if since is None or (file.modified or since) >= since else []
        except NotATraceError:
            if _named_like_a_trace(file) and (b'{"' not in file.head or b'{"event":' in file.head):
                raise
            return False
        file.recording = True
        return True

    def _add_folder(self, folder: str, files: list[Source], since: float | None) -> None:
        """Its traces. Failing that, its logs."""
        found, refusals = False, []
        for file in files:
            try:
                if _named_like_a_trace(file) or FORMAT.encode() in file.head:
                    found |= self._add(file, since)
            except UnreachableError:
                raise
            except HmtopError as error:  # one bad file must not hide the rest of the night
                refusals += [str(error)] if _named_like_a_trace(file) else []
        if refusals and not found:
            raise HmtopError(folder, "holds no trace that can be read", refusals[-1].rstrip("."))
        self._warnings += refusals
        self._foreign += [] if found else files

    def _import(self, zone: str | None) -> list[Event]:
        """All at once, since a syslog, a GC log and a job.xml named together describe one task."""
        from hmtop.trace.importing import Hints, NamedFile, import_files, parse_zone, require_readings

        hints = Hints(self._warnings.append, zone=parse_zone(zone))
        events = import_files([NamedFile(file) for file in self._foreign], hints)
        if not (self._files or self.pipes):
            require_readings(events, self._foreign[0].root or self._foreign[0].name)
        return events


def _named_like_a_trace(file: Source) -> bool:
    return ".jsonl" in file.basename.lower()
