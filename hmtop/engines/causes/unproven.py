from hmtop.diagnosis.cures import either, together
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP, more_room
from hmtop.diagnosis.rule import EXIT, WHOLE_LOG, FailureKind, Message, Rule
from hmtop.engines.spark.cures import FEWER_CORES, SMALLER_ARROW_BATCHES
from hmtop.engines.spark.kills import SIGKILL
from hmtop.model.diagnosis import Change

_DMESG = (
    "On its node `dmesg -T | grep -i 'killed process'` would prove a kill for memory, as OOMKilled does for a"
    " pod."
)
_ITS_LOG = "The reason is at the end of that JVM's own log. Give that to `hmtop explain`."


def _if_memory(seen: Evidence) -> list[Change]:
    """Spark's executors kill themselves on an OutOfMemoryError: with SIGTERM on YARN, and on EMR with
    SIGKILL."""
    return (
        either(together(more_room, MORE_HEAP), FEWER_CORES)(seen)
        if seen.engine == "spark" and seen.holds("spark|executor")
        else []
    )


class Unproven(Rule):
    """It died, and nothing proves a lack of memory.

    Evidence: Exit code 137 or 143 alone, `ExecutorLostFailure`, or `Python worker exited unexpectedly`.
    Cures: Read that JVM's own log. Under Spark, where memory is the usual reason, raise the overhead and the
    heap.
    """

    summary, rank = "It failed, and the text does not say why.", 95
    may_be_memory = True
    advice = f"The reason is in the log of the JVM that failed first. {WHOLE_LOG}"
    cues = "Exit code is 137|Exit code is 143|zero exit code |RECEIVED SIGNAL"
    messages = (
        Message(
            r"Python worker exited unexpectedly",
            summary=(
                "A Python worker died without a word. A kill for memory does that, and so does a crash in"
                " native code."
            ),
            cures=(more_room, FEWER_CORES, SMALLER_ARROW_BATCHES),
            advice=f"{_DMESG} spark.python.worker.faulthandler.enabled=true shows a crash.",
            proof=FailureKind.SEQUEL,
            jvm="spark executor",
        ),
        Message(
            SIGKILL,
            summary="It was ended by SIGKILL (exit 137). The kernel does that for memory, and EMR after an"
            " OutOfMemoryError, but so do YARN and people.",
            cures=(_if_memory,),
            advice=_DMESG,
            proof=FailureKind.SEQUEL,
        ),
        Message(
            rf"{EXIT}(?:143|-105)\b|RECEIVED SIGNAL (?:15: SIG)?TERM|Container killed (?:on request"
            rf"|by the Appl)",
            summary="It was told to stop (SIGTERM, exit 143). Tasks that succeed end so, and so do Spark's"
            " executors on YARN after an OutOfMemoryError.",
            cures=(_if_memory,),
            advice=_ITS_LOG,
            proof=FailureKind.SILENT,
        ),
        Message(
            r"Remote RPC client disassociated|Max number of executor failures",
            *(
                "none",
                "An executor was lost, and the text does not say why.",
                (_if_memory,),
                _ITS_LOG,
                FailureKind.SILENT,
            ),
            jvm="spark executor",
        ),
        Message(
            r"cancelled because SparkContext was shut ?down|Answer from Java side is empty"
            r"|driver has stopped unexpectedly",
            summary=(
                "The driver ended in the middle of a job. It does that after an OutOfMemoryError, and when it"
                " is stopped."
            ),
            cures=(MORE_HEAP,),
            advice=_ITS_LOG,
            proof=FailureKind.SEQUEL,
            jvm="spark driver",
        ),
        Message(
            r"ExecutorLostFailure|Lost executor \d|Job aborted due to stage failure|SparkContext (?:was"
            r"|has been) shut ?down|on a stopped SparkContext|finished with failed status|Status : FAILED"
            r"|failed with state (?:FAILED|KILLED)|Job failed as tasks failed|Streaming Command Failed"
            r"|Job failed!|Job not successful|Vertex failed, |DAG did not succeed"
            r"|TezSession has already shutdown|FAILED: Execution Error"
            r"|return code -?\d+ from (?:org\.apache)"  # grouped, or most log lines would look like its cue
            rf"|ERROR (?:1066|2997|2244|2017):|{EXIT}-?[1-9]\d{{0,3}}\b|Exception from container-launch"
            rf"|failed \d+ times due to",
            proof=FailureKind.SILENT,
            vague=True,
        ),
    )
