"""An SVG chart of a task's history, and what all charts share. Their colours and dashes are in page.css."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import groupby

from hmtop.engines import registry
from hmtop.model.views import Plotted, Series
from hmtop.text import MIB, elapsed, printable, size

LEFT, _RIGHT, _TOP, _BOTTOM = 46, 16, 18, 20
_TIME_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_LETTER = 6.5
"""The width of a label's letter, roughly."""
_NAMES = {
    "resident": "model resident",
    "tolerance": "with tolerance",
    "live": "live range",
    "rss": "RSS",
    "python": "Python",
    "maximum": "limit",
}

Line = tuple[Plotted, str]
"""A column, and the CSS class that it is drawn and named with."""


class SvgChart:
    def __init__(self, series: Series, origin: float, width: int, height: int) -> None:
        """Times are labelled from `origin`."""
        self._series, self._origin, self._width, self._height = series, origin, width, height
        self._floor = height - _BOTTOM
        self._top = float(MIB)

    def draw(self, title: str, lines: Sequence[Line], limit: int | None, live: bool = False) -> str:
        """Nothing, if none of the lines has a reading."""
        lines = [line for line in lines if self._runs(line[0])]
        if not lines:
            return ""
        highest = max(value for column, _ in lines for run in self._runs(column) for _, value in run)
        if limit and limit > 3 * highest:
            limit = None  # it would squash the lines that matter
        self._top = 1.06 * max(highest, limit or 0, MIB)
        band = list(self._band()) if live else []
        parts = [
            *self._phases(),
            *size_axis(self._top, self._y, self._width - _RIGHT),
            *self._time_axis(),
            *band,
        ]
        parts += [self._line(*line) for line in lines]
        if limit:
            parts.append(f'<path class="maximum" d="M{LEFT} {self._y(limit)}H{self._width - _RIGHT}"/>')
        parts += self._marks()
        names = [name for _, name in lines] + ["live"] * bool(band) + ["maximum"] * bool(limit)
        legend = {name: _NAMES.get(name, name) for name in names}
        return figure(title, f"{title} over time", legend, self._width, self._height, parts)

    def _x(self, t: float) -> float:
        share = (t - self._series.start) / max(self._series.end - self._series.start, 1e-3)
        return round(LEFT + min(max(share, 0), 1) * (self._width - LEFT - _RIGHT), 1)

    def _y(self, value: float) -> float:
        return round(self._floor - min(value / self._top, 1) * (self._floor - _TOP), 1)

    def _runs(self, *columns: Plotted) -> list[list[tuple[float, ...]]]:
        """The stretches in which every one of the columns has a reading."""
        rows = zip(
            self._series.times, *(self._series.columns.get(name, ()) for name in columns), strict=False
        )
        return [list(run) for gap, run in groupby(rows, lambda row: math.isnan(sum(row))) if not gap]

    def _line(self, column: Plotted, name: str) -> str:
        stepped = name in ("resident", "peak", "tolerance")
        path = []
        for (t, value), *rest in self._runs(column):
            path.append(f"M{self._x(t)} {self._y(value)}h0")  # so that a lone reading shows as a dot
            for index, (t, level) in enumerate(rest, 1):
                if not stepped:
                    path.append(f"L{self._x(t)} {self._y(level)}")
                elif level != value or index == len(rest):
                    path.append(f"H{self._x(t)}V{self._y(level)}")
                    value = level
        return f'<path class="{name}" d="{"".join(path)}"/>'

    def _band(self) -> Iterator[str]:
        for run in self._runs("live_low", "live_high"):
            edge = [(t, high) for t, _, high in run] + [(t, low) for t, low, _ in reversed(run)]
            yield f'<path class="live" d="M{" ".join(f"{self._x(t)},{self._y(v)}" for t, v in edge)}Z"/>'

    def _phases(self) -> Iterator[str]:
        for span in self._series.spans:
            left, name = self._x(span.start), registry.phase_label(span.phase)
            yield f'<path class="grid" d="M{left} 4V{self._floor}"/>'
            room = (self._x(span.end) - left - 4) / _LETTER
            if label := next((each for each in (name, span.short) if len(each) < room), ""):
                yield f'<text x="{left + 4}" y="13">{label}</text>'

    def _time_axis(self) -> Iterator[str]:
        first, last = self._series.start - self._origin, self._series.end - self._origin
        least = (last - first) * 80 / self._width
        step = next((step for step in _TIME_STEPS if step >= least), 3600 * math.ceil(least / 3600))
        for at in range(math.ceil(max(first, 0) / step) * step, int(last) + 1, step):
            x = self._x(self._origin + at)
            yield f'<text x="{x}" y="{self._height - 4}" text-anchor="middle">{elapsed(at)}</text>'

    def _marks(self) -> Iterator[str]:
        """One of each kind to a pixel."""
        marks = {(mark.kind, round(self._x(mark.t))): mark for mark in self._series.marks}
        for (kind, x), mark in marks.items():
            shape = {
                "alert": f"M{x} {self._floor}V{_TOP + 6}l-4-7h8l-4 7",
                "full": f"M{x} {self._floor}v-7",
                "spill": f"M{x} {self._floor}l-3 6h6Z",
            }.get(kind)
            if shape:
                tip = f"{printable(mark.label or kind)} at {elapsed(mark.t - self._origin)}"
                yield f'<path class="{kind}" d="{shape}"><title>{escape(tip)}</title></path>'


def size_axis(top: float, y_of: Callable[[float], float], right: int) -> Iterator[str]:
    for value in range(0, int(top), 1 << math.ceil(math.log2(top / 5))):
        y = y_of(value)
        yield f'<path class="grid" d="M{LEFT} {y}H{right}"/>'
        yield f'<text x="{LEFT - 5}" y="{y + 4:.1f}" text-anchor="end">{size(value)}</text>'


def figure(
    title: str, described: str, legend: Mapping[str, str], width: int, height: int, parts: Iterable[str]
) -> str:
    """`legend` has the name of each CSS class that is drawn."""
    swatches = "".join(
        f' <span><svg viewBox="0 0 22 10"><path class="{style}"'
        f' d="{"M1 2h20v6H1Z" if style == "live" else "M1 5h20"}"/></svg>{name}</span>'
        for style, name in legend.items()
    )
    return (
        f"<figure><figcaption><b>{escape(printable(title))}</b>{swatches}</figcaption>"
        f'<svg viewBox="0 0 {width} {height}" role="img" aria-label="{described}">'
        f"{''.join(parts)}</svg></figure>"
    )
