from hmtop.diagnosis.cures import less_work
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import EXIT, FailureKind, Message, Rule
from hmtop.jvm import errors

_THRASHING = "The heap was so full that the JVM did little but collect."
_UNSAID = "The JVM ran out of memory. The text does not say of which kind, and it is nearly always the heap."


class HeapFull(Rule):
    """The heap ran out, and nothing shows what filled it.

    Evidence: `Java heap space`, `GC overhead limit`, or Spark's exit code 52.
    Cures: Raise the heap, or give each task less work.
    """

    summary, cures, general = "The heap was full.", (MORE_HEAP, less_work), True
    recordable = blames_running_operator = True
    cues = "OutOfMemoryError|exited with code 52|Exit status: 52|exit code 52(JVM|Dumping heap to"
    messages = (
        Message(errors.FULL, "heap", vague=True),
        Message(r"GC overhead limit", "heap", _THRASHING, vague=True),
        Message(
            r"OutOfMemoryError(?<![a-z]OutOfMemoryError)(?![\w=])|OutOfMemory(?<![a-z]OutOfMemory)(?:Exception)?\b"
            r"|Halting due to Out Of Memory|Dumping heap to \S+\.hprof|OUT_OF_MEMORY_ERROR"
            r"|OnOutOfMemoryError=.{0,40}# Executing /bin/sh|Out of memory due to hash maps"
            r"|(?:Exception|Error): (?:\w+ ){0,4}ran out of (?:heap )?memory",
            *("heap", _UNSAID),
            proof=FailureKind.IMPLIED,
            vague=True,
        ),
        Message(
            rf"{EXIT}52\b",
            *("heap", "Spark exits with 52 after an OutOfMemoryError, which is nearly always of the heap."),
            proof=FailureKind.IMPLIED,
            when=r"spark|executor|Container (?:marked as failed|from a bad node|exited)",
            vague=True,
        ),
        Message(
            r"Driver is up but is not responsive|DRIVER_(?:NOT_RESPONDING|UNRESPONSIVE)",
            *("heap", _THRASHING),
            proof=FailureKind.IMPLIED,
            jvm="spark driver",
        ),
    )
