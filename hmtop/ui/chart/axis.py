"""The rows under a chart: marks, phase bands and times."""

import math
from collections.abc import Sequence

from hmtop.monitor.snapshot import Mark, Span
from hmtop.monitor.words import PHASES, elapsed
from hmtop.ui.rows import Row, fit, runs

MARKS = {
    "young": ("˙", "dim", "young GC"),
    "cycle": ("c", "dim", "marking cycle"),
    "merge": ("M", "accent", "merge"),
    "spill": ("↑", "accent", "spill"),
    "full": ("F", "warn bold", "full GC"),
    "alert": ("!", "bad bold", "alert"),
}
"""Glyph, ink and name. Where marks share a cell, the later kind shows."""
_RANKS = {kind: rank for rank, kind in enumerate(MARKS)}
_LEGEND_WIDTH = 18
_TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)
_CELLS_PER_TICK = 11


def _cell(t: float, start: float, end: float, cells: int) -> int:
    """Rounded as the canvas rounds, so that a mark stands under its dot."""
    return round((t - start) * (cells * 2 - 1) / max(end - start, 1e-9)) // 2


def draw_marks(marks: Sequence[Mark], start: float, end: float, cells: int) -> Row:
    kinds = [""] * cells
    for mark in sorted(marks, key=lambda mark: _RANKS[mark.kind]):
        if start <= mark.t <= end:
            kinds[_cell(mark.t, start, end, cells)] = mark.kind
    return runs(MARKS[kind][:2] if kind else (" ", "") for kind in kinds) + _legend(set(kinds))


def _legend(present: set[str]) -> Row:
    """As many of the kinds on show as fit, rarest first."""
    row: Row = []
    room = _LEGEND_WIDTH
    for kind in ("full", "spill", "merge", "cycle", "alert", "young"):
        glyph, ink, name = MARKS[kind]
        if kind in present and len(name) + 3 <= room:
            row += [(f" {glyph}", ink), (f" {name}", "dim")]
            room -= len(name) + 3
    return row


def draw_phases(spans: Sequence[Span], start: float, end: float, cells: int) -> Row:
    row: Row = []
    used = 0
    for index, span in enumerate(spans):
        left = max(used, _cell(span.start, start, end, cells))
        followed = index + 1 < len(spans)
        right = min(cells, _cell(span.end, start, end, cells) + (not followed))
        if right > left:
            band = (
                fit(f"▏{PHASES[span.phase]}", right - left) if right - left > 2 else "▏".ljust(right - left)
            )
            row += [(" " * (left - used), ""), (band, "bar dim" if index % 2 == 0 else "shade")]
            used = right
    return row


def draw_times(start: float, end: float, origin: float, cells: int) -> Row:
    wanted = (end - start) * _CELLS_PER_TICK / cells
    tick = next((tick for tick in _TICKS if tick >= wanted), math.ceil(wanted / _TICKS[-1]) * _TICKS[-1])
    text = ""
    for number in range(max(0, math.ceil((start - origin) / tick)), math.floor((end - origin) / tick) + 1):
        label = f"{number * tick:.1f}s" if tick < 1 else elapsed(number * tick)
        text = text.ljust(_cell(origin + number * tick, start, end, cells)) + f"╵{label}"
    return [(text, "dim")]
