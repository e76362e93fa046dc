"""Which files are event logs, and which of them are the parts of one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from hmtop.inputs.source import Source

_EVENT = re.compile(rb'"Event"\s*:\s*"(?:SparkListener|org\.apache\.spark\.|DBC)')
_NAMED = re.compile(
    r"(?:events_\d+_)?(?:application_\d+_\d+|app-\d+-\d+|local-\d+|spark-[\w-]+)(?:_\w+)?(?:\.(?:zstd"
    r"|lz4|lzf|snappy))?(?:\.inprogress|\.compact)?"
)
_ROLLED = re.compile(r"events_(\d{1,9})_([^.]+).*")
_STATUS = re.compile(r"(appstatus)_([^.]+).*")
_DATABRICKS = re.compile(r"eventlog(?:-[\d-]+)?(?:\.gz)?")
_ROLLOVER = re.compile(rb'"Rollover Number"\s*:\s*(\d{1,9})')
_CONTEXT = re.compile(rb'"SparkContext Id"\s*:\s*"?(-?\d+)')


@dataclass
class EventLog:
    """One application attempt's files, in order."""

    name: str
    files: Sequence[Source]
    compacted: bool = False
    """The history server dropped the events of finished jobs."""
    missing_parts: bool = False
    damaged: bool = False
    """A file was cut or had lines that could not be read. It is known once the log has been read."""

    @property
    def whole(self) -> bool:
        return not (self.compacted or self.missing_parts or self.damaged)


class _Part(NamedTuple):
    number: int
    """From 0."""
    compact: bool
    file: Source


def find_logs(files: Sequence[Source]) -> list[EventLog]:
    groups: dict[str, list[_Part]] = {}
    for file in filter(_is_log, files):
        name, number = _place_of(file)
        groups.setdefault(name, []).append(_Part(number, ".compact" in file.basename, file))
    return [_joined(name, sorted(parts, key=lambda part: part[:2])) for name, parts in groups.items()]


def log_name(file: Source) -> str | None:
    """By its name alone, what the files of one log share. None unless it is named like one."""
    folder, name = file.name.removesuffix(file.basename), file.basename
    if part := _ROLLED.fullmatch(name) or _STATUS.fullmatch(name):
        return folder.rstrip("/") if folder.endswith(f"eventlog_v2_{part[2]}/") else folder + part[2]
    if _DATABRICKS.fullmatch(name):
        return f"{folder}eventlog"
    return file.name if _NAMED.fullmatch(name) else None


def _is_log(file: Source) -> bool:
    if file.basename.startswith("appstatus_"):
        return False
    just_begun = not file.head.strip() and (_NAMED.fullmatch(file.basename) or file.name.endswith(".zstd"))
    return bool(just_begun or _EVENT.search(file.head))


def _place_of(file: Source) -> tuple[str, int]:
    """Spark numbers the parts in their names, and Databricks in their first lines."""
    folder = file.name.removesuffix(file.basename)
    if rolled := _ROLLED.fullmatch(file.basename):
        return folder + rolled[2], int(rolled[1]) - 1
    if (rollover := _ROLLOVER.search(file.head)) and (context := _CONTEXT.search(file.head)):
        return f"{folder}eventlog of context {context[1].decode()}", int(rollover[1])
    return file.name, 0


def _joined(name: str, parts: Sequence[_Part]) -> EventLog:
    """A compact file replaces all that came before it. A part that is there twice counts once."""
    start = max((place for place, part in enumerate(parts) if part.compact), default=0)
    files = {part.number: part.file for part in parts[start:]}
    first = parts[start].number if parts[start].compact else 0
    return EventLog(name, list(files.values()), parts[start].compact, len(files) <= max(files) - first)
