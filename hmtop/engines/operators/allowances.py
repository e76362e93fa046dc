"""Memory that Hive, Pig and the file formats may use. A task need not use any of it.

What the log says replaces what the settings permit.

An allowance counts as resident as far as Old has room. It never causes an error finding, and a profile
replaces it. Hive logs each operator as it starts, so one that the log does not name gets nothing.

Each allowance, what it is known from, and its size, where H is the usable heap:

- Hive aggregation: `Max hash table memory`. That figure. Hive 1 logs none, and gets H x
  `hive.map.aggr.hash.percentmemory` (0.5).
- The same, vectorized: `VectorGroupByOperator`. 1 KiB for each of `hive.vectorized.groupby.maxentries`
  (1,000,000), but from 0.3 to 1 times Hive's limit of 0.9 H.
- Map-join tables: A `MAPJOIN` operator, or `REPLICATED_JOIN` in `pig.job.feature`. Whatever fits while they
  load. Then the least that any collection has left, so later growth is not theirs.
- Hive row containers: A `JOIN`, `MERGEJOIN` or `PTF` operator. 1 KiB for each of `hive.join.cache.size`
  (25,000) rows.
- Hive top-N: A `TNK` operator, or a flush. H x `hive.limit.pushdown.memory.usage` (0.1).
- File writers: Each writer's first line, or the job's output format. 1.5 stripes each, within H x
  `orc.memory.pool` (0.5) or `parquet.memory.pool.ratio` (0.95, and 0.5 under Hive), plus 4 MiB each.
- File reader: The reader's first line, or the job's input format. 1.5 times the split, or one stripe.
- Pig bags: Reducers, and maps with a combiner or partial aggregation. H x `pig.cachedbag.memusage` (0.2).
  Where whole groups are kept, the threshold at which Pig spills.
- Aggregate combiner: A map whose combiner is that of Hadoop's `aggregate` package. Three times one spill,
  which a single key's values may fill.

Parquet ends a task whose writers would get under 1 MiB of that pool each. A Hive map is flagged `wont-fit` at
three quarters of that many. So is one with more ORC files open than its heap has MiB, if its split is over
half the heap.

Before a Hive task has logged, and in `predict`, a map gets the aggregation's share if the job has reducers.
For tables it gets the larger of `hive.mapjoin.smalltable.filesize` and
`hive.auto.convert.join.noconditionaltask.size`, times `hive.hash.table.inflation.factor` (2).

A leak is proved only once it passes the sum of the allowances. Beside a vectorized aggregation in a heap of
under 1 GiB that sum is the whole heap, and the first alert is that the heap is running out.
"""

from collections.abc import Iterable, Mapping
from typing import Literal

from hmtop.engines.operators import keys
from hmtop.engines.operators.state import Operators
from hmtop.jvm.arithmetic import INT_MAX, share_of
from hmtop.model.holdings import Holding
from hmtop.model.settings import Settings
from hmtop.text import KIB, MIB

TABLES, AGGREGATION, WRITERS = "map-join tables", "Hive aggregation", "file writers"
READER, ROWS, TOP_N, BAGS = "file reader", "Hive row containers", "Hive top-N", "Pig bags"
COMBINED = "aggregate combiner"
COME_AND_GO = (AGGREGATION, WRITERS, READER, ROWS, TOP_N, BAGS, COMBINED)

_ROW = KIB
"""A row as Java objects, where only their number is known. It holds some hundreds of characters."""
_SLOT = 100
"""Bytes of a hash table for each key, at its emptiest and while it doubles."""
_WRITE_BUFFERS = 32 * MIB
_COLUMN_BUFFERS = 4 * MIB
"""Of each open writer. No pool counts them."""
_WHILE_WRITTEN = 1.5
"""A stripe is measured only now and then, and its dictionaries are copied as it is written or read."""
_VECTOR_FLOOR = 0.3
"""Of its limit. A vectorized group-by that holds less is not flushed for the number of its entries."""
_HIVE_PARQUET_POOL = 0.5
_PIG_THRESHOLD = 0.7
_WHOLE_GROUPS = {"COLLECTED_GROUP", "MERGE_COGROUP", "CROSS"}
_STREAMED = {"COMBINER", "DISTINCT", "ORDER_BY", "LIMIT"}

Frontend = Literal["Hive", "Pig"]
_PACKAGES: dict[str, Frontend] = {"org.apache.hadoop.hive.": "Hive", "org.apache.pig.": "Pig"}


def frontend_of(classes: Iterable[str]) -> Frontend | None:
    return next(
        (name for each in classes for start, name in _PACKAGES.items() if each.startswith(start)), None
    )


def allowances(state: Operators, settings: Settings, max_heap: int) -> dict[str, int]:
    """For all that the log names. The least certain come last, so a caller can cut them to what fits."""
    return {
        READER: int(state.split * _WHILE_WRITTEN),
        ROWS: state.row_containers and state.row_containers * settings.integer(keys.HIVE_CACHED_ROWS) * _ROW,
        TOP_N: share_of(max_heap, settings.number(keys.HIVE_TOP_PERCENT)) if state.top_n else 0,
        WRITERS: _writers(state, settings, max_heap),
        AGGREGATION: _aggregation(state, settings, max_heap),
        TABLES: _tables(state, max_heap),
    }


def parts(objects: Mapping[str, int]) -> tuple[Holding, ...]:
    """Of a phase's predicted objects, the operators', for a ledger. Any of them may have just been emptied.

    Tables are not among them. They never shrink, so what a collection proves of them stays true.
    """
    return tuple(Holding(name, 0, objects[name], flushed=True) for name in COME_AND_GO if name in objects)


def table_size(state: Operators) -> int:
    """At most, of the rows that are known so far."""
    return state.table_input * 5 // 4 + _SLOT * max(state.entries or 0, state.keys) + _WRITE_BUFFERS


def _tables(state: Operators, max_heap: int) -> int:
    if not state.joins:
        return 0
    reckoned = table_size(state) if state.loaded and state.table_input else max_heap
    return reckoned if state.table_bytes is None else min(state.table_bytes, reckoned)


def _aggregation(state: Operators, settings: Settings, max_heap: int) -> int:
    allowed = state.hash_limit
    if state.hash_tables:
        allowed += state.hash_tables * share_of(max_heap, settings.number(keys.HIVE_HASH_PERCENT))
    if state.hash_entries is not None and allowed <= share_of(
        max_heap, settings.number(keys.HIVE_HASH_PERCENT)
    ):  # more than that is several group-bys, and the others go on
        allowed = min(allowed, state.hash_entries * _ROW)
    if state.vector_tables:
        limit = min(share_of(max_heap, settings.number(keys.HIVE_FLUSH_PERCENT)), INT_MAX)
        by_count = max(settings.integer(keys.HIVE_VECTOR_ENTRIES) * _ROW, int(_VECTOR_FLOOR * limit))
        allowed += state.vector_tables * min(limit, by_count)
    return allowed


def crowded_with_files(state: Operators, max_heap: int | None) -> bool:
    """Whether the buffers of its open files alone may take half the heap."""
    return state.writers > 1 and 2 * state.writers * _COLUMN_BUFFERS > (max_heap or INT_MAX)


def _writers(state: Operators, settings: Settings, max_heap: int) -> int:
    """Each format shrinks its stripes to keep all its writers inside one share of the heap."""
    allowed = state.writers * _COLUMN_BUFFERS
    if state.orc:
        stripes = state.stripes or state.orc * settings.integer(keys.ORC_STRIPE)
        allowed += min(int(stripes * _WHILE_WRITTEN), share_of(max_heap, settings.number(keys.ORC_POOL)))
    if state.parquet:
        groups = state.parquet * (state.row_group or settings.integer(keys.PARQUET_ROW_GROUP))
        allowed += min(int(groups * _WHILE_WRITTEN), _parquet_pool(state, settings, max_heap))
    return allowed


def _parquet_pool(state: Operators, settings: Settings, max_heap: int) -> int:
    hives = state.parquet_files and not settings.stated(keys.PARQUET_POOL)
    return share_of(max_heap, _HIVE_PARQUET_POOL if hives else settings.number(keys.PARQUET_POOL))


def most_parquet_writers(state: Operators, settings: Settings, max_heap: int) -> int | None:
    """With one more, each one's part of the pool is too small, and Parquet ends the task."""
    least = settings.integer(keys.PARQUET_LEAST)
    return _parquet_pool(state, settings, max_heap) // least if least else None


def hive_allowances(settings: Settings, max_heap: int, aggregates: bool) -> dict[str, int]:
    """For a task whose log does not list its operators."""
    allowed = {}
    if settings.switch(keys.HIVE_JOIN):
        on_disk = max(settings.integer(keys.HIVE_JOIN_BYTES), settings.integer(keys.HIVE_TABLE_BYTES))
        allowed[TABLES] = int(on_disk * settings.number(keys.HIVE_INFLATION))
    if settings.switch(keys.HIVE_AGGREGATE) and aggregates:
        allowed[AGGREGATION] = share_of(max_heap, settings.number(keys.HIVE_HASH_PERCENT))
    return allowed


def pig_features(settings: Mapping[str, str]) -> set[str]:
    """What Pig says that it put in the job, such as GROUP_BY and REPLICATED_JOIN."""
    return set(settings.get(keys.PIG_FEATURES.name, "").split(",")) - {""}


def pig_allowances(
    state: Operators, settings: Settings, max_heap: int, reducer: bool, combines: bool = False
) -> dict[str, int]:
    """Groups and partial aggregation share one part of the heap. Bags made from a group have no such
    limit: they grow until Old passes a threshold."""
    features = pig_features({keys.PIG_FEATURES.name: settings.stated(keys.PIG_FEATURES) or ""})
    share = share_of(max_heap, settings.number(keys.PIG_BAG_PERCENT))
    if features & _WHOLE_GROUPS or (reducer and not (combines or features & _STREAMED)):
        return {BAGS: max(state.bag_threshold or share_of(max_heap, _PIG_THRESHOLD), share)}
    aggregates = state.partial_aggregation or settings.switch(keys.PIG_AGGREGATE)
    return {BAGS: share} if reducer or combines or aggregates else {}
