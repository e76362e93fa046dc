"""Spark's own guards, and its words for failures that are not of memory."""

from hmtop.engines.knowledge import SIZE, Cure, Knob, Proof, Sign, unrelated
from hmtop.engines.remedies import refused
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
_ITS_LOG = "The reason is at the end of that executor's own log. Give that to `hmtop explain`."
_SPARK = r"spark|executor"

_HEAP = (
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
        when=rf"{_SPARK}|Container (?:marked as failed|from a bad node)",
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

_OTHERS = (
    unrelated(
        r"Could not execute broadcast in \d+ secs|Futures timed out after \[300 seconds",
        "timeout",
        "A broadcast took longer than spark.sql.broadcastTimeout.",
        "Raise that, or set spark.sql.autoBroadcastJoinThreshold to -1.",
    ),
    unrelated(
        r"Initial job has not accepted any resources",
        "no-resources",
        "No executor has started: no worker or queue has the cores and memory that one asks for.",
        "Compare spark.executor.memory and spark.executor.cores with what the cluster's page shows as free.",
        Proof.SILENT,  # it is also logged while the first executor is still starting
    ),
    unrelated(
        r"Executor decommission|worker lost|was deleted by a user or the framework",
        "node-lost",
        "Its worker or pod was taken away.",
        "See the cluster manager's events.",
    ),
    unrelated(
        r"heartbeat timed out after|with no recent heartbeats|unable to send heartbeats|RpcTimeoutException",
        "timeout",
        "It did not answer within spark.network.timeout. Long collections can do that, as can a busy"
        " network.",
        "An OutOfMemoryError in its own log, or a GC time close to its task time, would point to the heap.",
        Proof.SEQUEL,
    ),
    unrelated(
        r"Python worker exited unexpectedly",
        "unproven",
        "A Python worker died without a word. A kill for memory does that, and so does a crash in"
        " native code.",
        "On its node, `dmesg -T | grep -i 'killed process'` would prove a kill for memory, which"
        " spark.executor.memoryOverhead cures. spark.python.worker.faulthandler.enabled=true shows a crash.",
        Proof.SEQUEL,
    ),
    unrelated(
        r"FetchFailed|Missing an output location for shuffle",
        "fetch-failed",
        "Shuffle output could not be fetched, usually because the executor that wrote it had died.",
        "Find the first executor that was lost, and give the end of its log to `hmtop explain`.",
        Proof.SEQUEL,
    ),
    unrelated(
        r"ExecutorLostFailure|Lost executor \d|Remote RPC client disassociated"
        r"|Max number of executor failures",
        "unproven",
        "An executor was lost, and the text does not say why.",
        _ITS_LOG,
        Proof.SILENT,
    ),
    unrelated(
        r"Job aborted due to stage failure|SparkContext (?:was|has been) shut ?down"
        r"|Answer from Java side is empty"
        r"|on a stopped SparkContext|finished with failed status|driver has stopped unexpectedly",
        "unproven",
        "The job failed, and the text does not say why.",
        "The reason is the first error in the driver's log. Give all of that to `hmtop explain`.",
        Proof.SILENT,
    ),
)

SIGNS = (*_HEAP, *_GUARDS, *_OTHERS)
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
        "to allocate a page",
        "exited unexpectedly",
        "FetchFailedExce",
        "ExecutorLostFailure",
        "aborted due to stage",
    ),
)
