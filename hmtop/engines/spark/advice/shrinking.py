"""A smaller heap for executors that ran well in a larger one."""

from collections.abc import Sequence

from hmtop.engines.spark import counters, keys
from hmtop.engines.spark.advice.proposal import Proposal, rounded
from hmtop.engines.spark.expected import SparkInputs
from hmtop.engines.spark.sizes import RESERVED
from hmtop.model.views import TaskSummary
from hmtop.text import MIB, count, size

_MARGIN = 1.2
"""For the next run's data, and for errors in Spark's estimates."""
_HEADROOM = 2.0
"""A heap of less than this many live sets spends noticeably longer in collections."""
_SMALLEST = 640 * MIB
_WORTHWHILE = 0.8


def shrink(proposal: Proposal, tasks: Sequence[tuple[TaskSummary, SparkInputs]]) -> None:
    """Unified memory shrinks with the heap, and must still hold all that it held, or tasks would spill."""
    sizes = proposal.sizes
    if note := _pressure([inputs for _, inputs in tasks]):
        proposal.notes.append(note)
        return
    live = max(_live(task) for task, _ in tasks)
    used = max(inputs.counters.get(counters.MAX_HEAP_USED, 0) for _, inputs in tasks)
    if not live and not used:
        proposal.notes.append(
            "Nothing measured the heap. Run the application under `hmtop record` to size it."
        )
        return
    managed = max(_managed(task, inputs, live or used, sizes.slots or 1) for task, inputs in tasks)
    fraction = sizes.unified / max(sizes.max_heap - RESERVED, 1)
    needed = max(
        RESERVED + _MARGIN * managed / max(fraction, 0.01), _HEADROOM * live or _MARGIN * used, _SMALLEST
    )
    xmx = rounded(needed * sizes.xmx / sizes.max_heap)
    if xmx <= _WORTHWHILE * sizes.xmx:
        held = (
            f"At most {size(live)} was live"
            if live
            else f"The heap was seen at {size(used)} at most, garbage included"
        )
        room = f"Unified memory falls to {size((needed - RESERVED) * fraction)} or more"
        proposal.heap(
            xmx,
            f"{held}. {room}, and blocks and tasks took at most {size(managed)}, so nothing new spills.",
            bool(live),
        )
        _keep_overhead(proposal, tasks, xmx)
    elif not live and used > 0.5 * sizes.max_heap:
        proposal.notes.append(
            "An event log's peaks count garbage. `hmtop record` shows whether a smaller heap would do."
        )


def _pressure(executors: Sequence[SparkInputs]) -> str | None:
    if blocks := sum(inputs.turned_away for inputs in executors):
        return (
            f"The cache does not fit: {count(blocks, 'block')} did not stay in memory. That is safe but slow;"
            " cache less, cache serialized, or raise spark.executor.memory."
        )
    if any(inputs.spills or inputs.counters.get(counters.SPILLED) for inputs in executors):
        return (
            "Tasks already spill, and a smaller heap would make them spill more. More partitions would"
            " make them spill less."
        )
    return None


def _live(task: TaskSummary) -> int:
    """The most that a collection left. 0 where none was seen."""
    return max((phase.most_left for phase in task.phases if phase.after_gc), default=0)


def _managed(task: TaskSummary, inputs: SparkInputs, live: int, slots: int) -> int:
    """Spark samples its own peaks only at heartbeats, so whatever was live beyond the baseline counts too."""
    told = inputs.counters
    each = told.get(counters.TASK_EXECUTION, 0) % counters.UNKNOWN
    storage = max(inputs.peak_storage, told.get(counters.PEAK_STORAGE, 0))
    counted = storage + max(told.get(counters.PEAK_EXECUTION, 0), each * slots)
    return (
        max(counted, live - (task.prediction.baseline if task.prediction else 0)) if _live(task) else counted
    )


def _keep_overhead(proposal: Proposal, tasks: Sequence[tuple[TaskSummary, SparkInputs]], xmx: int) -> None:
    """The default overhead shrinks with the heap, and what lies outside the heap does not."""
    key, sizes = keys.OVERHEAD[proposal.side], proposal.sizes
    if proposal.settings.stated(key) or proposal.settings.stated(keys.MASTER) in ("standalone", "local"):
        return
    workers = max(
        max(task.activity.children_rss or 0, inputs.counters.get(counters.PEAK_PYTHON_RSS, 0))
        for task, inputs in tasks
    )
    outside = max((task.max_rss or 0) - (task.activity.committed or sizes.xmx) for task, _ in tasks)
    needed = _MARGIN * max(outside - sizes.off_heap - sizes.pyspark, workers + 256 * MIB - sizes.pyspark)
    if not workers and proposal.settings.switch(keys.IS_PYTHON) and outside <= 0:
        needed = sizes.overhead  # nothing measured the workers
    if needed > max(384 * MIB, xmx / 10):
        proposal.amount(key, needed, "What lies outside the heap would no longer fit the default overhead.")
