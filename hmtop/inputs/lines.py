"""A file's text in runs of whole lines, within the limits on a line."""

from collections.abc import Callable

from hmtop.errors import HmtopError
from hmtop.inputs.compression import CHUNK, Chunks
from hmtop.inputs.source import Source
from hmtop.text import MIB, size

LONG_LINE = 16 * MIB
"""No more of one line is held at once. A query's plan in an event log may be longer."""
MAX_LINE = 256 * MIB
MAX_HOLES = 4 * MAX_LINE


def blocks_of(
    source: Source, split: bool = False, shorten: Callable[[bytes], bytes] = lambda _: b""
) -> Chunks:
    """Each ends a line, but for the last. A LONG_LINE comes in pieces with `split`. Otherwise what
    `shorten` makes of its start stands for it."""
    pieces, held, line, holes = list[bytes](), 0, 0, 0
    for chunk in source.utf8():
        if chunk.startswith(b"\0") and source.size:  # logrotate's copytruncate leaves a hole
            holes += len(chunk)
            chunk = b"" if chunk == bytes(len(chunk)) else chunk.lstrip(b"\0")
        end = chunk.rfind(b"\n") + 1
        if line > LONG_LINE and not split:
            chunk, end = (chunk[(first := chunk.find(b"\n")) :], end - first) if end else (chunk, 0)
            pieces.clear()
        line = len(chunk) - end if end else line + len(chunk)
        if line > MAX_LINE or holes > MAX_HOLES:
            cause = f"has a line longer than the limit of {size(MAX_LINE)}"
            raise HmtopError(source.name, cause, "Check that it is a log")
        held += len(chunk)
        if end and held >= CHUNK // 2:
            yield b"".join([*pieces, memoryview(chunk)[:end]])
            pieces, held = [chunk[end:]], 0
        elif line > LONG_LINE:
            kept = b"".join([*pieces, chunk])
            start = kept.rfind(b"\n") + 1
            yield kept if split else kept[:start] + shorten(kept[start : start + CHUNK])
            pieces, held = [], 0
        else:
            pieces.append(chunk)
    yield b"".join(pieces)
