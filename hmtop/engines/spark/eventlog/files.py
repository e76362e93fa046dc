"""The lines of an event log, however it is packed: plain or zstd, single or rolling, in a folder or a zip."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

import zstandard

from hmtop.errors import HmtopError

MAX_LINE = 16 << 20
"""Longer ones hold a query's plan, and are passed over."""
_HEAD = 4096
_MAX_FILES = 100_000
_BUFFER = 1 << 20
_EVENT = re.compile(
    rb'^(?:\xef\xbb\xbf)?[ \t]*\{.{0,2000}?"Event"\s*:\s*"(?:SparkListener|org\.apache\.spark\.|DBC)',
    re.MULTILINE,
)
_ROLLED = re.compile(r"events_(\d{1,9})_.+")
_NAMED = re.compile(
    r"(?:events_\d+_)?(?:application_\d+_\d+|app-\d+-\d+|local-\d+|spark-[\w-]+)(?:_\w+)?(?:\.(?:zstd"
    r"|lz4|lzf|snappy))?(?:\.inprogress|\.compact)?"
)
_REFUSED = {b"LZ4Block": "lz4", b"\x82SNAPPY\x00": "snappy", b"ZV\x00": "lzf", b"ZV\x01": "lzf"}
_ZSTD, _GZIP, _ZIP = b"\x28\xb5\x2f\xfd", b"\x1f\x8b", b"PK\x03\x04"
DAMAGE = (zstandard.ZstdError, EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile)


class Stored(NamedTuple):
    name: str
    open: Callable[[], IO[bytes]]


class EventLog(NamedTuple):
    """One application attempt's files, in order."""

    name: str
    files: Sequence[Stored]


def find_logs(path: Path) -> list[EventLog]:
    """Empty for anything that holds none."""
    try:
        if path.is_dir():
            found = [*path.iterdir(), *path.glob("eventlog_v2_*/*")][:_MAX_FILES]
            return _logs([each for file in sorted(found) if file.is_file() for each in _stored(file)])
        return _logs(_stored(path)) if path.is_file() else []
    except OSError:
        return []  # whichever reader is tried next says why


def _stored(path: Path) -> list[Stored]:
    with path.open("rb") as file:
        if file.read(len(_ZIP)) != _ZIP or path.suffix == ".jar":
            return [Stored(str(path), lambda: path.open("rb"))]
    try:
        with zipfile.ZipFile(path) as archive:
            members = [each.filename for each in archive.infolist()[:_MAX_FILES] if not each.is_dir()]
    except zipfile.BadZipFile:
        raise HmtopError(path, "this zip is cut short or damaged", "Download it again") from None
    return [Stored(f"{path}/{member}", partial(_member, path, member)) for member in members]


def _member(path: Path, member: str) -> IO[bytes]:
    try:
        with zipfile.ZipFile(path) as archive:  # the member keeps the file open
            return archive.open(member)
    except (RuntimeError, NotImplementedError, zipfile.BadZipFile):
        raise HmtopError(
            path, "this zip is encrypted, damaged or oddly compressed", "Unpack it first"
        ) from None


def _logs(files: Sequence[Stored]) -> list[EventLog]:
    groups: dict[str, list[tuple[int, bool, Stored]]] = {}
    for file in files:
        path = PurePosixPath(file.name)
        if not path.name.startswith((".", "appstatus_")) and _is_log(file):
            rolled = _ROLLED.fullmatch(path.name)
            application = re.sub(r"^events_\d+_|\..*", "", path.name)
            name = f"{path.parent}/{application}" if rolled else file.name
            groups.setdefault(name, []).append(
                (int(rolled[1]) if rolled else 0, path.suffix == ".compact", file)
            )
    return [
        EventLog(name, _since_compaction(sorted(parts, key=lambda part: part[:2])))
        for name, parts in groups.items()
    ]


def _since_compaction(parts: Sequence[tuple[int, bool, Stored]]) -> list[Stored]:
    """A compact file replaces all that came before it."""
    start = max((place for place, (_, compact, _) in enumerate(parts) if compact), default=0)
    return [file for _, _, file in parts[start:]]


def _is_log(file: Stored) -> bool:
    with file.open() as raw:
        try:
            start = raw.read(8)
            raw.seek(0)
            head = _unpacked(raw).read(_HEAD)
        except DAMAGE:
            start = head = b""
    if _codec(start):
        return True
    name = PurePosixPath(file.name).name
    return bool(
        _EVENT.search(head) or (not head.strip() and (_NAMED.fullmatch(name) or start.startswith(_ZSTD)))
    )


def _codec(start: bytes) -> str | None:
    return next((codec for magic, codec in _REFUSED.items() if start.startswith(magic)), None)


def _unpacked(raw: IO[bytes]) -> IO[bytes]:
    start = raw.read(len(_ZSTD))
    raw.seek(0)
    if start == _ZSTD:  # Spark ends a frame at every flush
        return zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True)
    return gzip.GzipFile(fileobj=raw) if start.startswith(_GZIP) else raw  # type: ignore[return-value]


def lines_of(file: Stored) -> Iterator[bytes]:
    """Raises one of DAMAGE where the packing breaks off."""
    with file.open() as raw:
        if codec := _codec(raw.read(8)):
            remedy = (
                "Write the log with spark.eventLog.compression.codec=zstd or spark.eventLog.compress=false"
            )
            raise HmtopError(
                file.name, f"it is compressed with Spark's {codec} codec, which hmtop does not read", remedy
            )
        raw.seek(0)
        read = partial(io.BufferedReader(_unpacked(raw), _BUFFER).readline, MAX_LINE)  # type: ignore[type-var]
        for line in iter(read, b""):
            if len(line) < MAX_LINE:
                yield line
                continue
            while line and not line.endswith(b"\n"):
                line = read()
