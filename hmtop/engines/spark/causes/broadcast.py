from hmtop.diagnosis.cures import together
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import more_heap
from hmtop.diagnosis.rule import Frame, Message, Rewrite, Rule
from hmtop.diagnosis.sizer import INDIVISIBLE
from hmtop.engines.spark import rewrites
from hmtop.engines.spark.causes.execution import REFUSED
from hmtop.engines.spark.cures import NO_BROADCAST
from hmtop.engines.spark.growth import flagged_inputs, leaked, within_tasks
from hmtop.model.readings import Readings
from hmtop.text import size

_HINT = "Remove any broadcast() hint on that table: no setting overrides one."
_JOINED = "A table that a join broadcasts, and that each JVM holds whole, is too large."


class Broadcast(Rule):
    """The driver and every executor hold a broadcast value whole. Spark refuses a table above 8 GiB.

    Evidence: `Not enough memory to build and broadcast`, or a broadcast that never finished.
    Cures: Remove any hint, set `spark.sql.autoBroadcastJoinThreshold=-1`, and raise the heap.
    """

    summary, advice, rank = "A broadcast value, which each JVM holds whole, is too large.", _HINT, 20
    cures = (together(NO_BROADCAST, more_heap(INDIVISIBLE)),)
    cues, operators = "Cannot broadcast", ("broadcast", "broadcast-join")
    messages = (
        Message(rf"(?:{REFUSED})(?=.{{0,900}}HashedRelationBroadcastMode)", "heap", _JOINED, jvm="driver"),
        Message(r"Not enough memory to build and broadcast", "heap", _JOINED, jvm="driver"),
        Message(
            r"Cannot broadcast (?:the table|more than|\d+ million)|Can ?not build (?:a )?HashedRelation"
            r"|Size of broadcasted table far exceeds estimates",
            *("limit", "A table is larger than Spark will broadcast, whatever the heap.", (NO_BROADCAST,)),
            jvm="driver",
        ),
    )
    frames = (
        Frame(
            r"BroadcastExchangeExec|joins\.\w*HashedRelation\S*\.read|BroadcastHashJoin",
            _JOINED,
            words=r"in thread \W?broadcast-exchange|BroadcastExchangeExec",
            encloses=True,
        ),
        Frame(r"TorrentBroadcast", encloses=True),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        inputs, heap = flagged_inputs(readings), readings.plan.max_heap or 0
        # A leak can die in the small broadcast that starts any stage, but not in one of a query's.
        built = inputs.kind == "driver" and "DAGScheduler" not in readings.frames
        # Among many tasks one is always reading some, so a stack that shows something else counts first.
        reading = inputs.reading_broadcast and seen.by_stack in ("", "heap-full", "user-objects")
        if (self.in_stack(readings) and (built or not leaked(readings))) or (
            reading and within_tasks(readings)
        ):
            return f"The {seen.heap_words} filled while a broadcast value was built or read."
        sending = (stage for stage in seen.work.stages if stage.results > heap / 8 > 0)
        if inputs.kind == "driver" and any(each.unfinished for stage in sending for each in stage.operators):
            return f"The {seen.heap_words} filled while the rows of a table were gathered for a broadcast."
        large = inputs.broadcast > 0.4 * heap and not readings.excess
        return f"Broadcast values take {size(inputs.broadcast)} of the {seen.heap_words}." if large else None

    def rewrite(self, seen: Evidence) -> Rewrite | None:
        joined = seen.code.operator or seen.code.candidates
        return rewrites.for_broadcast(seen) if joined else None
