"""Spark's words for failures that are often taken for a lack of memory."""

from hmtop.engines.knowledge import Proof, unrelated

_ITS_LOG = "The reason is at the end of that executor's own log. Give that to `hmtop explain`."

SIGNS = (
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
