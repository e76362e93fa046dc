from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Message, Rule


class HeapTooSmall(Rule):
    """Spark keeps 300 MiB of a heap for itself, and does not start in less than 450 MiB."""

    summary, cures = "Spark does not start in a heap of less than 450M.", (MORE_HEAP,)
    messages = (
        Message(r"System memory (?P<heap>\d+) must be at least", "limit", jvm="driver"),
        Message(r"Executor memory (?P<heap>\d+) must be at least", "limit", jvm="executor"),
    )
