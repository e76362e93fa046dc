"""A text of any size, from a file, a folder or standard input, in blocks of bytes."""

import gzip
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from hmtop.errors import HmtopError
from hmtop.text import KIB, MIB

BLOCK = 512 * KIB
"""Small enough to stay in the processor's cache while it is searched."""
MAX_FILES = 20_000
MAX_EXPANSION = 200
"""How many times its size a gzipped file may unpack to."""
STANDARD_INPUT = Path("-")


def files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = []
    for each in path.rglob("*"):
        files += [each] if each.is_file() else []
        if len(files) > MAX_FILES:
            raise HmtopError(path, f"holds more than {MAX_FILES:,} files", "Name one application's folder")
    return sorted(files)


def blocks_of(path: Path, advance: Callable[[int], None], skip_binary: bool = False) -> Iterator[bytes]:
    """`advance` is told how many bytes of the file each block took."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            blocks = _unpacked(file, path, advance) if path.suffix.lower() == ".gz" else _plain(file, advance)
            first = next(blocks, b"")
            if b"\0" not in first[:256].lstrip(b"\0"):  # logrotate's copytruncate leaves a hole first
                yield first
                yield from blocks
            elif not skip_binary:
                remedy = "Save it as UTF-8. For an aggregated log, give what `yarn logs` prints"
                raise HmtopError(path, "not text in UTF-8", remedy)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"damaged gzip data ({error})"
        raise HmtopError(path, cause, "Check the file, its path and its permissions") from error


def _plain(file: BinaryIO, advance: Callable[[int], None]) -> Iterator[bytes]:
    while block := file.read(BLOCK):
        advance(len(block))
        yield block


def _unpacked(file: BinaryIO, path: Path, advance: Callable[[int], None]) -> Iterator[bytes]:
    taken = total = 0
    with gzip.open(file) as unpacked:
        while block := unpacked.read(BLOCK):
            advance(file.tell() - taken)
            taken, total = file.tell(), total + len(block)
            if total > max(taken * MAX_EXPANSION, 16 * MIB):
                cause = f"unpacks to more than the limit of {MAX_EXPANSION} times its size"
                raise HmtopError(path, cause, "If it really is a log, unpack it first")
            yield block
