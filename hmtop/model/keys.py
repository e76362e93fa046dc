"""The settings that bear on memory. They are all that hmtop keeps of a job.xml, which may hold secrets."""

import re
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from hmtop.model.flags import heap_flags

MAX_VALUE = 500
"""Characters kept of one value."""


class Key(Struct, frozen=True):
    name: str
    type: Literal["int", "float", "bool", "opts", "name", "memory"]
    default: str | None = None
    old: tuple[str, ...] = ()
    """Deprecated names. The first is the one that Hadoop 1 knows."""
    low: float | None = None
    high: float | None = None
    """The range that Hadoop accepts, ends included."""


KEYS: dict[str, Key] = {}
_ABOVE_ZERO = 1e-9


def _key(
    name: str,
    type: Literal["int", "float", "bool", "opts", "name", "memory"],
    default: str | None = None,
    *old: str,
    low: float | None = None,
    high: float | None = None,
) -> Key:
    KEYS[name] = Key(name, type, default, old, low, high)
    return KEYS[name]


SORT_MB = _key("mapreduce.task.io.sort.mb", "int", "100", "io.sort.mb", low=1, high=2047)
SORT_FACTOR = _key("mapreduce.task.io.sort.factor", "int", "10", "io.sort.factor", low=2)
SPILL_PERCENT = _key(
    "mapreduce.map.sort.spill.percent", "float", "0.80", "io.sort.spill.percent", low=_ABOVE_ZERO, high=1
)
RECORD_PERCENT = _key("io.sort.record.percent", "float", "0.05", low=0.01, high=1)
MIN_SPILLS = _key("mapreduce.map.combine.minspills", "int", "3", "min.num.spills.for.combine")
OUTPUT_COLLECTOR = _key("mapreduce.job.map.output.collector.class", "name")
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
    "mapreduce.reduce.memory.totalbytes", "int", None, "mapred.job.reduce.total.mem.bytes", low=0
)
COPIES = _key("mapreduce.reduce.shuffle.parallelcopies", "int", "5", "mapred.reduce.parallel.copies", low=1)
MAPS = _key("mapreduce.job.maps", "int", None, "mapred.map.tasks")
REDUCES = _key("mapreduce.job.reduces", "int", "1", "mapred.reduce.tasks")

_KINDS = ("map", "reduce")
CHILD_OPTS = _key("mapred.child.java.opts", "opts")
OPTS = {k: _key(f"mapreduce.{k}.java.opts", "opts", None, f"mapred.{k}.child.java.opts") for k in _KINDS}
ADMIN_OPTS = {k: _key(f"mapreduce.admin.{k}.child.java.opts", "opts") for k in _KINDS}
MEMORY_MB = {k: _key(f"mapreduce.{k}.memory.mb", "int", "-1", f"mapred.job.{k}.memory.mb") for k in _KINDS}
RESOURCE = {
    k: _key(f"mapreduce.{k}.resource.memory-mb", "memory", None, f"mapreduce.{k}.resource.memory")
    for k in _KINDS
}
HEAP_RATIO = _key("mapreduce.job.heap.memory-mb.ratio", "float", "0.8", low=_ABOVE_ZERO, high=1)
FRAMEWORK = _key("mapreduce.framework.name", "name")
MASTER_OPTS = _key("yarn.app.mapreduce.am.command-opts", "opts", "-Xmx1024m")
MASTER_MB = _key("yarn.app.mapreduce.am.resource.mb", "int", "1536", low=1)
LOCAL_TASKS = {k: _key(f"mapreduce.local.{k}.tasks.maximum", "int", "1", low=1) for k in _KINDS}

MINIMUM_MB = _key("yarn.scheduler.minimum-allocation-mb", "int", "1024", low=0)
MAXIMUM_MB = _key("yarn.scheduler.maximum-allocation-mb", "int", "8192", low=1)
INCREMENT_MB = _key(
    "yarn.resource-types.memory-mb.increment-allocation",
    *("int", "1024", "yarn.scheduler.increment-allocation-mb"),
    low=1,
)
SCHEDULER = _key("yarn.resourcemanager.scheduler.class", "name")
VIRTUAL_RATIO = _key("yarn.nodemanager.vmem-pmem-ratio", "float", "2.1", low=0.99)
VIRTUAL_CHECK = _key("yarn.nodemanager.vmem-check-enabled", "bool", "true")
PHYSICAL_CHECK = _key("yarn.nodemanager.pmem-check-enabled", "bool", "true")
ENFORCED = _key("yarn.nodemanager.resource.memory.enforced", "bool")
ELASTIC = _key("yarn.nodemanager.elastic-memory-control.enabled", "bool", "false")

# The old API's class keys are no aliases: each API reads only its own.
MAPPER = _key("mapreduce.job.map.class", "name", None, "mapreduce.map.class")
COMBINER = _key("mapreduce.job.combine.class", "name", None, "mapreduce.combine.class")
REDUCER = _key("mapreduce.job.reduce.class", "name", None, "mapreduce.reduce.class")
OLD_MAPPER = _key("mapred.mapper.class", "name")
OLD_COMBINER = _key("mapred.combiner.class", "name")
OLD_REDUCER = _key("mapred.reducer.class", "name")

HIVE_AGGREGATE = _key("hive.map.aggr", "bool", "true")
HIVE_HASH_PERCENT = _key("hive.map.aggr.hash.percentmemory", "float", "0.5", low=0, high=1)
HIVE_JOIN = _key("hive.auto.convert.join", "bool", "true")
HIVE_JOIN_BYTES = _key("hive.auto.convert.join.noconditionaltask.size", "int", "10000000", low=0)
HIVE_TABLE_BYTES = _key(
    "hive.mapjoin.smalltable.filesize", "int", "25000000", "hive.smalltable.filesize", low=0
)
HIVE_INFLATION = _key("hive.hash.table.inflation.factor", "float", "2.0", low=0)
PIG_BAG_PERCENT = _key("pig.cachedbag.memusage", "float", "0.2", low=0, high=1)
PIG_AGGREGATE = _key("pig.exec.mapPartAgg", "bool", "false")

NEWEST = {name: key.name for key in KEYS.values() for name in (key.name, *key.old)}
"""Every allowed name, to the newest name of its key."""

_INT = re.compile(r"[+-]?\d{1,18}|-?0[xX][0-9a-fA-F]{1,15}", re.ASCII)
_FLOAT = re.compile(r"([+-]?(?:\d{1,18}\.?\d*|\.\d+)(?:[eE][+-]?\d)?)[fFdD]?", re.ASCII)
_MEMORY = re.compile(r"(\d{1,12}) *(Mi|Gi|M|G|)", re.ASCII)
_MB_PER_UNIT = {"": 1, "Mi": 1, "Gi": 1024, "M": 10**6 / 2**20, "G": 10**9 / 2**20}


def allowed(properties: Mapping[str, str]) -> dict[str, str]:
    """The part of `properties` that may be shown and stored, under the newest names."""
    kept = {}
    for name, value in properties.items():
        if newest := NEWEST.get(name):
            if KEYS[newest].type == "opts":
                value = " ".join(heap_flags(value.split()))
            kept[newest] = value.strip()[:MAX_VALUE]
    return kept


def number(key: Key, text: str) -> float | None:
    """A numeric or boolean value as Hadoop reads it, or None where it cannot."""
    if key.type == "bool":
        return {"true": 1, "false": 0}.get(text.lower())
    if key.type == "float":
        return float(match[1]) if (match := _FLOAT.fullmatch(text)) else None
    if key.type == "memory":
        return int(int(match[1]) * _MB_PER_UNIT[match[2]]) if (match := _MEMORY.fullmatch(text)) else None
    return int(text, 16 if "x" in text.lower() else 10) if _INT.fullmatch(text) else None


def readable(key: Key, text: str) -> bool:
    return key.type in ("opts", "name") or number(key, text) is not None


def in_range(key: Key, value: float) -> bool:
    return (key.low is None or value >= key.low) and (key.high is None or value <= key.high)


def name_in(key: Key, hadoop: int) -> str:
    """What a version of Hadoop calls the key."""
    return key.old[0] if hadoop == 1 and key.old else key.name
