"""A saved file's lines, within limits, whether or not it was gzipped."""

import gzip
import io
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path

from hmtop.errors import HmtopError
from hmtop.formats.tasklog.parser import MAX_LINE
from hmtop.text import GIB, size

MAX_BYTES = 4 * GIB
"""Of one file, unpacked."""
MAX_EXPANSION = 200
"""How many times its size a gzipped file may unpack to. Logs reach about 30."""
_ALWAYS_ALLOWED = 1 << 24


class NotTextError(HmtopError):
    """Such as the heap dumps and jars that lie beside logs."""


def lines_of(path: Path) -> Generator[str]:
    """The rest of a line past `MAX_LINE` is dropped."""
    try:
        stored = path.stat().st_size
        packed = path.suffix.lower() == ".gz"
        limit = min(MAX_BYTES, max(stored * MAX_EXPANSION, _ALWAYS_ALLOWED)) if packed else MAX_BYTES
        with gzip.open(path) if packed else path.open("rb") as file:
            if b"\0" in file.peek(256)[:256]:
                raise NotTextError(
                    path, "not text in UTF-8", "Give a log as it was written, or save it as UTF-8"
                )
            if stored > limit:
                raise _too_large(path, limit)
            yield from _bounded(io.TextIOWrapper(file, "utf-8-sig", "replace"), path, limit)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"damaged gzip data ({error})"
        raise HmtopError(path, cause, "Check the file, its path and its permissions") from error


def _bounded(file: io.TextIOBase, path: Path, limit: int) -> Iterator[str]:
    total, at_start = 0, True
    while piece := file.readline(MAX_LINE):
        total += len(piece)
        if total > limit:
            raise _too_large(path, limit)
        if at_start:
            yield piece
        at_start = piece.endswith("\n")


def _too_large(path: Path, limit: int) -> HmtopError:
    return HmtopError(
        path, f"holds more than the limit of {size(limit)}", "Unpack it and keep the part you need"
    )
