import math

from hmtop.diagnosis.conclusion import is_users
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import more_heap
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.diagnosis.shape import shape_of
from hmtop.diagnosis.sizer import INDIVISIBLE
from hmtop.engines.spark.algorithms import BY_NAME
from hmtop.engines.spark.cures import FEWER_CORES
from hmtop.engines.spark.growth import SKEWED, algorithm_of, flagged_inputs, leaked, stage_has
from hmtop.engines.spark.operators import UNBOUNDED
from hmtop.model.readings import Readings


def _rose_before(seen: Evidence, readings: Readings) -> bool:
    """Whether the excess is older than the algorithm's first stage."""
    began = min((stage.t for stage in seen.work.all_stages if stage.action in BY_NAME), default=math.inf)
    return bool(readings.course) and readings.course[0].t + shape_of(readings).quiet < began


class LibraryAlgorithm(Rule):
    """MLlib and GraphX hold a model, statistics or a partition whole, outside Spark's accounting.

    Evidence: A stack in one of their algorithms, or a heap that fills in one of their stages.
    Cures: Raise the heap, or change the parameters that the diagnosis names.
    """

    summary, rank = "An algorithm of MLlib or GraphX filled the heap.", 48
    cures, operators = (more_heap(INDIVISIBLE), FEWER_CORES), ("action",)
    advice = "Its parameters decide how much it holds."
    frames = (Frame(r"^org\.apache\.spark\.(?:ml|mllib|graphx)\.(?!\w+\.\w*(?:UDT|Instrumentation))"),)

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        if seen.by_stack == self.name:
            return self.summary
        # Its stage also runs the steps that make its input, so anything that speaks for those counts first.
        aggregates = "ComplexTypedAggregateExpression" in readings.frames
        others = (
            (seen.by_stack not in ("", "heap-full", "collected-results") and not aggregates)
            or any(map(is_users, seen.frames))
            or stage_has(seen, *UNBOUNDED, "python")
            or (flagged_inputs(readings).skew or 0) >= SKEWED
            or (leaked(readings) and _rose_before(seen, readings))
        )
        return self.summary if algorithm_of(seen) and not others else None

    def describe(self, summary: str, seen: Evidence) -> str:
        return f"{summary} It holds {found.holds}." if (found := algorithm_of(seen)) else summary

    def advice_for(self, advice: str, seen: Evidence) -> str:
        return found.advice if (found := algorithm_of(seen)) else advice
