"""What Hive, Pig, ORC and Parquet were allocating, by the frames of a stack."""

from hmtop.engines.knowledge import (
    Culprit,
    Cure,
    Knob,
)

HIVE = (
    r"hive\.ql\.(?:exec|Driver|parse)|hive\.(?:cli|service)\.|FAILED: Execution Error|Stage-\d+ map =|\bhive>"
    r"|jdbc:hive2|Diagnostic Messages for this Task|Hive Runtime Error|launch local task to process map join"
)
PIG = r"org\.apache\.pig\.|\bgrunt>|Pig Stack Trace|ERROR 2998|vertexName=scope-"
HADOOP = ("mapreduce", "tez", "unknown")

SMALLER_MAP_JOINS = Cure(
    Knob("hive.auto.convert.join.noconditionaltask.size", "bytes", "10000000"),
    "lower",
    "Fewer tables are then joined in memory, where they take many times their estimated size.",
    factor=4,
    heap_share=0.1,
)
MORE_HIVE_REDUCERS = Cure(
    Knob("hive.exec.reducers.bytes.per.reducer", "bytes", "256000000"),
    "lower",
    "Makes more reducers, each with less data.",
    when=HIVE,
)
NO_MAP_JOINS = Cure(
    Knob("hive.auto.convert.join", "word"),
    "set",
    "Joins by shuffling instead, which needs no table in memory.",
    "false",
)
SORTED_PARTITIONS = (
    Cure(
        Knob("hive.optimize.sort.dynamic.partition", "word"),
        "set",
        "Sorts rows by partition, so one file is open at a time. Hive 4 takes"
        " hive.optimize.sort.dynamic.partition.threshold=1 instead.",
        "true",
        when=r"FileSinkOperator",
    ),
)
JOIN = "The small side of a map join, which is held in memory whole, is too large."
_ONE_KEY = "Look for a key, such as null or the empty string, that has most of the rows."


def _smaller(key: str, unit: str, default: str, reason: str) -> tuple[Cure, ...]:
    """A file format's setting, which Spark passes on only under a prefix."""
    knob = Knob(key, "bytes" if unit == "bytes" else "ratio", default)
    return (
        Cure(knob, "lower", reason, factor=4 if unit == "bytes" else 2, only=HADOOP),
        Cure(knob._replace(key=f"spark.hadoop.{key}"), "lower", reason, only=("spark",)),
    )


_MAP_JOIN = Culprit(
    r"HashTableLoader|MapJoin\w*(?:TableContainer|HashTable|HashMap|Store)|BytesBytesMultiHashMap|loadHashTable"
    r"|HashTableSinkOperator|HybridHashTableContainer|persistence\.HashMapWrapper|MapJoinOperator\.completeInit",
    "map-join",
    JOIN,
    (NO_MAP_JOINS, SMALLER_MAP_JOINS, "more-heap"),
    "Stale statistics make a large table look small: run ANALYZE TABLE.",
    words=r"launch local task to process map join|MapredLocalTask|Async Initialization failed",
    certain=True,
)
CULPRITS = (
    # MapReduce's model counts all that a task loads before its first record as one thing.
    _MAP_JOIN._replace(cause="setup-data", only=("mapreduce",)),
    _MAP_JOIN,
    Culprit(
        r"GroupByOperator(?:\.(?:processHashAggr|newAggregations)|\$ProcessingModeHash)|KeyWrapper\w*\.(?:copy|dupl)"
        r"|VectorAggregationBufferBatch",
        "hash-aggregation",
        "Hive's table of partial aggregates grew past what Hive estimated for it.",
        (
            Cure(
                Knob("hive.map.aggr.hash.percentmemory", "ratio", "0.5"), "lower", "Flushes the table sooner."
            ),
            Cure(Knob("hive.map.aggr", "word"), "set", "Leaves all aggregation to the reducers.", "false"),
            "more-heap",
        ),
        encloses=True,
        words=r"hash maps used in map-side aggregation",
    ),
    Culprit(
        r"GenericUDAF(?:MkCollection|Collect)|persistence\.(?:PTF)?RowContainer|PTFPartition|WindowingTableFunction",
        "hot-key",
        "The rows of one key or window are held together, and did not fit.",
        ("more-heap", MORE_HIVE_REDUCERS),
        _ONE_KEY,
    ),
    Culprit(
        r"beeline\.BufferedRows",
        "collected-results",
        "Beeline holds the whole result before it prints any of it.",
        ("more-heap",),
        "Run it with --incremental=true.",
    ),
    Culprit(
        r"TopNHash\.",
        "top-n",
        "The rows kept for ORDER BY with LIMIT did not fit.",
        (
            Cure(Knob("hive.limit.pushdown.memory.usage", "ratio", "0.1"), "lower", "Keeps fewer."),
            "more-heap",
        ),
    ),
    Culprit(
        r"orc\.(?:impl\.)?(?:writer\.|WriterImpl|OutStream|PhysicalFsWriter|DynamicByteArray|DynamicIntArray"
        r"|StringRedBlackTree)",
        "file-writers",
        "ORC writers filled the heap. Each open file buffers a stripe, and each partition has a file.",
        (
            *SORTED_PARTITIONS,
            "more-heap",
            *_smaller("orc.stripe.size", "bytes", "67108864", "Each writer then buffers less."),
        ),
    ),
    Culprit(
        r"parquet\.(?:hadoop\.(?:\w*Writer|ColumnChunkPageWriteStore)|column\.\S*Writer|bytes\.CapacityByteArray)",
        "file-writers",
        "Parquet writers filled the heap. Each open file buffers a row group, and each partition has a file.",
        (
            *SORTED_PARTITIONS,
            "more-heap",
            *_smaller("parquet.block.size", "bytes", "134217728", "Each writer then buffers less."),
        ),
    ),
    Culprit(
        r"ParquetFileReader\S*\.read(?:All|Next)|orc\.(?:impl\.)?RecordReader\w*\.read",
        "file-readers",
        "The heap ran out while a row group or a stripe was read, which is done whole.",
        ("more-heap", "less-work"),
        "Select fewer columns, or write the files with smaller groups.",
    ),
    Culprit(
        r"POFRJoin\w*\.setUpHashMap|POFRJoin\w*\$TuplesToSchemaTupleList",
        "setup-data",
        "The small side of a replicated join, which is held in memory whole, is too large.",
        ("more-heap",),
        "Drop USING 'replicated', or put the largest relation first.",
        encloses=True,
    ),
    Culprit(
        r"POPartialAgg\.",
        "hash-aggregation",
        "Pig's table of partial aggregates did not fit.",
        (
            Cure(Knob("pig.exec.mapPartAgg", "word"), "set", "Leaves it to the combiner.", "false"),
            "more-heap",
        ),
    ),
    Culprit(
        r"pig\.data\.(?:\w*Bag\b|BinInterSedes\.readBag)|pig\.builtin\.BagTo",
        "hot-key",
        "A bag, which holds the rows of one key, grew faster than Pig could spill it.",
        ("more-heap", Cure(Knob("pig.cachedbag.memusage", "ratio", "0.2"), "lower", "Spills bags sooner.")),
        f"{_ONE_KEY} A join can take USING 'skewed'.",
    ),
)
