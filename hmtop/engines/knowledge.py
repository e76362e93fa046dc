"""The types of the tables in which each engine says how it fails, and what cures that.

Patterns are matched without regard to case, in text whose white space is single spaces. A JVM is called by
the `name` of its `Victim`.
"""

import importlib.util
from enum import IntEnum
from typing import Literal, NamedTuple

Shortage = Literal["heap", "physical", "virtual", "direct", "metaspace", "threads", "limit", "none"]
Direction = Literal["raise", "lower", "set"]
Tactic = Literal[
    "more-heap", "less-heap", "more-container", "less-container", "more-direct", "more-metaspace", "less-work"
]
"""Cures that mean the same for every JVM. Its `Victim` has the settings."""

SIZE = r"\d{1,18}(?:[.,]\d{1,3})? ?(?:[kmgtp]i?b?|bytes|b)?\b"
"""For a sign's groups `used`, `limit`, `need` and `heap`. A bare number is bytes, or MiB in `need_mb` and the
like. A sign that has `used` counts only where that reaches `limit`."""


class Knob(NamedTuple):
    key: str
    unit: Literal["options", "mb", "size", "bytes", "count", "ratio", "word"]
    """`options` are a JVM's. A `size` has a suffix, and is in MiB without one."""
    default: str | None = None
    older: tuple[str, ...] = ()
    """Its names in earlier releases."""
    flags: tuple[str, ...] = ()
    """What else sets it."""
    scope: Literal["job", "site", "shell", "system", "java"] = "job"
    most: str | None = None
    """The highest value that is accepted."""


class Cure(NamedTuple):
    knob: Knob
    direction: Direction
    reason: str
    value: str | None = None
    """Where it does not depend on the present one."""
    factor: float = 2
    heap_share: float | None = None
    """The most of the heap that it should then take."""
    to: Literal["need", "limit"] | None = None
    """The figure of the sign that it must reach."""
    only: tuple[str, ...] = ()
    """The engines or JVMs that it is for."""
    when: str = ""
    """A pattern that the text must hold somewhere."""


class Proof(IntEnum):
    """What a message shows. Failures are listed in this order."""

    STATED = 0
    """Memory ran out, and it says which."""
    IMPLIED = 1
    """Memory ran out. A message that says which outranks it."""
    OTHER = 2
    """Something else went wrong."""
    SEQUEL = 3
    """What the others see when a JVM has died."""
    THROWN = 4
    """Some exception, which counts only where nothing above was found."""
    SILENT = 5
    """That something failed, and no more."""


class Sign(NamedTuple):
    """A message that tells of a failure."""

    pattern: str
    shortage: Shortage
    cause: str
    meaning: str
    cures: tuple[Cure | Tactic, ...] = ()
    """With none, the stack and the sizes decide."""
    proof: Proof = Proof.STATED
    victim: str = ""
    """Where only one kind of JVM can be meant."""
    advice: str = ""
    """What no setting does."""
    when: str = ""
    contained: bool = False
    """Only a JVM in a container dies of it."""
    any_heap: bool = False
    """It happens in a heap of any size."""


def unrelated(pattern: str, cause: str, meaning: str, advice: str, proof: Proof = Proof.OTHER) -> Sign:
    """A failure that is not one of memory, or is not shown to be."""
    return Sign(pattern, "none", cause, meaning, proof=proof, advice=advice)


class Weight(IntEnum):
    HINT = 1
    LIKELY = 2
    BASE = 3
    """A main class, or a frame that only this JVM runs."""
    HEADING = 4
    """It introduces a failure, perhaps in the log of another JVM."""


SOME_TASK = ""
"""For a clue that shows only that a client is passing on the error of a task."""


class Clue(NamedTuple):
    """Words that tell which JVM a failure near them is of."""

    pattern: str
    victim: str
    weight: Weight


class Culprit(NamedTuple):
    """What a frame of the stack says was being allocated."""

    frames: str
    cause: str
    meaning: str
    cures: tuple[Cure | Tactic, ...]
    advice: str = ""
    encloses: bool = False
    """It holds even where the user's code is above it on the stack."""
    words: str = ""
    """What shows the same where the stack is missing."""
    only: tuple[str, ...] = ()
    """The engines or JVMs that it is for."""
    certain: bool = False
    """The allocation is itself the trouble, and not just the last one that a full heap refused."""
    shortages: tuple[Shortage, ...] = ("heap",)


class Victim(NamedTuple):
    """A kind of JVM, and the settings that size it. Of several with one name, the first that fits counts."""

    name: str
    role: str
    title: str
    heap: Knob
    container: Knob | None = None
    overhead: Knob | None = None
    """Where the container is the heap plus this."""
    options: Knob | None = None
    """Where `heap` takes no other flags."""
    relief: tuple[Cure, ...] = ()
    """What gives it less to hold."""
    native: tuple[Cure, ...] = ()
    """What gives it less to hold outside the heap."""
    when: str = ""
    legacy: bool = False
    """It knows only the older names, and has a container only if someone has set one."""
    follows_container: bool = False
    """Its heap is a share of its container, unless someone has said otherwise."""
    usual: bool = False
    """It is suspected where nothing names a JVM."""
    advice: str = ""


class Dialect(NamedTuple):
    """How a setting is typed."""

    template: str
    """With `key`, `value`, and `quoted` and `pair` for a shell."""
    when: str = ""
    only: tuple[str, ...] = ()


class Knowledge(NamedTuple):
    engine: str = ""
    """Empty where it holds under every engine."""
    marks: str = ""
    """Words that only its output has."""
    signs: tuple[Sign, ...] = ()
    clues: tuple[Clue, ...] = ()
    culprits: tuple[Culprit, ...] = ()
    victims: tuple[Victim, ...] = ()
    dialects: tuple[Dialect, ...] = ()
    attempts: str = ""
    """The ID of one try at a task."""
    packages: tuple[str, ...] = ()
    """Frames in these are not the user's."""
    launcher_flags: str = ""
    """JVM flags that it adds to the user's."""
    cues: tuple[str, ...] = ()
    """A large file is read only around these. Each is part of a sign, exact, and 15 characters or more."""


def tables_in(package: str) -> list[Knowledge]:
    name = f"{package}.failures"
    found = hasattr(importlib.import_module(package), "__path__") and importlib.util.find_spec(name)
    return [importlib.import_module(name).KNOWLEDGE] if found else []
