import re

from hmtop.diagnosis import sizer
from hmtop.diagnosis.cures import Lower
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.from_run import FAILED
from hmtop.diagnosis.resizing import resize
from hmtop.diagnosis.rule import Rule
from hmtop.diagnosis.sizer import BUFFER_SHARE, Need
from hmtop.engines.buffers import one_spill
from hmtop.engines.mapreduce import keys as mapreduce
from hmtop.engines.spark import counters
from hmtop.engines.spark import keys as spark
from hmtop.engines.spark.expected import SparkInputs
from hmtop.engines.spark.sizes import RESERVED
from hmtop.engines.tez import keys as tez
from hmtop.jvm.flags import numbers
from hmtop.jvm.layout import FIXED_GENERATIONS
from hmtop.model.diagnosis import Change
from hmtop.model.views import TaskSummary
from hmtop.text import GIB, MIB, size

_STOCK_BUFFER, _SMALLEST_SPARK = 100 * MIB, 640 * MIB
_POLL = (
    f"To measure its peak, add the flags that `hmtop plugin` prints, or --conf {spark.POLLING.name}=100ms."
)


def _peak(task: TaskSummary) -> int:
    return max(
        task.peaks.heap,
        task.max_heap_used or 0,
        task.inputs.counters.get(counters.MAX_HEAP_USED, 0) if task.inputs else 0,
    )


def _polled(seen: Evidence) -> bool:
    """Spark's own readings of heap used are a peak only if it takes them each second or faster."""
    interval = re.fullmatch(r"0*([1-9]\d{0,3}) ?(ms|s)?", (seen.settings.value(spark.POLLING) or "").lower())
    return bool(interval and int(interval[1]) * (1000 if interval[2] == "s" else 1) <= 1000)


def doubt_of(seen: Evidence) -> str:
    """Why the readings do not bound the peak of a whole run that succeeded."""
    ended = [task.run_ended["succeeded"] for task in seen.run if "succeeded" in task.run_ended]
    if not all(ended) or any(task.view.ending in FAILED for task in seen.run):
        return "the run did not end well, lost an executor, or is only partly in its log"
    logged = [
        task for task in seen.tasks if task.view.source in ("event-log", None) and seen.engine == "spark"
    ]
    if logged and not _polled(seen):
        return "an event log reads the heap only every 10 s, and misses what lies between"
    sampled = {task.view.jvm for task in seen.run if task.peaks.whole}  # in a reused JVM the peaks carry over
    if not all(_peak(task) if task in logged else task.view.jvm in sampled for task in seen.tasks):
        return "some of its JVMs were not read from start to end"
    done = [task.view.attempt for task in seen.tasks if task.view.ending == "done"]
    if seen.engine == "mapreduce":
        expected = seen.settings.amount(mapreduce.MAPS if seen.jvm.name == "map" else mapreduce.REDUCES)
        return "" if expected and len(done) >= expected else "not all of its tasks were seen to succeed"
    if not ended or (seen.engine == "tez" and len(done) < len(seen.tasks)):
        return "nothing shows that the run succeeded"
    expected = max(task.run_ended.get("executors", 0) for task in seen.run) or seen.settings.amount(
        spark.INSTANCES
    )
    return (
        "some of its executors ran on other nodes"
        if len(seen.tasks) < (expected or 0) and seen.jvm.role != "driver"
        else ""
    )


def _obstacle(seen: Evidence) -> str:
    """Why Spark's executors should stay as they are, whatever their heaps held."""
    each = [task.inputs for task in seen.tasks if isinstance(task.inputs, SparkInputs)]
    if any(inputs.turned_away or inputs.spills or inputs.counters.get(counters.SPILLED) for inputs in each):
        return (
            "Its tasks already spill, or its cache does not fit. That is safe, but a smaller heap would be"
            " slower."
        )
    workers = max(
        max(task.peaks.children for task in seen.tasks),
        *(i.counters.get(counters.PEAK_PYTHON_RSS, 0) for i in each),
        0,
    )
    scripted = any(inputs.counters.get(counters.PYTHON_STAGES) for inputs in each)
    if each and ((scripted and not workers) or (workers > 16 * MIB and not seen.jvm.overhead)):
        return (
            "Python workers ran beside its heap, and may need the room that the heap leaves unused, so it"
            " stays."
        )
    return ""


def _least_heap(seen: Evidence, buffer: int) -> float:
    """What the engine needs, so as to start and to be no slower."""
    flags = numbers(flag for task in seen.tasks if task.inputs for flag in task.inputs.flags)
    if seen.engine != "spark":
        shuffled = max(
            task.inputs.counters.get("REDUCE_SHUFFLE_BYTES", GIB) if task.inputs else 0 for task in seen.tasks
        )
        fetching = (
            seen.engine == "tez" or seen.jvm.name == "reduce"
        )  # a smaller share means more merges on disk
        return max(min(4 * shuffled, seen.jvm.stock_heap) * fetching, buffer / BUFFER_SHARE, 256 * MIB)
    managed, slots = 0, int(seen.settings.amount(spark.CORES) or 1)
    for task in seen.tasks:
        told, stored = (
            (task.inputs.counters, task.inputs.peak_storage)
            if isinstance(task.inputs, SparkInputs)
            else ({}, 0)
        )
        execution = max(
            told.get(counters.PEAK_EXECUTION, 0),
            told.get(counters.TASK_EXECUTION, 0) % counters.UNKNOWN * slots,
        )
        managed = max(managed, max(stored, told.get(counters.PEAK_STORAGE, 0)) + execution, task.peaks.live)
    unified = RESERVED + sizer.NEXT_RUN * managed / (seen.settings.amount(spark.FRACTION) or 0.6)
    return max(unified * 9 / 8, _SMALLEST_SPARK, flags.get("InitialHeapSize", 0), 2 * flags.get("NewSize", 0))


def _shrink(seen: Evidence) -> list[Change]:
    if (
        doubt_of(seen)
        or _obstacle(seen)
        or not (seen.heap and seen.jvm.heap and seen.jvm.heap.scope == "job")
    ):
        return []
    key = tez.SORT_MB if seen.engine == "tez" else mapreduce.SORT_MB
    buffer = int(seen.settings.amount(key) or 0) * (seen.jvm.name in ("map", "task"))
    enough = max(one_spill(seen) or buffer, _STOCK_BUFFER)
    freed = (
        buffer - enough
        if enough < 0.6 * buffer and all(task.peaks.live >= buffer for task in seen.tasks)
        else 0
    )
    live = max(task.peaks.live if task.peaks.whole else _peak(task) for task in seen.tasks) - freed
    fixed = seen.tasks[0].view.collector in (*FIXED_GENERATIONS, None)
    peak = (max(map(_peak, seen.tasks)) - freed) * (sizer.FIXED_OLD if fixed else sizer.NEXT_RUN)
    told = [task.inputs.counters for task in seen.tasks if task.inputs]
    children = max(
        *(task.peaks.children for task in seen.tasks),
        *(each.get(counters.PEAK_PYTHON_RSS, 0) for each in told),
    )
    outside = max(task.peaks.outside for task in seen.tasks)
    room = max(sizer.CHILDREN * children + sizer.LEAST_ROOM * bool(children), _virtual_room(seen))
    need = Need("bounded", live, outside, max(peak, _least_heap(seen, buffer - freed)), room)
    changes = resize(
        seen, need, f"No more than {size(max(map(_peak, seen.tasks)))} of its heap was ever in use."
    )
    smaller = Lower(key, f"The largest map's output fits in {size(enough)}.", str(enough // MIB))
    return [*changes, *smaller(seen)] if freed else changes


def _virtual_room(seen: Evidence) -> float:
    """Where YARN may check the address space, which is mostly not the heap's, a small container fails it."""
    reserved = max(task.peaks.virtual for task in seen.tasks)
    limit = (prediction := seen.tasks[0].prediction) and prediction.virtual_limit
    if not (limit and seen.container and 0 < reserved <= limit):
        return 0
    return (reserved - (seen.heap or 0)) * 1.05 * seen.container / limit


class Oversized(Rule):
    """A run that succeeded used far less than it was given. Smaller sizes are printed only if the readings
    bound the peak of every JVM over that whole run. With less, there is an estimate in words."""

    summary, cures = "It has far more memory than it uses.", (_shrink,)

    def from_run(self, seen: Evidence) -> str | None:
        peak, doubt, obstacle = max(map(_peak, seen.tasks)), doubt_of(seen), _obstacle(seen)
        given = f"{seen.jvm.title.capitalize()} has {size(seen.heap)} of heap"
        if _shrink(seen):
            return f"{given}, and used {size(peak)} at most."
        if not (seen.heap and 2 * peak <= seen.heap and (doubt or obstacle)):
            return None
        given += f", and was seen to use {size(peak)}" * bool(peak)
        if obstacle:
            return f"{given}. {obstacle}"
        measure = _POLL if seen.engine == "spark" else sizer.MEASURE
        return f"{given}. It may need far less, but no smaller size is safe to give: {doubt}. {measure}"
