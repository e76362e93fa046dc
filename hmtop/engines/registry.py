"""The one list of engines. HMTOP_ENGINES names more modules with an `ENGINE`, separated by commas."""

import importlib
import os
import re
from collections.abc import Iterable
from functools import cache

from hmtop.engines import generic, mapreduce, spark, tez
from hmtop.engines.engine import Engine
from hmtop.events.jvm import Jvm, Role
from hmtop.jvm.command import JavaCommand
from hmtop.text import printable

_OUTSIDE = [importlib.import_module(name) for name in os.environ.get("HMTOP_ENGINES", "").split(",") if name]
ENGINES: tuple[Engine, ...] = tuple(module.ENGINE for module in (*_OUTSIDE, spark, tez, mapreduce, generic))
"""In the order in which they may claim a JVM or a file."""
DEFAULT, GENERIC = ENGINES[-2:]

NAMED = {engine.name: engine for engine in ENGINES if engine.name}
PHASES = {name: label for engine in reversed(ENGINES) for name, label in engine.phases.items()}
RELAYS = frozenset(name for engine in ENGINES for name in engine.relays)
TELLTALE_CLASSES = frozenset(name for engine in ENGINES for name in engine.telltale_classes)
_GUARD_WITHIN = 2000
"""Characters. The rest of so long a line is a record or a list of files."""


def named(name: str | None) -> Engine:
    return NAMED.get(name or "", GENERIC)


def engine_of(jvm: Jvm) -> Engine:
    """The first recordings name no engine, since there was only one."""
    return DEFAULT if not jvm.engine and jvm.role != "other" else named(jvm.engine)


def recognise(command: JavaCommand, threads: Iterable[str] = ()) -> tuple[Engine, Role]:
    found = ((engine, role) for engine in ENGINES if (role := engine.role_of(command, threads)))
    return next(found, (GENERIC, "other"))


def phase_label(phase: str | None) -> str:
    """A newer exporter may name a phase that this release does not know."""
    return PHASES.get(phase) or printable(phase) if phase else "-"


def owner_of(setting: str) -> Engine:
    return next((engine for engine in reversed(ENGINES) if setting in engine.keys.newest), DEFAULT)


def guard_in(line: str) -> str:
    """The words of an engine that gave up for want of memory, before any ran out. Only they are kept."""
    head = line[:_GUARD_WITHIN]
    return next((found[0] for guard in _guards() if (found := guard.search(head))), "")


@cache
def _guards() -> list[re.Pattern[str]]:
    signs = (sign for engine in ENGINES for table in engine.knowledge() for sign in table.signs)
    return [re.compile(sign.pattern, re.I) for sign in signs if sign.shortage == "limit" and not sign.when]
