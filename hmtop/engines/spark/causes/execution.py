from hmtop.diagnosis.cures import less_work, together
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import FailureKind, Frame, Message, Rewrite, Rule
from hmtop.engines.spark import rewrites
from hmtop.engines.spark.cures import FEWER_CORES, MORE_RDD_PARTITIONS, more_partitions

REFUSED = (
    r"Unable to acquire (?:\d+ bytes of|execution) memory|UNABLE_TO_ACQUIRE_MEMORY"
    r"|No enough memory for aggregation|not? enough memory (?:to (?:grow pointer|build (?:the )?hash)"
    r"|for aggregation)|(?:Could not|Can't) acquire \d+ bytes (?:of )?memory"
)


class Execution(Rule):
    """A sort, a join or an aggregation could not get its share of the heap, even by spilling.

    Evidence: `SparkOutOfMemoryError`, or a stack in a sorter or a hash map.
    Cures: Raise `spark.executor.memory` and `spark.sql.shuffle.partitions`, or use fewer cores.
    """

    summary = (
        "A task could not get its share of the heap for a sort, a join or an aggregation, even by spilling."
    )
    cures, cues = (together(MORE_HEAP, more_partitions), less_work), "Unable to acquire "
    blames_running_operator = True
    advice = "A coalesce() before the write leaves few tasks for all the work. Use repartition()."
    messages = (
        Message(REFUSED, "heap", jvm="executor", vague=True),
        Message(
            r"SparkOutOfMemoryError(?!: error while calling spill.{0,200}(?:No space left|Disk quota))"
            r"|Failed to allocate a page \(\d+ bytes\), try again",
            "heap",
            proof=FailureKind.IMPLIED,
            jvm="executor",
            vague=True,
        ),
    )
    frames = (
        Frame(
            r"AppendOnlyMap|collection\.ExternalSorter\.|PartitionedPairBuffer",
            "A sort or an aggregation outgrew the heap before Spark, which only estimates its size, spilled"
            " it.",
            (MORE_HEAP, MORE_RDD_PARTITIONS, FEWER_CORES),
        ),
        Frame(
            r"Unsafe(?:External|InMemory)\w*Sorter|Shuffle(?:External|InMemory)Sorter|BytesToBytesMap|TaskMemoryManager"
            r"|HeapMemoryAllocator|joins\.\w*(?:HashedRelation|RowMap)",
            "The heap ran out while a sort, a join or an aggregation took memory for its partition.",
        ),
    )

    def rewrite(self, seen: Evidence) -> Rewrite | None:
        hashed = "ShuffledHashJoin" in (seen.code.operator or "")
        return rewrites.filled(rewrites.SORT_TO_JOIN, seen) if hashed else None
