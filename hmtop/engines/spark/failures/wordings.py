"""Spark's own words for a lack of memory, and its guards."""

from hmtop.engines.knowledge import SIZE, Cure, Knob, Proof, Sign, Tactic
from hmtop.engines.remedies import refused
from hmtop.engines.spark.failures import lookalikes
from hmtop.engines.spark.failures.allocations import KEEP_DISTRIBUTED, SMALLER_ARROW_BATCHES, SMALLER_BATCHES
from hmtop.engines.spark.failures.jvms import (
    FETCH_TO_DISK,
    MORE_PARTITIONS,
    MORE_RDD_PARTITIONS,
    NO_BROADCAST,
    SMALLER_INPUTS,
)

_RESULT_SIZE = Knob("spark.driver.maxResultSize", "size", "1g")
_MESSAGE_SIZE = Knob("spark.rpc.message.maxSize", "mb", "128", ("spark.akka.frameSize",), most="2047")
_KRYO_BUFFER = Knob(
    "spark.kryoserializer.buffer.max", "size", "64m", ("spark.kryoserializer.buffer.max.mb",), most="2047m"
)
_SPARK = r"spark|executor"

_OFF_HEAP_POOL: tuple[Cure | Tactic, ...] = (
    Cure(
        Knob("spark.memory.offHeap.size", "size"),
        "raise",
        "Spark adds this pool to the container that it asks for.",
    ),
    "less-work",
)
_HEAP = (
    Sign(
        r"Not enough spark off-heap execution memory",
        "direct",
        "off-heap",
        "Spark's own pool outside the heap ran out. A larger heap will not help.",
        _OFF_HEAP_POOL,
        victim="executor",
    ),
    Sign(
        r"Unable to acquire \d+ bytes of memory|UNABLE_TO_ACQUIRE_MEMORY"
        r"|not enough memory (?:to (?:grow pointer|build hash)|for aggregation)"
        r"|No enough memory for aggregation"
        r"|(?:Could not|Can't) acquire \d+ bytes (?:of )?memory"
        r"|SparkOutOfMemoryError(?!: error while calling spill)",
        "heap",
        "execution",
        "A task could not get its share of the heap for a sort, a join or an aggregation, even by spilling.",
        ("more-heap", "less-work"),
        victim="executor",
        advice="A coalesce() before the write leaves few tasks for all the work. Use repartition().",
    ),
    Sign(
        r"Not enough memory to build and broadcast",
        "heap",
        "broadcast",
        "A table that a join broadcasts, and that the driver builds whole, does not fit its heap.",
        (NO_BROADCAST, "more-heap"),
        victim="driver",
    ),
    Sign(
        r"Cannot reserve additional contiguous bytes",
        "heap",
        "file-readers",
        "A batch of rows from a columnar file did not fit. Its values may be very large.",
        (*SMALLER_BATCHES, "more-heap"),
        victim="executor",
    ),
    Sign(
        r"(?:exit ?(?:code|status)|exited with code)(?: is)?\W{0,3}52\b",
        "heap",
        "",
        "Spark exits with 52 after an OutOfMemoryError. It is nearly always the heap that is full.",
        proof=Proof.IMPLIED,
        when=rf"{_SPARK}|Container (?:marked as failed|from a bad node|exited)",
    ),
    Sign(
        r"Failed to allocate a page \(\d+ bytes\), try again",
        "heap",
        "execution",
        "The heap had no room for a page that Spark thought it could give to a task.",
        proof=Proof.IMPLIED,
        victim="executor",
    ),
    Sign(
        r"Driver is up but is not responsive, likely due to GC",
        "heap",
        "",
        "The heap was so full that the JVM did little but collect.",
        proof=Proof.IMPLIED,
        victim="driver",
    ),
    Sign(
        r"retries due to Netty OOM",
        "direct",
        "off-heap",
        "Netty's buffers, which lie outside the heap, reached the limit on direct memory.",
        victim="executor",
    ),
)

_GUARDS = (
    Sign(
        r"(?:bigger|larger) than (?:spark\.driver\.)?maxResultSize|exceeded maxResultSize"
        r"|Total size of serialized results of",
        "limit",
        "collected-results",
        "The results that tasks sent to the driver passed the limit that protects its heap.",
        (
            Cure(
                _RESULT_SIZE, "raise", "Spark stopped at the limit, so the whole may be far more.", factor=4
            ),
            "more-heap",
            NO_BROADCAST._replace(when=r"broadcast.?exchange"),
        ),
        victim="driver",
        advice=KEEP_DISTRIBUTED,
    ),
    Sign(
        r"(?:was (?P<need>\d+) bytes,? )?which exceeds (?:max allowed: )?spark\.(?:rpc\.message\.maxSize"
        r"|akka\.frameSize)"
        r"|Serialized task \S+ was \d+ bytes(?!, which exceeds max allowed: spark)",
        "limit",
        "driver-data",
        "A task, with the data that it carries from the driver, is larger than one message may be.",
        (Cure(_MESSAGE_SIZE, "raise", "Lets the task through.", to="need"), MORE_RDD_PARTITIONS),
        victim="driver",
        advice="Broadcast large values, or let the executors read them from storage.",
    ),
    Sign(
        r"Buffer overflow\. Available: \d+, required: (?P<need>\d+)"
        r"|Kryo serialization failed: Buffer overflow"
        r"|KRYO_BUFFER_OVERFLOW",
        "limit",
        "large-record",
        "One object is larger than Kryo's buffer may grow.",
        (Cure(_KRYO_BUFFER, "raise", "The buffer grows only as far as it is needed.", factor=8, to="need"),),
        when=r"spark|kryo",
    ),
    Sign(
        r"Cannot broadcast (?:the table|more than|\d+ million)|Can ?not build (?:a )?HashedRelation",
        "limit",
        "broadcast",
        "A table is larger than Spark will broadcast, whatever the heap.",
        (NO_BROADCAST,),
        victim="driver",
    ),
    Sign(
        r"Size exceeds Integer\.MAX_VALUE|Too large frame: \d{9,11}\b"
        r"|Adjusted frame length exceeds 2147483647: \d{9,11}\b",
        "limit",
        "huge-block",
        "One partition or shuffle block is larger than 2G, the most that fits a buffer.",
        (MORE_PARTITIONS, MORE_RDD_PARTITIONS, FETCH_TO_DISK._replace(when="frame")),
        victim="executor",
        advice="If more partitions do not help, one key has most of the rows.",
    ),
    Sign(
        r"Cannot grow BufferHolder|Cannot allocate a page with more than|exceeding the (?:array"
        r"|map) size limit"
        r"|Can't make capacity bigger than|NegativeArraySizeException(?=.{0,120}BufferHolder\.grow)",
        "limit",
        "huge-array",
        "One row, or one task's table, is larger than Spark can hold in one piece, whatever the heap.",
        (MORE_PARTITIONS, SMALLER_INPUTS),
        victim="executor",
        advice="Look for a collect_list() or a like aggregate over a very large group.",
    ),
    Sign(
        r"OversizedAllocationException|arrow\.memory\.OutOfMemoryException",
        "direct",
        "arrow-batches",
        "A batch of rows on its way to or from Python did not fit.",
        (SMALLER_ARROW_BATCHES, "more-container", "less-work"),
    ),
    *(
        Sign(
            rf"{name} memory (?P<heap>\d+) must be at least",
            "limit",
            "heap-too-small",
            "Spark keeps 300M of a heap for itself, and does not start in less than 450M.",
            ("more-heap",),
            victim=victim,
        )
        for name, victim in (("System", "driver"), ("Executor", "executor"))
    ),
    *(
        refused(
            rf"Required {name} memory \((?P<heap_mb>\d+).{{0,160}}?above the max threshold(?: \("
            rf"(?P<limit>{SIZE}))?",
            victim,
        )
        for name, victim in (("executor", "executor"), ("AM", "master"))
    ),
)

SIGNS = (*_HEAP, *_GUARDS, *lookalikes.SIGNS)
CUES = (
    *(
        "Unable to acquire ",
        "to build and broadcast",
        "additional contig",
        "exited with code 52",
        "Exit status: 52",
    ),
    *("exit code 52(JVM", "due to Netty OOM", "maxResultSize (", "exceeds max allowed", "Buffer overflow."),
    *("Cannot broadcast", "exceeds Integer.", "Too large frame", "grow BufferHolder", "a page with more"),
    *(
        "OversizedAllocation",
        "must be at least",
        "above the max thr",
        "execute broadcast",
        "has not accepted",
    ),
    *(
        "heartbeat timed",
        "Executor decommission",
        "likely due to GC",
        "spark off-heap ex",
        "to allocate a page",
        "exited unexpectedly",
        "FetchFailedExce",
        "ExecutorLostFailure",
        "aborted due to stage",
    ),
)
