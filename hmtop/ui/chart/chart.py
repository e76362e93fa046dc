"""A widget of plots stacked over one time axis."""

from hmtop.monitor.snapshot import Mark, Span
from hmtop.ui.chart.axis import draw_marks, draw_phases, draw_times
from hmtop.ui.chart.draw import SCALE_WIDTH, canvas_width, draw_plot
from hmtop.ui.chart.plot import Plot
from hmtop.ui.painted import Painted
from hmtop.ui.rows import Row


class Chart(Painted):
    DEFAULT_CSS = "Chart { height: 1fr; }"

    _plots: tuple[Plot, ...] = ()
    _origin: float | None = None
    _spans: tuple[Span, ...] = ()
    _marks: tuple[Mark, ...] | None = None

    def show(
        self,
        *plots: Plot,
        origin: float | None = None,
        spans: tuple[Span, ...] = (),
        marks: tuple[Mark, ...] | None = None,
    ) -> None:
        """The plots share the first one's times. The axis counts from `origin`, or from their start."""
        self._plots, self._origin, self._spans, self._marks = plots, origin, spans, marks
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        if not self._plots:
            return []
        axis = self._axis(width)[: max(0, height - 3 * len(self._plots))]
        share, extra = divmod(height - len(axis), len(self._plots))
        rows: list[Row] = []
        for index, plot in enumerate(self._plots):
            rows += draw_plot(plot, width, share + (len(self._plots) - index <= extra))
        return rows + axis

    def _axis(self, width: int) -> list[Row]:
        start, end, cells = self._plots[0].start, self._plots[0].end, canvas_width(width)
        rows = []
        if self._marks is not None:
            rows.append(draw_marks(self._marks, start, end, cells))
        if self._spans:
            rows.append(draw_phases(self._spans, start, end, cells))
        rows.append(draw_times(start, end, start if self._origin is None else self._origin, cells))
        return [[(" " * SCALE_WIDTH, ""), *row] for row in rows]
