"""One job's cause and changes, above its need run by run against its size."""

import math

from hmtop.fleet.jobs import Job
from hmtop.report.fleet import Point, point_of, sentences
from hmtop.text import printable
from hmtop.ui.canvas_widget import CanvasWidget
from hmtop.ui.chart.draw import SCALE_WIDTH, canvas_width, dot_column, draw_plot, title_row
from hmtop.ui.chart.plot import Line, Plot
from hmtop.ui.jobs.columns import moment
from hmtop.ui.rows import Row, abridge, runs, wrap

_LABEL = 10
_LEAST_CHART = 8
"""Rows, with the title and the axis. What the job needs done may take the rest."""
_MARKS = {"died": ("▲", "bad bold"), "failed": ("×", "bad"), "unfinished": ("○", "dim")}


class JobDetail(CanvasWidget):
    DEFAULT_CSS = "JobDetail { height: 3fr; }"

    job: Job | None = None
    run: int | None = None
    """The place of the selected one."""

    def paint(self, width: int, height: int) -> list[Row]:
        if not (job := self.job):
            return [[(" No job matches the filter.", "dim")]]
        said = _said(job, width - 1, max(height // 3, height - _LEAST_CHART))
        rows = [title_row(printable(job.name), "", width), *said]
        points = [point_of(job, run) for run in job.runs]
        chart = draw_plot(_plot(job, points), width, height - len(rows) - 2)
        return rows + chart + _axis(points, self.run, canvas_width(width))


def _said(job: Job, width: int, height: int) -> list[Row]:
    """An example is left out before a change is cut."""
    said = [
        (label, [(f" {label:<{_LABEL}}", "dim"), (printable(text), "accent" * (label == "change"))])
        for label, text in sentences(job)
    ]
    roomy = sum(len(wrap(row, width, 1 + _LABEL)) for label, row in said if label != "note") <= height
    return abridge([row for label, row in said if label or roomy], width, height, 1 + _LABEL)


def _plot(job: Job, points: list[Point]) -> Plot:
    """Each run has a slot of its own, so that a lone one shows."""
    times = [at + edge for at in range(len(points)) for edge in (-0.45, 0.45)]

    def line(label: str, ink: str) -> Line:
        values = [getattr(point, label) or math.nan for point in points for _ in range(2)]
        return Line(label, times, values, ink, "dashed" if label == "size" else "solid")

    lines = [line("need", "live"), line("size", "limit")]
    lines += [line("used", "committed")] * any(point.used and point.used != point.need for point in points)
    return Plot(job.role.capitalize() or "Runs", -0.5, len(points) - 0.5, lines, "run by run")


def _axis(points: list[Point], selected: int | None, cells: int) -> list[Row]:
    marks, dates = [(" ", "")] * cells, ""
    within_a_day = points[-1].start - points[0].start < 86400
    for at, point in enumerate(points):
        cell = dot_column(at, -0.5, len(points) - 0.5, 2 * cells) // 2
        if point.outcome in _MARKS or marks[cell][0] == " ":
            marks[cell] = _MARKS.get(point.outcome, ("·", "dim"))
        if not dates or cell > len(dates) + 1:
            dates = dates.ljust(cell) + "╵" + moment(point.start, "%H:%M" if within_a_day else "%m-%d")
    if selected is not None:
        cell = dot_column(selected, -0.5, len(points) - 0.5, 2 * cells) // 2
        marks[cell] = (marks[cell][0], "accent reverse")
    indent, legend = (
        (" " * SCALE_WIDTH, ""),
        [("  ▲", "bad"), ("=died ", "dim"), ("×", "bad"), ("=failed", "dim")],
    )
    return [[indent, *runs(marks), *legend], [indent, (dates, "dim")]]
