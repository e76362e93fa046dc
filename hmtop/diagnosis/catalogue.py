"""Every rule, and every engine's table of its JVMs, found by the names of their files."""

import importlib
import importlib.util
import os
import pkgutil
import re
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from hmtop.diagnosis.evidence import Evidence, JvmKind
from hmtop.diagnosis.rule import Rule
from hmtop.model.code import Code

SOME_TASK = ""
"""For a clue that shows only that a client is passing on the error of a task."""


class HintWeight(IntEnum):
    HINT = 1
    LIKELY = 2
    BASE = 3
    """A main class, or a frame that only this JVM runs."""
    HEADING = 4
    """It introduces a failure, perhaps in the log of another JVM."""


class JvmHint(NamedTuple):
    """Words that tell which kind of JVM a failure near them is of."""

    jvm: str
    weight: HintWeight
    pattern: str


class JvmTable(NamedTuple):
    """A package's `jvms.py` has one, as TABLE."""

    engine: str = ""
    """Empty where it holds under every engine."""
    rank: int = 0
    """An engine stands before those whose classes it borrows."""
    marks: str = ""
    """Words that only its output has."""
    kinds: Sequence[JvmKind] = ()
    clues: Sequence[JvmHint] = ()
    prefixes: tuple[str, ...] = ()
    """Of the settings that only it reads."""
    templates: Sequence[tuple[str, str]] = ()
    """How a setting is typed, each after a pattern that the text must hold. See `Evidence.template`."""
    attempts: str = ""
    """The ID of one try at a task."""
    packages: str = ""
    """Frames in these are not the user's."""
    launcher_flags: str = ""
    """JVM flags that it adds to the user's."""
    locate: Callable[[Evidence, Rule], Code] | None = None
    """The place in the user's code at which that cause struck."""


def _modules(name: str) -> Iterator[str]:
    """Of each package that has one of this name. HMTOP_ENGINES names packages outside the tree."""
    inside = pkgutil.iter_modules(importlib.import_module("hmtop.engines").__path__, "hmtop.engines.")
    outside = filter(None, os.environ.get("HMTOP_ENGINES", "").split(","))
    for package in (*outside, *(each.name for each in inside if each.ispkg), "hmtop.engines", __package__):
        if hasattr(importlib.import_module(package), "__path__"):
            yield from [f"{package}.{name}"] if importlib.util.find_spec(f"{package}.{name}") else []


@cache
def tables(engine: str | None = None) -> list[JvmTable]:
    """All, or one engine's and those that hold under every engine."""
    found = sorted((importlib.import_module(name).TABLE for name in _modules("jvms")), key=lambda t: t.rank)
    return [table for table in found if engine is None or table.engine in (engine, "")]


@cache
def rules(engine: str | None = None) -> list[Rule]:
    """In order of rank: all, or those that hold under one engine."""
    if engine is not None:
        return [rule for rule in rules() if rule.engine in (engine, "")]
    found = []
    for folder in map(importlib.import_module, _modules("causes")):
        owner = folder.__name__.split(".")[-2]
        for file in pkgutil.iter_modules(folder.__path__):
            module = importlib.import_module(f"{folder.__name__}.{file.name}")
            (rule,) = (each for each in Rule.__subclasses__() if each.__module__ == module.__name__)
            found.append(rule(file.name.replace("_", "-"), owner * any(t.engine == owner for t in tables())))
    return sorted(found, key=lambda rule: rule.rank)


def rule_named(name: str) -> Rule | None:
    return next((rule for rule in rules() if rule.name == name), None)


def cues() -> Iterator[str]:
    """See `Rule.cues`."""
    for rule in rules():
        yield from filter(None, rule.cues.split("|"))
        for message in rule.messages:
            plain = re.sub(r"\\[.()$']", lambda escape: chr(ord(escape[0][1]) + 256), message.pattern)
            plain, changed = re.sub(r"\\.|\[.*?\]", "+", plain), 1
            while changed:
                plain, changed = re.subn(r"\([^()]*\)", "+", plain)
            for choice in plain.split("|"):
                if len(longest := max(re.split(r".[?*]|.\{.*?\}\??|[+.^$]", choice), key=len)) >= 15:
                    yield "".join(chr(ord(letter) % 256) for letter in longest)
