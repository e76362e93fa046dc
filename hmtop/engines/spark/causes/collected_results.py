import re

from hmtop.diagnosis.cures import Lower, Raise, change, together
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP, more_heap, resize
from hmtop.diagnosis.rule import SIZE, FailureKind, Frame, Message, Rewrite, Rule
from hmtop.diagnosis.sizer import INDIVISIBLE, NEXT_RUN, Need, projected
from hmtop.engines.spark import counters, keys, rewrites
from hmtop.engines.spark.cures import KEEP_DISTRIBUTED, NO_BROADCAST, counted, more_partitions
from hmtop.engines.spark.expected import SparkInputs
from hmtop.engines.spark.growth import algorithm_of, flagged_inputs, leaked, stage_has
from hmtop.engines.spark.operators import MEMORY_SINK, UNBOUNDED
from hmtop.jvm.arithmetic import round_up
from hmtop.model.diagnosis import Change
from hmtop.model.key import spell
from hmtop.model.readings import Readings
from hmtop.text import GIB, MIB, size

_SINK = r"streaming\.sources\.Memory(?:Sink|Stream\w*Write)"
_CALLED_BY = r"\S* (?:(?!\bat ).){0,200}at \S*"
_ONE_RESULT = "One task's result, which is held whole and then copied for the driver, filled the heap."
_PARTIAL = "Each task sends its partial result whole. Make that smaller, as with fewer keys or more error."
_STEP = 4
"""Spark stopped at the limit, so the whole may be far more."""


def _allow_more(seen: Evidence) -> list[Change]:
    """A higher limit alone would only let the results fill the heap."""
    limit = seen.limit or int(seen.settings.amount(keys.MAX_RESULT) or 0)
    wanted, was = _STEP * (limit or GIB), spell(keys.MAX_RESULT, limit) if limit else None
    reason, whole = (
        "Spark stopped at the limit, so the whole may be far more.",
        counted(seen, counters.ALL_RESULTS),
    )
    if limit and NEXT_RUN * whole > wanted:
        wanted = round_up(int(projected(limit, NEXT_RUN * whole)), MIB)
        reason = f"All of the stage's tasks would send about {size(whole)}."
    allowed = change(seen, keys.MAX_RESULT, "raise", spell(keys.MAX_RESULT, wanted), was, reason, bool(limit))
    return [
        allowed,
        *resize(seen, Need("estimated", wanted), "Results take more heap than their serialized size."),
    ]


def _follow_heap(seen: Evidence) -> list[Change]:
    limit, heap = seen.settings.amount(keys.MAX_RESULT), seen.heap or 0
    raised = Raise(keys.MAX_RESULT, "Or Spark would refuse the results instead.", least=2 * heap)
    return raised(seen) if limit and limit < 1.5 * heap and MORE_HEAP(seen) else []


def _in_memory_sink(seen: Evidence) -> bool:
    planned = (each.about == MEMORY_SINK for query in seen.work.all_queries[-3:] for each in query.plan)
    logged = isinstance(seen.inputs, SparkInputs) and seen.inputs.memory_sink
    return logged or any(planned) or seen.holds(_SINK)


def _aggregates(seen: Evidence) -> bool:
    return bool(re.search(r"(?i)^(?:tree)?(?:aggregate|reduce|fold)$|quantile", seen.code.operator or ""))


class CollectedResults(Rule):
    """`collect()`, `toPandas()`, a stream's memory sink and their like bring every row to the driver.

    Evidence: `bigger than spark.driver.maxResultSize`, `TaskResultLost`, a driver that fills during such a
    call, or a stack that serializes a task's result.
    Cures: Write the rows out instead. More `spark.driver.memory` and a higher limit buy time.
    """

    summary, advice = "Results that were brought to the driver filled its heap.", KEEP_DISTRIBUTED
    cures, rank, cues = (
        (together(more_heap(INDIVISIBLE), _follow_heap),),
        25,
        "maxResultSize (|TaskResultLost ",
    )
    operators = ("broadcast", "action")
    messages = (
        Message(
            rf"(?:bigger|larger) than (?:spark\.driver\.)?maxResultSize(?: \((?P<limit>{SIZE})\)?)?"
            rf"|exceeded maxResultSize",
            *("limit", "The results that tasks sent to the driver passed the limit that protects its heap."),
            (_allow_more, Lower(keys.BROADCAST, NO_BROADCAST.reason, "-1", when=r"broadcast.?exchange")),
            jvm="driver",
        ),
        Message(
            r"Total size of serialized results of(?!.{0,80}maxResultSize)",
            *("limit", "The results that tasks sent to the driver passed its limit.", (_allow_more,)),
            jvm="driver",
        ),
        Message(
            *(
                r"TaskResultLost",
                "heap",
                "The driver could not fetch its tasks' results, as when its heap is full.",
            ),
            proof=FailureKind.IMPLIED,
            jvm="driver",
        ),
        Message(
            r"Exception while getting task result.{0,200}?unread block data",
            "heap",
            "The driver broke off reading a task's result. Java hides an OutOfMemoryError behind this"
            " exception, and that is the usual reason.",
            proof=FailureKind.IMPLIED,
            jvm="driver",
        ),
    )
    frames = (
        Frame(
            r"TaskResultGetter|DirectTaskResult|executeCollect|executeTake|decodeUnsafeRows|collectFromPlan"
            rf"|collectToPython|collectAsArrow|collectAndServe|(?:RDD|Dataset)\S*[.$]collect|{_SINK}",
            words=(
                r"task-result-getter|TaskResultGetter|block taskresult|\.(?:collectToPython|collectAndServe)"
                r"|\.toPandas\("
            ),
            only=("driver", "master"),
        ),
        # Every task opens a stream for its result, so a full heap is often met there. Only writing counts.
        Frame(
            r"(?!)",
            _ONE_RESULT,
            (more_heap(INDIVISIBLE), more_partitions),
            words=(
                rf"UnsafeRow\.writeToStream{_CALLED_BY}execution\.SparkPlan"
                rf"|Stream\.writeObject{_CALLED_BY}(?:serializeToChunkedBuffer"
                rf"|SerializerInstance\.serialize{_CALLED_BY}Executor\$TaskRunner\.run)"
            ),
            only=("executor",),
        ),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        inputs = flagged_inputs(readings)
        if inputs.drives and self.in_stack(readings):
            return "The heap filled while the tasks' results were collected."
        if inputs.drives and _in_memory_sink(seen):
            return "A stream writes to the memory sink, which keeps every row in the driver."
        if inputs.kind != "driver" and seen.by_stack == self.name:
            others = stage_has(seen, *UNBOUNDED) or leaked(readings) or algorithm_of(seen)
            return None if others else _ONE_RESULT
        stages, little = seen.work.stages, (seen.heap or 0) / 20
        cleared = stages and all(each.tasks and each.end and each.results < little for each in stages)
        if (
            inputs.kind == "driver"
            and (readings.fatal or not cleared)
            and not algorithm_of(seen)
            and re.match(r"collect|toPandas|take|head|toLocalIterator|countBy", inputs.action)
        ):
            return f"The heap filled during {inputs.action}(), which brings results here."
        sent = counted(seen, counters.RESULTS) * (inputs.kind == "driver")
        return (
            f"One stage has sent the driver {size(sent)} of results."
            if sent > (seen.heap or 0) / 8 > 0
            else None
        )

    def advice_for(self, advice: str, seen: Evidence) -> str:
        if found := algorithm_of(seen):
            return f"Each task sends {found.holds}. {found.advice}"
        return _PARTIAL if _aggregates(seen) else advice

    def rewrite(self, seen: Evidence) -> Rewrite | None:
        if "Broadcast" in (seen.code.operator or ""):
            return rewrites.for_broadcast(seen)
        if algorithm_of(seen) or _aggregates(seen):
            return None
        if _in_memory_sink(seen):
            return rewrites.LASTING_SINK
        of_an_rdd = seen.code.query is None and any(stage.tasks for stage in seen.work.stages)
        return rewrites.SAVE_INSTEAD if of_an_rdd else rewrites.WRITE_INSTEAD
