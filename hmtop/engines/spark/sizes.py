"""The sizes that Spark computes from its settings, in UnifiedMemoryManager and ResourceProfile."""

from msgspec import Struct
from msgspec.structs import replace

from hmtop.engines.spark import keys
from hmtop.engines.spark.keys import SparkSettings
from hmtop.events.jvm import Geometry
from hmtop.jvm.flags import geometry_of
from hmtop.jvm.layout import Heap, Host, complete
from hmtop.model import containers
from hmtop.text import MIB

RESERVED = 300 * MIB
SMALLEST_HEAP = 450 * MIB
ASSUMED_JAVA = 17
"""Spark 4 needs it, and Spark 3 runs on it."""
_NON_JVM_FACTOR = 0.4
_LEAST_OVERHEAD = 384 * MIB


class Sizes(Struct, frozen=True):
    """Of one JVM. Field names are `predict`'s JSON."""

    xmx: int
    collector: str
    max_heap: int
    """Runtime.maxMemory(), from which Spark works."""
    unified: int
    """What cached blocks and running tasks share."""
    storage: int
    """The part of that from which tasks cannot evict blocks."""
    user: int
    """What Spark leaves for user objects."""
    overhead: int
    off_heap: int
    pyspark: int
    container: int
    """What Spark asks for."""
    granted: int | None
    """What YARN rounds that up to."""
    slots: int | None
    """Tasks at once. None: as many as a standalone worker has cores."""
    task_min: int | None
    task_max: int | None
    """The execution memory that one of them is sure of, and may take, while all run and nothing is cached."""


def stated_heap(settings: SparkSettings, side: str, host: Host, known: Geometry) -> Heap:
    options = (settings.text(key[side]) or "" for key in (keys.DEFAULT_OPTIONS, keys.OPTIONS))
    flags = tuple(" ".join(options).split())
    stated, xmx = geometry_of(flags), max(settings.size(keys.MEMORY[side]) or 0, 8 * MIB)
    # A pod's entry script sets -Xms too, which changes what Parallel reports as its maximum.
    xms = xmx if side == "executor" and settings.stated(keys.MASTER) == "k8s" else stated.xms
    return complete(
        replace(stated, xmx=xmx, xms=xms, collector=known.collector or stated.collector), flags, host
    )


def unified_of(settings: SparkSettings, max_heap: int) -> int:
    return int(max(max_heap - RESERVED, 0) * settings.number(keys.FRACTION))


def sizes_of(settings: SparkSettings, side: str, heap: Heap, xmx: int | None = None) -> Sizes:
    xmx = xmx or settings.size(keys.MEMORY[side]) or 0
    unified = unified_of(settings, heap.max_heap)
    overhead = overhead_of(settings, side, xmx) * settings.contained
    off_heap, pyspark = (off_heap_of(settings), _pyspark(settings)) if side == "executor" else (0, 0)
    container = xmx + overhead + off_heap // MIB * MIB + pyspark
    on_yarn = settings.stated(keys.MASTER) == "yarn"
    contained = on_yarn and (side == "executor" or settings.stated(keys.DEPLOY_MODE) == "cluster")
    slots = slots_of(settings) if side == "executor" else None
    return Sizes(
        xmx,
        heap.collector,
        heap.max_heap,
        unified,
        int(unified * settings.number(keys.STORAGE_FRACTION)),
        max(heap.max_heap - RESERVED - unified, 0),
        overhead,
        off_heap,
        pyspark,
        container,
        containers.granted_mb(settings, container // MIB) * MIB if contained else None,
        slots,
        unified // (2 * slots) if slots else None,
        unified // slots if slots else None,
    )


def off_heap_of(settings: SparkSettings) -> int:
    return (settings.size(keys.OFF_HEAP) or 0) if settings.switch(keys.OFF_HEAP_ON) else 0


def slots_of(settings: SparkSettings) -> int | None:
    whole_machine = settings.stated(keys.MASTER) in ("standalone", "local")
    cores = settings.integer(keys.CORES) or (None if whole_machine else 1)
    return cores and int(cores / settings.number(keys.TASK_CPUS))


def overhead_of(settings: SparkSettings, side: str, xmx: int) -> int:
    """Whether or not anything enforces it."""
    if (stated := settings.size(keys.OVERHEAD[side])) is not None:
        return stated
    least = (settings.size(keys.LEAST_OVERHEAD[side]) or 0) if settings.since(4, 0) else _LEAST_OVERHEAD
    return max(int(_factor(settings, side) * (xmx // MIB)) * MIB, least)


def _factor(settings: SparkSettings, side: str) -> float:
    if not settings.stated(keys.OVERHEAD_FACTOR[side]) and settings.stated(keys.MASTER) in ("k8s", None):
        if settings.text(keys.POD_FACTOR):
            return settings.number(keys.POD_FACTOR)
        # The driver's pod passes its own default on to the executors.
        pods = settings.stated(keys.MASTER) or settings.stated(keys.POD_LANGUAGE)
        scripted = is_python(settings) or settings.stated(keys.POD_LANGUAGE) == "r"
        if pods and scripted and settings.text(keys.DEPLOY_MODE) == "cluster":
            return _NON_JVM_FACTOR
    return settings.number(keys.OVERHEAD_FACTOR[side])


def is_python(settings: SparkSettings) -> bool:
    """Whoever sizes Python workers has some, unless the settings say otherwise."""
    if language := settings.stated(keys.POD_LANGUAGE):
        return language == "python"
    if settings.stated(keys.IS_PYTHON):
        return settings.switch(keys.IS_PYTHON)
    return bool(settings.stated(keys.PYSPARK) or settings.stated(keys.PYTHON_WORKER))


def _pyspark(settings: SparkSettings) -> int:
    """On Kubernetes only cluster mode tells Spark that the application is Python's."""
    client = settings.stated(keys.DEPLOY_MODE) != "cluster" and not settings.stated(keys.POD_LANGUAGE)
    counts = is_python(settings) and not (client and settings.stated(keys.MASTER) == "k8s")
    return (settings.size(keys.PYSPARK) or 0) if counts else 0
