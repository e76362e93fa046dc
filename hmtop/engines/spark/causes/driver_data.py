from hmtop.diagnosis.cures import Raise
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Message, Rule
from hmtop.engines.spark import keys
from hmtop.engines.spark.cures import MORE_RDD_PARTITIONS


class DriverData(Rule):
    """Data that the driver ships in a closure or through `parallelize()` is too large.

    Evidence: `which exceeds max allowed: spark.rpc.message.maxSize`, or a stack that serializes tasks.
    Cures: Broadcast it, let the executors read it from storage, or raise that limit or the driver's heap.
    """

    summary, cures = "Data that the driver ships to its tasks is too large.", (MORE_HEAP,)
    advice, cues = (
        "Broadcast large values, or let the executors read them from storage.",
        "exceeds max allowed",
    )
    messages = (
        Message(
            r"(?:was (?P<need>\d+) bytes,? )?which exceeds (?:max allowed: )?spark\.(?:rpc\.message\.maxSize"
            r"|akka\.frameSize)|Serialized task \S+ was \d+ bytes(?!, which exceeds max allowed: spark)",
            *(
                "limit",
                "A task, with the data that it carries from the driver, is larger than one message may be.",
            ),
            (Raise(keys.MESSAGE_SIZE, "Lets the task through.", to_need=True), MORE_RDD_PARTITIONS),
            jvm="driver",
        ),
    )
    _FRAMES = (
        r"ClosureCleaner|ParallelCollectionPartition|PythonRDD\S*\.readRDDFrom|submitMissingTasks"
        r"|resourceOffer"
    )
    frames = (Frame(_FRAMES, only=("driver", "master")),)
