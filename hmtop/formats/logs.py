"""A saved log as its program wrote it, whatever collected it since."""

import re
from collections.abc import Iterable, Iterator

from hmtop.errors import HmtopError
from hmtop.formats.prefixes import without_prefixes
from hmtop.formats.tasklog import structured
from hmtop.formats.tasklog.parser import MAX_LINE
from hmtop.inputs.lines import blocks_of
from hmtop.inputs.location import Place, files_in
from hmtop.inputs.source import Source

_COLOURS = re.compile(rb"\x1b\[[\d;]{0,20}[mK]")  # as `grep --color` or a saved terminal leaves them


class NotTextError(HmtopError):
    """Such as the heap dumps and jars that lie beside logs."""


def log_blocks(source: Source, skip_binary: bool = False) -> Iterator[bytes]:
    """Runs of whole lines in UTF-8, without colours or a collector's prefix, with JSON entries as text."""
    start = source.head[:256]
    if (start.lstrip(b"\0") if source.size else start).count(0) > 1:  # a hole may come first
        if skip_binary:
            return
        remedy = "Give the text as its program wrote it. For an aggregated log, give what `yarn logs` prints"
        raise NotTextError(source.name, "not text in UTF-8, or in UTF-16 with a byte-order mark", remedy)
    blocks = (_COLOURS.sub(b"", each) if b"\x1b" in each else each for each in blocks_of(source, split=True))
    yield from filter(None, map(structured.as_text, without_prefixes(map(structured.as_text, blocks))))
    source.require_whole()


def texts_in(places: Iterable[Place | Source]) -> Iterator[Iterator[bytes]]:
    """The `log_blocks` of each file, for a reader that goes through them once."""
    for file in files_in(places):
        if file.head and file.pipe:
            file.pipe.once = True
        yield log_blocks(file, skip_binary=bool(file.root))


def log_lines(source: Source, limit: int) -> Iterator[str]:
    """Of at most `limit` bytes. The rest of a line past `MAX_LINE` is dropped."""
    source.require_within(limit)
    total, ended = 0, True
    for block in log_blocks(source):
        source.require_within(limit, total := total + len(block))
        for line in block.splitlines(keepends=True)[not ended :]:
            yield line[:MAX_LINE].decode("utf-8", "replace").replace("\xa0", " ").replace("\r\n", "\n")
        ended = block.endswith((b"\n", b"\r")) if block else ended


def log_text(source: Source, limit: int) -> str:
    return "".join(log_lines(source, limit))
