from hmtop.diagnosis.rule import FailureKind, Message, Rule


class FetchFailed(Rule):
    """Earlier tasks' output could not be fetched, usually because its executor or node had died.

    Evidence: `FetchFailed` or `Too many fetch failures`.
    Cures: Give the log of the first JVM that was lost to `hmtop explain`.
    """

    summary = "Shuffle output could not be fetched, usually because its executor or its node had died."
    advice = "Find the first executor or node that was lost, and give the end of its log to `hmtop explain`."
    cues = "Too many fetch-|Too many fetch |FetchFailedExce"
    messages = (
        Message(
            r"FetchFailed|Missing an output location for shuffle", proof=FailureKind.SEQUEL, jvm="spark "
        ),
        Message(
            r"Too many fetch.failures|Exceeded MAX_FAILED_UNIQUE_FETCHES"
            r"|failed due to output (?:read )?errors?|OUTPUT_LOST",
            proof=FailureKind.SEQUEL,
        ),
    )
