"""How an engine names the fields in which it keeps memory. Its `holders.py` has one of these, as `NAMES`."""

from typing import NamedTuple

USER, BASELINE = "user", "baseline"
"""The parts that every model has."""


class FieldRole(NamedTuple):
    role: str
    """In a few words, for a sentence."""
    part: str
    """The `Part` that it counts towards."""


class HolderNames(NamedTuple):
    packages: tuple[str, ...]
    """The engine's own code. The longest match among all engines decides."""
    fields: dict[str, FieldRole]
    """By class and field, where `*` stands for anything."""
    part: str = BASELINE
    """What its other fields count towards."""
    values: tuple[str, ...] = ()
    """Its strings, buffers and collections, which are looked through as the JDK's are."""
    jobs: tuple[str, ...] = ()
    """User code within its packages."""
    settings: tuple[tuple[str, ...], ...] = ()
    """Ways to a task's settings, best first: a class, then the fields from it to a map of strings."""
