from hmtop.diagnosis.causes.child_process import REFUSED
from hmtop.diagnosis.cures import Raise
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import more_room
from hmtop.diagnosis.rule import Message, Rule
from hmtop.engines.spark import counters, keys
from hmtop.engines.spark.cures import FEWER_CORES, SMALLER_ARROW_BATCHES, counted, more_partitions
from hmtop.model.diagnosis import Change
from hmtop.model.readings import Readings
from hmtop.text import MIB, size

_LIMIT = Raise(
    keys.PYSPARK, "Where this is set, it is the workers' limit on address space.", only=("executor",)
)


def _refused(seen: Evidence) -> list[Change]:
    """Only that limit is in the way, if it is known to be set."""
    limit = _LIMIT(seen)
    return limit if limit and limit[0].value else [*limit, *more_room(seen)]


class PythonWorkers(Rule):
    """Python runs outside the JVM, in a worker for each task. The workers fill the container's overhead, or
    raise MemoryError at spark.executor.pyspark.memory. The heap has no part in it."""

    summary, outside, rank = "Python ran out of memory. A larger heap will not help.", True, 20
    cures = (more_room, FEWER_CORES, SMALLER_ARROW_BATCHES, more_partitions)
    advice = (
        "Make the function hold less at once. A grouped one gets each group whole, so look for a large group."
    )
    operators = ("python",)
    messages = (
        Message(
            rf"{REFUSED}|\(crashed\) due to running out of memory|UDF_PYSPARK\w*\.(?:OOM|MEMORY_LIMIT)",
            *("physical", "", (_refused, *cures[1:])),
            when=r"spark|py4j|in stage \d",
        ),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        workers, limit = (
            readings.children or counted(seen, counters.PEAK_PYTHON_RSS),
            readings.plan.container or 0,
        )
        large = (
            workers > max((limit - (readings.plan.max_heap or 0)) / 3, 64 * MIB)
            and seen.failure == "physical"
        )
        return f"Python workers hold {size(workers)} of the {size(limit)} container." if large else None
