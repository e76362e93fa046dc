"""How Hive, Pig, ORC and Parquet fail, whichever engine runs them."""

from hmtop.engines.knowledge import (
    SOME_TASK,
    Clue,
    Culprit,
    Cure,
    Dialect,
    Knob,
    Knowledge,
    Proof,
    Sign,
    Victim,
    Weight,
    unrelated,
)
from hmtop.engines.remedies import WHOLE_LOG

HIVE = (
    r"hive\.ql\.(?:exec|Driver|parse)|hive\.(?:cli|service)\.|FAILED: Execution Error|Stage-\d+ map =|\bhive>"
    r"|jdbc:hive2|Diagnostic Messages for this Task|Hive Runtime Error|launch local task to process map join"
)
_PIG = r"org\.apache\.pig\.|\bgrunt>|Pig Stack Trace|vertexName=scope-"
_HADOOP = ("mapreduce", "tez", "unknown")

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
_NO_MAP_JOINS = Cure(
    Knob("hive.auto.convert.join", "word"),
    "set",
    "Joins by shuffling instead, which needs no table in memory.",
    "false",
)
_SORTED_PARTITIONS = (
    Cure(
        Knob("hive.optimize.sort.dynamic.partition", "word"),
        "set",
        "Sorts rows by partition, so one file is open at a time. Hive 4 takes"
        " hive.optimize.sort.dynamic.partition.threshold=1 instead.",
        "true",
        when=r"FileSinkOperator",
    ),
)
_JOIN = "The small side of a map join, which is held in memory whole, is too large."
_ONE_KEY = "Look for a key, such as null or the empty string, that has most of the rows."


def _smaller(key: str, unit: str, default: str, reason: str) -> tuple[Cure, ...]:
    """A file format's setting, which Spark passes on only under a prefix."""
    knob = Knob(key, "bytes" if unit == "bytes" else "ratio", default)
    return (
        Cure(knob, "lower", reason, factor=4 if unit == "bytes" else 2, only=_HADOOP),
        Cure(knob._replace(key=f"spark.hadoop.{key}"), "lower", reason, only=("spark",)),
    )


_MAP_JOIN = Culprit(
    r"HashTableLoader|MapJoin\w*(?:TableContainer|HashTable|HashMap|Store)|BytesBytesMultiHashMap|loadHashTable"
    r"|HashTableSinkOperator|HybridHashTableContainer|persistence\.HashMapWrapper|MapJoinOperator\.completeInit",
    "map-join",
    _JOIN,
    (_NO_MAP_JOINS, SMALLER_MAP_JOINS, "more-heap"),
    "Stale statistics make a large table look small: run ANALYZE TABLE.",
    words=r"launch local task to process map join|MapredLocalTask|Async Initialization failed",
    certain=True,
)
_CULPRITS = (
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
            *_SORTED_PARTITIONS,
            "more-heap",
            *_smaller("orc.stripe.size", "bytes", "67108864", "Each writer then buffers less."),
        ),
    ),
    Culprit(
        r"parquet\.(?:hadoop\.(?:\w*Writer|ColumnChunkPageWriteStore)|column\.\S*Writer|bytes\.CapacityByteArray)",
        "file-writers",
        "Parquet writers filled the heap. Each open file buffers a row group, and each partition has a file.",
        (
            *_SORTED_PARTITIONS,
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
        r"pig\.data\.(?:\w*Bag\b|BinInterSedes\.readBag)",
        "hot-key",
        "A bag, which holds the rows of one key, grew faster than Pig could spill it.",
        ("more-heap", Cure(Knob("pig.cachedbag.memusage", "ratio", "0.2"), "lower", "Spills bags sooner.")),
        f"{_ONE_KEY} A join can take USING 'skewed'.",
    ),
)

_SIGNS = (
    Sign(
        r"MapJoinMemoryExhaustion|Hash table loading exceeded memory limits|Map local work exhausted memory"
        r"|Hash Table cannot grow any more|Attempting to expand the hash table to"
        r"|Hash table cannot be reloaded",
        "limit",
        "map-join",
        f"{_JOIN} Hive stopped before the heap ran out.",
        (_NO_MAP_JOINS, SMALLER_MAP_JOINS, "more-heap"),
    ),
    Sign(
        r"return code 3 from \S*MapredLocalTask|Execution failed with exit status: 3\b",
        "limit",
        "map-join",
        f"{_JOIN} Hive's local task exits with 3 when it runs short of memory.",
        (_NO_MAP_JOINS, SMALLER_MAP_JOINS, "more-heap"),
        Proof.IMPLIED,
        victim="client",
    ),
    Sign(
        r"Out of memory due to hash maps used in map-side aggregation",
        "heap",
        "",
        "The heap was full.",
        proof=Proof.IMPLIED,
    ),
    Sign(
        r"Replicated input files size: (?P<need>\d+) exceeds",
        "limit",
        "map-join",
        "The small side of a replicated join is larger than Pig allows.",
        (
            Cure(
                Knob("pig.join.replicated.max.bytes", "bytes", "1000000000"),
                *("raise", "Lifts the guard. Every task then needs the heap for it."),
                to="need",
            ),
        ),
        advice="Or drop USING 'replicated'.",
    ),
    unrelated(
        r"FAILED: (?:Semantic|Parse)Exception|too many dynamic partitions",
        "query",
        "Hive refused the query.",
        "The message says what to change in it.",
    ),
    unrelated(
        r"FAILED: Execution Error|return code -?\d+ from org\.apache|ERROR (?:1066|2997|2244|2017):",
        "unproven",
        "The query failed, and the text does not say why.",
        f"The reason is in the log of the task that failed first. {WHOLE_LOG}",
        Proof.SILENT,
    ),
)

KNOWLEDGE = Knowledge(
    signs=_SIGNS,
    clues=(
        # -101 is for an error in Hive's own process.
        Clue(r"return code -101 from", "server", Weight.HEADING),
        Clue(r"Backend error|from backed error|Diagnostic Messages for this Task", SOME_TASK, Weight.HEADING),
        Clue(r"MapredLocalTask|launch local task to process map join", "client", Weight.BASE),
        Clue(
            r"hive\.cli\.CliDriver\.|hive\.beeline\.|hive\.ql\.(?:parse|optimizer)\.|pig\.Main\.",
            "client",
            Weight.LIKELY,
        ),
        Clue(
            r"pig\.(?:PigServer|tools\.grunt\.\w+|parser\.\w+|newplan\.\S+)\.|ERROR 2998",
            "client",
            Weight.LIKELY,
        ),
        Clue(
            r"at org\.apache\.hive\.service\.|Thread\W+HiveServer2-|HiveMetaStore\$HMSHandler",
            "server",
            Weight.LIKELY,
        ),
    ),
    culprits=_CULPRITS,
    victims=(
        Victim(
            "client", "client", "Pig's client", Knob("PIG_HEAPSIZE", "mb", "1000", scope="shell"), when=_PIG
        ),
        Victim(
            "server",
            "client",
            "Hive's client",
            Knob("HADOOP_CLIENT_OPTS", "options", flags=("HADOOP_OPTS",), scope="shell"),
            when=r"CliDriver|\bhive>",
        ),
        Victim(
            "server",
            "client",
            "Hive's own process",
            Knob("HADOOP_HEAPSIZE", "mb", "256", scope="shell"),
            advice="No setting of the query reaches it. Set this in hive-env.sh, and restart HiveServer2"
            " or the CLI.",
        ),
    ),
    dialects=(
        Dialect("SET {key}={value};", rf"{HIVE}|vertexName=(?:Map|Reducer) \d|hive\.tez\.", _HADOOP),
        Dialect("SET {key}={value};", r"hive\.ql\.exec\.spark\."),
        Dialect("SET {key} '{value}';", _PIG, _HADOOP),
    ),
    packages=("org.apache.hive.", "org.apache.pig.", "org.apache.orc.", "org.apache.parquet.", "parquet."),
    cues=(
        *("MapJoinMemoryExh", "loading exceeded", "work exhausted ", "expand the hash", "return code 3 from"),
        *(
            "failed with exit status: 3",
            "Replicated input",
            "due to hash maps",
            "FAILED: Execution",
            "FAILED: Semantic",
        ),
    ),
)
