from hmtop.diagnosis.rule import Message, Rule


class Counters(Rule):
    """The job made more counters than its master allows.

    Evidence: `Too many counters`.
    """

    summary = "The job made more counters than are allowed."
    advice, messages = (
        "Use fewer, or raise mapreduce.job.counters.max or tez.counters.max.",
        (Message(r"Too many counters"),),
    )
