from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Message, Rule


class HeapTooSmall(Rule):
    """Spark does not start in a heap of less than 450 MiB.

    Evidence: `System memory 259522560 must be at least`.
    Cures: Raise `spark.driver.memory` or `spark.executor.memory`.
    """

    summary, cures = "Spark does not start in a heap of less than 450M.", (MORE_HEAP,)
    messages = (
        Message(r"System memory (?P<heap>\d+) must be at least", "limit", jvm="driver"),
        Message(r"Executor memory (?P<heap>\d+) must be at least", "limit", jvm="executor"),
    )
