"""The one list of engines. HMTOP_ENGINES names more modules with an `ENGINE`, separated by commas."""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from hmtop.engines import generic, mapreduce, spark, tez
from hmtop.engines.engine import HADOOP_WORDING, Engine, Wording
from hmtop.events.jvm import Jvm, Role
from hmtop.jvm.command import JavaCommand
from hmtop.text import printable

if TYPE_CHECKING:
    from hmtop.diagnosis.evidence import Evidence
    from hmtop.model.assumptions import Assumptions
    from hmtop.model.inputs import TaskInputs

_OUTSIDE = [importlib.import_module(name) for name in os.environ.get("HMTOP_ENGINES", "").split(",") if name]
ENGINES: tuple[Engine, ...] = tuple(module.ENGINE for module in (*_OUTSIDE, spark, tez, mapreduce, generic))
"""In the order in which they may claim a JVM or a file."""
DEFAULT, GENERIC = ENGINES[-2:]

NAMED = {engine.name: engine for engine in ENGINES if engine.name}
PHASES = {name: label for engine in reversed(ENGINES) for name, label in engine.phases.items()}
RELAYS = frozenset(name for engine in ENGINES for name in engine.relays)
TELLTALE_CLASSES = frozenset(name for engine in ENGINES for name in engine.telltale_classes)
LAUNCHERS = frozenset(name for engine in ENGINES for name in engine.launchers)


def named(name: str | None) -> Engine:
    return NAMED.get(name or "", GENERIC)


def wording_of(engines: Iterable[str | None]) -> Wording:
    """For a list that may mix engines. Hadoop's words are only for those who run it."""
    return HADOOP_WORDING if any(named(name).wording == HADOOP_WORDING for name in engines) else Wording()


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
    from hmtop.diagnosis import facts  # only once a log has an error in it

    return facts.guard_in(line)


def evidence_of(jvm: Jvm, inputs: TaskInputs | None, assumptions: Assumptions) -> Evidence:
    from hmtop.diagnosis.from_task import unmodelled

    engine = engine_of(jvm)
    return (inputs and engine.evidence(inputs, assumptions)) or unmodelled(
        engine.name, jvm, assumptions.given
    )
