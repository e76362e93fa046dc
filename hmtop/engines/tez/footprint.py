"""What one attempt should hold: the paper's objects at the sizes that Tez granted, and its operators'.

The objects are:

- sort buffer, unordered buffers, unordered input: What the task's log says that Tez granted.
- shuffle segments: In the shuffle, the grant and one more segment. After it, what the final merge keeps.
- map-join tables: The rows that were broadcast and a slot for each key, until a collection shows the real
  size. The vertex's next task in the container inherits it, so a cached table is no leak.
- Hive aggregation, row containers, top-N, file readers and writers: Only for the operators that the log
  names.

The operators' allowances stop at 80% of the heap. That is also a master's line, since nothing bounds its
splits.

- Hive divides `tez.runtime.io.sort.mb` by the number of edges that leave a vertex, sorted or not. A task's
  log does not tell a broadcast from a file, so hmtop leaves broadcasts out of that count when you override
  the setting.
"""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from hmtop.engines.operators.allowances import TABLES, allowances, hive_allowances, pig_allowances
from hmtop.engines.operators.state import Operators
from hmtop.engines.tez import keys
from hmtop.engines.tez.distributor import Grant, Port, distribute, granted, largest_block
from hmtop.engines.tez.launch import Launch, master_launch, task_launch
from hmtop.events.jvm import Geometry
from hmtop.jvm import layout
from hmtop.jvm.flags import geometry_of
from hmtop.jvm.layout import Heap, Host
from hmtop.model.assumptions import Assumptions
from hmtop.model.inputs import TaskInputs
from hmtop.model.key import Key
from hmtop.model.prediction import PhasePrediction, TaskPrediction, Usage
from hmtop.model.settings import Settings
from hmtop.text import MIB, size

PHASES = {
    "setup": "setup",
    "shuffle_sort": "shuffle",
    "load": "load table",
    "process": "process",
    "close": "close",
    "idle": "idle",
}
BASELINE, SORT, SEGMENTS = "baseline", "sort buffer", "shuffle segments"
UNORDERED_OUT, UNORDERED_IN = "unordered buffers", "unordered input"
BASELINES = {"": 24 * MIB, "Hive": 56 * MIB, "Pig": 40 * MIB}
"""Classes' statics, configurations and the plan. These are allowances, not fitted figures."""
_FULLEST = 0.8
"""Of the heap. No setting makes it healthy for a task to keep more than this."""
_UNTOLD: tuple[Port, ...] = ("merged_input", "sorted_output")
"""The heaviest common vertex stands in for one whose log has not said what it is."""


class VertexInputs(TaskInputs, frozen=True, kw_only=True):
    frontend: str = ""
    max_heap: int | None = None
    """Runtime.maxMemory() as the distributor saw it."""
    logged: dict[str, str] = {}
    """The settings that its log gives away."""
    grants: tuple[Grant, ...] = ()
    overshoot: int = 0
    """A fetcher may start on one more segment while the shuffle is just under its limit."""
    retained: int | None = None
    """Of the segments, what the final merge leaves in memory. None until then."""
    unordered_fetched: int | None = None
    """None for an input that has not been started, as when its table is cached."""
    whole_input: bool = False
    """Every unordered input has been fetched."""
    operators: Operators = Operators()

    @property
    def hive(self) -> bool:
        return self.frontend == "Hive"

    @property
    def sizing(self) -> tuple[Key, Key]:
        return keys.sizing(self.hive, self.role == "master")


class VertexPrediction(TaskPrediction, frozen=True, kw_only=True):
    grants: tuple[Grant, ...]
    block: int
    """The largest array."""
    largest_space: int

    @property
    def array(self) -> int:
        return granted(self.grants, "sorted_output")

    @property
    def buffers(self) -> dict[str, int]:
        fetched = granted(self.grants, "merged_input") or granted(self.grants, "unordered_input")
        unordered = granted(self.grants, "unordered_output")
        return {"sort-buffer": self.array, "output-buffer": unordered, "shuffle-segments": fetched}


class TaskEnvironment(Struct, frozen=True):
    """The settings, heap and container of one task, settled."""

    settings: Settings
    launch: Launch
    heap: Heap
    container: int | None

    @property
    def xmx(self) -> int:
        """As it is written. The JVM rounds it up."""
        stated = geometry_of(self.launch.flags).xmx or 0
        return stated if 0 <= self.heap.xmx - stated < max(self.heap.region, 2 * MIB) else self.heap.xmx


def settle(inputs: VertexInputs, assumptions: Assumptions) -> TaskEnvironment:
    """A running JVM's own heap, unless the user's settings would launch another."""
    settings = Settings(assumptions.properties, inputs.settings, inputs.logged)
    hadoop = assumptions.hadoop or 3
    launch = _launch(inputs, settings, hadoop)
    java = layout.java_major(inputs.java)
    settings.note("Java", java or 8, "jvm" if java else "assumed")
    host = Host(
        java or 8, inputs.host_memory or layout.ASSUMED_HOST_MEMORY, inputs.cpus or layout.ASSUMED_CPUS
    )
    seen = replace(inputs.heap, xmx=inputs.heap.xmx or geometry_of(inputs.flags).xmx)
    changed = launch != _launch(inputs, Settings({}, inputs.settings), hadoop)
    if seen.xmx and not (changed and inputs.settings):
        known, flags, container = seen, inputs.flags, inputs.container
    elif inputs.max_heap and not seen.xmx:  # a log alone, which does not say how the heap is divided
        known, flags, container = Geometry(seen.collector or "g1", inputs.max_heap), (), inputs.container
    else:
        known, flags, container = geometry_of(launch.flags), launch.flags, launch.container_mb * MIB
        known = replace(known, collector=known.collector or seen.collector)
    heap = layout.complete(known, flags, host)
    settings.note("-Xmx", size(heap.xmx), "jvm" if heap.xmx == seen.xmx else "derived")
    settings.note(
        "collector", heap.collector, "jvm" if seen.collector else "derived" if known.collector else "assumed"
    )
    if inputs.max_heap and (not seen.xmx or known is seen):
        heap = replace(heap, max_heap=inputs.max_heap)
    return TaskEnvironment(settings, launch, heap, container)


def _launch(inputs: VertexInputs, settings: Settings, hadoop: int) -> Launch:
    master = inputs.role == "master"
    return master_launch(settings, inputs.hive) if master else task_launch(settings, inputs.hive, hadoop)


def predict_vertex(inputs: VertexInputs, assumptions: Assumptions) -> VertexPrediction:
    around = settle(inputs, assumptions)
    heap, baseline, master = (
        around.heap,
        BASELINES.get(inputs.frontend, BASELINES[""]),
        inputs.role == "master",
    )
    grants = () if master else _grants(inputs, around)
    # Nothing bounds a master's splits and events, so it is held only to what its heap can bear.
    unbounded = {"process": _phase({BASELINE: baseline}, {"DAGs and splits": heap.max_heap}, heap)}
    return VertexPrediction(
        phases=unbounded if master else _phases(inputs, around, grants, baseline),
        heap=heap.geometry(),
        max_heap=heap.max_heap,
        container=around.container,
        virtual_limit=None,
        baseline=baseline,
        inputs=around.settings.inputs,
        guessed=not (inputs.heap.xmx if master else inputs.grants),
        grants=grants,
        block=largest_block(grants, around.settings) if grants else 0,
        largest_space=heap.largest_space,
    )


def _phases(
    inputs: VertexInputs, around: TaskEnvironment, grants: tuple[Grant, ...], baseline: int
) -> dict[str, PhasePrediction]:
    heap = around.heap
    held = {
        BASELINE: baseline,
        SORT: granted(grants, "sorted_output"),
        UNORDERED_OUT: granted(grants, "unordered_output"),
        UNORDERED_IN: 0 if inputs.unordered_fetched is None else granted(grants, "unordered_input"),
    }
    allowed = _allowed(inputs, around, reducer=bool(granted(grants, "merged_input")))
    if inputs.operators.loaded:
        held[UNORDERED_IN] = 0  # it has become the table
    if inputs.unordered_fetched is not None:
        # What is being fetched is not yet logged.
        held[UNORDERED_IN] = min(held[UNORDERED_IN], inputs.unordered_fetched + held[UNORDERED_IN] // 2)
    limit, phases = granted(grants, "merged_input"), {}
    if limit:
        tables = {TABLES: allowed.get(TABLES, 0)}
        phases["shuffle_sort"] = _phase(held | {SEGMENTS: limit + inputs.overshoot}, tables, heap)
    retained = _kept(inputs, around, limit) if inputs.retained is None else min(inputs.retained, limit)
    phases["process"] = _phase(held | {SEGMENTS: retained}, allowed, heap)
    if inputs.grants:
        phases |= dict.fromkeys(
            ("load", "close", "idle") if inputs.operators.joins else ("close", "idle"), phases["process"]
        )
    return phases


def _allowed(inputs: VertexInputs, around: TaskEnvironment, reducer: bool) -> dict[str, int]:
    state, settings, max_heap = inputs.operators, around.settings, around.heap.max_heap
    allowed = allowances(state, settings, max_heap)
    if inputs.frontend == "Pig":
        return allowed | pig_allowances(state, settings, max_heap, reducer)
    if inputs.hive and not state.listed:
        unlisted = hive_allowances(settings, max_heap, aggregates=True)
        allowed |= {name: max(amount, allowed.get(name, 0)) for name, amount in unlisted.items()}
    return allowed


def _kept(inputs: VertexInputs, around: TaskEnvironment, limit: int) -> int:
    share = around.settings.number(keys.governing(around.settings, keys.KEPT_PERCENT, inputs.hive))
    return min(int(share * around.heap.max_heap), limit)


def _grants(inputs: VertexInputs, around: TaskEnvironment) -> tuple[Grant, ...]:
    """What the log says, unless the user's settings would change it."""
    ports, max_heap = [grant.port for grant in inputs.grants] or _UNTOLD, around.heap.max_heap
    wanted = distribute(ports, around.settings, max_heap, inputs.hive)
    own = Settings({}, inputs.settings, inputs.logged)
    same = inputs.grants and wanted == distribute(ports, own, inputs.max_heap or max_heap, inputs.hive)
    return inputs.grants if same and inputs.max_heap else wanted


def _phase(held: Mapping[str, int], allowed: Mapping[str, int], heap: Heap) -> PhasePrediction:
    """All that lasts is promoted, as far as Old has room, and garbage fills eden on top of it."""
    objects = dict(held)
    certain = sum(objects.values())
    for name, amount in allowed.items():
        objects[name] = max(min(amount, int(_FULLEST * heap.max_heap) - sum(objects.values())), 0)
    resident = sum(objects.values())
    peak = max(min(resident + heap.eden_max, heap.max_heap), resident)
    old = min(resident, heap.old_max)
    old_peak = old if heap.generational else peak
    return PhasePrediction(
        resident,
        peak,
        Usage(resident - old, peak - old_peak),
        Usage(old, old_peak),
        {name: amount for name, amount in objects.items() if amount},
        allowance=resident - certain,
    )
