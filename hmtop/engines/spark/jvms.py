"""Spark's JVMs: how to tell them apart, and what sizes each."""

from hmtop.diagnosis.catalogue import HintWeight, JvmHint, JvmTable
from hmtop.diagnosis.evidence import JvmKind
from hmtop.engines.spark import keys
from hmtop.engines.spark.cures import FEWER_CORES, MORE_RDD_PARTITIONS, SMALLER_INPUTS, more_partitions
from hmtop.engines.spark.locate import locate
from hmtop.model.key import Key
from hmtop.text import GIB, MIB


def _side(side: str, title: str) -> JvmKind:
    options = (keys.OPTIONS[side], keys.DEFAULT_OPTIONS[side])
    return JvmKind(side, side, title, keys.MEMORY[side], None, keys.OVERHEAD[side], options, stock_heap=GIB)


EXECUTOR = _side("executor", "an executor")._replace(
    relief=(more_partitions, FEWER_CORES, MORE_RDD_PARTITIONS),
    native=(FEWER_CORES, more_partitions),
    usual=True,
)
_UNPLACED = EXECUTOR._replace(
    when=r"^(?!.*(?:executor\W{1,4}(?:with id )?\d|Lost task|CoarseGrained|yarn|container|kubernetes))",
    advice="If the master is local, the tasks run in the driver, and spark.driver.memory is what counts.",
)
DRIVER = _side("driver", "the driver")._replace(
    advice="Set the driver's memory when it is launched: in the program's own SparkConf it comes too late."
)
LOCAL = DRIVER._replace(
    name="executor",
    title="the driver, which in local mode runs the tasks too,",
    relief=(more_partitions, SMALLER_INPUTS),
    native=(more_partitions,),
    when=r"executor driver\b|\(TID \d+, localhost\)|executor ID driver|master\W{1,4}local(?![-\w])"
    r"|\blocal\[[\d*]+\]|LocalSchedulerBackend|LocalEndpoint",
    advice=f"In local mode spark.executor.memory has no effect. {DRIVER.advice}",
)
_MASTER = JvmKind(
    *("master", "master", "the application master of a job in client mode"),
    Key("spark.yarn.am.memory", "size", "512m", unit=MIB),
    overhead=Key("spark.yarn.am.memoryOverhead", "size", unit=MIB),
    options=(Key("spark.yarn.am.extraJavaOptions", "opts"),),
    when=r"ExecutorLauncher|YarnClientSchedulerBackend|yarn-client|deploy-mode client",
)
_DAEMON = JvmKind(
    *("daemon", "unknown", "one of Spark's daemons"),
    Key("SPARK_DAEMON_MEMORY", "size", "1g", unit=MIB, scope="shell"),
    when=r"spark\.deploy\.(?:history|master|worker)",
    advice="Set this in spark-env.sh, and restart the daemon.",
)
TEMPLATE = "--conf {pair}"
_EXECUTOR_POD = r"-exec-\d+(?![\d-]|\.\d)"
"""And not a jar such as hive-exec-4.0.1."""
_THREAD = r"(?:in thread|error from thread) (?:Thread)?\W{0,2}"
_CLUES = (
    JvmHint(
        *("executor", HintWeight.HEADING),
        r"(?:Lost task \d|most recent failure)(?!.{0,150}TaskResultLost| cause)|Exception in task \d"
        r"|ExecutorLostFailure|Lost executor|executor with id \d|killed by YARN for exceeding"
        r"|Container (?:marked as failed|from a bad node)"
        rf"|FetchFailed|{_THREAD}(?:Executor task launch|stdout writer for|(?:driver|executor)-heartbeater"
        rf"|Python worker)"
        r"|Executor (?:for task|exit code|\d+ exited)|_Executor_",
    ),
    JvmHint(
        *("driver", HintWeight.HEADING),
        rf"{_THREAD}(?:dag-scheduler-event|task-result-getter|broadcast-exchange|spark-listener-group|SparkListenerBus"
        r"|Driver\b|map-output-dispatcher|dispatcher-(?:CoarseGrainedScheduler|BlockManagerMaster)|SparkUI|serve.RDD"
        r"|sparkDriver|Spark Context Cleaner|stream execution thread|JobGenerator|streaming-job-executor"
        r"|serve-)|Exception while getting task result|Task serialization failed|driver container failed"
        r"|User class threw exception|spark-kubernetes-driver|driver has stopped"
        r"|fetch remote block taskresult|Python kernel is unresponsive",
    ),
    JvmHint(
        *("executor", HintWeight.BASE),
        r"Executor\$TaskRunner|scheduler\.(?:ShuffleMap|Result)?Task\.run|CoarseGrainedExecutorBackend"
        rf"|spark-kubernetes-executor|pyspark/worker\.py|from (?:the )?Python worker|{_EXECUTOR_POD}",
    ),
    JvmHint(
        *("driver", HintWeight.BASE),
        r"deploy\.SparkSubmit\b|py4j\.(?:Gateway|ClientServer)|TaskResultGetter|DriverWrapper|BroadcastExchangeExec"
        r"|yarn\.ApplicationMaster(?:\$| --class)|sparklyr\.(?:Invoke|StreamHandler)|spark\.repl\."
        r"|\w-driver (?:\d/\d|OOM)|TorrentBroadcast\S*(?:blockifyObject|writeBlocks)|daemon\.driver\."
        r"|glue\.ProcessLauncher|livy\.repl\.",
    ),
    JvmHint("master", HintWeight.BASE, r"yarn\.ExecutorLauncher"),
    JvmHint(
        "daemon", HintWeight.BASE, r"at org\.apache\.spark\.deploy\.(?:history|master\.Master|worker\.Worker)"
    ),
    JvmHint(
        *("executor", HintWeight.LIKELY),
        r"apache\.spark\.(?:shuffle|util\.collection|memory)\.|RDD\.(?:iterator|computeOrReadCheckpoint)|GeneratedIterator"
        r"|executeTask\(|TASK_WRITE_FAILED|Task failed while writing|WritingSparkTask|hudi\.io\."
        r"|for partition ?:\d|RDD\.compute\b|FileScanRDD|Vectorized\w+RecordReader|OrcColumnarBatchReader"
        r"|DataWriter\.write|streaming\.state\.|due to Netty OOM|ShuffleBlockFetcherIterator"
        r"|api\.python\.\w*PythonRunner|(?:ERROR|WARN) (?:executor\.)?Executor:",
    ),
    JvmHint(
        *("driver", HintWeight.LIKELY),
        r"An error occurred while calling|spark\.sql\.(?:classic\.)?Dataset\.|SparkPlan\.executeCollect"
        r"|InMemoryFileIndex|catalyst\.(?:trees|plans|analysis|optimizer)\.|QueryExecution\.|AdaptiveSparkPlanExec\.|spark\.SparkContext\."
        r"|apache\.spark\.(?:status|ui)\.|ERROR (?:yarn\.)?ApplicationMaster|spark\.ml\S*\.(?:fit|train)\("
        r"|SparkExecuteStatementOperation|hive\.thriftserver\.|kyuubi\.engine\.|connect\.service\.|sql\.SparkSession\."
        r"|sparklyr\.(?:Utils|Collectors)|\btoPandas\b|pandas/conversion\.py|MicroBatchExecution\.|\.getPartitions\(",
    ),
    JvmHint(
        "driver",
        HintWeight.HINT,
        r"DAGScheduler\b|in thread \W?(?:main|Thread-\d|dispatcher-event-loop)(?=.{0,3000}spark)",
    ),
)
TABLE = JvmTable(
    "spark",
    2,
    r"apache\.spark\b|\bspark\.(?:executor|driver|yarn|sql|kubernetes|master|memory)\b|pyspark|sparklyr"
    r"|AWS ?Glue|spark-(?:submit|shell|sql|class|kubernetes|defaults)(?![_\w])|in stage \d+\.\d|\[Stage \d+:"
    r"|\bpy4j|databricks|Spark(?:Context|Session|Submit|Exception|Application|Uncaught)|ExecutorLostFailure"
    r"|Lost executor|services\.glue|\b(?:TaskSetManager|YarnAllocator|Yarn(?:Cluster)?Scheduler"
    r"|HeartbeatReceiver|FileFormatWriter)\b|\bSpark_|\b(?:TaskMemoryManager|MemoryStore|DAGScheduler|BlockManager(?:Master|Info)?):|CoarseGrained|\blivy|\bGlue"
    r"|due to Netty OOM|killed by YARN for exceeding| yarn\.Client:|dispatcher-event-loop"
    r"|Executor task launch|Error Category: "
    rf"|{_EXECUTOR_POD}|\bspark\S{{0,60}}-driver\b|kill -9 %p|spark (?:driver|executor|job)"
    rf"|memory usage exceeded conf",
    (
        *(
            LOCAL,
            _UNPLACED,
            EXECUTOR,
            DRIVER._replace(usual=True),
            DRIVER._replace(name="client"),
            DRIVER._replace(name="server"),
        ),
        *(
            _MASTER,
            DRIVER._replace(name="master", title="the driver, which is the application master,"),
            _DAEMON,
        ),
    ),
    _CLUES,
    ("spark.",),
    (("", TEMPLATE),),
    r"task \d+\.\d+ in stage \d+\.\d+|Lost executor \d+",
    r"org\.(?:apache\.(?:spark|arrow|comet|gluten)|spark_?project|json4s)|py4j|com\.(?:twitter\.chill|univocity|nvidia)"
    r"|net\.razorvine|akka|breeze",
    locate=locate,
)
