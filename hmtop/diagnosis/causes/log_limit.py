from hmtop.diagnosis.rule import Message, Rule


class LogLimit(Rule):
    """YARN ended a container whose logs passed its limit.

    Evidence: `is logging beyond the container`.
    """

    summary, advice = "It wrote more to its log than the node allows.", "Log less."
    messages = (Message(r"is logging beyond the container"),)
