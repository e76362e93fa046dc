"""A dump's bytes at any offset. Going back in a packed one starts it over."""

from hmtop.inputs.compression import codec_of
from hmtop.inputs.source import Source
from hmtop.text import GIB

SPARE = 16 * GIB
"""A heap may hold buffers of zeros, which pack far better than any log."""
_MAGIC = b"JAVA PROFILE"


class HprofFile:
    def __init__(self, source: Source) -> None:
        if source.head.startswith(_MAGIC):
            source.allowance.spare = SPARE
        with source.reading():
            self._file = source.open()
            self._plain = not (codec_of(self._file.read(8)) or source.pipe or source.member)
        self.name = source.name
        self._source, self._chunks = source, source.chunks()
        self._chunk, self._start = memoryview(b""), 0

    def close(self) -> None:
        self._file.close()

    def read_into(self, target: memoryview, offset: int) -> int:
        """Fewer bytes only at the end. Packed data that is cut or damaged ends there."""
        if self._plain:
            with self._source.reading():
                self._source.position = self._file.seek(offset)
                return int(self._file.readinto(target))  # type: ignore[attr-defined]
        if offset < self._start:
            self._chunks, self._chunk, self._start = self._source.chunks(), memoryview(b""), 0
        done = 0
        while True:
            piece = self._chunk[offset + done - self._start :][: len(target) - done]
            target[done : (done := done + len(piece))] = piece
            if done == len(target) or not (chunk := next(self._chunks, b"")):
                return done
            self._chunk, self._start = memoryview(chunk), self._start + len(self._chunk)

    def fraction(self) -> float:
        return min(self._source.position / (self._source.size or 1), 1)


def is_dump(source: Source) -> bool:
    return ".hprof" in source.basename or source.head.startswith(_MAGIC)
