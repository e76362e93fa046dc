"""The logs at some locations, listed without opening any."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hmtop.engines import registry
from hmtop.errors import EmptyError
from hmtop.inputs.location import Location
from hmtop.inputs.source import Source
from hmtop.redaction import redact
from hmtop.text import printable


class Log(Struct, gc=False):
    """The files of one run, or one file that may hold anything."""

    name: str
    key: str
    """The same from any folder."""
    version: str
    """Empty where a change would not show."""
    modified: float | None
    files: list[Source]
    addresses: tuple[str, ...] = ()
    """Where another process finds the files. They may hold a login."""
    expected: bool = True
    """It is named like a log, so it is a problem if it holds no run."""
    run_name: str | None = None
    """Where a server has said."""
    ca_cert: Path | None = None

    @property
    def portable(self) -> "Log":
        return replace(self, files=[])

    def sources(self) -> list[Source]:
        return self.files or [
            file for address in self.addresses for file in Location(address, ca_cert=self.ca_cert).files()
        ]


def logs_in(locations: Sequence[Location]) -> list[Log]:
    return list({log.key: log for location in locations for log in _logs(location)}.values())


def _logs(location: Location) -> Iterator[Log]:
    if (applications := location.applications()) is not None:
        for address, run_name, updated in applications:
            name = redact(address) if "@" in address else address
            yield Log(
                name, name, str(updated or ""), updated, [], (address,), True, run_name, location.ca_cert
            )
        return
    try:
        files = location.files()
    except EmptyError:
        return
    groups: dict[tuple[str, bool], list[Source]] = defaultdict(list)
    for file in files:
        shared = next(filter(None, (engine.log_name(file) for engine in registry.ENGINES)), None)
        groups[shared or file.name, bool(shared) or not file.root].append(file)
    here = os.getcwd()  # noqa: PTH109
    for (name, expected), own in groups.items():
        start = "" if "://" in name or name.startswith("/") else f"{here}/"
        addresses = () if own[0].member or own[0].pipe else tuple(start + file.name for file in own)
        modified = max(file.modified or 0 for file in own) or None
        shown = name if own[0].name.startswith(f"{name}/") else own[0].name
        yield Log(printable(shown), start + name, _version(own), modified, own, addresses, expected)


def _version(files: Sequence[Source]) -> str:
    """HDFS shows no change in a file that is still open."""
    if any(file.pipe or not file.modified or (file.remote and "inprogress" in file.name) for file in files):
        return ""
    return " ".join([f"{file.basename} {file.size} {file.modified} {file.version}" for file in files])
