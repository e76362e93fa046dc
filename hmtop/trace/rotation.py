"""A daemon's recording: a series of traces, each of which opens on its own."""

import contextlib
import re
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from msgspec import Struct

from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.text import GIB, MIB
from hmtop.trace.writer import TraceWriter

_STAMP = "%Y%m%dT%H%M%S.%fZ"
_STAMP_PATTERN = r"\d{8}T\d{6}\.\d{6}Z"


class Rotation(Struct, frozen=True):
    """When to start the next file, and how much to keep. Sizes are on disk."""

    rotate_size: int = 64 * MIB
    rotate_age: float = 3600.0
    keep_size: int = GIB
    keep_age: float | None = None


class RotatingWriter:
    """Writes `folder/hmtop-HOST-TIME.jsonl.gz`, and deletes only files named so.

    With the host in the name, several nodes can share a folder.
    """

    def __init__(
        self,
        folder: Path,
        host: str,
        rotation: Rotation,
        preamble: Callable[[], Iterable[Event]],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._folder, self._rotation, self._preamble, self._clock = folder, rotation, preamble, clock
        self._prefix = "hmtop-" + re.sub(r"[^\w.-]", "_", host)
        self._ours = re.compile(rf"{re.escape(self._prefix)}-{_STAMP_PATTERN}\.jsonl\.gz")
        self._size_limit = min(rotation.rotate_size, rotation.keep_size // 2)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HmtopError(
                folder, error.strerror or str(error), "Name a folder you can write to"
            ) from error
        self._start_file()

    def write(self, events: Iterable[Event]) -> None:
        self._writer.write(events)
        age = abs(self._clock() - self._opened)  # the clock may have been set back
        if self._writer.size - self._preamble_size >= self._size_limit or age >= self._rotation.rotate_age:
            # After the write, because the preamble already covers these events.
            self._writer.close()
            self._start_file()

    def close(self) -> None:
        self._writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start_file(self) -> None:
        self._opened = self._clock()
        self._expire()
        stamp = datetime.fromtimestamp(self._opened, UTC).strftime(_STAMP)
        self._writer = TraceWriter(self._folder / f"{self._prefix}-{stamp}.jsonl.gz")
        self._writer.write(self._preamble())
        self._preamble_size = self._writer.size

    def _expire(self) -> None:
        """Leaves room for one more file, though never by deleting the one just finished."""
        keep_age = self._rotation.keep_age
        total = self._size_limit
        files = [path for path in self._folder.glob("hmtop-*") if self._ours.fullmatch(path.name)]
        for place, path in enumerate(sorted(files, reverse=True)):
            with contextlib.suppress(OSError):  # someone else tidied up, or made it theirs
                status = path.lstat()
                total += status.st_size
                too_old = keep_age is not None and self._opened - status.st_mtime > keep_age
                if too_old or (place > 0 and total > self._rotation.keep_size):
                    path.unlink()
