from hmtop.diagnosis.cures import Lower, Raise
from hmtop.diagnosis.rule import Message, Rule
from hmtop.engines.spark import keys
from hmtop.engines.spark.causes.execution import REFUSED
from hmtop.engines.spark.cures import FEWER_CORES, NO_BROADCAST, more_partitions
from hmtop.model.key import Key
from hmtop.text import GIB, MIB

_LARGER = Raise(keys.OFF_HEAP, "Spark adds this pool to the container that it asks for.", least=GIB)
_COMET = Raise(
    Key("spark.comet.memoryOverhead", "size", unit=MIB), "Comet's own pool, if off-heap memory is off."
)
_UNBROADCAST = Lower(
    keys.BROADCAST, NO_BROADCAST.reason, "-1", when=r"Broadcast(?:Hash|Exch)|BuildHashedRelation"
)


class OffHeapPool(Rule):
    """The off-heap pool for sorts and joins ran out. Comet, Gluten and Photon use it too.

    Evidence: `Photon ran out of memory`, or memory that is refused while that pool is on.
    Cures: Raise `spark.memory.offHeap.size`, or use more partitions or fewer cores. More heap does not help.
    """

    summary, rank = "The pool for sorts and joins outside the heap ran out. A larger heap will not help.", 10
    cures = (_UNBROADCAST, _LARGER, more_partitions, FEWER_CORES)
    cues = "Resources exhausted|MEM_CAP_EXCEEDED"
    messages = (
        Message(
            REFUSED, "direct", jvm="executor", when=r"offHeap\.enabled\W{1,4}true|CometShuffleMemoryAllocator"
        ),
        Message(
            r"Not enough spark off-heap execution memory|ThrowOnOomMemoryTarget\$OutOfMemory|MEM_CAP_EXCEEDED"
            r"|Exceeded memory (?:pool cap|allocator limit)|Photon ran out of memory"
            r"|Photon failed to reserve",
            "direct",
            jvm="executor",
        ),
        Message(
            r"Resources exhausted: (?:Failed to|Additional|Memory|Not enough)"
            r"|Failed to acquire \d+ bytes(?:, only got| where)",
            *("direct", "", (_LARGER, _COMET, more_partitions, FEWER_CORES)),
            jvm="executor",
            when="comet|spark",
        ),
    )
