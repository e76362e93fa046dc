"""What the user can say about files that do not say it themselves."""

import re
from collections.abc import Callable
from datetime import UTC, timedelta, timezone, tzinfo
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from hmtop.errors import HmtopError
from hmtop.inputs.location import Place
from hmtop.inputs.source import Source

Content = Literal["jstat", "gc-log", "syslog", "yarn-logs", "conf"]


class NamedFile(NamedTuple):
    place: Place | Source
    content: Content | None = None
    """What it must turn out to hold."""


class Hints(NamedTuple):
    warn: Callable[[str], None]
    zone: tzinfo | None = None
    """Of the task logs."""
    interval: float | None = None
    """Between jstat's rows."""
    started: float | None = None
    kind: str | None = None
    hadoop: int | None = None


def parse_zone(text: str | None) -> tzinfo | None:
    if text is None:
        return None
    typed = text.strip()
    if typed.upper() in ("UTC", "GMT", "Z"):
        return UTC
    if offset := re.fullmatch(r"(?:UTC|GMT)? ?([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?", typed.upper(), re.ASCII):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    try:
        return ZoneInfo(typed)
    except (LookupError, ValueError, OSError) as error:
        raise HmtopError(
            "--tz", f"{text!r} is not a time zone", "Write +08:00, UTC or Asia/Shanghai"
        ) from error
