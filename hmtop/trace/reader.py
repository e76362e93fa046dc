"""Events from a trace, whole or cut short, from a file or as they arrive on a pipe."""

import codecs
import io
import os
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import msgspec

from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.text import KIB, MIB, count, size
from hmtop.trace.header import FORMAT, VERSION, Header

MAX_LINE = 4 * MIB
MAX_EXPANSION = 200
"""Of gzip, once past MAX_LINE. A recording of idle JVMs expands about 50 times."""
HEADER_WITHIN = 64 * KIB
"""A login banner may come first when a trace arrives over ssh."""

_CHUNK = 128 * KIB
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP = 16 + zlib.MAX_WBITS
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_events: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
_headers = msgspec.json.Decoder(Header)


class NotATraceError(HmtopError):
    """The file has no header, so it may be something to import."""


class TraceReader:
    """Reads one trace. `-` is standard input."""

    def __init__(self, path: Path) -> None:
        self.name = "standard input" if str(path) == "-" else str(path)
        self.position = 0
        """Bytes of the file read so far."""
        self.damaged = 0
        self._path = path
        self._broken_gzip = False

    def batches(self) -> Iterator[list[Event]]:
        """The events in file order, as many at a time as have arrived. The header is checked at once."""
        self.position = self.damaged = 0
        blocks = self._blocks(self._after_header(self._plain()))
        return filter(None, map(self._decode, blocks))

    def peek(self) -> list[Event]:
        """The first batch of a file that can be read again."""
        first = next(self.batches(), [])
        self.position = 0
        return first

    def warnings(self) -> list[str]:
        found = [f"{self.name}: skipped {count(self.damaged, 'damaged line')}"] if self.damaged else []
        if self._broken_gzip:
            found.append(f"{self.name}: the gzip data is damaged, and what follows the damage is left out")
        return found

    def _decode(self, block: bytes) -> list[Event]:
        try:
            return _events.decode_lines(block)
        except _UNREADABLE:
            return list(self._salvage(block))

    def _salvage(self, block: bytes) -> Iterator[Event]:
        for line in block.splitlines():
            try:
                yield _events.decode(line)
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
        cause = "not an hmtop trace: it has no header on a line of its own" if self.position else "empty"
        raise NotATraceError(self.name, cause, "Make a trace with `hmtop record` or `hmtop import`")

    def _is_header(self, line: bytes) -> bool:
        try:
            header = _headers.decode(line.removeprefix(codecs.BOM_UTF8))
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

    def _plain(self) -> Iterator[bytes]:
        chunks = self._raw()
        first = next(chunks, b"")
        if not first.startswith(_GZIP_MAGIC):
            yield from chain([first], chunks)
            return
        expanded = 0
        for chunk in self._inflate(chain([first], chunks)):
            expanded += len(chunk)
            if expanded > MAX_LINE + MAX_EXPANSION * self.position:
                cause = f"expands to more than the limit of {MAX_EXPANSION} times its size"
                raise HmtopError(self.name, cause, "If you trust it, unpack it with gunzip first")
            yield chunk

    def _inflate(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """Unlike the gzip module, gives up nothing that precedes a cut or a damaged byte."""
        inflater = zlib.decompressobj(_GZIP)
        for data in chunks:
            step, plain = len(data), b""
            while data or len(plain) == _CHUNK:
                if inflater.eof:
                    inflater = zlib.decompressobj(_GZIP)
                before = inflater.copy()
                try:
                    plain = inflater.decompress(data[:step], _CHUNK)
                except zlib.error:
                    if step == 1:
                        self._broken_gzip = True
                        return
                    inflater, step = before, step // 2  # close in on the damage
                    continue
                data = (inflater.unused_data if inflater.eof else inflater.unconsumed_tail) + data[step:]
                yield plain

    def _raw(self) -> Iterator[bytes]:
        try:
            with self._open() as file:
                while chunk := file.read(_CHUNK):
                    self.position += len(chunk)
                    yield chunk
        except OSError as error:
            cause = error.strerror or str(error)
            raise HmtopError(self.name, cause, "Check the path and its permissions") from error

    def _open(self) -> io.FileIO:
        # A copy, because the screen goes on to put the keyboard in standard input's place.
        return io.FileIO(os.dup(0) if str(self._path) == "-" else self._path)


def read_events(path: Path) -> Iterator[Event]:
    return chain.from_iterable(TraceReader(path).batches())
