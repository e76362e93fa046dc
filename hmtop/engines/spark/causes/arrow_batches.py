from hmtop.diagnosis.cures import less_work
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_DIRECT, more_room
from hmtop.diagnosis.rule import Frame, Message, Rewrite, Rule
from hmtop.engines.spark import rewrites
from hmtop.engines.spark.cures import SMALLER_ARROW_BATCHES
from hmtop.engines.spark.operators import GROUPED_PYTHON
from hmtop.model.diagnosis import Change


def _grouped(seen: Evidence) -> bool:
    return bool(GROUPED_PYTHON.search(seen.code.operator or ""))


def _smaller_batches(seen: Evidence) -> list[Change]:
    return [] if _grouped(seen) else SMALLER_ARROW_BATCHES(seen)


class ArrowBatches(Rule):
    """A batch of rows on its way to or from Python did not fit.

    Evidence: `OversizedAllocationException`, or a stack in Arrow.
    Cures: Lower `spark.sql.execution.arrow.maxRecordsPerBatch`, or raise `MaxDirectMemorySize` and the
    overhead. Split a large group, which is sent whole.
    """

    summary, rank = "A batch of rows on its way to or from Python did not fit.", 30
    cures, cues = (_smaller_batches, MORE_DIRECT, less_work), "OversizedAllocation"
    operators = ("python",)
    messages = (
        Message(r"OversizedAllocationException", "direct", cures=(_smaller_batches, more_room, less_work)),
        Message(r"arrow\.memory\.OutOfMemoryException", "direct"),
    )
    frames = (Frame(r"apache\.arrow\.", shortages=("direct",)),)

    def rewrite(self, seen: Evidence) -> Rewrite | None:
        return rewrites.for_hot_key(seen) if _grouped(seen) else None
