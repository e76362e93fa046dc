from hmtop.diagnosis.cures import Lower
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.engines.operators import keys
from hmtop.engines.spark import keys as spark
from hmtop.engines.spark.growth import flagged_inputs, leaked, stage_has
from hmtop.engines.spark.operators import LARGE_LIMIT, UNBOUNDED
from hmtop.model.readings import Readings


class TopN(Rule):
    """For ORDER BY with LIMIT, each task keeps its best rows in the heap, and cannot spill them.

    Evidence: A stack in Hive's `TopNHash`, or a limit of 100,000 or more in the plan of Spark's stage.
    Cures: Lower `hive.limit.pushdown.memory.usage` or `spark.sql.execution.topKSortFallbackThreshold`, or
    raise the heap.
    """

    summary, rank, operators = "The rows kept for ORDER BY with LIMIT did not fit.", 46, ("top",)
    cures = (Lower(spark.TOP_ROWS, "A larger limit then uses a sort, which can spill.", "100000"), MORE_HEAP)
    frames = (Frame(r"TopNHash\.", cures=(Lower(keys.HIVE_TOP_PERCENT, "Keeps fewer."), MORE_HEAP)),)

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        if not any(each.about == LARGE_LIMIT for each in seen.work.operators):
            return None
        others = (
            flagged_inputs(readings).kind == "driver"
            or seen.by_stack not in ("", "heap-full")
            or stage_has(seen, *UNBOUNDED)
            or leaked(readings)
        )
        return None if others else self.summary
