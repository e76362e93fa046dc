"""A trial over time. Physical memory has a linear scale, and virtual size a logarithmic one."""

import math
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from hmtop.events.bench import BenchSample
from hmtop.ui.chart.axis import draw_times
from hmtop.ui.chart.draw import SCALE_WIDTH, canvas_width, draw_plot, highest
from hmtop.ui.chart.plot import Dash, Line, Plot, level
from hmtop.ui.rows import Row, fit, row_width
from hmtop.ui.sort.contender import ContenderView

_TWO_COLUMNS = 120
_GUTTER = 2
_HEADROOM = 1.25
_SHORTEST_AXIS = 0.25


class Plots:
    def __init__(self, contender: ContenderView) -> None:
        self._contender, self._samples, self._n = contender, contender.samples, contender.run.plan.size
        self._widest = max(sample.virtual for sample in contender.entry.samples)
        if (
            contender.at_rest
        ):  # a label gives its line's last value, which must not be from after the clearing up
            last = max(i for i, sample in enumerate(self._samples) if sample.virtual >= self._widest * 0.9)
            self._samples = self._samples[: last + 1]
        self._times = [sample.elapsed for sample in self._samples]
        self._end = max(contender.entry.samples[-1].elapsed, 1e-3)
        if contender.running:  # in steps, so that the lines grow across an axis that stands still
            self._end = _SHORTEST_AXIS * _power_above(self._end / _SHORTEST_AXIS, 2)
        self._highest = max(sample.committed for sample in contender.entry.samples)

    def draw(self, width: int, height: int) -> list[Row]:
        if width < _TWO_COLUMNS:
            return self._column([self._physical(), self._virtual()], width, height)
        half = width // 2
        left = self._column([self._physical(), self._detail()], half - _GUTTER, height)
        right = self._column([self._virtual(), self._throughput()], width - half, height)
        return [
            [*one, (" " * (half - row_width(one)), ""), *other]
            for one, other in zip(left, right, strict=True)
        ]

    def _column(self, plots: Sequence[Plot], width: int, height: int) -> list[Row]:
        upper = math.ceil((height - 1) * 0.58)
        dividers = (
            [self._contender.mapped.elapsed]
            if self._contender.at_rest and self._samples[0].read is not None
            else []
        )
        rows = draw_plot(plots[0], width, upper, dividers) + draw_plot(
            plots[1], width, height - 1 - upper, dividers
        )
        cells = canvas_width(width)
        times = draw_times(0, self._end, 0, cells)[0][0]
        return [*rows, [(fit(" " * SCALE_WIDTH + times, width), "dim")]]

    def _line(
        self, label: str, value: Callable[[BenchSample], float | None], ink: str, dash: Dash = "solid"
    ) -> Line:
        values = (value(sample) for sample in self._samples)
        return Line(label, self._times, [math.nan if one is None else one for one in values], ink, dash)

    def _committed(self, above: int = 0) -> list[Line]:
        def less(amount: int | None) -> int | None:
            return None if amount is None else max(0, amount - above)

        predicted = less(self._contender.entry.predicted_peak)
        return [
            self._line("committed", lambda sample: less(sample.committed), "used"),
            self._line("library", lambda sample: less(sample.library_committed), "live", "dashed"),
            *([level("predicted", predicted, 0, self._end, "peak", "dotted")] if predicted else []),
        ]

    def _physical(self) -> Plot:
        top = max(self._highest, self._contender.entry.predicted_peak or 0) * _HEADROOM
        if self._contender.sorting:
            top = max(2 * self._n, self._highest)
        lines = self._committed()
        for label, amount, ink in (("n", self._n, "resident"), ("2n", 2 * self._n, "limit")):
            lines.append(replace(level(label, amount, 0, self._end, ink, "dotted"), off_scale=amount > top))
        return Plot("Physical", 0, self._end, lines, "the kernel's RSS, and the library's count", top)

    def _detail(self) -> Plot:
        if not self._contender.sorting:
            lines = [
                self._line("block", lambda sample: sample.block_faults, "live"),
                self._line("page", lambda sample: sample.page_faults, "resident"),
            ]
            return Plot("Faults", 0, self._end, lines, "so far", label=_figure)
        top = max(self._highest, self._contender.entry.predicted_peak or 0) - self._n
        return Plot(
            "Above n", 0, self._end, self._committed(self._n), "the c of n + c", max(top, self._n / 100)
        )

    def _virtual(self) -> Plot:
        lines = [
            self._line("virtual", lambda sample: sample.virtual, "peak"),
            self._line("library", lambda sample: sample.library_reserved, "live", "dashed"),
            self._line("committed", lambda sample: sample.committed, "used"),
        ]
        floor = _power_above(self._highest / 8, 2)
        top = floor * max(16, _power_above(self._widest / floor, 4))  # so that the middle is round too
        return Plot("Virtual", 0, self._end, lines, "on a log scale", top, log_floor=floor)

    def _throughput(self) -> Plot:
        rates = [self._contender.rate(index) for index in range(len(self._contender.entry.samples))]
        values = [math.nan if rate is None else rate for rate in rates]
        line = Line("rate", self._times, values[: len(self._times)], "good")
        note = "is known only at the end" if rates[0] is None else self._contender.unit
        return Plot("Throughput", 0, self._end, [line], note, highest(values) * _HEADROOM, label=_figure)


def _power_above(amount: float, base: int) -> float:
    return float(base ** math.ceil(math.log(max(amount, 1), base)))


def _figure(value: float) -> str:
    return f"{value / 1000:.0f}k" if value >= 10_000 else f"{value:.1f}" if 0 < value < 10 else f"{value:.0f}"
