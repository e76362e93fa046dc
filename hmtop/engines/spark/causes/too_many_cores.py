from hmtop.diagnosis.cures import together
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Rule
from hmtop.engines.spark import counters
from hmtop.engines.spark.cures import fewer_cores, more_partitions
from hmtop.engines.spark.growth import flagged_inputs, within_tasks
from hmtop.model.diagnosis import Change
from hmtop.model.readings import Readings
from hmtop.text import size


def _fewer_at_once(seen: Evidence) -> list[Change]:
    return fewer_cores(3)(seen) or MORE_HEAP(seen)


class TooManyCores(Rule):
    """The tasks that run at once need more than the heap that they share.

    Evidence: Three or more running tasks filled it together.
    Cures: Lower `spark.executor.cores` and use more partitions, or raise the heap.
    """

    summary = "The tasks that run at once need more than the heap that they share."
    cures, rank = (together(_fewer_at_once, more_partitions), MORE_HEAP), 55

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        inputs, heap = flagged_inputs(readings), readings.plan.max_heap or 0
        running = inputs.running or inputs.counters.get(counters.CONCURRENT, 0)
        if inputs.kind == "driver" or running < 3 or not within_tasks(readings):
            return None
        return (
            f"{running} tasks filled the {size(heap)} heap together, which leaves each"
            f" {size(heap / running)}."
        )
