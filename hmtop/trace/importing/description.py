"""Which JVM and which attempt a group of files describes."""

import re
from collections.abc import Iterable

from msgspec.structs import astuple, replace

from hmtop.engines.engine import Engine
from hmtop.engines.saved import SavedAttempt
from hmtop.events.base import jvm_key
from hmtop.events.jvm import Attempt, Geometry, Jvm
from hmtop.formats.yarnlogs import CONTAINER
from hmtop.jvm.flags import geometry_of
from hmtop.text import printable
from hmtop.trace.importing.grouping import Group
from hmtop.trace.importing.hints import Hints

NO_HOST = "imported"
_ALIGNMENT = 1.1
"""The JVM rounds -Xmx up, by less than this factor."""


def container_of(group: Group) -> str:
    labelled = group.label if re.fullmatch(CONTAINER, group.label, re.ASCII) else ""
    return _first([labelled, *(scan.launcher.container for scan in group.scans)])


def describe(
    group: Group, started: float, engine: Engine, account: SavedAttempt, hints: Hints
) -> tuple[Jvm, Attempt]:
    scans, label, container, name = (
        group.scans,
        printable(group.label),
        container_of(group),
        account.attempt.attempt,
    )
    flags = next(filter(None, (scan.gc.header.flags or scan.launcher.flags for scan in scans)), ())
    host = _first(scan.launcher.host for scan in scans)
    known_as = f"{container}{label}" if group.split else container or name or label
    jvm = Jvm(
        started,
        jvm_key(f"{host or NO_HOST}:{known_as}", None, started),
        host or NO_HOST,
        None,
        started,
        role=account.role,
        main_class=_first(scan.launcher.main_class for scan in scans),
        java=_first(scan.java() for scan in scans),
        hadoop=str(hints.hadoop or account.hadoop),
        heap=_heap(group, flags or account.flags),
        flags=flags,
        container_id=container,
        container=account.container,
        engine=engine.name,
    )
    # Nothing else would tell the JVMs of several bare GC logs apart.
    bare = not (group.conf or name or container or account.role in ("master", "local"))
    return jvm, replace(
        account.attempt, t=started, jvm=jvm.jvm, job_name=label if bare else account.attempt.job_name
    )


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")


def _heap(group: Group, flags: tuple[str, ...]) -> Geometry:
    """Each limit from the most direct witness that has it."""
    witnesses = [scan.gc.header.heap for scan in group.scans] + [scan.jstat.geometry for scan in group.scans]
    heap = _merged(witnesses)
    if not heap.xmx and heap.new_max and heap.old_max:
        heap = replace(heap, xmx=heap.new_max + heap.old_max)
    heap = _merged([heap, geometry_of(flags)])
    committed = max((c.committed or 0 for scan in group.scans for c in scan.collections), default=0)
    disproved = heap.xmx and committed > heap.xmx * _ALIGNMENT  # such as by another job's configuration
    return Geometry(heap.collector, region=heap.region) if disproved else heap


def _merged(witnesses: list[Geometry]) -> Geometry:
    return Geometry(
        *(next(filter(None, values), None) for values in zip(*map(astuple, witnesses), strict=True))
    )
