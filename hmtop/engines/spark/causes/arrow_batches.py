from hmtop.diagnosis.cures import less_work
from hmtop.diagnosis.resizing import MORE_DIRECT, more_room
from hmtop.diagnosis.rule import Frame, Message, Rule
from hmtop.engines.spark.cures import SMALLER_ARROW_BATCHES


class ArrowBatches(Rule):
    """A batch of rows on its way to or from Python did not fit.

    Evidence: `OversizedAllocationException`, or a stack in Arrow.
    Cures: Lower `spark.sql.execution.arrow.maxRecordsPerBatch`, or raise the overhead.
    """

    summary, rank = "A batch of rows on its way to or from Python did not fit.", 30
    cures, cues = (SMALLER_ARROW_BATCHES, MORE_DIRECT, less_work), "OversizedAllocation"
    _WORDS = r"OversizedAllocationException|arrow\.memory\.OutOfMemoryException"
    operators = ("python",)
    messages = (Message(_WORDS, "direct", cures=(SMALLER_ARROW_BATCHES, more_room, less_work)),)
    frames = (Frame(r"apache\.arrow\.", shortages=("direct",)),)
