"""A setting that bears on memory, and the values that it takes."""

import math
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct

from hmtop.errors import HmtopError
from hmtop.jvm.flags import heap_flags
from hmtop.jvm.options import without_secrets, words_of
from hmtop.sizes import parse_size
from hmtop.text import GIB, MIB

MAX_VALUE = 500
"""Characters kept of one value."""
WHOLE = ":whole"
"""After the name of JVM options that hold more than heap flags: see `without_secrets`."""
KeyType = Literal["int", "float", "bool", "opts", "name", "memory", "size"]
"""`memory` is written as YARN's resources are, and `size` as Spark's sizes."""


class Key(Struct, frozen=True):
    name: str
    type: KeyType
    default: str | None = None
    old: tuple[str, ...] = ()
    """Deprecated names. The first is the one that Hadoop 1 knows."""
    low: float | None = None
    high: float | None = None
    """The range that the engine accepts, ends included."""
    unit: int = 0
    """Of an amount of memory, the bytes that a bare number counts."""
    words: tuple[str, ...] = ()
    """What it takes in place of a number."""
    flags: tuple[str, ...] = ()
    """What else sets it, or stands before its value in a log."""
    scope: Literal["job", "hadoop", "site", "shell", "system", "java"] = "job"
    """Where it is set. Spark passes a `hadoop` one on only under a prefix."""
    overridden_by: "Key | None" = None


class Keys(dict[str, Key]):
    """By name. They are all that hmtop keeps of an engine's settings, which may hold secrets."""

    def __init__(self, *shared: "Keys") -> None:
        super().__init__(item for keys in shared for item in keys.items())

    def add(self, name: str, type: KeyType, default: str | None = None, *old: str, **more: Any) -> Key:
        self[name] = Key(name, type, default, old, **more)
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
                    whole = " ".join(words_of(value))
                    value = " ".join(heap_flags(word.strip("\"'") for word in value.split()))
                    if whole != value:
                        kept[newest + WHOLE] = without_secrets(whole)
                kept[newest] = value.strip()[:MAX_VALUE]
        return kept

    def require_readable(self, name: str, text: str) -> None:
        """For a value that the user has just typed: there is no sense in going on with the default."""
        key = self.get(self.newest.get(name, ""))
        if key and text and "${" not in text and not readable(key, text):
            raise HmtopError(name, complaint(key, text) or "", "The job would be refused; correct the value")

    def nearest(self, name: str, likeness: float) -> str | None:
        """The setting that an unknown name was probably meant to be."""
        import difflib  # slow to import, and most commands never get here

        if name in self.newest or len(name) > 100:
            return None
        # Only names that plainly concern memory are worth a guess: many real keys are a letter or two apart.
        known = {each.lower(): each for each in self.newest if re.search(_GUESSABLE, each)}
        near = difflib.get_close_matches(re.sub(r"[_\s]", ".", name.lower()), known, 1, likeness)
        return known[near[0]] if near else None


_GUESSABLE = r"^(?:spark\.|(?:hive\.)?tez\.|(?:mapred|io\.).*(?:sort|spill|opts|memory|buffer|merge|heap))"
_INT = re.compile(r"[+-]?\d{1,18}|-?0[xX][0-9a-fA-F]{1,15}", re.ASCII)
_FLOAT = re.compile(r"([+-]?(?:\d{1,18}\.?\d*|\.\d+)(?:[eE][+-]?\d)?)[fFdD]?", re.ASCII)
_MEMORY = re.compile(r"(\d{1,12}) *(Mi|Gi|M|G|)", re.ASCII)
_MB_PER_UNIT = {"": 1, "Mi": 1, "Gi": 1024, "M": 10**6 / 2**20, "G": 10**9 / 2**20}
_SIZE = re.compile(r"(-?)(\d{1,15}(?:[kmgt]b?|b)?)", re.ASCII | re.IGNORECASE)


def number(key: Key, text: str) -> float | None:
    """A numeric or boolean value as the engine reads it, in the key's unit, or None where it cannot."""
    if key.type == "bool":
        return {"true": 1, "false": 0}.get(text.lower())
    if key.type == "float":
        return float(match[1]) if (match := _FLOAT.fullmatch(text)) else None
    if key.type == "memory":
        return int(int(match[1]) * _MB_PER_UNIT[match[2]]) if (match := _MEMORY.fullmatch(text)) else None
    if key.type == "size":
        match = _SIZE.fullmatch(text.strip())
        return match and (parse_size(match[2], key.unit) or 0) // key.unit * (-1 if match[1] else 1)
    return int(text, 16 if "x" in text.lower() else 10) if _INT.fullmatch(text) else None


def spell(key: Key, amount: float) -> str:
    """`amount` is in bytes, if the key has a unit."""
    if key.type == "size":
        return f"{int(amount) // GIB}g" if amount % GIB == 0 else f"{math.ceil(amount / MIB)}m"
    return f"{amount:.3g}" if key.type == "float" else str(max(int(amount / (key.unit or 1)), 1))


def readable(key: Key, text: str) -> bool:
    return key.type in ("opts", "name") or text in key.words or number(key, text) is not None


def in_range(key: Key, value: float) -> bool:
    return (key.low is None or value >= key.low) and (key.high is None or value <= key.high)


_EXPECTED = {
    "int": "a whole number with no unit",
    "float": "a number such as 0.8",
    "bool": "true or false",
    "memory": "a size such as 2048 or 2Gi",
    "size": "a whole number with a unit, such as 1536m or 4g",
}


def complaint(key: Key, text: str) -> str | None:
    """Why the engine would not take this value."""
    if not readable(key, text):
        return f"{text[:40]!r} is not {_EXPECTED[key.type]}"
    if key.type in ("opts", "name") or text in key.words or in_range(key, number(key, text) or 0):
        return None
    low = "above 0" if key.low and key.low < 1e-6 else f"at least {key.low or 0:g}"
    high = "" if key.high is None else f" and at most {key.high:g}"
    return f"{text} is out of range: it must be {low}{high}"
