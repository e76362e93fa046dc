from hmtop.diagnosis.cures import Raise
from hmtop.diagnosis.rule import FailureKind, Message, Rule
from hmtop.engines.spark.cures import NO_BROADCAST
from hmtop.model.key import Key

_STALLED = "A nearly full heap can cause that too: a GC time close to its running time would show it."


class Timeout(Rule):
    """Something did not answer in time. A JVM that only collects garbage can cause that.

    Evidence: `heartbeat timed out after` or `Timed out after 600 secs`.
    Cures: Check its GC time, raise the timeout, or turn a slow broadcast off.
    """

    summary, advice = "It did not answer in time.", _STALLED
    cues = "failed to report status|Timed out after"
    messages = (
        Message(
            r"Attempt failed because it appears to make no progress|Session timed out, lastDAG"
            r"|TASK_HEARTBEAT_ERROR|Container container_\w+ timed out|AttemptID:attempt(?:_\d+){6} Timed out",
            advice=f"See tez.task.timeout-ms and tez.am.progress.stuck.interval-ms. {_STALLED}",
            jvm="tez ",
        ),
        Message(
            r"Timed out after \d+ secs|failed to report status for \d+ seconds",
            summary="It reported no progress within mapreduce.task.timeout, so it was killed.",
            advice=f"Report progress from the slow step, or raise mapreduce.task.timeout. {_STALLED}",
        ),
        Message(
            r"Could not execute broadcast in \d+ secs|Futures timed out after \[300 seconds",
            summary="A broadcast took longer than spark.sql.broadcastTimeout.",
            cures=(
                NO_BROADCAST,
                Raise(Key("spark.sql.broadcastTimeout", "int", "300"), "Waits longer.", factor=4),
            ),
            jvm="spark ",
        ),
        Message(
            r"heartbeat timed out after|with no recent heartbeats|unable to send heartbeats"
            r"|RpcTimeoutException",
            summary="It did not answer within spark.network.timeout.",
            proof=FailureKind.SEQUEL,
            jvm="spark ",
        ),
        Message(r"Heartbeat of \w+ with id \S+ timed out|Checkpoint expired before completing", jvm="flink "),
    )
