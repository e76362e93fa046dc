"""What an executor's or a driver's heap should hold.

Unified memory is the part of the heap that Spark manages: 60% of what is left after 300 MiB. Cached blocks
and broadcast values share it with execution memory, which running tasks take for sorts, joins and
aggregations. The predicted resident size is the sum of these parts:

- Baseline: 40 MiB for an executor, 80 MiB for a driver.
- Cached blocks and broadcasts: The executor's log, or else the driver's REST API.
- Streaming state: The query's progress events, in an event log.
- Execution memory: None while the log shows no task. All that is free once a task has spilled. What the
  stage's finished tasks took, by the REST API.

Where nothing tells, hmtop counts all the unified memory that is free, and marks the figure as a bound:
`≤434M`.

The line is all of unified memory, the baseline, and a fifth of the rest of the heap for user objects. While
no task takes execution memory it falls to what is resident plus half of that rest, if that is lower. A driver
may hold 60% of its heap. Memory that user code holds on purpose can be fitted into a profile.
"""

from msgspec.structs import replace

from hmtop.engines.spark import counters, keys
from hmtop.engines.spark.keys import SparkSettings
from hmtop.engines.spark.names import DRIVER, EXECUTOR
from hmtop.engines.spark.sizes import ASSUMED_JAVA, RESERVED, Sizes, overhead_of, sizes_of, stated_heap
from hmtop.engines.spark.state import StreamState
from hmtop.jvm.layout import ASSUMED_CPUS, ASSUMED_HOST_MEMORY, Heap, Host, complete, java_major
from hmtop.model.assumptions import Assumptions
from hmtop.model.inputs import TaskInputs
from hmtop.model.prediction import PhasePrediction, TaskPrediction, Usage
from hmtop.model.profile import matching
from hmtop.text import MIB, size

PHASES = {EXECUTOR: "executing", DRIVER: "driving"}
"""One for a JVM's whole life, since what leaks in one stage is still there in the next."""
BASELINE, CACHE, BROADCASTS, EXECUTION, USER = "baseline", "cached blocks", "broadcasts", "execution", "rObj"
STATE = "streaming state"
_BASELINES = {False: 40 * MIB, True: 80 * MIB}
"""An executor's, and a driver's. Real executors held 6 to 27 MiB before any SQL."""
_ROOM = 1 / 5
_ROOM_WHEN_KNOWN = 1 / 2
"""Of the heap outside unified memory, what user objects may take: beside a bound, and beside a reading."""
_DECISIVE = {key.name for key in (keys.FRACTION, *keys.MEMORY.values())}
"""The settings whose defaults move the line."""
_DRIVER_SHARE = 0.6
"""Of its heap, what a driver may hold. Nothing counts the plans and results that are its work."""


class SparkInputs(TaskInputs, frozen=True):
    drives: bool = False
    """In local mode, the executor does."""
    capacity: int | None = None
    cached: int | None = None
    """None: unknown."""
    broadcast: int = 0
    idle: bool = False
    running: int | None = None
    task_execution: int | None = None
    spilling: bool = False
    execution: int | None = None
    """The most that the present stage's tasks have held together, where the plugin measures it."""
    state: StreamState | None = None
    # The rest is evidence for causes and advice.
    spills: int = 0
    turned_away: int = 0
    peak_storage: int = 0
    largest_broadcast: int = 0
    reading_broadcast: bool = False
    since: float = 0.0
    """When the oldest running task started. 0 while none has run for long."""
    first: bool = False
    """No task of its stage has finished here."""
    skew: int | None = None
    """See `Slots.skew`."""
    shuffled: bool = False
    keeps_state: bool = False
    """Its log tells of a state store in its heap."""
    memory_sink: bool = False
    """Its log tells of a stream that writes to its heap."""
    action: str = ""
    """Of the driver's latest job, such as `collect`."""
    failed_call: str = ""
    """From the traceback in the driver's saved log, such as `toPandas at job.py:6`."""
    python_site: str = ""
    """Where a driver's Python program grew large, if no container limits it."""


def state_of(inputs: TaskInputs | None) -> StreamState | None:
    return inputs.state if isinstance(inputs, SparkInputs) else None


def settle(inputs: SparkInputs, assumptions: Assumptions) -> tuple[SparkSettings, Heap, Sizes]:
    settings = SparkSettings(assumptions.properties, inputs.settings)
    side = DRIVER if inputs.drives else EXECUTOR
    host = Host(
        java_major(inputs.java) or ASSUMED_JAVA,
        inputs.host_memory or ASSUMED_HOST_MEMORY,
        inputs.cpus or ASSUMED_CPUS,
    )
    resized = settings.overridden(keys.MEMORY[side])
    if inputs.heap.xmx and not resized:
        heap, xmx = complete(inputs.heap, inputs.flags, host), inputs.heap.xmx
        settings.note("-Xmx", size(xmx), "jvm")
    else:
        heap, xmx = stated_heap(settings, side, host, inputs.heap), None
    sizes = sizes_of(settings, side, heap, xmx)
    if not (resized or settings.overridden(keys.FRACTION)) and (unified := _told(inputs, settings, sizes)):
        settings.note("unified memory", size(unified), "log" if inputs.capacity else "counters")
        settings.note(keys.FRACTION.name, f"{unified / max(heap.max_heap - RESERVED, 1):.2f}", "derived")
        sizes = replace(sizes, unified=unified, user=max(heap.max_heap - RESERVED - unified, 0))
    return settings, heap, sizes


def _told(inputs: SparkInputs, settings: SparkSettings, sizes: Sizes) -> int | None:
    """Spark's own figure for unified memory. The log's is rounded, and has off-heap memory added to it."""
    if exact := inputs.counters.get(counters.UNIFIED):
        return min(exact, sizes.max_heap)
    if not inputs.capacity or settings.stated(keys.FRACTION) or settings.stated(keys.DEPLOY_MODE):
        return None
    on_heap = inputs.capacity - sizes.off_heap
    if abs(on_heap - sizes.unified) < 0.03 * sizes.unified:
        return sizes.unified
    # More than any fraction gives: the rest is off the heap.
    return on_heap if 0 < on_heap <= sizes.max_heap - RESERVED else None


def predict(inputs: SparkInputs, assumptions: Assumptions) -> TaskPrediction:
    settings, heap, sizes = settle(inputs, assumptions)
    profile = matching(assumptions.profiles, inputs.job_name, {})
    user = profile.terms(inputs.kind).robj(None) if profile else 0
    pool = {
        "unified": sizes.unified,
        "storage": sizes.storage,
        "off-heap": sizes.off_heap,
        "pyspark": sizes.pyspark,
    }
    objects, bound = _objects(inputs, sizes, user)
    overhead = overhead_of(settings, DRIVER if inputs.drives else EXECUTOR, sizes.xmx)
    standalone = settings.stated(keys.MASTER) == "standalone" and settings.whole and not inputs.drives
    return TaskPrediction(
        {PHASES[inputs.kind]: _figures(objects, bound, heap)},
        heap.geometry(),
        heap.max_heap,
        _container(settings, sizes),
        None,
        _BASELINES[inputs.drives],
        tuple(each for each in settings.inputs if each.origin != "assumed" or each.name in _DECISIVE),
        profile.name if profile else None,
        {name: amount for name, amount in pool.items() if amount or name == "unified"},
        guessed=not _confirmed(inputs, settings),
        slack=_slack(inputs, sizes, objects, bound),
        room=overhead + sizes.pyspark,
        allowance=sizes.container + overhead if standalone else None,
        bound=bound,
    )


def _confirmed(inputs: SparkInputs, settings: SparkSettings) -> bool:
    """Whether anything has said how large unified memory is. The default fraction may not be this one's."""
    stated = settings.stated(keys.FRACTION) or settings.stated(keys.DEPLOY_MODE)
    return bool(stated or inputs.capacity or inputs.counters.get(counters.UNIFIED))


def _container(settings: SparkSettings, sizes: Sizes) -> int | None:
    """Standalone workers enforce none, and without the settings the overhead is anyone's guess."""
    known = settings.stated(keys.DEPLOY_MODE) or settings.overridden(keys.OVERHEAD[EXECUTOR])
    return (sizes.container if settings.stated(keys.MASTER) == "k8s" else sizes.granted) if known else None


def _objects(inputs: SparkInputs, sizes: Sizes, user: int) -> tuple[dict[str, int], bool]:
    broadcast = min(inputs.broadcast, sizes.unified)
    cached = min(inputs.cached or 0, sizes.unified - broadcast)
    execution, bound = _execution(inputs, sizes.unified - cached - broadcast)
    spare = sizes.max_heap - _BASELINES[inputs.drives] - cached - broadcast - execution - user
    return {
        BASELINE: _BASELINES[inputs.drives],
        CACHE: cached,
        BROADCASTS: broadcast,
        EXECUTION: execution,
        STATE: min(inputs.state.allowance, max(spare, 0)) if inputs.state else 0,
        USER: user,
    }, bound


def _slack(inputs: SparkInputs, sizes: Sizes, objects: dict[str, int], bound: bool) -> int:
    """Tasks that take any execution memory may take all that is free, whatever those before them took."""
    free = sizes.unified - objects[CACHE] - objects[BROADCASTS] - objects[EXECUTION]
    outside = sizes.max_heap - sizes.unified
    slack = free + _ROOM * outside
    if inputs.drives:
        return int(max(slack, _DRIVER_SHARE * sizes.max_heap - sum(objects.values()) + objects[USER]))
    may_take = inputs.execution is not None and inputs.task_execution != 0 and not inputs.idle
    return int(slack if objects[EXECUTION] or bound or may_take else min(slack, _ROOM_WHEN_KNOWN * outside))


def _figures(objects: dict[str, int], bound: bool, heap: Heap) -> PhasePrediction:
    resident = sum(objects.values())
    old = min(resident, heap.old_max)
    return PhasePrediction(
        resident,
        max(heap.max_heap, resident),  # Spark makes garbage until the collector stops it
        Usage(resident - old, max(heap.eden_max * heap.generational, resident - old)),
        Usage(old, heap.old_max),
        {name: amount for name, amount in objects.items() if amount},
        allowance=objects[EXECUTION] * bound,
    )


def _execution(inputs: SparkInputs, left: int) -> tuple[int, bool]:
    """What the running tasks hold of what blocks leave, and whether that is only a bound."""
    if inputs.kind == DRIVER:
        return 0, False
    if inputs.cached is None:
        return left, True
    if inputs.idle:
        return 0, False
    if inputs.spilling:
        return left, False
    if inputs.execution is not None:
        return min(inputs.execution, left), False
    if inputs.task_execution is None:
        return left, True
    return min(inputs.task_execution * (inputs.running or 1), left), False
