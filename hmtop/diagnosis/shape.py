"""The shape of what a flagged task held beyond its prediction, over time."""

from itertools import pairwise
from typing import Literal, NamedTuple

from hmtop.model.readings import Readings
from hmtop.text import size

BRIEF = 10
"""Seconds. A faster rise may be one large value and its copies."""
_NEARLY = 0.85
"""Of an excess. What collections leave wavers by the rest."""
_FEW = 4
"""Steps of a rise. With no more than this, its shape says little."""


class ExcessShape(NamedTuple):
    kind: Literal["unseen", "as-predicted", "level", "too-short", "steps", "rising"]
    amount: str = ""
    quiet: float = 0
    """Seconds before it began to rise."""
    seconds: float = 0
    """For which it has been level, or else rose."""


def shape_of(readings: Readings) -> ExcessShape:
    plan, rows, frames = readings.plan, readings.course, readings.frames
    expected = plan.standard.resident if plan.standard else rows[0].after_gc if rows else 0
    excess = [max(min(row.after_gc, row.live_high) - expected, 0) for row in rows]
    top = max(excess, default=0)
    amount = f"{size(top)} of unmodelled user memory" if plan.standard else f"{size(top)} of objects"
    half_full = plan.max_heap and 2 * readings.most_held >= plan.max_heap
    if top < plan.tolerance and plan.standard and plan.standard.objects and half_full:
        return ExcessShape("as-predicted")
    if not top:
        return ExcessShape("unseen")
    began, mostly = (
        next(row.t for row, held in zip(rows, excess, strict=True) if held >= level)
        for level in (min(0.1 * top, _NEARLY * plan.tolerance), _NEARLY * top)
    )
    start, end, steps = rows[0].t, rows[-1].t, _rises(excess, 0.05 * top)
    # Usage shows only at collections, which may be far apart. In a reducer a sudden rise may be one group.
    at_once = sum(bool(row.collection) for row in rows if row.t <= mostly) <= 3 and steps <= 2
    early = mostly - start <= 0.3 * (end - start) or (at_once and plan.phase != "reduce")
    crowded = rows[-1].after_gc > _NEARLY * (plan.max_heap or float("inf"))  # then it had to level off
    since = [row for row in rows if row.t > mostly]
    level = excess[-1] > 0.7 * top and 4 * len(since) >= len(rows) and any(row.collection for row in since)
    if early and level and not crowded and not frames:
        return ExcessShape("level", amount, began - start, end - mostly)
    # A rise that is new, beside the JVM's age, may yet turn out to be a dictionary.
    may_be_loading = readings.ending is None and end - began < began - readings.started and steps <= _FEW
    # An array that doubles leaves its earlier copies as garbage. The stack may tell whose it is.
    doubles = steps <= _FEW and any(now < _NEARLY * was for was, now in pairwise(excess) if 2 * was > top)
    shape = ExcessShape("rising", amount, began - start, max(mostly - began, 1))
    if frames:
        return shape._replace(kind="steps") if doubles else shape
    return shape._replace(kind="too-short") if steps < 2 or may_be_loading else shape


def _rises(levels: list[float], step: float) -> int:
    """Small rises add up to a step, as they do in a task that collects often."""
    rises, mark = 0, levels[0]
    for level in levels:
        rises += level > mark + step
        if not mark <= level <= mark + step:
            mark = level
    return rises
