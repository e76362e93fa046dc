"""The heap flags and the container that Hadoop gives a task."""

import math

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.terms import Kind
from hmtop.jvm.arithmetic import float32, times
from hmtop.jvm.flags import geometry_of
from hmtop.model.settings import Settings
from hmtop.text import MIB

DEFAULT_CONTAINER_MB = 1024
_RESOURCE_TYPES = (2, 10, 0)
DEFAULT_CHILD_OPTS = "-Xmx200m"
"""Through 2.10. Hadoop 3 has none, and derives the heap from the container."""


def own_flags(settings: Settings, kind: Kind, hadoop: int) -> tuple[str, ...]:
    own = settings.text(keys.OPTS[kind])
    if own is None:
        own = settings.text(keys.CHILD_OPTS)
    if own is None and hadoop < 3:
        own = DEFAULT_CHILD_OPTS
        settings.note(keys.CHILD_OPTS.name, own, "assumed")
    return tuple((own or "").split())


def stated_flags(settings: Settings, kind: Kind, hadoop: int) -> tuple[str, ...]:
    admin = settings.text(keys.ADMIN_OPTS[kind]) if hadoop > 1 else None
    return (*(admin or "").split(), *own_flags(settings, kind, hadoop))


def task_flags(settings: Settings, kind: Kind, hadoop: int) -> tuple[str, ...]:
    """JobConf.getTaskJavaOpts."""
    flags = stated_flags(settings, kind, hadoop)
    if hadoop < 3 or any(flag.startswith("-Xmx") for flag in flags):
        return flags
    container_mb = settings.integer(keys.MEMORY_MB[kind])
    container_mb = container_mb if container_mb > 0 else DEFAULT_CONTAINER_MB
    return (*flags, f"-Xmx{math.ceil(times(container_mb, settings.number(keys.HEAP_RATIO)))}m")


def requested_mb(
    settings: Settings, kind: Kind, hadoop: int, release: tuple[int, ...] | None = None
) -> int | None:
    """JobConf.getMemoryRequired. Hadoop 1 has slots, and a limit only if one is set."""
    # Resource types came with 3.0 and 2.10. A job that names one, on an unknown 2.x, is taken at its word.
    if (
        hadoop > 1
        and (release or _RESOURCE_TYPES) >= _RESOURCE_TYPES
        and (resource := settings.integer(keys.RESOURCE[kind]))
    ):
        return resource
    if (stated := settings.integer(keys.MEMORY_MB[kind])) > 0:
        return stated
    if hadoop == 1:
        return None
    # JobConf looks for -Xmx, and for no other way to size a heap.
    xmx = geometry_of(flag for flag in stated_flags(settings, kind, hadoop) if flag.startswith("-Xmx")).xmx
    if hadoop == 2 or not xmx or xmx < MIB:
        return DEFAULT_CONTAINER_MB
    return math.ceil(float32(xmx // MIB / float32(settings.number(keys.HEAP_RATIO))))
