"""What Spark was allocating, by the frames of a stack."""

from hmtop.engines.knowledge import Culprit, Cure, Knob
from hmtop.engines.spark.failures.jvms import (
    FETCH_TO_DISK,
    FEWER_CORES,
    MORE_PARTITIONS,
    MORE_RDD_PARTITIONS,
    NO_BROADCAST,
    SMALLER_INPUTS,
)

SMALLER_BATCHES = tuple(
    Cure(
        Knob(f"spark.sql.{name}.columnarReaderBatchSize", "count", "4096"),
        "lower",
        "Reads fewer rows at once.",
        factor=8,
        when=when,
    )
    for name, when in (("parquet", r"^(?!.*datasources\.orc)"), ("orc", r"datasources\.orc"))
)
SMALLER_ARROW_BATCHES = Cure(
    Knob("spark.sql.execution.arrow.maxRecordsPerBatch", "count", "10000"),
    "lower",
    "Passes fewer rows to Python at once. A grouped function still gets each group whole.",
    factor=4,
)
_IN_FLIGHT = Cure(
    Knob("spark.reducer.maxSizeInFlight", "size", "48m"), "lower", "Each task then fetches less at once."
)
_DRIVER = ("driver", "master")
KEEP_DISTRIBUTED = "Write the result out, or take() a part, instead of bringing it all to the driver."

CULPRITS = (
    Culprit(
        r"BroadcastExchangeExec|joins\.\w*HashedRelation\S*\.read|BroadcastHashJoin",
        "broadcast",
        "A table that a join broadcasts, and that each JVM holds whole, is too large.",
        (NO_BROADCAST, "more-heap"),
        encloses=True,
        words=r"in thread \W?broadcast-exchange|BroadcastExchangeExec",
    ),
    Culprit(
        r"TorrentBroadcast",
        "broadcast",
        "A broadcast value, which each JVM holds whole, is too large.",
        ("more-heap", NO_BROADCAST._replace(when=r"spark\.sql\.")),
        encloses=True,
    ),
    Culprit(
        r"TaskResultGetter|DirectTaskResult|executeCollect|executeTake|decodeUnsafeRows|collectFromPlan"
        r"|collectToPython|collectAsArrow|collectAndServe|(?:RDD|Dataset)\S*[.$]collect",
        "collected-results",
        "Results that were brought to the driver filled its heap.",
        ("more-heap",),
        KEEP_DISTRIBUTED,
        words=r"task-result-getter|\.(?:collectToPython|collectAndServe)|\.toPandas\(",
        only=_DRIVER,
    ),
    Culprit(
        r"TreeNode\.(?:generateTreeString|treeString)|QueryExecution\.(?:toString|explainString|\w*[sS]tringWith)",
        "query-plan",
        "The text of the query's plan filled the heap.",
        (
            "more-heap",
            Cure(Knob("spark.sql.maxPlanStringLength", "count"), "lower", "Cuts that text short.", "1000000"),
        ),
        "A plan that is built in a loop needs a checkpoint() now and then.",
    ),
    Culprit(
        r"catalyst\.(?:trees|plans|analysis|optimizer|rules)\.|codehaus\.janino\.",
        "query-plan",
        "The query's plan filled the heap.",
        ("more-heap",),
        "A plan that is built in a loop needs a checkpoint() now and then.",
        only=_DRIVER,
    ),
    Culprit(
        r"InMemoryFileIndex|HadoopFSUtils|PartitioningAwareFileIndex|\.getPartitions$|MapOutputTracker|MapStatus",
        "many-splits",
        "The driver's record of files, partitions and tasks filled its heap.",
        ("more-heap",),
        "Read fewer or larger files, and use no more partitions than the data needs.",
        only=_DRIVER,
    ),
    Culprit(
        r"spark\.(?:status|ui|sql\.execution\.ui)\.|EventLoggingListener|JsonProtocol",
        "job-history",
        "The heap ran out while the driver kept its history of jobs for the web page.",
        (
            "more-heap",
            Cure(Knob("spark.ui.retainedTasks", "count", "100000"), "lower", "Keeps fewer tasks.", factor=10),
            Cure(
                Knob("spark.sql.ui.retainedExecutions", "count", "1000"),
                "lower",
                "Keeps fewer plans.",
                factor=10,
            ),
        ),
        only=_DRIVER,
    ),
    Culprit(
        r"ClosureCleaner|ParallelCollectionPartition|PythonRDD\S*\.readRDDFrom|submitMissingTasks|TaskSetManager\S*resourceOffer",
        "driver-data",
        "Data that the driver ships to its tasks, in a closure or through parallelize(), is too large.",
        ("more-heap",),
        "Let the executors read it from storage.",
        only=_DRIVER,
    ),
    Culprit(
        r"UnsafeSorterSpillReader|ExternalSorter\$SpillReader|DiskMapIterator",
        "spill-merge",
        "A task spilled so often that the buffers for reading its spills back filled the heap.",
        ("more-heap", MORE_PARTITIONS, FEWER_CORES),
    ),
    Culprit(
        r"CompactBuffer|aggregate\.Collect|ExternalAppendOnlyUnsafeRowArray|window\.WindowExec"
        r"|TypedImperativeAggregate",
        "hot-key",
        "The values of one key or window are held together, and did not fit.",
        ("more-heap", "less-work"),
        "Aggregate with reduceByKey rather than groupByKey, and look for a key that has most of the rows.",
    ),
    Culprit(
        r"AppendOnlyMap|collection\.ExternalSorter|PartitionedPairBuffer",
        "execution",
        "A sort or an aggregation outgrew the heap before Spark, which only estimates its size, spilled it.",
        ("more-heap", MORE_RDD_PARTITIONS._replace(reason="Gives each task less data."), FEWER_CORES),
    ),
    Culprit(
        r"Unsafe(?:External|InMemory)\w*Sorter|Shuffle(?:External|InMemory)Sorter|BytesToBytesMap|TaskMemoryManager"
        r"|HeapMemoryAllocator|joins\.\w*(?:HashedRelation|RowMap)",
        "execution",
        "The heap ran out while a sort, a join or an aggregation took memory for its partition.",
        ("more-heap", "less-work"),
    ),
    Culprit(
        r"MemoryStore\.(?:putIterator|unroll)|execution\.columnar\.",
        "cache",
        "The heap ran out while a partition was being cached.",
        ("more-heap", "less-work"),
        "Cache smaller partitions, or persist with DISK_ONLY.",
    ),
    Culprit(
        r"(?:OnHeap|Writable)ColumnVector|Vectorized(?:Parquet\w+|Column|Plain\w+)Reader",
        "file-readers",
        "A batch of rows from a columnar file did not fit. Its values may be very large.",
        ("more-heap", *SMALLER_BATCHES, FEWER_CORES),
    ),
    Culprit(
        r"WholeTextFileRecordReader|PortableDataStream|BinaryFileFormat|univocity\.",
        "large-record",
        "The heap ran out while one record, or a whole file, was read in one piece.",
        ("more-heap", FEWER_CORES, SMALLER_INPUTS),
    ),
    Culprit(
        r"apache\.arrow\.",
        "arrow-batches",
        "A batch of rows on its way to or from Python did not fit.",
        (SMALLER_ARROW_BATCHES, "more-direct", "less-work"),
        shortages=("direct",),
    ),
    Culprit(
        r"ShuffleBlockFetcherIterator|spark\.network\.|netty\.buffer\.PoolArena",
        "shuffle-segments",
        "Shuffle blocks that were being fetched did not fit the memory for network buffers.",
        ("more-direct", MORE_PARTITIONS, FETCH_TO_DISK, _IN_FLIGHT),
        words=r"FetchFailed",
        only=("executor",),
        shortages=("direct",),
    ),
    Culprit(
        r"(?!)",  # any frame says more
        "direct-buffers",
        "Direct buffers, which lie outside the heap, reached their limit. By default it is the heap's size.",
        ("more-direct", "less-work"),
        words=r"direct (?:buffer )?memory",
        only=("spark",),
        shortages=("direct",),
    ),
    Culprit(
        r"ShuffleBlockFetcherIterator",
        "shuffle-segments",
        "Shuffle blocks that were being fetched filled the heap.",
        ("more-heap", MORE_PARTITIONS, FETCH_TO_DISK),
    ),
)
