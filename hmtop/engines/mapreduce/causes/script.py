from hmtop.diagnosis.rule import WHOLE_LOG, Message, Rule


class Script(Rule):
    """A streaming job's script ended with an error of its own.

    Evidence: `subprocess failed with code 1`.
    Cures: Read its message in the task's stderr.
    """

    summary, advice = (
        "The streaming script ended with an error.",
        f"Its message is in the task's stderr. {WHOLE_LOG}",
    )
    messages, cues = (Message(r"subprocess (?:failed|exited) with code (?!137|143)\d+"),), "subprocess failed"
