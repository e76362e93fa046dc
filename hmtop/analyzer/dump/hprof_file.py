"""A dump's bytes, whether or not it is gzipped."""

import contextlib
import gzip
import os
import zlib
from pathlib import Path

from hmtop.errors import HmtopError

_MAGIC = b"JAVA PROFILE"
_GZIP = b"\x1f\x8b"


class HprofFile:
    def __init__(self, path: Path) -> None:
        try:
            self._raw = path.open("rb")
            self._size = os.fstat(self._raw.fileno()).st_size
            self._file = gzip.GzipFile(fileobj=self._raw) if self._raw.peek().startswith(_GZIP) else self._raw
        except OSError as error:
            raise HmtopError(path, error.strerror or str(error), "Name a dump that you can read") from error

    def close(self) -> None:
        self._raw.close()

    def read_into(self, target: memoryview, offset: int) -> int:
        """Fewer bytes only at the end. A gzip stream that is cut or damaged ends there."""
        done = 0
        with contextlib.suppress(EOFError, zlib.error, gzip.BadGzipFile):
            self._file.seek(offset)
            while done < len(target) and (got := self._file.readinto1(target[done:])):
                done += got
        return done

    def read(self, offset: int, length: int) -> bytes:
        target = bytearray(length)
        return bytes(target[: self.read_into(memoryview(target), offset)])

    def fraction(self) -> float:
        return min(self._raw.tell() / max(self._size, 1), 1)


def is_dump(path: Path) -> bool:
    """A pipe is not looked at, since that would use up its first bytes."""
    if not path.is_file():
        return False
    if ".hprof" in path.suffixes:
        return True
    with contextlib.closing(HprofFile(path)) as file:
        return file.read(0, len(_MAGIC)) == _MAGIC
