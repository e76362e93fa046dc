from hmtop.diagnosis.rule import Message, Rule


class LogLimit(Rule):
    """The NodeManager ends a container whose logs pass its limit."""

    summary, advice = "It wrote more to its log than the node allows.", "Log less."
    messages = (Message(r"is logging beyond the container"),)
