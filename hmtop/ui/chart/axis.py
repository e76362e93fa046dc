"""The rows along a chart's time axis: marks, phase bands and times."""

import math
from collections.abc import Sequence

from hmtop.engines import registry
from hmtop.model.views import Mark, Span
from hmtop.text import elapsed
from hmtop.ui.chart.draw import LABEL_WIDTH, dot_column
from hmtop.ui.rows import Row, runs

MARKS = {
    "young": ("·", "dim", "young GC"),
    "cycle": ("c", "dim", "marking cycle"),
    "full": ("F", "warn", "full GC"),
    "merge": ("M", "accent", "merge"),
    "spill": ("↑", "accent", "spill"),
    "alert": ("!", "bad bold", "alert"),
}
"""Glyph, ink and name. Where marks share a cell, the later kind shows."""
_RANKS = {kind: rank for rank, kind in enumerate(MARKS)}
_TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)
_CELLS_PER_TICK = 11


def _cell(t: float, start: float, end: float, cells: int) -> int:
    return dot_column(t, start, end, cells * 2) // 2


def draw_marks(marks: Sequence[Mark], start: float, end: float, cells: int) -> Row:
    kinds = [""] * cells
    for mark in sorted(marks, key=lambda mark: _RANKS[mark.kind]):
        if start <= mark.t <= end:
            kinds[_cell(mark.t, start, end, cells)] = mark.kind
    return runs(MARKS[kind][:2] if kind else (" ", "") for kind in kinds) + _legend(set(kinds))


def _legend(present: set[str]) -> Row:
    """As many of the kinds on show as fit."""
    row: Row = [(" ", "")]
    room = LABEL_WIDTH - 1
    for kind in ("full", "spill", "merge", "cycle", "alert", "young"):
        glyph, ink, name = MARKS[kind]
        if kind in present and len(name) + 3 <= room:
            row += [(f" {glyph}", ink), (f"={name}", "dim")]
            room -= len(name) + 3
    return row


def draw_phases(spans: Sequence[Span], start: float, end: float, cells: int) -> Row:
    """A band for each phase, from its tick to the next one's."""
    band = [("─", "faint")] * cells
    for span in spans:
        left, right = (
            max(0, _cell(span.start, start, end, cells)),
            min(cells, _cell(span.end, start, end, cells) + 1),
        )
        if right > left:
            name = f" {registry.phase_label(span.phase)} "
            name = (
                name
                if len(name) < right - left
                else (span.short or name[1:])[: max(0, right - left - (1 if span.short else 2))]
            )
            rule = [("─", "dim")] * (right - left - len(name) - 1)
            band[left:right] = [("┬", "dim"), *((letter, "text") for letter in name), *rule]
    return runs(band) if spans else []


def draw_times(start: float, end: float, origin: float, cells: int) -> Row:
    wanted = (end - start) * _CELLS_PER_TICK / cells
    tick = next((tick for tick in _TICKS if tick >= wanted), math.ceil(wanted / _TICKS[-1]) * _TICKS[-1])
    text = ""
    for number in range(max(0, math.ceil((start - origin) / tick)), math.floor((end - origin) / tick) + 1):
        label = f"{number * tick:.1f}s" if tick < 1 else elapsed(number * tick)
        text = text.ljust(_cell(origin + number * tick, start, end, cells)) + f"╵{label}"
    return [(text, "dim")]
