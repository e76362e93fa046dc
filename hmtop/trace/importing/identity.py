"""Which JVM and which attempt a group of files describes."""

import re
from collections.abc import Iterable

from msgspec.structs import astuple, replace

from hmtop.events.base import jvm_key
from hmtop.events.jvm import Attempt, Geometry, Jvm, Kind
from hmtop.formats.javacommand import kind_of
from hmtop.formats.masterlog import MasterLog
from hmtop.formats.tasklog.messages import ATTEMPT
from hmtop.formats.yarnlogs import CONTAINER
from hmtop.model import keys
from hmtop.model.flags import geometry_of
from hmtop.text import printable
from hmtop.trace.importing.grouping import Group
from hmtop.trace.importing.hints import Hints

NO_HOST = "imported"
_ALIGNMENT = 1.1
"""The JVM rounds -Xmx up, by less than this factor."""


def describe(group: Group, started: float, master: MasterLog, hints: Hints) -> tuple[Jvm, Attempt]:
    scans, conf, label = group.scans, group.conf, printable(group.label)
    container = _first([_if(CONTAINER, group.label), *(scan.launcher.container for scan in scans)])
    role = next((scan.role for scan in scans if scan.role), None)
    name, kind = ("", None) if role else _attempt(group, master.attempts.get(container, ""), hints)
    settings = conf.settings if conf else {}
    flags = next(filter(None, (scan.gc.header.flags or scan.launcher.flags for scan in scans)), ())
    host = _first(scan.launcher.host for scan in scans)
    known_as = f"{container}{label}" if group.split else container or name or label
    jvm = Jvm(
        started,
        jvm_key(f"{host or NO_HOST}:{known_as}", None, started),
        host or NO_HOST,
        None,
        started,
        role=role or ("task" if kind else "other"),
        main_class=_first(scan.launcher.main_class for scan in scans),
        java=_first(scan.java() for scan in scans),
        hadoop=str(hints.hadoop or _hadoop(group) or ""),
        heap=_heap(group, flags or _configured_flags(settings, kind)),
        flags=flags,
        container_id=container,
    )
    # Nothing else would tell the JVMs of several bare GC logs apart.
    job_name = conf.job_name if conf else "" if name or role or container else label
    return jvm, Attempt(started, jvm.jvm, name, kind, job_name, settings)


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")


def _if(pattern: str, text: str) -> str:
    return text if re.fullmatch(pattern, text, re.ASCII) else ""


def _attempt(group: Group, assigned: str, hints: Hints) -> tuple[str, Kind | None]:
    logged = next((scan.log.kind for scan in group.scans if scan.log.kind), None)
    configured = _if(ATTEMPT, group.conf.attempt) if group.conf else ""
    names = [scan.launcher.attempt or scan.log.attempt for scan in group.scans]
    # The job.xml may be another attempt's.
    fitting = configured if logged in (None, kind_of(configured)) else ""
    name = _first([*names, assigned, _if(ATTEMPT, group.label), fitting])
    return name, hints.kind or logged or kind_of(name)


def _hadoop(group: Group) -> int | None:
    """A log tells 1 from the rest for certain, and a job.xml tells 2 from 3 better."""
    logged = max((scan.log.hadoop or 0 for scan in group.scans), default=0)
    configured = group.conf.hadoop if group.conf else None
    return logged if logged == 1 or (logged and configured in (None, 1)) else configured


def _configured_flags(settings: dict[str, str], kind: Kind | None) -> tuple[str, ...]:
    if not kind:
        return ()
    return tuple(settings.get(keys.OPTS[kind].name, settings.get(keys.CHILD_OPTS.name, "")).split())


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
