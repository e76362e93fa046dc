from hmtop.diagnosis import sizer
from hmtop.diagnosis.cures import Lower
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import resize
from hmtop.diagnosis.rule import Rule
from hmtop.diagnosis.sizer import BUFFER_SHARE, Need
from hmtop.engines.bounds import doubt_of
from hmtop.engines.buffers import one_spill
from hmtop.engines.mapreduce import keys as mapreduce
from hmtop.engines.spark import counters
from hmtop.engines.spark import keys as spark
from hmtop.engines.spark.expected import state_of
from hmtop.engines.spark.sizes import RESERVED
from hmtop.engines.tez import keys as tez
from hmtop.jvm.flags import numbers
from hmtop.jvm.layout import FIXED_GENERATIONS
from hmtop.model.diagnosis import Change
from hmtop.model.runs import Demand
from hmtop.text import GIB, MIB, size

_STOCK_BUFFER, _SMALLEST_SPARK = 100 * MIB, 640 * MIB
_POLL = f"To measure its peak, add the flags of `hmtop plugin`, or --conf {spark.POLLING.name}=100ms."
_SPILLS = "Its tasks spill, or its cache does not fit. That is safe, but a smaller heap would be slower."
_STATE = "A streaming query's state had not levelled off, and the next run starts with it, so it stays."
_PYTHON = "Python workers ran beside its heap, and may need the room that it leaves unused, so it stays."


def _most(seen: Evidence, name: str) -> int:
    """Of a counter, or of a field of Spark's inputs."""
    inputs = (task.inputs for task in seen.tasks if task.inputs)
    return max((each.counters.get(name) or getattr(each, name, 0) for each in inputs), default=0)


def _peak(seen: Evidence) -> int:
    sampled = max(max(task.peaks.heap, task.max_heap_used or 0) for task in seen.tasks)
    return max(sampled, _most(seen, counters.MAX_HEAP_USED))


def _children(seen: Evidence) -> int:
    return max(_most(seen, counters.PEAK_PYTHON_RSS), *(task.peaks.children for task in seen.tasks))


def _obstacle(seen: Evidence) -> str:
    """Why Spark's executors should stay as they are, whatever their heaps held."""
    if any(_most(seen, name) for name in ("turned_away", "spills", counters.SPILLED)):
        return _SPILLS
    states = (state_of(task.inputs) for task in seen.tasks)
    if any(state and not state.level for state in states):
        return _STATE
    unmeasured = _most(seen, counters.PYTHON_STAGES) and not _children(seen)
    unbounded = seen.engine == "spark" and _children(seen) > 16 * MIB and not seen.jvm.overhead
    return _PYTHON if unmeasured or unbounded else ""


def _managed(seen: Evidence) -> int:
    """What Spark stored and executed in."""
    tasks = _most(seen, counters.TASK_EXECUTION) % counters.UNKNOWN * (seen.settings.amount(spark.CORES) or 1)
    stored = max(_most(seen, "peak_storage"), _most(seen, counters.PEAK_STORAGE))
    return int(stored + max(_most(seen, counters.PEAK_EXECUTION), tasks))


def _least_heap(seen: Evidence, buffer: int, live: int) -> float:
    """What the engine needs, so as to start and to be no slower."""
    if seen.engine != "spark":
        # With a smaller share for segments, a reducer merges more on disk.
        fetched = (_most(seen, "REDUCE_SHUFFLE_BYTES") or GIB) * (seen.jvm.name != "map")
        return max(min(4 * fetched, seen.jvm.stock_heap), buffer / BUFFER_SHARE, 256 * MIB)
    flags = numbers(flag for task in seen.tasks if task.inputs for flag in task.inputs.flags)
    options = " ".join(seen.settings.values.get(key.name, "") for key in seen.jvm.options)
    if seen.settings.value(spark.MASTER) == "k8s" and "InitialHeapSize" not in numbers(options.split()):
        flags.pop("InitialHeapSize", 0)  # a pod's entry script makes it the executor's memory
    managed = max(_managed(seen), live)
    unified = RESERVED + sizer.NEXT_RUN * managed / (seen.settings.amount(spark.FRACTION) or 0.6)
    return max(unified * 9 / 8, _SMALLEST_SPARK, flags.get("InitialHeapSize", 0), 2 * flags.get("NewSize", 0))


def _room(seen: Evidence) -> float:
    """What must stay beside the heap."""
    children = sizer.CHILDREN * _children(seen) + sizer.LEAST_ROOM * bool(_children(seen))
    return max(children, _virtual_room(seen))


def _sort_buffer(seen: Evidence) -> int:
    key = tez.SORT_MB if seen.engine == "tez" else mapreduce.SORT_MB
    return int(seen.settings.amount(key) or 0) if seen.jvm.name in ("map", "task") else 0


def _fixed(seen: Evidence) -> bool:
    return seen.tasks[0].view.collector in (*FIXED_GENERATIONS, None)


def demand_of(seen: Evidence) -> Demand:
    """The same figures, to be weighed with those of the job's other runs."""
    peaks, obstacle, room = [task.peaks for task in seen.tasks], _obstacle(seen), _room(seen)
    collected = [task.peaks.live for task in seen.tasks if task.view.source not in ("event-log", None)]
    live = max(collected, default=0)
    # Only the plugin tells of all that Spark took. Without it, any live byte may be Spark's.
    exact = all(task.view.source == "plugin" for task in seen.tasks)
    least = _least_heap(seen, _sort_buffer(seen), live * (not exact))
    if obstacle == _PYTHON and _children(seen):  # the heap is all that is reserved, so it keeps their room
        least, obstacle = max(least, sizer.FIXED_OLD * _peak(seen)) + room, ""
    return Demand(
        _peak(seen),
        live,
        _managed(seen),
        max(task.max_rss or 0 for task in seen.tasks),
        max(each.outside for each in peaks),
        int(max(least, sizer.NEXT_RUN * _most(seen, counters.PEAK_DIRECT))),  # the heap's size limits those
        int(room),
        _fixed(seen),
        obstacle,
        doubt_of(seen),
    )


def _shrink(seen: Evidence) -> list[Change]:
    settable = seen.heap and seen.jvm.heap and seen.jvm.heap.scope == "job"
    if not settable or doubt_of(seen) or _obstacle(seen):
        return []
    peaks, key = [task.peaks for task in seen.tasks], mapreduce.SORT_MB
    buffer = _sort_buffer(seen)
    enough = max(one_spill(seen) or buffer, _STOCK_BUFFER)
    freed = (buffer - enough) * (enough < 0.6 * buffer and all(each.live >= buffer for each in peaks))
    live = max(each.live for each in peaks)
    least = (_peak(seen) - freed) * (sizer.FIXED_OLD if _fixed(seen) else sizer.NEXT_RUN)
    need = Need(
        "bounded",
        (live if all(each.whole for each in peaks) else _peak(seen)) - freed,
        max(each.outside for each in peaks),
        max(least, _least_heap(seen, buffer - freed, live)),
        _room(seen),
    )
    changes = resize(seen, need, f"No more than {size(_peak(seen))} of its heap was ever in use.")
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
    """A run that succeeded used far less than it was given.

    Evidence: Its peak is well under its heap.
    Cures: Lower the heap and container. Flags are printed only if the readings bound the whole run's peak.
    """

    summary, cures = "It has far more memory than it uses.", (_shrink,)

    def from_run(self, seen: Evidence) -> str | None:
        peak, doubt, obstacle = _peak(seen), doubt_of(seen), _obstacle(seen)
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
