from hmtop.diagnosis.cures import less_work
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Rule
from hmtop.model.readings import Readings


class MasterHeap(Rule):
    """The application master keeps every task and split, under Tez as under MapReduce.

    Evidence: Its heap fills, or is too small for the job's tasks.
    Cures: Raise its heap, or use fewer tasks.
    """

    summary, cures, rank = (
        "The application master's heap is too small for its DAGs.",
        (MORE_HEAP, less_work),
        5,
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        return self.summary if seen.jvm.role == "master" else None
