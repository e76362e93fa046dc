from hmtop.diagnosis.cures import Lower, Set
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.engines.buffers import in_own_code, operators_of
from hmtop.engines.operators import keys
from hmtop.model.diagnosis import Change
from hmtop.model.readings import Readings


def _flush_sooner(seen: Evidence) -> list[Change]:
    """A vectorized group-by ignores the share of the heap."""
    vectorized = seen.holds(r"VectorGroupBy|VectorAggregation") or (
        seen.readings and operators_of(seen.readings).vector_tables
    )
    return Lower(
        keys.HIVE_VECTOR_ENTRIES if vectorized else keys.HIVE_HASH_PERCENT, "Flushes the table sooner."
    )(seen)


class HashAggregation(Rule):
    """Hive or Pig misjudged its table of partial aggregates, as it does for lists and sets.

    Evidence: A stack in that table, or a full heap in a task that has one.
    Cures: Set `hive.map.aggr=false`, flush the table sooner, or raise the heap.
    """

    summary, rank = "The table of partial aggregates grew past what was estimated for it.", 45
    advice = "If one group is too large even for a reducer, as in an exact percentile, change the aggregate."
    cures = (
        Set(keys.HIVE_AGGREGATE, "Leaves all aggregation to the reducers.", "false"),
        _flush_sooner,
        MORE_HEAP,
    )
    frames = (
        Frame(
            r"GroupByOperator(?:\.(?:processHashAggr|newAggregations)|\$ProcessingModeHash)|KeyWrapper\w*\.(?:copy|dupl)"
            r"|VectorAggregationBufferBatch",
            words=r"hash maps used in map-side aggregation",
            encloses=True,
        ),
        Frame(
            r"POPartialAgg\.",
            cures=(Set(keys.PIG_AGGREGATE, "Leaves it to the combiner.", "false"), MORE_HEAP),
        ),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        # A table that is flushed in time stays under the line, so one that kills the task was misjudged.
        full = readings.alerts.keys() & {"out-of-memory", "heap-exhaustion", "gc-thrash"}
        grouped = (
            seen.by_stack == "hot-key"
            and readings.last_plan.prediction
            and readings.last_plan.prediction.buffers.get("shuffle-segments")
        )
        misjudged = (
            seen.engine == "tez"
            and operators_of(readings).aggregates
            and full
            and not (grouped or in_own_code(readings))
            and not operators_of(readings).windows  # each holds a whole partition, and has no flush
        )
        sentence = f"Hash aggregation probably filled the {seen.heap_words}: it misjudges lists and sets."
        return (
            sentence
            if misjudged or (self.in_stack(readings) and seen.by_stack in (self.name, "hot-key"))
            else None
        )
