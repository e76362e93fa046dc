"""What the Heap tab and `hmtop heap` say."""

from hmtop.analyzer.arrangement import SortedHistogram
from hmtop.engines import registry
from hmtop.events.contents import HeapSnapshot
from hmtop.model.parts import ClassRow, Part
from hmtop.model.views import TaskSummary
from hmtop.text import MIB, count, duration, size

_NOTABLE = 4 * MIB


def shown_parts(heap: SortedHistogram) -> list[Part]:
    """Not those that this kind of task never has."""
    return [part for part in heap.parts if part.high or part.predicted or part.name in ("user", "temporary")]


def amount(part: Part) -> str:
    low, high = size(part.low), size(part.high)
    return high if low == high else f"{low}–{high}"


def change(growth: int | None) -> str:
    return "" if growth is None else f"{'+' if growth > 0 else ''}{size(growth)}"


def objects(row: ClassRow) -> str:
    """An array that was split from its row may not say how many it was."""
    return f"{row.instances:,}" if row.instances else "-"


def running(snapshot: HeapSnapshot) -> list[tuple[str, str]]:
    """Labelled lines, like `vitals`."""
    frames = [
        frame if depth else f"{frame} in {stack.thread}"
        for stack in snapshot.stacks
        for depth, frame in enumerate(stack.frames)
    ]
    return [("" if index else "Running", line) for index, line in enumerate(frames or ["no user code"])]


def contents(heap: SortedHistogram) -> str:
    snapshot = heap.snapshot
    state = "live after a full GC" if snapshot.forced else "garbage included"
    # With garbage, the total says only how long ago the last collection was.
    growth = f", {change(heap.growth)}{_span(heap)}" if heap.growth and snapshot.forced else ""
    return f"{size(snapshot.total)} in {count(snapshot.instances, 'object')}, {state}{growth}"


def main_class(heap: SortedHistogram) -> ClassRow | None:
    """The class to look at first.

    One of user code says more than the byte[] and Object[] that it holds, even if they are larger. JDK
    classes are named only after a full GC, since they are also most of any task's garbage.
    """
    rows = [row for row in heap.rows if not row.part and row.size >= _NOTABLE]
    own = next((row for row in rows if row.owner == "user code"), None)
    if own and (not heap.snapshot.forced or 10 * own.size >= rows[0].size):
        return own
    user = next(part for part in heap.parts if part.name == "user")
    return rows[0] if rows and heap.snapshot.forced and user.low >= _NOTABLE else None


def finding(heap: SortedHistogram) -> str:
    row = main_class(heap)
    if row is None:
        return f"No class {'beyond the framework' if heap.snapshot.forced else 'of user code'} stands out."
    figures = f"{size(row.size)} in {count(row.instances, 'object')}"
    if row.growth:
        figures = f"{size(row.size)}, {change(row.growth)}{_span(heap)}"
    if row.owner == "user code":
        return f"{row.name} is user code's largest class: {figures}."
    return f"{row.name} is the largest class outside the buffers: {figures}. Its holders say whose they are."


def _span(heap: SortedHistogram) -> str:
    return f" in {duration(heap.since)}" if heap.since else ""


def unexplained_rss(summary: TaskSummary) -> int | None:
    """A lower bound, since committed heap that was never touched is not resident."""
    activity, rss = summary.activity, summary.view.rss
    if rss is None or activity.committed is None:
        return None
    known = activity.committed, activity.metaspace, direct_buffers(summary), activity.children_rss
    return max(rss - sum(part or 0 for part in known), 0)


def direct_buffers(summary: TaskSummary) -> int | None:
    """Only JMX knows them, so the last snapshot stands in while it is off."""
    if summary.activity.direct is None and summary.heap_snapshots:
        return summary.heap_snapshots[-1].direct
    return summary.activity.direct


def vitals(summary: TaskSummary) -> list[tuple[str, str]]:
    """Labelled lines about what a histogram does not show."""
    activity = summary.activity
    rates = [
        f"{verb} {size(rate)}/s"
        for verb, rate in (("allocates", activity.allocation_rate), ("promotes", activity.promotion_rate))
        if rate is not None
    ]
    threads = [count(activity.threads, "thread")] if activity.threads else []
    pauses = [
        _pauses("young", activity.young_count, activity.young_time),
        _pauses("full", activity.full_count, activity.full_time),
        f"last: {activity.cause}" if activity.cause else "",
    ]
    labels = registry.named(summary.view.engine).counter_labels
    counters = summary.inputs.counters if summary.inputs else {}
    lines = {
        "Activity": rates + threads,
        "GC pauses": pauses,
        "RSS": _resident(summary),
        "Counters": [f"{name} {counters[key]:,}" for key, name in labels.items() if counters.get(key)],
    }
    return [(label, ", ".join(filter(None, items))) for label, items in lines.items() if any(items)]


def _pauses(kind: str, number: int | None, seconds: float | None) -> str:
    if number is None:
        return ""
    return (
        f"{number:,} {kind} × {1000 * seconds / number:.0f} ms" if number and seconds else f"{number} {kind}"
    )


def _resident(summary: TaskSummary) -> list[str]:
    activity, direct, rest = summary.activity, direct_buffers(summary), unexplained_rss(summary)
    total = f"{size(summary.view.rss)}: " if summary.view.rss is not None else ""
    if activity.committed is None:
        return []
    return [
        f"{total}heap ≤{size(activity.committed)}",
        f"metaspace {size(activity.metaspace)}" if activity.metaspace is not None else "",
        f"direct {'needs JMX' if direct is None else size(direct)}",
        f"children {size(activity.children_rss)}" if activity.children_rss else "",
        "" if rest is None else f"unexplained ≥{size(rest)}" if rest else "unexplained 0",
    ]
