import math

from hmtop.diagnosis.cures import Lower, Set, back_to_default, together
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import more_heap
from hmtop.diagnosis.rule import Frame, Rewrite, Rule
from hmtop.diagnosis.shape import shape_of
from hmtop.diagnosis.sizer import INDIVISIBLE
from hmtop.engines.buffers import in_own_code, plan_of
from hmtop.engines.operators import keys
from hmtop.engines.spark import counters, rewrites
from hmtop.engines.spark import keys as spark
from hmtop.engines.spark.cures import FEWER_CORES
from hmtop.engines.spark.growth import SKEWED, flagged_inputs, leaked, within_tasks
from hmtop.engines.spark.operators import GROUPED_PYTHON, role_of, roles_in
from hmtop.engines.tez.footprint import VertexInputs
from hmtop.model.diagnosis import Change
from hmtop.model.readings import Readings
from hmtop.text import count, duration

_PERCENTILE = r"UDAFPercentile(?:Cont|Disc)?[.$]"
_SPILL_ROWS = back_to_default(keys.HIVE_CACHED_ROWS, "A key's further rows then go to disk.")


def _split_joins(seen: Evidence) -> list[Change]:
    off = seen.settings.value(spark.ADAPTIVE) == "false"
    return (
        Set(spark.ADAPTIVE, "Spark then splits the skewed partitions of a join.", "true")(seen) if off else []
    )


class HotKey(Rule):
    """The rows of one key or window are held together, so more partitions cannot split them.

    Evidence: One task reads far more than the others, or dies while it gathers a group.
    Cures: Filter or salt the key, or aggregate instead of collecting. More heap buys time.
    """

    summary, in_code = "The values of one key or window are held together, and did not fit.", True
    cures = (together(more_heap(INDIVISIBLE), _split_joins, _SPILL_ROWS), FEWER_CORES)
    advice = (
        "Look for a key, such as null, that has most of the rows. Filter or salt it, or aggregate its values"
        " instead of collecting them. More partitions cannot split one key."
    )
    recordable = True
    operators = ("group", "window", "hash-join", "merge-join")
    frames = (
        Frame(
            r"CompactBuffer|groupByKey|ExternalIterator|CoGroupedRDD|aggregate\.Collect|UnsafeRowArray|window\.WindowExec"
            r"|TypedImperativeAggregate|ObjectAggregationIterator\.next",
            only=("spark",),
        ),
        Frame(
            r"GenericUDAF(?:MkCollection|Collect)|RowContainer|PTFPartition|PTFGroupBatches|WindowingTableFunction"
        ),
        Frame(
            _PERCENTILE,
            "An exact percentile keeps every distinct value of its group, and they did not fit.",
            advice="Use percentile_approx(), whose size is fixed. More reducers cannot split one group.",
            words=_PERCENTILE,
        ),
        Frame(
            r"pig\.data\.(?:\w*Bag\b|BinInterSedes\.readBag)|pig\.builtin\.BagTo",
            "A bag, which holds the rows of one key, grew faster than Pig could spill it.",
            (more_heap(INDIVISIBLE), Lower(keys.PIG_BAG_PERCENT, "Spills bags sooner.")),
        ),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        inputs = plan_of(readings).inputs
        if seen.engine == "spark":
            return (when := self._in_spark(seen, readings)) and f"The {seen.heap_words} filled {when}."
        grouped = readings.plan.phase == "reduce"
        if isinstance(inputs, VertexInputs):
            grouped = any(grant.port == "merged_input" for grant in inputs.grants)
            if self.in_stack(readings) or (inputs.hive and grouped and not in_own_code(readings)):
                return (
                    f"The values of one key probably filled the {seen.heap_words}: a list, a window or a"
                    f" join's rows."
                )
        shape = shape_of(readings)
        if not grouped or shape.kind in ("unseen", "as-predicted", "level") or seen.by_stack == "setup-data":
            return None
        apart = _apart(readings, shape.quiet, seen.engine == "tez")
        return apart and f"{shape.amount} built up, and {apart}: probably the values of one key."

    def rewrite(self, seen: Evidence) -> Rewrite | None:
        by_setting = seen.engine != "spark" or (seen.code.operator == "SortMergeJoin" and _split_joins(seen))
        return None if by_setting else rewrites.for_hot_key(seen)

    def _in_spark(self, seen: Evidence, readings: Readings) -> str | None:
        inputs, told = flagged_inputs(readings), flagged_inputs(readings).counters
        if inputs.kind == "driver":
            return None
        if (skew := inputs.skew or told.get(counters.SKEW, 0)) >= SKEWED and not leaked(readings):
            return f"in a stage where one task reads {skew} times the median"
        if seen.by_stack == self.name and not leaked(readings):
            return "while the values of one key were gathered"
        gathering = {role_of(each) for each in seen.work.operators} & {"group", "window"}
        if any(GROUPED_PYTHON.search(each.name) for each in seen.work.operators):
            gathering.add("python")
        if seen.frames:
            gathering &= {role.name for role in roles_in(seen.frames)}
        if gathering and not leaked(readings) and seen.by_stack != "user-objects":
            return "in a stage that gathers the values of each key"
        if told.get(counters.LONE_FAILURE):
            return "in one partition of a shuffle, and in no other of its stage"
        alone = (
            inputs.skew == 0
            and (inputs.running or 0) < 3
            and seen.by_stack != "cache"
            and "Unsafe" not in readings.frames
        )
        return "while one task read its partition of a shuffle" if alone and within_tasks(readings) else None


def _apart(readings: Readings, quiet: float, by_size: bool) -> str | None:
    """What sets this reducer apart from the job's others, or from its own past."""
    others = [peer for peer in readings.peers if by_size or peer.phase == "reduce"]
    fine = [
        peer for peer in others if peer.fine and (not by_size or 1.5 * peer.fetched <= readings.own.fetched)
    ]
    if fine and 2 * len(fine) >= len(others):
        ratio = readings.own.fetched / (max(peer.fetched for peer in fine) or math.inf)
        more = f", and it fetched {ratio:.1f} times their data" * (ratio >= 1.5)
        return f"{count(len(fine), 'other task')} of its kind held none{more}"
    times = [row.t - readings.course[0].t for row in readings.course]
    late = not by_size and quiet >= max(0.3 * times[-1], *times[:5])  # a few readings at least
    return f"none in the first {duration(quiet)}" if late else None
