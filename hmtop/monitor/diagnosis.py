"""The likely cause of a flagged task's trouble, and what to do next."""

import re
from collections.abc import Callable, Sequence

from hmtop.monitor.history import Row
from hmtop.monitor.plan import Plan
from hmtop.monitor.snapshot import Alert, AlertCode, Diagnosis
from hmtop.monitor.task import OK, OVER, Task
from hmtop.text import MIB, count, duration, size

_BUFFER_FRAME = re.compile(r"MapOutputBuffer\.(<init>|init)\(")
_SEGMENT_FRAME = re.compile(r"shuffleInMemory|InMemoryMapOutput|MergeManagerImpl|\.Fetcher\.")
_SETUP_FRAME = re.compile(r"\.(setup|configure|initializeOp|loadHashTable)\(")
_OFF_HEAP_ERROR = re.compile(r"irect buffer|native thread|Metaspace|PermGen|class space|Map failed")
_POINTS = 60
_LOADING_SECONDS = 5  # a rise as quick as this may yet turn out to be a dictionary


def diagnose(task: Task, alerts: Sequence[Alert], rows: int, peers: Callable[[], list[Task]]) -> Diagnosis:
    """From the first `rows` of its history. `peers` are the job's other tasks of the same kind."""
    codes = {alert.code for alert in alerts}
    plan = task.plans.at(alerts[0].t)
    fatal = task.fatal if codes & {"out-of-memory", "killed"} else None
    frames = "\n".join(fatal.frames) if fatal else ""
    on_heap = codes & {"over-resident", "growing", "heap-exhaustion", "gc-thrash", "wont-fit"}
    if _OFF_HEAP_ERROR.search(fatal.text if fatal else "") or not (on_heap or "out-of-memory" in codes):
        return _off_heap(task, plan, rows)
    if plan.phase == "shuffle_sort" or _SEGMENT_FRAME.search(frames):
        if "wont-fit" in codes or fatal or "over-resident" not in codes:
            return _segments(plan)
    elif "wont-fit" in codes or _BUFFER_FRAME.search(frames) or _buffer_crowds(plan, codes):
        return _sort_buffer(plan)
    # A task that does little but collect stops growing, whatever its fault.
    rows = next((task.history.count_until(alert.t) for alert in alerts if alert.code == "gc-thrash"), rows)
    return _user_objects(task, plan, _phase_rows(task, alerts[0].t, rows), frames, peers)


def _buffer_crowds(plan: Plan, codes: set[AlertCode]) -> bool:
    """The task held no more than it should, and that was too much for its heap."""
    unexplained = codes & {"over-resident", "growing"}
    return bool(
        plan.prediction and not unexplained and plan.prediction.sort_buffer > 0.75 * plan.prediction.max_heap
    )


def _key(plan: Plan, old: str, new: str) -> str:
    return old if plan.inputs and plan.inputs.hadoop.startswith(("0", "1")) else new


def _sort_buffer(plan: Plan) -> Diagnosis:
    buffer = size(plan.prediction.sort_buffer) + " " if plan.prediction else ""
    return Diagnosis(
        "sort-buffer",
        f"The {buffer}sort buffer is too large for the {size(plan.max_heap)} heap.",
        f"Lower {_key(plan, 'io.sort.mb', 'mapreduce.task.io.sort.mb')} or raise -Xmx;"
        " `hmtop advise` gives values.",
    )


def _segments(plan: Plan) -> Diagnosis:
    limit = plan.prediction.shuffle_limit if plan.prediction else None
    largest = plan.inputs.logged.largest_segment if plan.inputs else None
    key = _key(
        plan, "mapred.job.shuffle.input.buffer.percent", "mapreduce.reduce.shuffle.input.buffer.percent"
    )
    return Diagnosis(
        "shuffle-segments",
        f"Shuffle segments{f' of about {size(largest)} each' if largest else ''} may take"
        f" {size(limit)} of the"
        f" {size(plan.max_heap)} heap, and each must fit one generation.",
        f"Lower {key}, or use more reducers for smaller segments.",
    )


def _off_heap(task: Task, plan: Plan, rows: int) -> Diagnosis:
    row = task.history[rows - 1] if rows else Row(0)
    sample = task.details_at(row.t)
    heap = max(row.new_committed, 0) + max(row.old_committed, 0)
    parts = {"child processes": sample.children_rss, "direct buffers": sample.direct} if sample else {}
    named = "".join(f", {size(held)} in {name}" for name, held in parts.items() if held and held > 16 * MIB)
    in_heap = f", at most {size(heap)} of it heap" if heap < row.rss else ""
    figures = f": {size(row.rss)} resident{in_heap}{named}" if row.rss > 0 and heap else ""
    if row.rss > 0 and heap > 0.75 * row.rss and not (named or task.fatal or task.grows_outside_heap):
        return Diagnosis(
            "off-heap",
            f"The heap leaves too little of the container for the JVM itself{figures}.",
            "Lower -Xmx or raise the container's memory.mb; `hmtop advise` gives values.",
        )
    return Diagnosis(
        "off-heap",
        f"The memory is outside the heap{figures}.",
        "Bound the child process or native buffers, or raise the container's memory.mb."
        " A larger -Xmx will not help.",
    )


def _phase_rows(task: Task, flagged: float, rows: int) -> list[Row]:
    """Evenly spaced readings of the phase in which the task was flagged."""
    history, changes = task.history, task.phases.times
    start = max(time for time in changes if time <= flagged)
    end = min((time for time in changes if time > flagged), default=None)
    first, last = history.count_until(start), min(rows, history.count_until(end)) if end else rows
    chosen = (history[index] for index in range(last - 1, first - 1, -((last - first) // _POINTS + 1)))
    return [row for row in chosen if row.live_high >= 0][::-1]


def _user_objects(
    task: Task, plan: Plan, rows: list[Row], frames: str, peers: Callable[[], list[Task]]
) -> Diagnosis:
    expected = plan.standard.resident if plan.standard else rows[0].after_gc if rows else 0
    excess = [max(min(row.after_gc, row.live_high) - expected, 0) for row in rows]
    top = max(excess, default=0)
    amount = f"{size(top)} of unmodelled user memory" if plan.standard else f"{size(top)} of objects"
    look = "`hmtop heap` or the Heap tab names the classes."
    if _SETUP_FRAME.search(frames):
        return _setup_data("The task ran out of memory while it loaded data in set-up.")
    if not top:
        return Diagnosis(
            "user-objects",
            "User code filled the heap faster than it was sampled.",
            f"Raise -Xmx, or keep less. {look}",
        )
    began = next(row.t for row, held in zip(rows, excess, strict=True) if held >= min(0.1 * top, 12 * MIB))
    mostly = next(row.t for row, held in zip(rows, excess, strict=True) if held >= 0.85 * top)
    start, end = rows[0].t, rows[-1].t
    steps = _rises(excess, 0.05 * top)
    # Usage shows only at collections, which may be far apart.
    at_once = sum(bool(row.collection) for row in rows if row.t <= mostly) <= 3 and steps <= 2
    early = mostly - start <= 0.3 * (end - start) or (at_once and plan.phase != "reduce")
    crowded = rows[-1].after_gc > 0.85 * (plan.max_heap or float("inf"))  # then it had to level off
    level = (
        excess[-1] > 0.7 * top and end - mostly >= 5 and any(row.collection for row in rows if row.t > mostly)
    )
    if early and level and not crowded and not frames:
        return _setup_data(f"{amount} was there early on and has stayed level for {duration(end - mostly)}.")
    if plan.phase == "reduce" and (skew := _skew(task, began - start, end - start, peers())):
        return Diagnosis(
            "hot-key",
            f"{amount} built up in reduce, and {skew}: probably the values of one key.",
            "Stream a key's values instead of collecting them, or split the key (Hive:"
            " hive.groupby.skewindata;"
            " Pig: a skewed join).",
        )
    if "ombine" in frames:
        return Diagnosis(
            "user-objects",
            f"{amount} sat on top of the sort buffer while the combiner ran.",
            f"Make the combiner keep less, or lower {_key(plan, 'io.sort.mb', 'mapreduce.task.io.sort.mb')}.",
        )
    may_be_loading = mostly - began < _LOADING_SECONDS and end - mostly < 2 * _LOADING_SECONDS
    if (steps < 2 or may_be_loading) and not frames:
        return Diagnosis("user-objects", f"{amount}, not yet watched long enough to say if it grows.", look)
    return Diagnosis(
        "accumulation",
        f"{amount} built up over {duration(max(mostly - began, 1))} as records were processed.",
        f"Emit or drop results as you go; a larger heap only buys time. {look}",
    )


def _rises(levels: list[float], step: float) -> int:
    """Small rises add up to a step, as they do in a task that collects often."""
    rises, mark = 0, levels[0]
    for level in levels:
        rises += level > mark + step
        if not mark <= level <= mark + step:
            mark = level
    return rises


def _setup_data(summary: str) -> Diagnosis:
    return Diagnosis(
        "setup-data",
        summary,
        "If it is meant (a dictionary, a map join), size the heap for it;"
        " `hmtop fit` makes a profile that expects it.",
    )


def _skew(task: Task, quiet: float, length: float, peers: list[Task]) -> str | None:
    """What sets this reducer apart from its own past, or from the job's others."""
    reduced = [peer for peer in peers if peer.phases.latest == "reduce" and peer.worst]
    fine = [peer for peer in reduced if peer.worst and OK <= peer.worst.verdict < OVER and not peer.alerts]
    if fine and len(fine) * 2 >= len(reduced):
        typical = sorted(peer.fetched for peer in fine)[len(fine) // 2]
        ratio = task.fetched / typical if typical else 0
        more = f", and it fetched {ratio:.1f} times their data" if ratio >= 1.5 else ""
        return f"{count(len(fine), 'other reducer')} of the job held none{more}"
    if quiet >= max(0.3 * length, 4):
        return f"none in the first {duration(quiet)}"
    return None
