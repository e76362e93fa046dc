from hmtop.diagnosis.rule import EXIT, Message, Rule


class Preempted(Rule):
    """The scheduler took the container back for other work.

    Evidence: `Container preempted`, or exit code -102.
    """

    summary, advice = (
        "The scheduler took its container back.",
        "Run it in a queue with a larger guaranteed share.",
    )
    _WORDS = rf"(?:was|Container|Reducer|attempt) preempted|preempted by (?:the )?scheduler|{EXIT}-102\b"
    messages = (Message(rf"{_WORDS}|EXTERNAL_PREEMPTION|Preempted in order to admit"),)
    cues = " was preempted.|preempted by sch"
