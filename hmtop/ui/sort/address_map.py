"""The address space at one moment, from low addresses at the left to high ones at the right."""

from collections.abc import Sequence

from hmtop.events.bench import BenchSample
from hmtop.text import size
from hmtop.ui.chart.draw import LABEL_WIDTH, SCALE_WIDTH, canvas_width, title_row
from hmtop.ui.rows import Piece, Row, fit, row_width, runs
from hmtop.ui.sort.contender import ContenderView

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_SORTED, _INPUT, _MAPPED = ("█", "good"), ("▒", "used"), ("█", "resident")
_STRIPES = _MAPPED[1], "tolerance"
_EMPTY, _UNTOUCHED = ("·", "dim"), ("─", "faint")


def draw_map(contender: ContenderView, width: int, height: int) -> list[Row]:
    """hmtop's sort takes `height` lines, and the others fewer."""
    sample, cells = contender.mapped, canvas_width(width)
    if contender.sorting and sample.read is not None:
        rows = [_data(sample, contender.run.plan.size, cells), *_buckets(contender, cells, height - 2)]
        legend = {"sorted": _SORTED, "drained": _EMPTY, "input": _INPUT, "bucket": _MAPPED}
    elif any(one.held for one in contender.entry.samples):
        rows = [_stream(sample, contender.run.plan.size, cells)]
        legend = {"recycled": _EMPTY, "mapped": _MAPPED, "reserved": _UNTOUCHED}
    else:
        return [title_row("Address space", "is mapped only for hmtop's contenders", width)]
    key = [
        piece for name, (glyph, ink) in legend.items() for piece in ((f" {glyph}", ink), (f" {name} ", "dim"))
    ]
    return [[*title_row("Address space", f"at {sample.elapsed:.2f} s", width - row_width(key)), *key], *rows]


def _row(name: str, cells: Sequence[Piece], label: str = "", amount: int = 0, ink: str = "") -> Row:
    figure = size(amount)
    legend = f"    {fit(label, LABEL_WIDTH - len(figure) - 5)} {figure}" if label else ""
    return [(fit(name, SCALE_WIDTH - 1, right=True), "dim"), ("│", "faint"), *runs(cells), (legend, ink)]


def _data(sample: BenchSample, n: int, cells: int) -> Row:
    """The input drains from its front, and the output then refills it from there."""
    written = sample.written or 0
    drained = (sample.read or 0) if sample.buckets else 0
    middles = ((x + 0.5) * n / cells for x in range(cells))
    bar = [_SORTED if at < written else _EMPTY if at < drained else _INPUT for at in middles]
    if written:
        return _row("keys", bar, "sorted", written, _SORTED[1])
    return _row("keys", bar, "input", n - drained, _INPUT[1])


def _columns(buckets: Sequence[int], cells: int) -> list[float]:
    """The mean of the buckets in each column."""
    starts = [x * len(buckets) // cells for x in range(cells + 1)]
    groups = (buckets[starts[x] : max(starts[x] + 1, starts[x + 1])] for x in range(cells))
    return [sum(group) / len(group) if group else 0 for group in groups]


def _buckets(contender: ContenderView, cells: int, height: int) -> list[Row]:
    """Each is a range of its own, and stands as high as it is mapped."""
    buckets = contender.mapped.buckets
    fullest = max((sample.buckets for sample in contender.entry.samples), key=sum)
    if not fullest:
        words = [] if contender.running else [(" No buckets were needed for these keys.", "dim")]
        return [_row("", words if y == 0 else []) for y in range(height)]
    top = max(*_columns(fullest, cells), contender.run.plan.size / len(fullest))
    levels = [-int(-amount * height * 8 // top) for amount in _columns(buckets, cells)]
    rows = []
    for y in reversed(range(height)):
        bars = [(_EIGHTHS[max(0, min(8, level - 8 * y))], _STRIPES[x % 2]) for x, level in enumerate(levels)]
        if y:
            rows.append(_row("", bars))
        else:
            floor = [bar if level else _EMPTY for bar, level in zip(bars, levels, strict=True)]
            rows.append(_row(f"{len(fullest)} ×", floor, "buckets", sum(buckets), _MAPPED[1]))
    return rows


def _stream(sample: BenchSample, n: int, cells: int) -> Row:
    start, end = sample.held or (0, 0)
    first, last = start * cells // n, (end - 1) * cells // n
    bar = [_EMPTY if x < first else _MAPPED if x <= last else _UNTOUCHED for x in range(cells)]
    return _row("stream", bar, "pool", sample.library_committed or 0, _MAPPED[1])
