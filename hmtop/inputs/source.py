"""One file, wherever it lies and however it is packed."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO

import webencodings

from hmtop.errors import HmtopError, UnreachableError
from hmtop.inputs import progress
from hmtop.inputs.compression import CHUNK, Chunks, DamagedError, codec_of, expansion_limit, unpacked
from hmtop.inputs.spool import Pipe
from hmtop.text import KIB, MIB, size

SPARE = 128 * MIB
"""How far any stretch of a file may unpack beyond its codec's limit."""
LINE_COST = 64
"""Bytes that each line's end counts as, since a line takes time however short it is."""
CUT = "it is cut short or damaged"
_SUSPICIOUS = 2 * MIB
_PACKED_STEP = 4 * KIB
_HEAD = 4 * KIB


@dataclass
class UnpackLimit:
    """The members of an archive share one."""

    spare: float = SPARE


@dataclass(eq=False)
class Source:
    name: str
    """Like a path, and safe to show."""
    open: Callable[[], IO[bytes]]
    size: int | None
    """As stored. A pipe has none."""
    modified: float | None = None
    beside: Callable[[str], "Source | None"] = lambda _: None
    """Finds a file by its path from this one's folder."""
    root: str = ""
    """The folder or archive in which it was found, unless the user named it."""
    remote: bool = False
    member: bool = False
    """Of an archive."""
    pipe: Pipe | None = None
    weight: float = 1
    """The bytes of its archive that each of its own stands for."""
    allowance: UnpackLimit = field(default_factory=UnpackLimit)
    position: int = 0
    damage: str = ""
    """Why the last reading ended early."""
    recording: bool = False
    """It turned out to be a trace or an event log, and so is no error's text."""
    expansion: int = 0
    """The limit of its codec or its archive's, whichever is higher."""
    version: str = ""
    """It changes whenever the content does, even where the size and the date are put back."""
    _measured: bool = False

    @property
    def basename(self) -> str:
        return self.name.rpartition("/")[2]

    @cached_property
    def head(self) -> bytes:
        """The start of `utf8`. Empty if the file cannot be read, which reading it will report."""
        head = b""
        try:
            for chunk in unpacked(self._stored()):
                if len(head := head + chunk) >= _HEAD:
                    break
        except UnreachableError:
            raise
        except (EOFError, DamagedError, HmtopError):
            pass
        return decoded(head[: 2 * _HEAD]).encode()[:_HEAD]

    def chunks(self) -> Chunks:
        """Unpacked. They end early where the file does, and then `damage` says why."""
        self.damage = ""
        try:
            for chunk, excess in self._metered():
                if excess > _SUSPICIOUS and not self._measured and not (self.pipe and self.pipe.once):
                    self._measure()
                yield chunk
        except EOFError:
            self.damage = CUT
        except DamagedError as error:
            self.damage = f"the {error} data is damaged"

    def utf8(self) -> Chunks:
        """`chunks` of text, which a byte-order mark may have declared as UTF-16."""
        texts = webencodings.iter_decode(self.chunks(), "utf-8")[0]
        return ((text if "\n" in text else text.replace("\r", "\n")).encode() for text in texts)

    def read(self, limit: int) -> bytes:
        data = bytearray()
        for chunk in self.chunks():
            data += chunk
            self.require_within(limit, len(data))
        self.require_whole()
        return bytes(data)

    def require_within(self, limit: int, unpacked: int = 0) -> None:
        if max(unpacked, self.size or 0) > limit:
            remedy = "Cut it down to the part you need"
            raise HmtopError(self.name, f"larger than the limit of {size(limit)}", remedy)

    def require_whole(self) -> None:
        if self.damage and not self.name.endswith(".inprogress"):
            raise HmtopError(self.name, self.damage, "Copy it again, as binary")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turns what reading it may raise into our own errors."""
        try:
            yield
        except (HmtopError, EOFError):
            raise
        except Exception as error:
            if isinstance(error, zlib.error) or type(error).__name__ == "BadZipFile":
                raise DamagedError("zip") from error
            raise failure(self.name, error, self.remote) from error

    def _stored(self) -> Chunks:
        self.position = 0
        with self.reading(), self.open() as file, progress.shown(self.name, self.size) as advance:
            chunk = file.read(CHUNK)
            self.expansion = max(self.expansion, expansion_limit(chunk))
            step = _PACKED_STEP if codec_of(chunk) else CHUNK
            while chunk:
                for start in range(0, len(chunk), step):
                    self.position += len(piece := chunk[start : start + step])
                    yield piece
                advance(self.position)
                chunk = file.read(CHUNK)

    def _metered(self) -> Iterator[tuple[bytes, float]]:
        """With each chunk, how far the latest stretch is beyond the limit."""
        excess, counted = 0.0, 0
        for chunk in unpacked(self._stored()):
            cost = len(chunk) * (1 + LINE_COST * chunk.count(b"\n", 0, KIB) / min(len(chunk), KIB))
            earned, counted = (self.position - counted) * self.weight * self.expansion, self.position
            excess = max(excess + cost - earned, 0)
            if excess > self.allowance.spare and not self._measured:
                self.allowance.spare = 0
                cause = f"unpacks to more than the limit of {self.expansion} times its size"
                raise HmtopError(self.name, cause, "If it really is a log, unpack it first")
            yield chunk, excess

    def _measure(self) -> None:
        """Unpacking is far quicker than parsing, so a bomb is found in a pass of its own."""
        position, worst = self.position, 0.0
        with suppress(EOFError, DamagedError):
            for _, excess in self._metered():
                worst = max(worst, excess)
        self.allowance.spare -= worst
        self.position, self._measured = position, True


def decoded(data: bytes) -> str:
    text: str = webencodings.decode(data, "utf-8")[0]
    return text


def failure(name: str, error: Exception, remote: bool = False) -> HmtopError:
    """Each store's SDK has exceptions of its own."""
    cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:300].rstrip(".")
    if remote:
        remedy = "Check the address, the network and your credentials for the store"
        return UnreachableError(name, cause or type(error).__name__, remedy)
    return HmtopError(name, cause, "Check the path and its permissions")
