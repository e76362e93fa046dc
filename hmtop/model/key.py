"""A setting that bears on memory, and the values that it takes."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Literal

from msgspec import Struct

from hmtop.errors import HmtopError
from hmtop.jvm.flags import heap_flags

MAX_VALUE = 500
"""Characters kept of one value."""
KeyType = Literal["int", "float", "bool", "opts", "name", "memory"]


class Key(Struct, frozen=True):
    name: str
    type: KeyType
    default: str | None = None
    old: tuple[str, ...] = ()
    """Deprecated names. The first is the one that Hadoop 1 knows."""
    low: float | None = None
    high: float | None = None
    """The range that Hadoop accepts, ends included."""


class Keys(dict[str, Key]):
    """By name. They are all that hmtop keeps of an engine's settings, which may hold secrets."""

    def __init__(self, *shared: "Keys") -> None:
        super().__init__(item for keys in shared for item in keys.items())

    def add(self, name: str, type: KeyType, default: str | None = None, *old: str, **limits: float) -> Key:
        self[name] = Key(name, type, default, old, **limits)
        return self[name]

    @cached_property
    def newest(self) -> dict[str, str]:
        """Every allowed name, to the newest name of its key."""
        return {name: key.name for key in self.values() for name in (key.name, *key.old)}

    def allowed(self, properties: Mapping[str, str]) -> dict[str, str]:
        """The part of `properties` that may be shown and stored, under the newest names."""
        kept = {}
        for name, value in properties.items():
            if newest := self.newest.get(name):
                if self[newest].type == "opts":
                    value = " ".join(heap_flags(value.split()))
                kept[newest] = value.strip()[:MAX_VALUE]
        return kept

    def require_readable(self, name: str, text: str) -> None:
        """For a value that the user has just typed: there is no sense in going on with the default."""
        key = self.get(self.newest.get(name, ""))
        if key and text and "${" not in text and not readable(key, text):
            raise HmtopError(
                name, complaint(key, text) or "", "Hadoop would not take it either; correct the value"
            )


_INT = re.compile(r"[+-]?\d{1,18}|-?0[xX][0-9a-fA-F]{1,15}", re.ASCII)
_FLOAT = re.compile(r"([+-]?(?:\d{1,18}\.?\d*|\.\d+)(?:[eE][+-]?\d)?)[fFdD]?", re.ASCII)
_MEMORY = re.compile(r"(\d{1,12}) *(Mi|Gi|M|G|)", re.ASCII)
_MB_PER_UNIT = {"": 1, "Mi": 1, "Gi": 1024, "M": 10**6 / 2**20, "G": 10**9 / 2**20}


def number(key: Key, text: str) -> float | None:
    """A numeric or boolean value as Hadoop reads it, or None where it cannot."""
    if key.type == "bool":
        return {"true": 1, "false": 0}.get(text.lower())
    if key.type == "float":
        return float(match[1]) if (match := _FLOAT.fullmatch(text)) else None
    if key.type == "memory":
        return int(int(match[1]) * _MB_PER_UNIT[match[2]]) if (match := _MEMORY.fullmatch(text)) else None
    return int(text, 16 if "x" in text.lower() else 10) if _INT.fullmatch(text) else None


def readable(key: Key, text: str) -> bool:
    return key.type in ("opts", "name") or number(key, text) is not None


def in_range(key: Key, value: float) -> bool:
    return (key.low is None or value >= key.low) and (key.high is None or value <= key.high)


_EXPECTED = {
    "int": "a whole number with no unit",
    "float": "a number such as 0.8",
    "bool": "true or false",
    "memory": "a size such as 2048 or 2Gi",
}


def complaint(key: Key, text: str) -> str | None:
    """Why Hadoop would not take this value."""
    if key.type in ("opts", "name"):
        return None
    value = number(key, text)
    if value is None:
        return f"{text[:40]!r} is not {_EXPECTED[key.type]}"
    if in_range(key, value):
        return None
    low = "above 0" if key.low and key.low < 1e-6 else f"at least {key.low:g}"
    return f"{text} is out of range: it must be {low}" + (
        "" if key.high is None else f" and at most {key.high:g}"
    )
