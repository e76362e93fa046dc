"""What the paths that a user names turn out to be: traces, pipes, folders, or files to import."""

import os
import stat
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.trace.merge import Batches, merge
from hmtop.trace.reader import NotATraceError, TraceReader


class Inputs:
    """Opens `paths`, so that a bad one is refused before any work starts. Waits for a pipe's header.

    In a folder, traces last written before `since` are left out.
    """

    def __init__(self, paths: Sequence[Path], since: float | None = None, zone: str | None = None) -> None:
        self.pipes: list[Batches] = []
        """Each goes on for as long as its writer does."""
        self._since = since
        self._files: list[TraceReader] = []
        self._pipe_readers: list[TraceReader] = []
        self._foreign: list[Path] = []
        self._warnings: list[str] = []
        self._size = 0
        for path in dict.fromkeys(paths):
            self._add(path)
        self._imported = self._import(zone) if self._foreign else []

    def stored(self) -> Batches:
        """Everything but the pipes."""
        return chain([self._imported], merge(self._files))

    def progress(self) -> float:
        """Of `stored`, from 0 to 1."""
        return min(1.0, sum(reader.position for reader in self._files) / max(self._size, 1))

    def warnings(self) -> list[str]:
        readers = self._files + self._pipe_readers
        return self._warnings + [warning for reader in readers for warning in reader.warnings()]

    def _add(self, path: Path) -> None:
        if str(path) == "-" and os.isatty(0):
            raise HmtopError("-", "standard input is a terminal", "Pipe a trace into it, or name a file")
        mode = stat.S_IFIFO if str(path) == "-" else _mode(path)
        if stat.S_ISDIR(mode):
            self._add_folder(path)
        elif stat.S_ISREG(mode):
            try:
                self._add_trace(path)
            except NotATraceError:
                if _named_like_a_trace(path):
                    raise
                self._foreign.append(path)
        else:
            reader = TraceReader(path)
            self.pipes.append(reader.batches())
            self._pipe_readers.append(reader)

    def _add_folder(self, folder: Path) -> None:
        """Its traces and those one level down, where each node may have a folder. Failing that, its logs."""
        found = False
        for path in sorted(chain(folder.glob("*"), folder.glob("*/*"))):
            try:
                if path.is_file():
                    self._add_trace(path, self._since)
                    found = True
            except (HmtopError, OSError) as error:  # one bad file must not hide the rest of the night
                if _named_like_a_trace(path):
                    self._warnings.append(str(error))
        if not found and self._warnings:
            raise HmtopError(folder, "holds no trace that can be read", self._warnings[-1].rstrip("."))
        if not found:
            self._foreign.append(folder)

    def _add_trace(self, path: Path, since: float | None = None) -> None:
        reader = TraceReader(path)
        reader.peek()
        status = path.stat()
        if since is None or status.st_mtime >= since:
            self._files.append(reader)
            self._size += status.st_size

    def _import(self, zone: str | None) -> list[Event]:
        """All at once, since a syslog, a GC log and a job.xml named together describe one task."""
        from hmtop.trace.importing import Hints, Named, import_files, parse_zone

        hints = Hints(self._warnings.append, zone=parse_zone(zone))
        return import_files([Named(path) for path in self._foreign], hints)


def _mode(path: Path) -> int:
    try:
        return path.stat().st_mode
    except OSError as error:
        raise HmtopError(path, error.strerror or str(error), "Check the path and its permissions") from error


def _named_like_a_trace(path: Path) -> bool:
    return ".jsonl" in path.name.lower()
