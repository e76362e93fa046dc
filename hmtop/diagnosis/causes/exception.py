from hmtop.diagnosis.rule import WHOLE_LOG, FailureKind, Message, Rule


class Thrown(Rule):
    """Something other than memory ended it.

    Evidence: An exception, with nothing about memory in the text.
    Cures: Find the first error, which may be in another JVM's log.
    """

    summary = "It failed with an exception, and nothing in the text is about memory."
    advice = f"If this is only the last of several errors, the first may be elsewhere. {WHOLE_LOG}"
    _WORDS = (
        r"\b(?:[a-z]\w{0,40}\.){2,12}\w{1,60}(?:Exception|Error)\b(?![.$(])|Could not find or load main class"
        r"|\b(?:Type|Value|Key|Index|Name|Import|ModuleNotFound|Attribute|Syntax|OS)Error:"
    )
    messages, cues = (Message(_WORDS, proof=FailureKind.THROWN),), "Caused by: java."
