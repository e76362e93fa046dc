"""A widget of plots stacked over one time axis."""

from hmtop.model.views import Mark, Span
from hmtop.ui.canvas_widget import CanvasWidget
from hmtop.ui.chart.axis import draw_marks, draw_phases, draw_times
from hmtop.ui.chart.draw import SCALE_WIDTH, canvas_width, draw_plot
from hmtop.ui.chart.plot import Plot
from hmtop.ui.rows import Row


class Chart(CanvasWidget):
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
        first, cells = self._plots[0], canvas_width(width)
        phases = draw_phases(self._spans, first.start, first.end, cells)
        # Lines are scarce at 80x24, so the phases share the first title's unless it needs the room.
        in_title = bool(phases) and not first.note and len(first.title) < SCALE_WIDTH - 1
        axis = self._axis(first, cells, [] if in_title else phases)[: max(0, height - 3 * len(self._plots))]
        share, extra = divmod(height - len(axis), len(self._plots))
        dividers = [span.start for span in self._spans[1:]]
        rows: list[Row] = []
        for index, plot in enumerate(self._plots):
            rows += draw_plot(plot, width, share + (len(self._plots) - index <= extra), dividers)
        if in_title:
            rows[0] = [(f" {first.title}".ljust(SCALE_WIDTH), "bold"), *phases, ("─" * width, "faint")]
        return rows + axis

    def _axis(self, plot: Plot, cells: int, phases: Row) -> list[Row]:
        marks = [] if self._marks is None else draw_marks(self._marks, plot.start, plot.end, cells)
        times = draw_times(plot.start, plot.end, plot.start if self._origin is None else self._origin, cells)
        return [[(" " * SCALE_WIDTH, ""), *row] for row in (marks, phases, times) if row]
