"""The settings that bear on a Tez task's memory."""

from msgspec.structs import replace

from hmtop.engines.mapreduce import keys as mapreduce
from hmtop.engines.operators.keys import OPERATOR_KEYS
from hmtop.model.containers import YARN_KEYS
from hmtop.model.key import Key, Keys
from hmtop.model.settings import Settings
from hmtop.text import MIB

KEYS = Keys(YARN_KEYS, OPERATOR_KEYS)
_add = KEYS.add
_ABOVE_ZERO = 1e-9

TASK_MB = _add("tez.task.resource.memory.mb", "int", "1024", low=1, unit=MIB)
TASK_OPTS = _add("tez.task.launch.cmd-opts", "opts")
CLUSTER_OPTS = _add("tez.task.launch.cluster-default.cmd-opts", "opts")
MASTER_MB = _add("tez.am.resource.memory.mb", "int", "1024", low=1, unit=MIB)
MASTER_OPTS = _add("tez.am.launch.cmd-opts", "opts")
MASTER_CLUSTER_OPTS = _add("tez.am.launch.cluster-default.cmd-opts", "opts")
HEAP_FRACTION = _add("tez.container.max.java.heap.fraction", "float", "0.8")

SCALING = _add("tez.task.scale.memory.enabled", "bool", "true")
RESERVE = _add("tez.task.scale.memory.reserve-fraction", "float", "0.3", low=0, high=1)
RESERVE_EACH = _add(
    "tez.task.scale.memory.additional-reservation.fraction.per-io", "float", "0.015", low=0, high=1
)
RESERVE_MOST = _add(
    "tez.task.scale.memory.additional-reservation.fraction.max", "float", "0.1", low=0, high=1
)
WEIGHTS = _add("tez.task.scale.memory.ratios", "name")
CONCURRENT = _add("tez.task.scale.memory.input-output-concurrent", "bool", "true")
INPUTS_BORROW = _add("tez.task.scale.memory.non-concurrent-inputs.enabled", "bool", "false")

SORT_MB = _add("tez.runtime.io.sort.mb", "int", "100", low=1, unit=MIB)
LAZY_SORTER = _add("tez.runtime.pipelined.sorter.lazy-allocate.memory", "bool", "false")
BLOCK_MB = _add("tez.runtime.pipelined.sorter.min-block.size.in.mb", "int", "2000", low=1, high=2046)
UNORDERED_MB = _add("tez.runtime.unordered.output.buffer.size-mb", "int", "100", low=1, unit=MIB)
FETCH_PERCENT = _add("tez.runtime.shuffle.fetch.buffer.percent", "float", "0.9", low=0, high=1)
SINGLE_PERCENT = _add("tez.runtime.shuffle.memory.limit.percent", "float", "0.25", low=_ABOVE_ZERO, high=1)
MERGE_PERCENT = _add("tez.runtime.shuffle.merge.percent", "float", "0.9", low=0)
KEPT_PERCENT = _add("tez.runtime.task.input.post-merge.buffer.percent", "float", "0", low=0, high=1)

HIVE_ENGINE = _add("hive.execution.engine", "name")
HIVE_MB = _add("hive.tez.container.size", "int", "-1", unit=MIB)
HIVE_OPTS = _add("hive.tez.java.opts", "opts")
HIVE_HEAP_FRACTION = _add("hive.tez.container.max.java.heap.fraction", "float", "0.8")

MAPPER_MB, MAPPER_OPTS, CHILD_OPTS = mapreduce.MEMORY_MB["map"], mapreduce.OPTS["map"], mapreduce.CHILD_OPTS
MAPPER_ADMIN_OPTS = mapreduce.ADMIN_OPTS["map"]
BORROWED = {
    SORT_MB: replace(mapreduce.SORT_MB, high=None),
    FETCH_PERCENT: mapreduce.SHUFFLE_PERCENT,
    SINGLE_PERCENT: mapreduce.SINGLE_PERCENT,
    MERGE_PERCENT: mapreduce.MERGE_PERCENT,
    KEPT_PERCENT: mapreduce.REDUCE_PERCENT,
    MASTER_MB: mapreduce.MASTER_MB,
    MASTER_OPTS: mapreduce.MASTER_OPTS,
}
"""Where Tez's key is unset, Hive fills it from MapReduce's, defaults included."""
KEYS.update(
    (key.name, key) for key in (MAPPER_MB, MAPPER_OPTS, CHILD_OPTS, MAPPER_ADMIN_OPTS, *BORROWED.values())
)


def governing(settings: Settings, key: Key, hive: bool) -> Key:
    return BORROWED.get(key, key) if hive and settings.stated(key) is None else key


def is_own(name: str) -> bool:
    """Whether a setting is of use on Tez alone."""
    return name.startswith(("tez.", "hive.tez."))


def sizing(hive: bool, master: bool = False) -> tuple[Key, Key]:
    """The keys to set for a task's container and for its options. Under Hive, Tez's own have no effect."""
    if master:
        return MASTER_MB, MASTER_OPTS
    return (HIVE_MB, HIVE_OPTS) if hive else (TASK_MB, TASK_OPTS)
