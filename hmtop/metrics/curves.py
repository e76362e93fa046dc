"""A task's charts, from one range query."""

import math
import statistics
from itertools import groupby, pairwise
from typing import Literal

from hmtop.engines import registry
from hmtop.metrics import names
from hmtop.metrics.prometheus import Curve, Prometheus, quoted
from hmtop.model.views import Mark, Plotted, Series, Span

_VIEW = {field: gauge.name for field, gauge in names.FROM_VIEW.items()}
_COLUMNS: dict[Plotted, str] = {
    "new_used": _VIEW["new_used"],
    "old_used": _VIEW["old_used"],
    "resident": _VIEW["predicted_resident"],
    "peak": _VIEW["predicted_peak"],
    "line": _VIEW["line"],
    "live_low": _VIEW["live_low"],
    "live_high": _VIEW["live_high"],
    "rss": _VIEW["rss"],
    **{column: gauge.name for column, gauge in names.FROM_HISTORY.items()},
}
_LIMITS = {"max_heap": _VIEW["max_heap"], **{field: gauge.name for field, gauge in names.LIMITS.items()}}
_COUNTED: dict[Literal["spill", "full"], str] = {"spill": names.SPILLS, "full": names.FULL_COLLECTIONS}
_MAX_POINTS = 5000
"""Prometheus refuses more than 11,000."""
_GAP = 2.5
"""Usual distances between two scrapes."""

Scraped = dict[str, dict[float, float]]
"""By metric, then by time."""


def fetch_series(server: Prometheus, key: str, start: float, end: float, points: int) -> Series:
    """Each point is the highest scrape of its step, so peaks stay and an outage stays empty."""
    step = max(1, math.ceil((end - start) / min(max(points, 1), _MAX_POINTS)))
    # Steps on a fixed grid keep the picture still from one refresh to the next.
    curves = server.over(
        _query(key, step), start // step * step, math.ceil(max(start, end) / step) * step, step
    )
    readings: Scraped = {curve.metric.get("of", ""): _finite(curve) for curve in curves}
    running = [curve for curve in curves if curve.metric.get("state") == "running"]
    times = _with_gaps(sorted({t for curve in running for t, _ in curve.values}))
    columns = {
        column: [readings.get(name, {}).get(t, math.nan) for t in times] for column, name in _COLUMNS.items()
    }
    columns["used"] = list(map(_whole, columns["new_used"], columns["old_used"]))
    columns["committed"] = list(map(_whole, columns["new_committed"], columns["old_committed"]))
    limits = {
        field: int(max(readings[name].values())) for field, name in _LIMITS.items() if readings.get(name)
    }
    marks = tuple(mark for mark in _marks(curves, readings) if start <= mark.t <= end)
    return Series(
        start, end, [min(max(t, start), end) for t in times], columns, _spans(running), marks, **limits
    )


def _query(key: str, step: int) -> str:
    """max_over_time drops a metric's name, so each term carries it in the label `of`."""
    metrics = (*_COLUMNS.values(), *_LIMITS.values(), *_COUNTED.values(), names.STATUS, names.ALERT)
    return " or ".join(
        f"label_replace(max by (state, phase, code) (max_over_time({name}{{task={quoted(key)}}}[{step}s])),"
        f' "of", "{name}", "", "")'
        for name in metrics
    )


def _finite(curve: Curve) -> dict[float, float]:
    return {t: value for t, value in curve.values if math.isfinite(value)}


def _whole(new: float, old: float) -> float:
    return old if math.isnan(new) else new + old


def _with_gaps(times: list[float]) -> list[float]:
    """Adds a moment without readings wherever scrapes were missed."""
    if len(times) < 3:
        return times
    usual = statistics.median_low(after - before for before, after in pairwise(times))
    return sorted(
        times + [before + usual for before, after in pairwise(times) if after - before > _GAP * usual]
    )


def _spans(running: list[Curve]) -> tuple[Span, ...]:
    """A step in which the phase changed has both, and the later one stands."""
    order = {phase: place for place, phase in enumerate(registry.PHASES)}
    seen = sorted(
        (t, order.get(phase, len(order)), phase)
        for curve in running
        if (phase := curve.metric.get("phase"))
        for t, _ in curve.values
    )
    starts = [next(run) for _, run in groupby(seen, lambda moment: moment[2])]
    return tuple(Span(phase, t, end) for (t, _, phase), (end, *_) in pairwise(starts + seen[-1:]))


def _marks(curves: list[Curve], readings: Scraped) -> list[Mark]:
    marks = [
        Mark(c.values[0][1], "alert", c.metric["code"]) for c in curves if "code" in c.metric and c.values
    ]
    for kind, name in _COUNTED.items():
        counts = pairwise(readings.get(name, {}).items())
        marks += [Mark(t, kind) for (_, before), (t, after) in counts if after > before]
    return sorted(marks, key=lambda mark: mark.t)
