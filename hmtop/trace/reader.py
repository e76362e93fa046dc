"""Events from a trace, whole or cut short, from a file or as they arrive on a pipe."""

import io
from collections.abc import Iterator
from itertools import chain

import msgspec

from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.inputs.location import Place, one_file
from hmtop.inputs.source import CUT, Source
from hmtop.text import KIB, MIB, count, size
from hmtop.trace.header import FORMAT, VERSION, Header

MAX_LINE = 4 * MIB
HEADER_WITHIN = 64 * KIB
"""A login banner may come first when a trace arrives over ssh."""

_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_events: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
_headers = msgspec.json.Decoder(Header)


class NotATraceError(HmtopError):
    """The file has no header, so it may be something to import."""


class TraceReader:
    def __init__(self, place: Place | Source) -> None:
        self.source = one_file(place)
        self.name = self.source.name
        self.damaged = 0

    def batches(self) -> Iterator[list[Event]]:
        """The events in file order, as many at a time as have arrived. The header is checked at once."""
        self.damaged = 0
        blocks = self._blocks(self._after_header(self.source.utf8()))
        return filter(None, map(self._decode, blocks))

    def peek(self) -> list[Event]:
        """The first batch of a file that can be read again."""
        first = next(self.batches(), [])
        self.source.position = 0
        return first

    def warnings(self) -> list[str]:
        found = [f"{self.name}: skipped {count(self.damaged, 'damaged line')}"] if self.damaged else []
        if self.source.damage not in ("", CUT):  # a recording that goes on, or was killed, is cut
            found.append(f"{self.name}: {self.source.damage}, and what follows the damage is left out")
        return found

    def _decode(self, block: bytes) -> list[Event]:
        try:
            return _events.decode_lines(block)
        except _UNREADABLE:
            return list(self._salvage(block))

    def _salvage(self, block: bytes) -> Iterator[Event]:
        for line in block.splitlines():
            try:
                yield _events.decode(_unprefixed(line))
            except _UNREADABLE:
                if line.strip() and not self._is_header(line):  # joined traces hold several headers
                    self.damaged += 1

    def _after_header(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        head = b""
        for chunk in chunks:
            head += chunk
            lines = io.BytesIO(head)
            while lines.tell() <= HEADER_WITHIN and (line := lines.readline()):
                if self._is_header(line):
                    return chain([lines.read()], chunks)
            if len(head) > HEADER_WITHIN:
                break
        cause = "not an hmtop trace: it has no header on a line of its own" if head else "empty"
        raise NotATraceError(self.name, cause, "Make a trace with `hmtop record` or `hmtop import`")

    def _is_header(self, line: bytes) -> bool:
        try:
            header = _headers.decode(_unprefixed(line))
        except _UNREADABLE:
            return False
        if header.format == FORMAT and header.version > VERSION:
            cause = f"trace format version {header.version}, from hmtop {header.hmtop[:20] or '?'}"
            raise HmtopError(self.name, cause, f"This hmtop reads up to version {VERSION}: upgrade it")
        return header.format == FORMAT

    def _blocks(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """Runs of whole lines."""
        pending = b""
        for chunk in chunks:
            end = chunk.rfind(b"\n") + 1
            if len(pending) + (chunk.find(b"\n") if end else len(chunk)) > MAX_LINE:
                cause = f"has a line longer than the limit of {size(MAX_LINE)}"
                raise HmtopError(self.name, cause, "Check that it is a trace, or remove that line")
            if end:
                yield pending + chunk[:end]
                pending = b""
            pending += chunk[end:]
        yield pending


def _unprefixed(line: bytes) -> bytes:
    """A trace that went to standard output may have been through a log collector."""
    return line[max(line.find(b'{"'), 0) :]


def read_events(place: Place) -> Iterator[Event]:
    return chain.from_iterable(TraceReader(place).batches())
