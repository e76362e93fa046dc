"""Bytes that arrive once, kept in a nameless file so that they can be read again."""

import io
import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cache
from typing import IO, Any

from hmtop.errors import HmtopError
from hmtop.text import GIB, MIB, size

MAX_BYTES = 32 * GIB
"""Of one download, pipe or compressed archive."""
_files = ExitStack()


class Window(io.RawIOBase):
    """A file over `fetch`, which takes a length and an offset."""

    def __init__(self, fetch: Callable[[int, int], bytes], length: int = 1 << 62) -> None:
        self._fetch, self._length, self._at = fetch, length, 0

    def read(self, size: int = -1, /) -> bytes:
        left = max(self._length - self._at, 0)
        data = self._fetch(left if size < 0 else min(size, left), self._at)
        self._at += len(data)
        return data

    def seek(self, offset: int, whence: int = 0, /) -> int:
        self._at = max(offset + (0, self._at, self._length)[whence], 0)
        return self._at

    def seekable(self) -> bool:
        return True


class Pipe:
    def __init__(self, name: str, file: IO[bytes]) -> None:
        import tempfile

        self.once = False
        """Set it before the last reading, and no more is kept."""
        self._name, self._file, self._ended = name, file, False
        self._kept = _files.enter_context(tempfile.SpooledTemporaryFile(4 * MIB))  # noqa: SIM115

    def open(self) -> Any:
        return Window(self._fetch)

    def _fetch(self, length: int, offset: int) -> bytes:
        self._kept.seek(offset)
        if (data := self._kept.read(length)) or self._ended:
            return data
        data = self._file.read(length)
        self._ended = not data  # a terminal would wait for a second Ctrl-D
        if not self.once:
            _append(self._kept, data, self._name, offset)
        return data


def spooled(name: str, chunks: Iterable[bytes]) -> tuple[Callable[[], Any], int]:
    """How to open them, and their size."""
    file, length = _shared(), 0
    start = file.seek(0, os.SEEK_END)
    for chunk in chunks:
        _append(file, chunk, name, length)
        length += len(chunk)
    return lambda: Window(lambda count, at: os.pread(file.fileno(), count, start + at), length), length


@cache
def _shared() -> IO[bytes]:
    """One for all, since a server may have more logs than a process may have open files."""
    import tempfile

    return _files.enter_context(tempfile.TemporaryFile())


def _append(file: IO[bytes], data: bytes, name: str, before: int) -> None:
    if before > MAX_BYTES:
        raise HmtopError(name, f"larger than the limit of {size(MAX_BYTES)}", "Save it, unpacked, as a file")
    try:
        file.write(data)
        file.flush()
    except OSError as error:
        remedy = "Set TMPDIR to a folder with room"
        raise HmtopError(name, f"cannot keep a temporary copy: {error.strerror}", remedy) from error
