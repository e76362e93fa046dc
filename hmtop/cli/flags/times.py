"""Moments in time, as users type them."""

import contextlib
import re
import time
from datetime import date, datetime, timedelta
from datetime import time as clock

import click

from hmtop.cli.flags.options import DURATION
from hmtop.errors import HmtopError

_FORMS = "Write 12h (that long ago), 03:10, 2025-03-01, '2025-03-01 03:10' or 2025-03-01T03:10Z"


def parse_time(text: str, flag: str, now: float | None = None) -> float:
    """Epoch seconds. A time without a zone is local, and one without a date is its latest occurrence."""
    with contextlib.suppress(ValueError, OverflowError, click.BadParameter):
        if (t := _interpret(text.strip().upper(), time.time() if now is None else now)) >= 0:
            return t
    raise HmtopError(flag, f"{text!r} is not a time", _FORMS)


def _interpret(typed: str, now: float) -> float:
    today = date.fromtimestamp(now)
    if typed == "NOW":
        return now
    if typed in ("TODAY", "YESTERDAY"):
        return datetime.combine(today - timedelta(0 if typed == "TODAY" else 1), clock()).timestamp()
    if re.fullmatch(r"\d{10}(\.\d+)?", typed):
        return float(typed)
    if re.fullmatch(r"\d\d?:\d\d(:\d\d)?", typed):
        moment = datetime.combine(today, clock.fromisoformat(typed if typed[2] == ":" else f"0{typed}"))
        return (moment if moment.timestamp() <= now else moment - timedelta(1)).timestamp()
    if re.match(r"\d{4}-", typed):
        return datetime.fromisoformat(typed).timestamp()
    if not typed[-1:].isalpha():
        raise ValueError("a bare 3 could be an hour of the day")
    return now - float(DURATION.convert(typed.removeprefix("-").removesuffix("AGO"), None, None))
