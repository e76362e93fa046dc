"""The saved files of one JVM, and an engine's account of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from hmtop.events.jvm import Attempt, LogFact, Role
from hmtop.formats.jobxml import Configuration
from hmtop.jvm.command import JavaCommand


class SavedJvm(NamedTuple):
    label: str
    """A container's or attempt's ID if its path or heading has one, or else a file's or folder's name."""
    container: str
    readers: Sequence[Any]
    """This engine's LogReader of each file."""
    commands: Sequence[JavaCommand]
    """From launch scripts. They may hold secrets."""
    conf: Configuration | None
    measured: bool
    """Its files hold facts, collections or samples."""
    kind: str | None
    """As the user says."""


class SavedAttempt(NamedTuple):
    saved: SavedJvm
    """One that the engine made up, for a JVM that only another's log tells of."""
    role: Role
    attempt: Attempt
    """Its time and JVM are filled in later, as are those of `facts`."""
    hadoop: str = ""
    flags: tuple[str, ...] = ()
    """By the settings. Any other witness outranks them."""
    container: int | None = None
    facts: Sequence[LogFact] = ()
    """From other JVMs' logs, dated by their clock as if it were UTC, or 0 for the start."""
    idle: bool = False
    """It is left out where there are others."""
