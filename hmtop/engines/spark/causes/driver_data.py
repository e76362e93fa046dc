from hmtop.diagnosis.cures import Raise
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Message, Rule
from hmtop.diagnosis.shape import BRIEF, shape_of
from hmtop.engines.spark import keys
from hmtop.engines.spark.cures import MORE_RDD_PARTITIONS
from hmtop.engines.spark.growth import flagged_inputs, stage_has
from hmtop.model.readings import Readings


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

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        """Most jobs ship something small, so a slow rise is another's."""
        if flagged_inputs(readings).kind != "driver" or seen.by_stack or not stage_has(seen, "local-data"):
            return None
        shape = shape_of(readings)
        sudden = shape.kind == "rising" and shape.seconds < BRIEF
        return (
            f"{shape.amount} came at once: probably the rows that it ships to its tasks." if sudden else None
        )
