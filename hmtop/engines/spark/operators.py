"""The physical operators that can hold much memory, by their role, and how a stack shows each."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hmtop.events.stages import Operator


class Role(NamedTuple):
    name: str
    operators: str
    """A pattern for an operator's label. Comet's, Gluten's, Photon's and the GPU's hold Spark's own name."""
    frames: str
    usual: str = ""
    """The operator that its frames mean, where there is no plan to look in."""


KEEPS_VALUES = r"collect_(?:list|set)|array_agg|listagg|\b(?:percentile(?:_cont|_disc)?|median|mode)\b"
"""The aggregate functions that keep every value of a group."""
MEMORY_SINK = "memory"
"""The `about` of a stream's write to the driver's heap."""
GROUPED_PYTHON = re.compile(
    r"(?:Groups|Aggregate|Window|State)In(?:Pandas|Arrow|PySpark)|Arrow(?:Aggregate|Window)"
)
"""The operators that hand each group to Python whole, so the JVM holds it whole too."""
LARGE_LIMIT = "with a large limit"
"""The `about` of an ORDER BY with a LIMIT of 100,000 or more."""
ROLES = (
    Role(
        "state",
        r"StateStoreSave|Streaming(?:Dedup|Symmetric|GlobalLimit)|WithState",
        r"streaming\.state\.|StateStoreSave|Streaming(?:Dedup|Symmetric)|WithState",
    ),
    Role("python", r"Python|InPandas|InArrow", r"execution\.python\.|api\.python\."),
    Role(
        "group",
        rf"Aggregate.*(?:{KEEPS_VALUES})|^(?:MapGroups|CoGroup|groupByKey|groupBy|cogroup|(?:\w+Outer[Jj]|j)oin)\b",
        r"aggregate\.(?:Collect|Percentile|Mode|ListAgg|TypedImperative|Object(?:HashAggregate|Aggregation))"
        r"|aggregate\.SortBased|CompactBuffer|CoGroupedRDD|groupByKey|MapGroupsExec|CoGroupExec",
        "ObjectHashAggregate",
    ),
    Role("window", r"Window(?!GroupLimit)", r"execution\.window\.Window(?!GroupLimit)", "Window"),
    Role("hash-join", r"Shuffle\w*HashJoin", r"ShuffledHashJoin|\.shj_", "ShuffledHashJoin"),
    Role("broadcast", r"BroadcastExchange", r"BroadcastExchangeExec", "BroadcastExchange"),
    Role("broadcast-join", r"Broadcast\w+Join", r"Broadcast\w+JoinExec|HashedRelation\S*\.read|\.bn?[hl]j_"),
    Role(
        "cache", r"InMemoryTableScan|^persist\b", r"execution\.columnar\.|MemoryStore\.(?:putIterator|unroll)"
    ),
    Role("explode", r"^\w{0,6}Generate", r"GenerateExec|\.generate_", "Generate"),
    Role("merge-join", r"SortMergeJoin|Cartesian", r"SortMergeJoin|\.smj_|Cartesian", "SortMergeJoin"),
    Role(
        "aggregate",
        r"Aggregate|^(?:reduce|combine|aggregate|fold)ByKey|^distinct",
        r"AggregationMap|\.(?:hash)?[aA]gg_|AggregationIterator|ExternalAppendOnlyMap",
    ),
    Role("top", r"TakeOrdered", r"TakeOrdered", "TakeOrderedAndProject"),
    Role("sort", r"^\w{0,6}Sort\b|^sortBy", r"UnsafeExternalRowSorter|\.sort_", "Sort"),
    Role("local-data", r"^parallelize|LocalTableScan", r"ParallelCollectionPartition"),
    Role(
        "scan",
        r"Scan\b",
        r"Vectorized\w+Reader|ParquetFileReader|RecordReader|FileScanRDD|JDBCRDD|BatchReader",
    ),
    Role("write", r"Write(?!Files)|Insert|AppendData|Overwrite", r"(?:parquet|orc)\.\S*Writer"),
    Role("shuffle", r"Exchange", r"ShuffleExternalSorter|\.ExternalSorter\.|ShuffleBlockFetcher"),
)
UNBOUNDED = ("state", "group", "window", "hash-join")
"""They hold a whole key, partition or state, and cannot spill it."""
SPILLING = ("merge-join", "aggregate", "sort")


def role_of(operator: Operator) -> str:
    """Empty for one that only passes rows on. Its columns' names say nothing of it."""
    words = f"{operator.name} {operator.about}" if "Aggregate" in operator.name else operator.name
    return next((role.name for role in ROLES if re.search(role.operators, words)), "")


def roles_in(frames: Sequence[str]) -> list[Role]:
    """Innermost first."""
    return [role for frame in frames for role in ROLES if re.search(role.frames, frame.partition("(")[0])]
