from hmtop.diagnosis.cures import Raise, Set, either
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import FailureKind, Frame, Message, Rule
from hmtop.engines.buffers import crowding, operators_of
from hmtop.engines.operators import keys
from hmtop.engines.operators.jvms import SMALLER_MAP_JOINS
from hmtop.model.diagnosis import Change
from hmtop.model.key import Key
from hmtop.model.readings import Readings
from hmtop.text import size


def _shuffle_instead(seen: Evidence) -> list[Change]:
    """Pig's replicated join has no such setting."""
    if seen.readings and seen.engine == "mapreduce" and not operators_of(seen.readings).listed:
        return []
    unjoined = Set(keys.HIVE_JOIN, "Joins by shuffling instead, which needs no table in memory.", "false")
    return either(unjoined, SMALLER_MAP_JOINS)(seen)


_PIG_LIMIT = Key("pig.join.replicated.max.bytes", "int", "1000000000", unit=1)


class MapJoin(Rule):
    """Every task holds the small side of a map join whole. Under MapReduce, a table that fills the heap is
    called `setup-data`.

    Evidence: `MapJoinMemoryExhaustion`, or a stack that loads the table.
    Cures: Set `hive.auto.convert.join=false`, refresh the statistics, or raise the heap.
    """

    summary = "The small side of a map join, which is held in memory whole, is too large."
    cures, rank, cues = (_shuffle_instead, MORE_HEAP), 20, "failed with exit status: 3"
    advice = (
        "Stale statistics make a large table look small: run ANALYZE TABLE. In Pig, drop USING 'replicated'."
    )
    messages = (
        Message(
            r"MapJoinMemoryExhaustion|Hash table loading exceeded memory limits"
            r"|Map local work exhausted memory|Hash Table cannot grow any more"
            r"|Attempting to expand the hash table to|Hash table cannot be reloaded",
            "limit",
        ),
        Message(
            r"return code 3 from \S*MapredLocalTask|Execution failed with exit status: 3\b",
            "limit",
            proof=FailureKind.IMPLIED,
            jvm="client",
        ),
        Message(
            r"Replicated input files size: (?P<need>\d+) exceeds",
            *("limit", "The small side of a replicated join is larger than Pig allows."),
            (Raise(_PIG_LIMIT, "Lifts the guard. Every task then needs the heap for it.", to_need=True),),
        ),
    )
    frames = (
        Frame(
            r"HashTableLoader|MapJoin\w*(?:TableContainer|HashTable|HashMap|Store)|BytesBytesMultiHashMap|loadHashTable"
            r"|HashTableSinkOperator|HybridHashTableContainer|persistence\.HashMapWrapper|MapJoinOperator\.completeInit",
            words=r"launch local task to process map join|MapredLocalTask|Async Initialization failed",
            certain=True,
        ),
    )

    def name_for(self, seen: Evidence) -> str:
        return "setup-data" if seen.engine == "mapreduce" and seen.failure != "limit" else self.name

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        name, rows = crowding(seen, readings)
        made = f", made from {size(rows)} of rows," if rows else ""
        sentence = f"The table of a map join or replicated join{made} does not fit the {seen.heap_words}."
        return sentence if name == self.name else None
