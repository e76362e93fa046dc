from hmtop.diagnosis.rule import Message, Rule


class Counters(Rule):
    """A job may make only so many counters, since the master holds them all."""

    summary = "The job made more counters than are allowed."
    advice, messages = (
        "Use fewer, or raise mapreduce.job.counters.max or tez.counters.max.",
        (Message(r"Too many counters"),),
    )
