"""The plots of a task: its generations, or its whole heap, with the model's lines."""

from typing import Literal

from hmtop.monitor.snapshot import Column, Series, TaskSummary
from hmtop.ui.chart.chart import Chart
from hmtop.ui.chart.plot import Dash, Line, Plot, level
from hmtop.ui.frame import Frame

View = Literal["generations", "heap"]


class TaskChart(Chart):
    def show_task(self, frame: Frame, view: View = "heap") -> None:
        series, summary = frame.series, frame.summary
        if series is None or summary is None:
            self.show()
            return
        origin = summary.jvm.started if summary.jvm else summary.view.first_seen
        self.show(_heap(series, summary), origin=origin, spans=series.spans, marks=series.marks)


def _heap(series: Series, summary: TaskSummary) -> Plot:
    spec: list[tuple[str, Column, str, Dash]] = [
        ("used", "used", "used", "solid"),
        ("resident", "resident", "resident", "dashed"),
        ("peak", "peak", "peak", "dotted"),
    ]
    lines = [
        Line(n, series.times, series.columns[c], i, d, d != "solid")
        for n, c, i, d in spec
        if c in series.columns
    ]
    if series.max_heap:
        lines.append(level("max", series.max_heap, series.start, series.end, "faint", "solid"))
    return Plot("Heap", series.start, series.end, lines)
