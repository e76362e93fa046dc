"""A saved file's lines, within limits, whether or not it was gzipped."""

import gzip
import io
import re
import zlib
from collections.abc import Generator
from pathlib import Path

from hmtop.errors import HmtopError
from hmtop.formats.tasklog.parser import MAX_LINE
from hmtop.text import GIB, MIB, size

MAX_BYTES = 4 * GIB
"""Of one file, unpacked."""
MAX_EXPANSION = 200
"""How many times its size a gzipped file may unpack to."""
_ALWAYS_ALLOWED = 16 * MIB
_COLOURS = r"\x1b\[[\d;]{0,20}[mK]"  # as `grep --color` or a saved terminal leaves them


class NotTextError(HmtopError):
    """Such as the heap dumps and jars that lie beside logs."""


def lines_of(path: Path) -> Generator[str]:
    """The rest of a line past `MAX_LINE` is dropped."""
    packed = path.suffix.lower() == ".gz"
    try:
        if (_unpacked_size(path) if packed else path.stat().st_size) > MAX_BYTES:
            raise HmtopError(
                path, f"holds more than the limit of {size(MAX_BYTES)}", "Keep the part you need"
            )
        with gzip.open(path) if packed else path.open("rb") as file:
            if b"\0" in file.peek(256)[:256].lstrip(b"\0"):  # logrotate's copytruncate leaves a hole first
                raise NotTextError(path, "not text in UTF-8", "Give the log as written, or save it as UTF-8")
            text, at_start = io.TextIOWrapper(file, "utf-8-sig", "replace"), True
            while piece := text.readline(MAX_LINE):
                if at_start:
                    line = piece.lstrip("\0").replace("\xa0", " ")  # the latter, if copied from a web page
                    yield re.sub(_COLOURS, "", line) if "\x1b" in line else line
                at_start = piece.endswith("\n")
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"damaged gzip data ({error})"
        raise HmtopError(path, cause, "Check the file, its path and its permissions") from error


def _unpacked_size(path: Path) -> int:
    """Unpacking is far quicker than parsing, so a bomb is found in a pass of its own."""
    total = 0
    with path.open("rb") as packed, gzip.open(packed) as file:
        while total <= MAX_BYTES and (chunk := file.read(MIB)):
            total += len(chunk)
            if total > max(packed.tell() * MAX_EXPANSION, _ALWAYS_ALLOWED):
                cause = f"unpacks to more than the limit of {MAX_EXPANSION} times its size"
                raise HmtopError(path, cause, "If it really is a log, unpack it first")
    return total
