"""The settings that bear on a Tez task's memory."""

from hmtop.engines.operators.keys import OPERATOR_KEYS
from hmtop.model.containers import YARN_KEYS
from hmtop.model.key import Key, Keys
from hmtop.model.settings import Settings

KEYS = Keys(YARN_KEYS, OPERATOR_KEYS)
_add = KEYS.add
_ABOVE_ZERO = 1e-9

TASK_MB = _add("tez.task.resource.memory.mb", "int", "1024", low=1)
TASK_OPTS = _add("tez.task.launch.cmd-opts", "opts")
CLUSTER_OPTS = _add("tez.task.launch.cluster-default.cmd-opts", "opts")
MASTER_MB = _add("tez.am.resource.memory.mb", "int", "1024", low=1)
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

SORT_MB = _add("tez.runtime.io.sort.mb", "int", "100", low=1)
LAZY_SORTER = _add("tez.runtime.pipelined.sorter.lazy-allocate.memory", "bool", "false")
BLOCK_MB = _add("tez.runtime.pipelined.sorter.min-block.size.in.mb", "int", "2000", low=1, high=2046)
UNORDERED_MB = _add("tez.runtime.unordered.output.buffer.size-mb", "int", "100", low=1)
FETCH_PERCENT = _add("tez.runtime.shuffle.fetch.buffer.percent", "float", "0.9", low=0, high=1)
SINGLE_PERCENT = _add("tez.runtime.shuffle.memory.limit.percent", "float", "0.25", low=_ABOVE_ZERO, high=1)
MERGE_PERCENT = _add("tez.runtime.shuffle.merge.percent", "float", "0.9", low=0)
KEPT_PERCENT = _add("tez.runtime.task.input.post-merge.buffer.percent", "float", "0", low=0, high=1)

HIVE_ENGINE = _add("hive.execution.engine", "name")
HIVE_MB = _add("hive.tez.container.size", "int", "-1")
HIVE_OPTS = _add("hive.tez.java.opts", "opts")
HIVE_HEAP_FRACTION = _add("hive.tez.container.max.java.heap.fraction", "float", "0.8")

MAPPER_MB = _add("mapreduce.map.memory.mb", "int", "-1")
MAPPER_OPTS = _add("mapreduce.map.java.opts", "opts")
MAPPER_ADMIN_OPTS = _add("mapreduce.admin.map.child.java.opts", "opts")
CHILD_OPTS = _add("mapred.child.java.opts", "opts")
BORROWED = {
    SORT_MB: _add("mapreduce.task.io.sort.mb", "int", "100", "io.sort.mb", low=1),
    FETCH_PERCENT: _add("mapreduce.reduce.shuffle.input.buffer.percent", "float", "0.70", low=0, high=1),
    SINGLE_PERCENT: _add(
        "mapreduce.reduce.shuffle.memory.limit.percent", "float", "0.25", low=_ABOVE_ZERO, high=1
    ),
    MERGE_PERCENT: _add("mapreduce.reduce.shuffle.merge.percent", "float", "0.66", low=0),
    KEPT_PERCENT: _add("mapreduce.reduce.input.buffer.percent", "float", "0", low=0, high=1),
    MASTER_MB: _add("yarn.app.mapreduce.am.resource.mb", "int", "1536", low=1),
    MASTER_OPTS: _add("yarn.app.mapreduce.am.command-opts", "opts", "-Xmx1024m"),
}
"""Where Tez's key is unset, Hive fills it from MapReduce's, defaults included."""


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
