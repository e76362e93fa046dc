"""From what a user names to its files."""

import glob
import io
import os
import re
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hmtop.errors import EmptyError, HmtopError, UnreachableError
from hmtop.inputs.archives import members_of
from hmtop.inputs.source import Source, failure
from hmtop.inputs.spool import Pipe
from hmtop.redaction import redact
from hmtop.text import warn

if TYPE_CHECKING:
    from hmtop.inputs.history_server import ListedApplication

MAX_FILES = 200_000
MAX_NESTING = 2
"""Of archives."""
_HIDDEN = re.compile(r"/(?:\.|__MACOSX/)")


class Location:
    """A file, folder, glob, archive or `-`, an address in a store, or a history server or a page of one."""

    def __init__(self, text: str, job: str | None = None, ca_cert: Path | None = None) -> None:
        """`job` and `ca_cert` are for a history server."""
        self._text, self._job, self.ca_cert = re.sub(r"^file:(//)?(?=/)", "", text), job, ca_cert
        self.is_stdin = text == "-"
        self._files: list[Source] | HmtopError | None = None

    @classmethod
    def of(cls, name: str, files: list[Source]) -> "Location":
        """Some files of another."""
        location = cls(name)
        location._files = files
        return location

    def applications(self) -> "list[ListedApplication] | None":
        """Those of a history server, with no log downloaded yet. None for any other place."""
        if not re.match(r"https?://", self._text, re.IGNORECASE):
            return None
        from hmtop.inputs.history_server import applications_at

        return applications_at(self._text, self.ca_cert)

    def __str__(self) -> str:
        return "standard input" if self.is_stdin else redact(self._text)

    @property
    def name(self) -> str:
        return str(self) if self.is_stdin or "://" in self._text else Path(self._text).absolute().name

    def is_folder(self) -> bool:
        """An archive is none."""
        return any(file.root and not file.member for file in self.files())

    def files(self) -> list[Source]:
        """At least one, with archives opened. They are listed or downloaded only once."""
        if self._files is None:
            try:
                self._files = self._find()
            except HmtopError as error:
                self._files = error
        if isinstance(self._files, HmtopError):
            raise self._files
        return self._files

    def _find(self) -> list[Source]:
        found = (member for file in self._stored() for member in _expanded(file, MAX_NESTING))
        files = list(islice(found, MAX_FILES + 1))
        if len(files) > MAX_FILES:
            raise HmtopError(self, f"holds more than {MAX_FILES:,} files", "Name one application's folder")
        if not files:
            raise EmptyError(self, "holds no file", "Check the path")
        return files

    def _stored(self) -> Iterable[Source]:
        if self.is_stdin:
            return [_pipe(str(self), _standard_input())]
        if re.match(r"https?://", self._text, re.IGNORECASE):
            from hmtop.inputs.history_server import logs_at

            return logs_at(self._text, self._job, self.ca_cert)
        if re.match(r"\w+://", self._text):
            from hmtop.inputs.stores import files_at

            return files_at(self._text)
        pattern = not os.path.lexists(self._text) and re.search(r"[*?\[]", self._text)
        matches = pattern and sorted(glob.glob(self._text, recursive=True))  # noqa: PTH207
        unique = {file.name: file for path in matches or [self._text] for file in _local(Path(path))}
        return unique.values()


Place = Location | str | os.PathLike[str]


def locate(place: Place) -> Location:
    return place if isinstance(place, Location) else Location(os.fspath(place))


def files_in(places: Iterable[Place | Source]) -> list[Source]:
    """Each once, however often it is named."""
    found = (
        each for place in places for each in ([place] if isinstance(place, Source) else locate(place).files())
    )
    unique: dict[str, Source] = {}
    for file in found:
        unique.setdefault(file.name, file)
    return list(unique.values())


def one_file(place: Place | Source) -> Source:
    first, *others = files_in([place])
    if others:
        raise HmtopError(place, f"it holds {len(others) + 1:,} files", f"Name one, such as {first.basename}")
    return first


def _expanded(file: Source, depth: int) -> Iterator[Source]:
    if file.root and _HIDDEN.search(file.name.removeprefix(file.root)):
        return
    try:
        members = members_of(file, MAX_FILES) if depth else None
    except HmtopError as error:
        if not file.root or isinstance(error, UnreachableError):
            raise
        warn(f"left out {error}")
        return
    found = (
        [file] if members is None else [each for member in members for each in _expanded(member, depth - 1)]
    )
    if len(found) == 1:
        found[0].root = file.root  # an archive of one file is that file
    yield from found


def _local(path: Path) -> Iterator[Source]:
    try:
        mode = (status := path.stat()).st_mode
        if stat.S_ISDIR(mode):
            yield from islice(_walk(path), MAX_FILES + 1)
        else:
            yield _file(str(path), status) if stat.S_ISREG(mode) else _pipe(str(path), io.FileIO(path))
    except (OSError, ValueError) as error:
        raise failure(str(path), error) from error


def _walk(root: Path) -> Iterator[Source]:
    seen = set()
    for folder, folders, names in os.walk(root, onerror=_unlisted, followlinks=True):
        real = os.path.realpath(folder)
        folders[:] = [] if real in seen else sorted(name for name in folders if not name.startswith("."))
        start = str(Path(folder, "-"))[:-1]  # a Path for each of many files would be slow
        paths = [] if real in seen else [start + name for name in sorted(names)]
        seen.add(real)
        yield from (file for path in paths if (file := _regular(path, str(root))))


def _unlisted(error: OSError) -> None:
    warn(f"left out {error.filename}: {error.strerror}")


def _file(path: str, status: os.stat_result, root: str = "") -> Source:
    opener, beside = partial(io.FileIO, path), partial(_beside, path)
    return Source(
        path, opener, status.st_size, status.st_mtime, beside, root, version=str(status.st_ctime_ns)
    )


def _beside(path: str, name: str) -> Source | None:
    return _regular(str(Path(path).parent / name))


def _regular(path: str, root: str = "") -> Source | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):  # a daemon may be deleting old files
        return None
    return _file(path, status, root) if stat.S_ISREG(status.st_mode) else None


def _pipe(name: str, file: Any) -> Source:
    pipe = Pipe(name, file)
    return Source(name, pipe.open, None, time.time(), pipe=pipe)


def _standard_input() -> Any:
    """A copy, because the screen goes on to put the keyboard in its place."""
    try:
        return io.FileIO(os.dup(sys.stdin.fileno()))
    except (OSError, AttributeError):
        return getattr(sys.stdin, "buffer", io.BytesIO())
