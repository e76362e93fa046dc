"""The plots of a task: its generations, or its whole heap, with the model's lines."""

from typing import Literal

from msgspec.structs import replace

from hmtop.model.views import Plotted, Series, TaskView
from hmtop.ui.chart.chart import Chart
from hmtop.ui.chart.draw import highest
from hmtop.ui.chart.plot import Dash, Line, Plot, level
from hmtop.ui.frame import Frame
from hmtop.ui.labels import COLLECTORS

View = Literal["generations", "heap"]
_SHIFTING = ("g1", "zgc", "shenandoah")
"""Collectors whose generations, if they have any, share the whole heap."""
_FAR = 2.5
"""A limit this many times the highest line is left off the scale."""
_DASHES: dict[str, Dash] = {"resident": "dashed", "peak": "dotted", "tolerance": "dotted"}


class TaskChart(Chart):
    _drawn: tuple[Series | None, View, bool] = (None, "heap", False)

    def show_task(self, frame: Frame, view: View = "heap", process: bool = False) -> None:
        """With `process`, the whole heap has the process's RSS under it. Python always brings that plot."""
        series, summary = frame.series, frame.summary
        if self._drawn[0] is series and self._drawn[1:] == (view, process):
            return
        self._drawn = series, view, process
        if series is None or summary is None:
            self.show()
            return
        task = summary.view
        python = _has(series, "python")
        generations = view == "generations" and _has(series, "new_used") and (process or not python)
        plots = _generations(series, task) if generations else [_heap(series, task)]
        if python or (process and not generations and _has(series, "rss")):
            plots.append(_process(series, task))
        self.show(*plots, origin=axis_origin(frame), spans=series.spans, marks=series.marks)


def axis_origin(frame: Frame) -> float:
    """The axis counts from the JVM's start, as alerts and GC logs do."""
    if frame.summary is None:
        return frame.status.first or 0.0
    return frame.summary.jvm.started if frame.summary.jvm else frame.summary.view.first_seen


def _has(series: Series, column: Plotted) -> bool:
    return any(value == value for value in series.columns.get(column, ()))  # NaN is a missing reading


def _lines(series: Series, **columns: Plotted) -> list[Line]:
    """Each keyword is a line's label and its ink."""
    return [
        Line(name, series.times, series.columns[column], name, _DASHES.get(name, "solid"), name != "used")
        for name, column in columns.items()
        if column in series.columns
    ]


def _generations(series: Series, task: TaskView) -> list[Plot]:
    new = _lines(series, used="new_used", resident="new_resident", peak="new_peak", committed="new_committed")
    old = _lines(series, used="old_used", resident="old_resident", peak="old_peak", committed="old_committed")
    note = ""
    if task.collector in _SHIFTING:
        note = f"{COLLECTORS[task.collector]} has no fixed boundary, so the whole heap is judged"
    return [_plot("New", series, new, series.new_max), _plot("Old", series, old, series.old_max, note)]


def _heap(series: Series, task: TaskView) -> Plot:
    lines = _lines(
        series, resident="resident", used="used", tolerance="line", peak="peak", committed="committed"
    )
    if _has(series, "live_high"):
        low = series.columns.get("live_low")
        lines.insert(0, Line("live", series.times, series.columns["live_high"], "live", step=True, floor=low))
    note = ""
    if task.collector in ("zgc", "shenandoah") and not _has(series, "new_used"):
        note = f"{COLLECTORS[task.collector]} has no generations, so the whole heap is judged"
    return _plot("Heap", series, lines, series.max_heap, note)


def _process(series: Series, task: TaskView) -> Plot:
    lines = [Line("RSS", series.times, series.columns["rss"], "used")]
    if _has(series, "python"):
        lines.insert(0, Line("Python", series.times, series.columns["python"], "python"))
    limit, name = task.container or series.allowance, "container" if task.container else "allowed"
    return _plot("RSS", series, lines, limit, "of the process and its children", name)


def _plot(
    title: str, series: Series, lines: list[Line], limit: int | None, note: str = "", name: str = "max"
) -> Plot:
    reached = max((highest(line.values) for line in lines), default=0)
    if limit:
        line = level(name, limit, series.start, (series.times or [series.end])[-1], "limit", "solid")
        lines.append(replace(line, off_scale=0 < reached * _FAR < limit))
    return Plot(title, series.start, series.end, lines, note)
