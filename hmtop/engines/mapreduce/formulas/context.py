"""One task's inputs, settled: its version, settings, heap and container."""

from msgspec import Struct
from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas import launch
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs, LoggedSizes
from hmtop.events.jvm import Geometry
from hmtop.jvm import layout as heap
from hmtop.jvm.arithmetic import INT_MAX
from hmtop.jvm.flags import geometry_of
from hmtop.jvm.layout import Heap, Host
from hmtop.model.assumptions import Assumptions
from hmtop.model.containers import MINIMUM_MB, granted_mb
from hmtop.model.prediction import Origin
from hmtop.model.settings import Settings
from hmtop.text import MIB, size


class Context(Struct, frozen=True):
    task: AttemptInputs
    settings: Settings
    hadoop: int
    host: Host
    heap: Heap
    flags: tuple[str, ...]
    container: int | None

    @property
    def shuffle_heap(self) -> int:
        """What the shuffle takes its share of. Until 2.6.1 and 2.7.2 that had to fit an int."""
        known = release(self.task, self.hadoop)
        capped = known and (known <= (2, 6, 0) or (2, 7, 0) <= known <= (2, 7, 1)) and self.hadoop == 2
        return min(self.heap.max_heap, INT_MAX) if capped else self.heap.max_heap


def settle(task: AttemptInputs, assumptions: Assumptions) -> Context:
    settings = keys.JobSettings(assumptions.properties, task.settings, _logged_settings(task.logged))
    hadoop = hadoop_version(settings, assumptions.hadoop, task.hadoop)
    java = heap.java_major(task.java)
    settings.note("Java", java or heap.ASSUMED_JAVA[hadoop], "jvm" if java else "assumed")
    host = Host(
        java or heap.ASSUMED_JAVA[hadoop],
        task.host_memory or heap.ASSUMED_HOST_MEMORY,
        task.cpus or heap.ASSUMED_CPUS,
    )
    known, flags, origin = _heap_source(task, settings, hadoop)
    layout = heap.complete(known, flags, host)
    settings.note("collector", layout.collector, origin if known.collector else "assumed")
    settings.note("-Xmx", size(layout.xmx), origin if known.xmx else "assumed")
    settings.note(
        "-Xms", size(layout.xms), origin if known.xms else "derived" if task.host_memory else "assumed"
    )
    if origin == "override":
        # The limits that the task logged belong to the heap that it really had.
        logged = replace(task.logged, shuffle_limit=None, single_limit=None, merge_threshold=None)
        task = replace(task, logged=logged)
    return Context(task, settings, hadoop, host, layout, flags, _container(task, settings, hadoop))


def _logged_settings(logged: LoggedSizes) -> dict[str, str]:
    values = {
        keys.SORT_MB.name: logged.sort_mb,
        keys.REDUCES.name: logged.reduces,
        keys.OUTPUT_COLLECTOR.name: logged.collector_class,
    }
    return {name: str(value) for name, value in values.items() if value is not None}


def _heap_source(
    task: AttemptInputs, settings: Settings, hadoop: int
) -> tuple[Geometry, tuple[str, ...], Origin]:
    """A running JVM's own heap, unless the user's settings would launch another."""
    seen = _merged(task.heap, geometry_of(task.flags))
    if not seen.xmx and seen.new_max and seen.old_max:
        shared = seen.new_max == seen.old_max and seen.collector not in heap.FIXED_GENERATIONS
        seen = replace(seen, xmx=seen.old_max if shared else seen.new_max + seen.old_max)
    if not seen.xmx:
        flags = _launch_flags(task, settings, hadoop)
        return _merged(seen, geometry_of(flags)), flags, "derived"
    overrides = keys.JobSettings(settings.overrides, task.settings)
    flags = _launch_flags(task, overrides, hadoop)
    if flags == _launch_flags(task, keys.JobSettings({}, task.settings), hadoop):
        return seen, task.flags, "jvm"
    wanted = geometry_of(flags)
    if (
        wanted.xmx == seen.xmx
        and wanted.collector in (None, seen.collector)
        and set(flags) <= set(task.flags)
    ):
        return seen, task.flags, "jvm"
    return (
        _merged(wanted, Geometry(seen.collector, seen.xmx)),
        _launch_flags(task, settings, hadoop),
        "override",
    )


def _launch_flags(task: AttemptInputs, settings: Settings, hadoop: int) -> tuple[str, ...]:
    if task.role == "master":
        return tuple((settings.text(keys.MASTER_OPTS) or "").split())
    if task.role == "local":
        return task.flags  # the client's JVM, which no setting shapes
    return launch.task_flags(settings, task.kind, hadoop)


def _merged(first: Geometry, second: Geometry) -> Geometry:
    return Geometry(*(getattr(first, name) or getattr(second, name) for name in Geometry.__struct_fields__))


def _container(task: AttemptInputs, settings: Settings, hadoop: int) -> int | None:
    if task.role == "local":
        return None
    asked = (
        (keys.MASTER_MB,) if task.role == "master" else (keys.MEMORY_MB[task.kind], keys.RESOURCE[task.kind])
    )
    if task.container and not settings.overridden(*asked):
        settings.note("container", size(task.container), "jvm")
        return task.container
    if task.role == "master":
        request: int | None = settings.integer(keys.MASTER_MB)
    else:
        request = launch.requested_mb(settings, task.kind, hadoop, release(task, hadoop))
    if request is None:
        return None
    # Rounding is the scheduler's business. A real job's settings that do not give its steps get YARN's usual
    # ones, since a container that is taken for too small raises false alarms.
    known = settings.stated(MINIMUM_MB)
    granted = (
        granted_mb(settings, request) if hadoop > 1 and (known or settings.stated(keys.COPIES)) else request
    )
    derived = (task.settings or settings.overrides) and (known or granted == request)
    settings.note("container", size(granted * MIB), "derived" if derived else "assumed")
    return granted * MIB


def release(task: AttemptInputs, hadoop: int) -> tuple[int, ...] | None:
    """(2, 7, 1), where its jars have told."""
    parts = task.hadoop.split(".")
    exact = len(parts) == 3 and all(part.isdecimal() for part in parts) and parts[0] == str(hadoop)
    return tuple(map(int, parts)) if exact else None


DEFAULT_HADOOP = 3


def hadoop_version(settings: Settings, stated: int | None, observed: str) -> int:
    origin: Origin
    if stated:
        version, origin = stated, "override"
    elif observed[:1] in ("1", "2", "3"):
        # A JVM's jars give the release. Files and histories only give away the major version.
        version, origin = int(observed[0]), "jvm" if observed[1:] else "derived"
    elif observed.startswith("0."):
        version, origin = (2 if observed.startswith("0.23") else 1), "jvm"
    elif settings.stated(keys.HEAP_RATIO):
        version, origin = 3, "derived"
    else:
        version, origin = DEFAULT_HADOOP, "assumed"
    settings.note("Hadoop", version, origin)
    return version
