"""The settings of Hive, Pig, ORC and Parquet that bear on a task's memory."""

from hmtop.model.key import Keys

OPERATOR_KEYS = Keys()
_key = OPERATOR_KEYS.add

HIVE_AGGREGATE = _key("hive.map.aggr", "bool", "true")
HIVE_HASH_PERCENT = _key("hive.map.aggr.hash.percentmemory", "float", "0.5", low=0, high=1)
HIVE_FLUSH_PERCENT = _key("hive.map.aggr.hash.force.flush.memory.threshold", "float", "0.9", low=0)
HIVE_VECTOR_ENTRIES = _key("hive.vectorized.groupby.maxentries", "int", "1000000", low=0)
HIVE_JOIN = _key("hive.auto.convert.join", "bool", "true")
HIVE_JOIN_BYTES = _key("hive.auto.convert.join.noconditionaltask.size", "int", "10000000", low=0, unit=1)
HIVE_TABLE_BYTES = _key(
    "hive.mapjoin.smalltable.filesize", "int", "25000000", "hive.smalltable.filesize", low=0
)
HIVE_INFLATION = _key("hive.hash.table.inflation.factor", "float", "2.0", low=0)
HIVE_CACHED_ROWS = _key("hive.join.cache.size", "int", "25000", low=0)
HIVE_TOP_PERCENT = _key("hive.limit.pushdown.memory.usage", "float", "0.1", low=0, high=1)
HIVE_SORTED_PARTITIONS = _key("hive.optimize.sort.dynamic.partition.threshold", "int", "0")
HIVE_OLD_SORTED_PARTITIONS = _key("hive.optimize.sort.dynamic.partition", "bool", "false")

PIG_BAG_PERCENT = _key("pig.cachedbag.memusage", "float", "0.2", low=0, high=1)
PIG_AGGREGATE = _key("pig.exec.mapPartAgg", "bool", "false")
PIG_SPLIT = _key("pig.maxCombinedSplitSize", "int", None, low=1)
PIG_FEATURES = _key("pig.job.feature", "name")

ORC_STRIPE = _key(
    "orc.stripe.size", "int", "67108864", "hive.exec.orc.default.stripe.size", low=1, unit=1, scope="hadoop"
)
ORC_POOL = _key("orc.memory.pool", "float", "0.5", "hive.exec.orc.memory.pool", low=0, high=1)
PARQUET_ROW_GROUP = _key("parquet.block.size", "int", "134217728", low=1, unit=1, scope="hadoop")
PARQUET_LEAST = _key("parquet.memory.min.chunk.size", "int", "1048576", low=0)
PARQUET_POOL = _key("parquet.memory.pool.ratio", "float", "0.95", low=0, high=1)
