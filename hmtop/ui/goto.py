"""Reads the moment that the user types after `g`."""

import re
from datetime import date, datetime, time, timedelta

from hmtop.errors import HmtopError
from hmtop.ui.labels import date_and_time

EXAMPLES = "17:03:22 or 2025-03-01 17:03 by the clock, 1:30 or 90s on the chart's axis, +30s or -5m from here"
_SPAN = re.compile(r"([+-]?) ?(\d{1,9}(?:\.\d*)?|\d+,\d\d?) ?(s|sec|m|min|h|)")
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?")
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}


def read_moment(text: str, shown: float, origin: float, first: float, last: float) -> float:
    """`origin` is the zero of the chart's axis. Only a moment from `first` to `last` is accepted."""
    typed = text.strip().lower()
    readings = _readings(typed, shown, origin)
    if not readings:
        raise HmtopError(text[:40] or "Nothing", "that is not a time", "Type it like 17:03:22, 1:30 or +30s")
    if typed[0] in "+-":
        return min(max(readings[0], first), last)
    # A typed time has no fraction of a second, and the axis may begin a little before the first sample.
    inside = [t for t in readings if min(first, origin) - 1 < t <= last]
    if not inside:
        span = f"{date_and_time(first)} to {date_and_time(last)}"
        raise HmtopError(text, "nothing is known of that moment", f"Choose one from {span}")
    if len(inside) > 1 and typed.count(":") == 1 and readings[0] in inside:
        raise HmtopError(
            text,
            "that could be the clock or the chart's axis",
            f"Type {typed}:00 for the clock or {readings[0] - origin:.0f}s for the axis",
        )
    return inside[-1]


def _readings(typed: str, shown: float, origin: float) -> list[float]:
    """Each moment that the text could mean: on the axis first, and the likeliest last."""
    if span := _SPAN.fullmatch(typed):
        seconds = float(span[2].replace(",", ".")) * _UNITS[span[3][:1]]
        return [{"": origin + seconds, "+": shown + seconds, "-": shown - seconds}[span[1]]]
    try:
        if clock := _CLOCK.fullmatch(typed):
            parts = [int(part) for part in clock.groups() if part]
            on_axis = origin + sum(part * 60**place for place, part in enumerate(reversed(parts)))
            return [on_axis, *_by_clock(parts, shown)]
        return [datetime.fromisoformat(typed.upper()).timestamp()]
    except (ValueError, OverflowError, OSError):
        return []


def _by_clock(parts: list[int], shown: float) -> list[float]:
    if parts[0] > 23:
        return []
    clock = time(parts[0], parts[1], parts[2] if len(parts) == 3 else 0)
    days = (date.fromtimestamp(shown) + timedelta(days) for days in (-1, 1, 0))
    return [datetime.combine(day, clock).timestamp() for day in days]
