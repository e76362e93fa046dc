"""A stretch of a task's history, thinned for a chart, with the model's lines over it."""

from itertools import pairwise
from math import nan
from typing import Literal, get_args

from hmtop.model.history_row import HistoryRow
from hmtop.model.holdings import Plan
from hmtop.model.views import Mark, Plotted, Series, Span
from hmtop.monitor.judge.planner import Planner
from hmtop.monitor.store.history import History
from hmtop.monitor.store.task import Task

_COLLECTIONS: tuple[Literal["young", "cycle", "full"], ...] = ("young", "cycle", "full")
_PREDICTED: tuple[Plotted, ...] = (
    "new_resident",
    "new_peak",
    "old_resident",
    "old_peak",
    "resident",
    "peak",
    "line",
)


def series(
    task: Task, planner: Planner, start: float, end: float, points: int, settings: dict[str, str]
) -> Series:
    history = task.history
    first, last = max(history.count_until(start) - 1, 0), history.count_until(end)
    rows = _thinned(history, first, last, max(points, 2))
    plans = {id(plan): plan for plan in (task.plans.at(end), *(task.plans.at(row.t) for row in rows))}
    plans = {key: planner.what_if(task.engine, plan, settings) for key, plan in plans.items()}
    columns: dict[Plotted, list[float]] = {name: [] for name in get_args(Plotted)}
    for row in rows:
        for name, value in (_observed(row) | _predicted(plans[id(task.plans.at(row.t))], row)).items():
            columns[name].append(value if value >= 0 else nan)
    marks = [Mark(row.t, _COLLECTIONS[int(row.collection) - 1]) for row in rows if row.collection]
    marks += task.marks + [Mark(alert.t, "alert", alert.code) for alert in task.alerts.values()]
    latest = plans[id(task.plans.at(end))]
    heap = latest.prediction.heap if latest.prediction else task.jvm.heap
    return Series(
        start,
        end,
        [row.t for row in rows],
        columns,
        _spans(task, start, end),
        tuple(sorted((mark for mark in marks if start <= mark.t <= end), key=lambda mark: mark.t)),
        heap.new_max,
        heap.old_max,
        latest.max_heap,
        latest.prediction.allowance if latest.prediction and any(row.python > 0 for row in rows) else None,
    )


def _thinned(history: History, first: int, last: int, points: int) -> list[HistoryRow]:
    """Each run of rows becomes its lowest and its highest usage, in the order that they came."""
    if last - first <= points:
        return [history[index] for index in range(first, last)]
    stride = -(-(last - first) // (points // 2))
    # Runs are aligned to the history, not the window, so that the picture does not shimmer as it scrolls.
    edges = [first, *range((first // stride + 1) * stride, last, stride), last]
    rows = []
    for start, stop in pairwise(edges):
        early, late = history[start], history[stop - 1]
        changes: tuple[dict[str, float], dict[str, float]] = {}, {}
        for name in ("new_used", "old_used", "used", "live_high", "rss", "python"):
            low, high = (history.extreme(pick, name, start, stop) for pick in (min, max))
            rising = getattr(early, name) <= getattr(late, name)
            changes[0][name], changes[1][name] = (low, high) if rising else (high, low)
        changes[0]["collection"], changes[1]["collection"] = (
            0,
            history.extreme(max, "collection", start, stop),
        )
        rows += [early._replace(**changes[0]), late._replace(**changes[1])]
    return rows


def _observed(row: HistoryRow) -> dict[Plotted, float]:
    return {
        "new_used": row.new_used,
        "new_committed": row.new_committed,
        "old_used": row.old_used,
        "old_committed": row.old_committed if row.old_used >= 0 else nan,
        "used": row.used,
        "committed": row.old_committed + max(row.new_committed, 0),
        "live_low": row.live_low,
        "live_high": row.live_high,
        "rss": row.rss,
        "python": row.python,
    }


def _predicted(plan: Plan, row: HistoryRow) -> dict[Plotted, float]:
    standard, prediction = plan.standard, plan.prediction
    if not standard or not prediction or not plan.line:
        return dict.fromkeys(_PREDICTED, nan)
    new, old = standard.new, standard.old
    in_new = min(plan.array, old.resident) if plan.array_in_new else 0
    if plan.stage == "starting":
        in_new = old.resident if row.old_used < plan.array / 2 and prediction.heap.collector != "g1" else 0
    # G1 resizes its young generation at will, so only what it has committed bounds it.
    follows = prediction.heap.collector == "g1" and row.new_committed > 0
    return {
        "new_resident": new.resident + in_new,
        "new_peak": row.new_committed if follows else max(new.peak, new.resident + in_new),
        "old_resident": old.resident - in_new,
        "old_peak": old.peak,
        "resident": standard.resident,
        "peak": standard.peak,
        "line": plan.line,
    }


def _spans(task: Task, start: float, end: float) -> tuple[Span, ...]:
    edges = [*task.phases.times, task.last_seen]
    spans = (
        Span(phase, max(begin, start, task.first_seen), min(stop, end))
        for phase, (begin, stop) in zip(task.phases.values, pairwise(edges), strict=True)
        if phase
    )
    return tuple(span for span in spans if span.start <= span.end)
