"""Turns a plot into rows: a title, a scale at the left, the lines, and their labels at the right."""

import math
from collections.abc import Callable, Sequence

from hmtop.ui.chart.canvas import Canvas
from hmtop.ui.chart.plot import Line, Plot
from hmtop.ui.labels import span
from hmtop.ui.rows import Row, fit, fit_row

SCALE_WIDTH = 7
LABEL_WIDTH = 19
_NARROWEST_WITH_LABELS = 50
_PATTERNS = {"solid": (1, 1), "dashed": (4, 2), "dotted": (4, 1)}
"""In each so many columns of dots, so many are drawn."""
_SWATCHES = {"solid": "──", "dashed": "╌╌", "dotted": "··"}

Extents = dict[int, tuple[int, int]]
"""The lowest and highest dot in each column that a line passes through."""


def canvas_width(width: int) -> int:
    """The cells left for the lines of a plot `width` cells wide. They start at SCALE_WIDTH."""
    return max(1, width - SCALE_WIDTH - (LABEL_WIDTH if width >= _NARROWEST_WITH_LABELS else 0))


def dot_column(t: float, start: float, end: float, dots: int) -> int:
    return dot_columns((t,), start, end, dots)[0]


def dot_columns(times: Sequence[float], start: float, end: float, dots: int) -> list[int]:
    last, length = dots - 1, (end - start) or 1
    return [round((t - start) * last / length) for t in times]


def draw_plot(plot: Plot, width: int, height: int, dividers: Sequence[float] = ()) -> list[Row]:
    """`dividers` are the times of faint upright lines."""
    if height < 2:
        return [title_row(plot.title, plot.note, width)][:height]
    canvas = Canvas(canvas_width(width), height - 1)
    top = plot.top or max((highest(line.values) for line in plot.lines if not line.off_scale), default=0) or 1
    to_dot = _scale(top, plot.log_floor, canvas.dots_up)
    for x in (
        dot_column(t, plot.start, plot.end, canvas.dots_across) for t in dividers if plot.start < t < plot.end
    ):
        canvas.stroke(x, 1, canvas.dots_up, "faint", step=2)
    top_first = sorted(plot.lines, key=lambda line: line.dash != "dashed")
    for line in reversed(top_first):
        if not line.off_scale:
            _draw_line(canvas, line, plot, to_dot)
    labels = _labels(plot, to_dot, height - 1) if width >= _NARROWEST_WITH_LABELS else {}
    scale = _scale_labels(plot, top, to_dot, height - 1)
    rows = [title_row(plot.title, plot.note, width)]
    for y, row in enumerate(canvas.rows()):
        figure = fit(scale.get(y, ""), SCALE_WIDTH - 1, right=True)
        rows.append([(figure, "dim"), ("┤" if y in scale else "│", "faint"), *row, *labels.get(y, [])])
    return rows


def title_row(title: str, note: str, width: int) -> Row:
    note = f"{note} " if note else ""
    title = f" {title} ".ljust(SCALE_WIDTH)
    rule = "─" * max(0, width - len(title) - len(note))
    return fit_row([(title, "bold"), (note, "dim"), (rule, "faint")], width)


def highest(values: Sequence[float]) -> float:
    return max((value for value in values if value == value), default=0)


def _last(values: Sequence[float]) -> float | None:
    return next((value for value in reversed(values) if value == value), None)


def _scale(top: float, log_floor: float | None, dots: int) -> Callable[[float], int]:
    last = dots - 1
    if log_floor is None:
        return lambda value: last if value >= top else round(value * last / top)
    decades = math.log(max(top / log_floor, 2))
    return lambda value: min(last, round(math.log(max(value / log_floor, 1)) * last / decades))


def _scale_labels(plot: Plot, top: float, to_dot: Callable[[float], int], height: int) -> dict[int, str]:
    bottom = plot.log_floor or 0
    middle = math.sqrt(bottom * top) if bottom else top / 2
    values = (bottom, middle, top) if height >= 7 else (bottom, top)
    return {height - 1 - to_dot(value) // 4: plot.label(value) for value in values}


def _draw_line(canvas: Canvas, line: Line, plot: Plot, to_dot: Callable[[float], int]) -> None:
    columns = dot_columns(line.times, plot.start, plot.end, canvas.dots_across)
    extents = _trace(columns, line.values, to_dot, line.step, canvas.dots_across)
    if line.floor is not None:
        for x, (low, high) in _trace(columns, line.floor, to_dot, line.step, canvas.dots_across).items():
            canvas.stroke(x, low, high, line.ink)
            if x % 2 == 0 and x in extents:  # a stipple, so that the band does not read as a wall
                canvas.stroke(x, high + (high + x // 2) % 2, extents[x][0], line.ink, step=2)
    period, drawn = _PATTERNS[line.dash]
    for x, (low, high) in extents.items():
        if x % period >= drawn and high == low:
            continue
        if line.dash == "dashed":
            for y in range(low, high + 1, 2):
                canvas.weave(x, y, line.ink)
        else:
            canvas.stroke(x, low, high, line.ink, step=1 if line.dash == "solid" else 2)


def _trace(
    columns: list[int], values: Sequence[float], to_dot: Callable[[float], int], step: bool, across: int
) -> Extents:
    extents: Extents = {}
    last: tuple[int, int] | None = None
    for x, value in zip(columns, values, strict=True):
        if value != value:
            last = None
            continue
        y = to_dot(value)
        x0, y0 = last or (x, y)
        reached = y0
        # Most points are next to the last, and even an empty range takes time.
        for column in range(max(x0 + 1, 0), min(x, across)) if x - x0 > 1 else ():
            here = y0 if step else y0 + round((y - y0) * (column - x0) / (x - x0))
            extents[column] = (min(reached, here), max(reached, here))
            reached = here
        if 0 <= x < across:
            extent = (reached, y) if reached < y else (y, reached)
            known = extents.get(x, extent)
            extents[x] = extent if known == extent else (min(known[0], extent[0]), max(known[1], extent[1]))
        last = (x, y)
    return extents


def _labels(plot: Plot, to_dot: Callable[[float], int], height: int) -> dict[int, Row]:
    """Each label beside its line's end, or as near as the others allow, in the order of their values."""
    ends = [(line, value) for line in plot.lines if line.label and (value := _last(line.values)) is not None]
    ends = sorted(ends[:height], key=lambda end: -end[1])
    labels: dict[int, Row] = {}
    y = -1
    for index, (line, value) in enumerate(ends):
        y = min(max(y + 1, height - 1 - to_dot(value) // 4), height - len(ends) + index)
        labels[y] = _label(line, value, plot.label)
    return labels


def _label(line: Line, value: float, label: Callable[[float], str]) -> Row:
    amount, swatch = label(value), " ↑" if line.off_scale else _SWATCHES[line.dash]
    if line.floor is not None:
        swatch, low = "░░", _last(line.floor)
        if low is not None and label(low) != amount:
            amount = span(label(low), amount)
    name = fit(line.label, LABEL_WIDTH - len(amount) - 5)
    return [(f" {swatch} {name} {amount}", line.ink)]
