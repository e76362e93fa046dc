"""Events to a trace."""

import contextlib
import io
import os
import sys
import zlib
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Self

import msgspec
from msgspec.structs import replace

from hmtop import __version__
from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.events.jvm import Attempt, LogFact
from hmtop.redaction import redact
from hmtop.trace.header import FORMAT, VERSION, Header

_GZIP = 16 + zlib.MAX_WBITS
_BATCH = 4096
_encoder = msgspec.json.Encoder()


class TraceWriter:
    """Writes a new trace: gzipped if the name ends in .gz, and to standard output if it is `-`.

    What `write` was given is with the kernel when it returns, so it outlives a `kill -9`.
    """

    def __init__(self, path: Path, *, overwrite: bool = False) -> None:
        self.path = path
        self.size = 0
        # The old file is replaced only once the disk has taken the new one's header.
        target = Path(os.path.realpath(path))
        replacing = overwrite and str(path) != "-" and path.is_file()
        draft = target.with_name(f".hmtop-{os.getpid()}") if replacing else None
        self._file = _create(draft or path)
        self._gzip = zlib.compressobj(wbits=_GZIP) if path.suffix.lower() == ".gz" else None
        try:
            self._append(_encode([Header(FORMAT, VERSION, __version__)]))
        except HmtopError:
            self._file.close()
            _remove(draft or path)  # a daemon that restarts on a full disk must not litter it
            raise
        if draft:
            draft.chmod(target.stat().st_mode)
            draft.replace(target)

    def write(self, events: Iterable[Event]) -> None:
        remaining = iter(events)
        while batch := list(islice(remaining, _BATCH)):
            self._append(_encode(batch))

    def close(self) -> None:
        if self._gzip and not self._torn and not self._file.closed:
            # Only gzip's trailer is at stake here, and a trace opens without it.
            with contextlib.suppress(OSError):
                self._file.write(self._gzip.flush())
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _append(self, data: bytes) -> None:
        self._torn = True  # until proved otherwise: a signal's exception can come at any point
        if self._gzip:
            data = self._gzip.compress(data) + self._gzip.flush(zlib.Z_SYNC_FLUSH)
        self.size += len(data)
        try:
            while data:
                data = data[self._file.write(data) :]
        except BrokenPipeError:
            raise
        except OSError as error:
            remedy = "What was recorded so far still opens. Make room, or record somewhere else"
            raise HmtopError(self.path, error.strerror or str(error), remedy) from error
        self._torn = False


def write_trace(path: Path, events: Iterable[Event]) -> None:
    """Whole or not at all, since a part would read as a shorter run."""
    with TraceWriter(path) as writer:
        try:
            writer.write(events)
        except HmtopError as error:
            _remove(path)
            raise HmtopError(path, error.cause, "Make room, or write it somewhere else") from error


def _remove(path: Path) -> None:
    if str(path) != "-" and path.is_file() and not path.is_symlink():
        path.unlink()


def _create(path: Path) -> io.FileIO:
    if str(path) == "-":
        return io.FileIO(sys.stdout.fileno(), "w", closefd=False)
    try:
        # A device or a named pipe holds nothing that could be lost.
        return io.FileIO(path, "w" if path.exists() and not path.is_file() else "x")
    except FileExistsError as error:
        raise HmtopError(path, "already exists", "Choose another name, or remove it first") from error
    except OSError as error:
        raise HmtopError(
            path, error.strerror or str(error), "Name a new file in a writable folder"
        ) from error


def _redacted(record: Event | Header) -> Event | Header:
    """These fields hold a job's own words. Hive names a job after its query."""
    if type(record) is Attempt:
        return replace(record, job_name=redact(record.job_name))
    return replace(record, text=redact(record.text)) if type(record) is LogFact and record.text else record


def _encode(records: Sequence[Event | Header]) -> bytes:
    records = list(map(_redacted, records))
    try:
        return _encoder.encode_lines(records)
    except UnicodeEncodeError:  # a command line or a path held bytes that are not UTF-8
        import json

        lines = (json.dumps(msgspec.to_builtins(record), ensure_ascii=False) + "\n" for record in records)
        return "".join(lines).encode("utf-8", "replace")
