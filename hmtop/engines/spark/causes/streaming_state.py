from hmtop.diagnosis.cures import Set
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP, resize
from hmtop.diagnosis.rule import Frame, Rewrite, Rule
from hmtop.diagnosis.shape import shape_of
from hmtop.diagnosis.sizer import Need
from hmtop.engines.spark.expected import SparkInputs, state_of
from hmtop.engines.spark.growth import flagged_inputs, within_tasks
from hmtop.engines.spark.rewrites import for_state
from hmtop.model.diagnosis import Change
from hmtop.model.key import Key
from hmtop.model.readings import Readings
from hmtop.text import size

_ROCKSDB = Set(
    Key("spark.sql.streaming.stateStore.providerClass", "name"),
    "Keeps the state on local disk, with a cache outside the heap. It needs Spark 3.2 and a new checkpoint.",
    "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider",
)
_MANY_BATCHES = 30
"""Seconds, where no task is long."""
_STARTS = ("start", "toTable")


def _more_heap(seen: Evidence) -> list[Change]:
    if (state := state_of(seen.inputs)) and state.growing and seen.heap:
        return resize(
            seen, Need("exceeded", max(seen.heap, state.size)), "The state then has longer to grow."
        )
    return MORE_HEAP(seen)


class StreamingState(Rule):
    """A streaming query keeps a row for each key until a watermark or a timeout drops it.

    Evidence: State that does not level off in the query's progress, or a stack in the state store.
    Cures: Add or shorten the watermark, or use the RocksDB store. More heap buys time.
    """

    summary, rank, operators = "A streaming query's state filled the heap.", 15, ("state",)
    cures = (_more_heap, _ROCKSDB)
    advice = (
        "A shorter watermark or timeout keeps less of it, and the RocksDB store keeps it outside the heap."
    )
    frames = (
        Frame(r"HDFSBackedStateStore|SymmetricHashJoinStateManager", only=("executor",), encloses=True),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        if state := state_of(seen.inputs):
            held = f"{state.rows:,} rows and {size(state.size)} of the {seen.heap_words}"
            if state.growing:
                return f"A streaming query's state grows without bound. It has reached {held}."
            died = readings.alerts.keys() & {"out-of-memory", "heap-exhaustion", "gc-thrash"}
            large = died and state.allowance > (readings.plan.max_heap or 0) / 2
            return f"A streaming query's state takes {held}." if large else None
        # With no progress events: a stream that shuffles keeps state, and little else outlasts its batches.
        streams = any(stage.action in _STARTS for stage in seen.work.all_stages)
        inputs = seen.inputs
        stateful = isinstance(inputs, SparkInputs) and (inputs.keeps_state or (streams and inputs.shuffled))
        told = any(stage.query is not None for stage in seen.work.all_stages)
        if (
            stateful
            and not told
            and (shape := shape_of(readings)).kind == "rising"
            and (
                not within_tasks(readings)
                or (shape.seconds > _MANY_BATCHES and not flagged_inputs(readings).since)
            )
        ):
            return f"{shape.amount} built up from batch to batch of a stream: probably its query's state."
        return None

    def rewrite(self, seen: Evidence) -> Rewrite | None:
        state = state_of(seen.inputs)
        bounded = state and state.drops and not state.growing
        return None if bounded else for_state(seen, bool(state and state.watermark))
