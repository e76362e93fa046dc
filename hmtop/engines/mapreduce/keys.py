"""The settings that bear on memory. They are all that hmtop keeps of a job.xml, which may hold secrets."""

from collections.abc import Mapping

from hmtop.engines.operators.keys import OPERATOR_KEYS
from hmtop.model.containers import YARN_KEYS
from hmtop.model.key import Key, Keys
from hmtop.model.settings import Settings
from hmtop.text import MIB

KEYS = Keys(YARN_KEYS, OPERATOR_KEYS)
_key = KEYS.add
_ABOVE_ZERO = 1e-9


SORT_MB = _key("mapreduce.task.io.sort.mb", "int", "100", "io.sort.mb", low=1, high=2047, unit=MIB)
SORT_FACTOR = _key("mapreduce.task.io.sort.factor", "int", "10", "io.sort.factor", low=2)
SPILL_PERCENT = _key(
    "mapreduce.map.sort.spill.percent", "float", "0.80", "io.sort.spill.percent", low=_ABOVE_ZERO, high=1
)
RECORD_PERCENT = _key("io.sort.record.percent", "float", "0.05", low=0.01, high=1)
MIN_SPILLS = _key("mapreduce.map.combine.minspills", "int", "3", "min.num.spills.for.combine")
OUTPUT_COLLECTOR = _key("mapreduce.job.map.output.collector.class", "name")
SORTER = _key("map.sort.class", "name")
COMPRESS = _key("mapreduce.map.output.compress", "bool", "false", "mapred.compress.map.output")
SHUFFLE_PERCENT = _key(
    "mapreduce.reduce.shuffle.input.buffer.percent",
    *("float", "0.70", "mapred.job.shuffle.input.buffer.percent"),
    low=0,
    high=1,
)
MERGE_PERCENT = _key(
    "mapreduce.reduce.shuffle.merge.percent", "float", "0.66", "mapred.job.shuffle.merge.percent", low=0
)
SINGLE_PERCENT = _key("mapreduce.reduce.shuffle.memory.limit.percent", "float", "0.25", low=0, high=1)
REDUCE_PERCENT = _key(
    "mapreduce.reduce.input.buffer.percent",
    *("float", "0.0", "mapred.job.reduce.input.buffer.percent"),
    low=0,
    high=1,
)
MERGE_SEGMENTS = _key("mapreduce.reduce.merge.inmem.threshold", "int", "1000", "mapred.inmem.merge.threshold")
MEMORY_TO_MEMORY = _key("mapreduce.reduce.merge.memtomem.enabled", "bool", "false")
SHUFFLE_BASE = _key(
    "mapreduce.reduce.memory.totalbytes", "int", None, "mapred.job.reduce.total.mem.bytes", low=0, unit=1
)
COPIES = _key("mapreduce.reduce.shuffle.parallelcopies", "int", "5", "mapred.reduce.parallel.copies", low=1)
MAPS = _key("mapreduce.job.maps", "int", None, "mapred.map.tasks")
REDUCES = _key("mapreduce.job.reduces", "int", "1", "mapred.reduce.tasks", flags=("number of reducers",))

_KINDS = ("map", "reduce")
CHILD_OPTS = _key("mapred.child.java.opts", "opts")
OPTS = {
    k: _key(f"mapreduce.{k}.java.opts", "opts", None, f"mapred.{k}.child.java.opts", flags=(CHILD_OPTS.name,))
    for k in _KINDS
}
ADMIN_OPTS = {k: _key(f"mapreduce.admin.{k}.child.java.opts", "opts") for k in _KINDS}
MEMORY_MB = {
    k: _key(f"mapreduce.{k}.memory.mb", "int", "-1", f"mapred.job.{k}.memory.mb", unit=MIB) for k in _KINDS
}
RESOURCE = {
    k: _key(f"mapreduce.{k}.resource.memory-mb", "memory", None, f"mapreduce.{k}.resource.memory", unit=MIB)
    for k in _KINDS
}
HEAP_RATIO = _key("mapreduce.job.heap.memory-mb.ratio", "float", "0.8", low=_ABOVE_ZERO, high=1)
FRAMEWORK = _key("mapreduce.framework.name", "name")
MASTER_OPTS = _key("yarn.app.mapreduce.am.command-opts", "opts", "-Xmx1024m")
MASTER_MB = _key("yarn.app.mapreduce.am.resource.mb", "int", "1536", low=1, unit=MIB)
LOCAL_TASKS = {k: _key(f"mapreduce.local.{k}.tasks.maximum", "int", "1", low=1) for k in _KINDS}


# The old API's class keys are no aliases: each API reads only its own.
MAPPER = _key("mapreduce.job.map.class", "name", None, "mapreduce.map.class")
COMBINER = _key("mapreduce.job.combine.class", "name", None, "mapreduce.combine.class")
REDUCER = _key("mapreduce.job.reduce.class", "name", None, "mapreduce.reduce.class")
MAP_KEY = _key("mapreduce.map.output.key.class", "name", None, "mapred.mapoutput.key.class")
OUTPUT_KEY = _key("mapreduce.job.output.key.class", "name", None, "mapred.output.key.class")
KEY_COMPARATOR = _key(
    "mapreduce.job.output.key.comparator.class", "name", None, "mapred.output.key.comparator.class"
)
OLD_MAPPER = _key("mapred.mapper.class", "name")
OLD_COMBINER = _key("mapred.combiner.class", "name")
OLD_REDUCER = _key("mapred.reducer.class", "name")
INPUT_FORMAT = _key("mapreduce.job.inputformat.class", "name", None, "mapreduce.inputformat.class")
OUTPUT_FORMAT = _key("mapreduce.job.outputformat.class", "name", None, "mapreduce.outputformat.class")
OLD_OUTPUT_FORMAT = _key("mapred.output.format.class", "name")


def name_in(key: Key, hadoop: int) -> str:
    """What a version of Hadoop calls the key."""
    return key.old[0] if hadoop == 1 and key.old else key.name


USER_CLASSES = {
    "mapper": (MAPPER, OLD_MAPPER),
    "combiner": (COMBINER, OLD_COMBINER),
    "reducer": (REDUCER, OLD_REDUCER),
}


def user_classes(settings: Mapping[str, str]) -> dict[str, str]:
    return {
        role: settings[key.name]
        for role, candidates in USER_CLASSES.items()
        for key in reversed(candidates)
        if settings.get(key.name)
    }


class JobSettings(Settings):
    ALWAYS_WRITTEN = (COPIES.name,)  # site files hardly ever set it
