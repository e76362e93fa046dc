"""Spark's JVMs: how to tell them apart, and what sizes each."""

from hmtop.engines.knowledge import Clue, Cure, Knob, Victim, Weight

MORE_PARTITIONS = Cure(
    Knob("spark.sql.shuffle.partitions", "count", "200"),
    "raise",
    "Gives each task less data after a shuffle, unless one key has most of it.",
    factor=4,
)
MORE_RDD_PARTITIONS = Cure(
    Knob("spark.default.parallelism", "count"),
    "raise",
    "The same for RDDs, as repartition() does.",
    factor=4,
)
SMALLER_INPUTS = Cure(
    Knob("spark.sql.files.maxPartitionBytes", "bytes", "134217728"),
    "lower",
    "Gives each task that reads files less of them.",
    factor=4,
)
FEWER_CORES = Cure(
    Knob("spark.executor.cores", "count", flags=("--executor-cores", "--cores")),
    "lower",
    "The tasks that run at once share one executor's memory.",
    only=("executor",),
)
NO_BROADCAST = Cure(
    Knob("spark.sql.autoBroadcastJoinThreshold", "bytes"),
    "lower",
    "Joins by shuffling instead. Remove any broadcast() hint too.",
    "-1",
)
FETCH_TO_DISK = Cure(
    Knob(
        "spark.network.maxRemoteBlockSizeFetchToMem", "size", "200m", ("spark.maxRemoteBlockSizeFetchToMem",)
    ),
    "lower",
    "Larger shuffle blocks are then fetched to disk.",
    factor=4,
)

EXECUTOR_MEMORY = Knob("spark.executor.memory", "size", "1g", flags=("--executor-memory", "Executor memory"))
_DRIVER_MEMORY = Knob("spark.driver.memory", "size", "1g", flags=("--driver-memory",))
_IF_LOCAL = Cure(
    _DRIVER_MEMORY,
    "raise",
    "If the master is local, the tasks run in the driver, and only this counts.",
    when=r"^(?!.*(?:executor (?:with id )?\d|Lost task|CoarseGrained|yarn|container|kubernetes))",
)
_RELIEF = (_IF_LOCAL, MORE_PARTITIONS, FEWER_CORES, MORE_RDD_PARTITIONS)
_DRIVER = Victim(
    "driver",
    "driver",
    "the driver",
    _DRIVER_MEMORY,
    overhead=Knob("spark.driver.memoryOverhead", "size", older=("spark.yarn.driver.memoryOverhead",)),
    options=Knob("spark.driver.extraJavaOptions", "options", flags=("--driver-java-options",)),
    advice="Set the driver's memory when it is launched: in the program's own SparkConf it comes too late.",
)
_LOCAL = (
    r"executor driver\b|\(TID \d+, localhost\)|executor ID driver|master\W{1,4}local(?![-\w])"
    r"|\blocal\[[\d*]+\]"
    r"|LocalSchedulerBackend|LocalEndpoint"
)

VICTIMS = (
    _DRIVER._replace(
        name="executor",
        title="the driver, which in local mode runs the tasks too,",
        relief=(MORE_PARTITIONS, SMALLER_INPUTS),
        when=_LOCAL,
        advice=f"In local mode spark.executor.memory has no effect. {_DRIVER.advice}",
    ),
    Victim(
        "executor",
        "executor",
        "an executor",
        EXECUTOR_MEMORY,
        overhead=Knob("spark.executor.memoryOverhead", "size", older=("spark.yarn.executor.memoryOverhead",)),
        options=Knob("spark.executor.extraJavaOptions", "options"),
        relief=_RELIEF,
        native=(FEWER_CORES, MORE_PARTITIONS),
        usual=True,
    ),
    _DRIVER._replace(usual=True),
    *(_DRIVER._replace(name=name) for name in ("client", "server")),
    Victim(
        "master",
        "master",
        "the application master of a job in client mode",
        Knob("spark.yarn.am.memory", "size", "512m"),
        overhead=Knob("spark.yarn.am.memoryOverhead", "size"),
        options=Knob("spark.yarn.am.extraJavaOptions", "options"),
        when=r"ExecutorLauncher|YarnClientSchedulerBackend|yarn-client|deploy-mode client",
    ),
    _DRIVER._replace(name="master", title="the driver, which is the application master,", advice=""),
    Victim(
        "daemon",
        "unknown",
        "one of Spark's daemons",
        Knob("SPARK_DAEMON_MEMORY", "size", "1g", scope="shell"),
        when=r"spark\.deploy\.(?:history|master|worker)",
        advice="Set this in spark-env.sh, and restart the daemon.",
    ),
)

_DRIVER_THREADS = (
    r"dag-scheduler-event|task-result-getter|broadcast-exchange|spark-listener-group|SparkListenerBus|Driver\b"
    r"|map-output-dispatcher|dispatcher-CoarseGrainedScheduler|dispatcher-BlockManagerMaster|SparkUI|serve.RDD"
    r"|sparkDriver|Spark Context Cleaner|stream execution thread|JobGenerator|streaming-job-executor"
    r"|serve-DataFrame"
)
_EXECUTOR_THREADS = (
    r"Executor task launch|stdout writer for|(?:driver|executor)-heartbeater|Python worker monitor"
)
EXECUTOR_POD = r"-exec-\d+(?![\d-]|\.\d)"
"""And not a jar such as hive-exec-4.0.1."""
_THREAD = r"(?:in thread|error from thread) (?:Thread)?\W{0,2}"

CLUES = (
    Clue(
        r"Lost task \d|Exception in task \d|ExecutorLostFailure|Lost executor|executor with id \d"
        r"|most recent failure"
        r"|killed by YARN for exceeding|Container (?:marked as failed|from a bad node)|FetchFailed"
        rf"|{_THREAD}(?:{_EXECUTOR_THREADS})",
        "executor",
        Weight.HEADING,
    ),
    Clue(
        rf"{_THREAD}(?:{_DRIVER_THREADS})|Exception while getting task result|Task serialization failed"
        r"|driver container failed|User class threw exception|spark-kubernetes-driver|driver has stopped",
        "driver",
        Weight.HEADING,
    ),
    Clue(
        r"Executor\$TaskRunner|scheduler\.(?:ShuffleMap|Result)?Task\.run|CoarseGrainedExecutorBackend"
        r"|spark-kubernetes-executor|pyspark/worker\.py"
        rf"|{EXECUTOR_POD}",
        "executor",
        Weight.BASE,
    ),
    Clue(
        r"deploy\.SparkSubmit\b|py4j\.(?:Gateway|ClientServer)|TaskResultGetter|DriverWrapper|BroadcastExchangeExec"
        r"|yarn\.ApplicationMaster(?:\$| --class)|sparklyr\.(?:Invoke|StreamHandler)|spark\.repl\."
        r"|\w-driver (?:\d/\d|OOM)",
        "driver",
        Weight.BASE,
    ),
    Clue(r"yarn\.ExecutorLauncher", "master", Weight.BASE),
    Clue(r"at org\.apache\.spark\.deploy\.(?:history|master\.Master|worker\.Worker)", "daemon", Weight.BASE),
    Clue(
        r"apache\.spark\.(?:shuffle|util\.collection|memory)\.|RDD\.(?:iterator|computeOrReadCheckpoint)|GeneratedIterator"
        r"|RDD\.compute\b|FileScanRDD|Vectorized\w+RecordReader|OrcColumnarBatchReader|DataWriter\.write"
        r"|ShuffleBlockFetcherIterator|api\.python\.\w*PythonRunner|(?:ERROR|WARN) (?:executor\.)?Executor:",
        "executor",
        Weight.LIKELY,
    ),
    Clue(
        r"An error occurred while calling|spark\.sql\.Dataset\.|SparkPlan\.executeCollect"
        r"|catalyst\.(?:trees|plans|analysis|optimizer)\.|QueryExecution\.|AdaptiveSparkPlanExec\."
        r"|spark\.SparkContext\.|apache\.spark\.(?:status|ui)\.|ERROR (?:yarn\.)?ApplicationMaster"
        r"|InMemoryFileIndex"
        r"|spark\.ml\S*\.(?:fit|train)\(|sparklyr\.(?:Utils|Collectors)",
        "driver",
        Weight.LIKELY,
    ),
    Clue(
        r"DAGScheduler\b|in thread \W?(?:main|Thread-\d|dispatcher-event-loop)(?=.{0,3000}spark)",
        "driver",
        Weight.HINT,
    ),
)
