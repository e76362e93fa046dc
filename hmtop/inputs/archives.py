"""The members of a zip or a tar. None is ever written out under its own name."""

import os
import posixpath
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from typing import IO, Any

from hmtop.errors import HmtopError
from hmtop.inputs.compression import DamagedError, codec_of
from hmtop.inputs.source import Source
from hmtop.inputs.spool import spooled

Member = tuple[str, Callable[[], IO[bytes]], int, float, float]
"""Its path, how to open it, its size, when it was written, and its stored bytes for each of its own."""
_NAMED = re.compile(r"\.(?:zip|tar|t[gbx]z2?|tzst|tar\.\w+)$", re.IGNORECASE)
_ZIP, _TAR, _TAR_AT = (b"PK\3\4", b"PK\5\6"), b"ustar", 257


def members_of(archive: Source, limit: int) -> list[Source] | None:
    """None for a file that is no archive. In a folder only the name tells, since a jar is a zip too."""
    if archive.root and not _NAMED.search(archive.name):
        return None
    start = b""
    for chunk in archive.chunks():
        if len(start := start + chunk) > 2 * _TAR_AT or b"\n" in start:  # a live trace may pause here
            break
    if not (start.startswith(_ZIP) or start.startswith(_TAR, _TAR_AT)):
        return None
    plain, found = _seekable(archive), dict[str, Source]()
    try:
        with plain.reading():
            members = list(islice((_zipped if start.startswith(_ZIP) else _tarred)(plain), limit + 1))
    except (DamagedError, EOFError) as error:
        raise HmtopError(archive.name, "this archive is cut short or damaged", "Copy it again") from error
    for path, opener, size, modified, share in members:
        name = archive.name + posixpath.normpath(f"/{path.lstrip('/')}")
        found[name] = replace(
            plain,
            name=name,
            open=opener,
            size=size,
            modified=modified,
            weight=plain.weight * share,
            member=True,
            _measured=False,
        )
        found[name].root, found[name].beside = archive.root or archive.name, partial(_beside, found, name)
    return [found[name] for name in sorted(found)]


def _beside(found: dict[str, Source], name: str, other: str) -> Source | None:
    return found.get(f"{name.rpartition('/')[0]}/{posixpath.normpath(other)}")


def _seekable(archive: Source) -> Source:
    with archive.reading(), archive.open() as file:
        if archive.size is not None and not codec_of(file.read(8)):
            return archive
    opener, size = spooled(archive.name, archive.chunks())
    archive.require_whole()
    weight = archive.weight * archive.position / size
    return replace(archive, open=opener, size=size, weight=weight, pipe=None, remote=False)


@lru_cache(maxsize=4)
def _opened(archive: Source, reader: Callable[..., Any]) -> Any:
    """A few stay open, so that neither a large archive nor a folder of many is slow to read."""
    return reader(archive.open())


if hasattr(os, "register_at_fork"):  # or a child would move its parent's place in the file
    os.register_at_fork(after_in_child=_opened.cache_clear)


def _zipped(archive: Source) -> Iterator[Member]:
    import zipfile

    def open_member(info: zipfile.ZipInfo) -> Any:
        # zipfile would unpack its other codecs without a limit.
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise HmtopError(archive.name, "this zip is encrypted or oddly compressed", "Unpack it first")
        return _opened(archive, zipfile.ZipFile).open(info)

    infos = _opened(archive, zipfile.ZipFile).infolist()
    if sum(info.compress_size for info in infos) > (archive.size or 0):  # members that overlap
        raise EOFError
    for info in infos:
        if not (path := info.filename.replace("\\", "/")).endswith("/"):
            share = info.compress_size / max(info.file_size, 1)
            modified = time.mktime(time.struct_time((*info.date_time, 0, 0, -1)))
            yield path, partial(open_member, info), info.file_size, modified, share


def _tarred(archive: Source) -> Iterator[Member]:
    import tarfile

    def unpack(file: IO[bytes]) -> tarfile.TarFile:
        return tarfile.TarFile(fileobj=file)

    def open_member(info: tarfile.TarInfo) -> Any:
        return _opened(archive, unpack).extractfile(info)

    with suppress(tarfile.TarError):
        for info in (tar := _opened(archive, unpack)):
            if info.isfile():
                held = sum(length for _, length in info.sparse) if info.issparse() else info.size
                yield info.name, partial(open_member, info), info.size, info.mtime, held / max(info.size, 1)
        if tar.offset + tarfile.BLOCKSIZE <= (archive.size or 0):  # its end is marked by a block of zeros
            return
    raise EOFError
