"""Replies, whose shape depends on the release.

An empty list is null in 2.7, {} in 3.4, and "" or absent in 3.5. The history server of 3.5 also gives a
list of one as that one item, and a setting that looks like a number or a boolean as such.
"""

import math
from collections.abc import Mapping
from typing import Any

Fields = Mapping[str, Any]


def part(reply: Any, *names: str) -> Fields:
    for name in names:
        reply = reply.get(name) if isinstance(reply, dict) else None
    return reply if isinstance(reply, dict) else {}


def items(reply: Any, *names: str) -> list[Fields]:
    found = part(reply, *names[:-1]).get(names[-1])
    return [
        item for item in (found if isinstance(found, list) else [found]) if isinstance(item, dict) and item
    ]


def text(fields: Fields, name: str) -> str:
    value = fields.get(name)
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else ""


def number(fields: Fields, name: str) -> float | None:
    """None also for the negative numbers that stand for "unknown"."""
    try:
        value = float(text(fields, name))
    except ValueError:
        return None
    return value if math.isfinite(value) and 0 <= value < 2**62 else None


def whole(fields: Fields, name: str) -> int | None:
    value = number(fields, name)
    return None if value is None else int(value)
