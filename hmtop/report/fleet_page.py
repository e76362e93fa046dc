"""The fleet as one HTML page, with each job's trend."""

import math
import time
from collections.abc import Iterator, Sequence

from hmtop import __version__
from hmtop.fleet.jobs import STATES, Job
from hmtop.report.fleet import ESTIMATE, LABELS, Fleet, Point, point_of, rows_of, sentences, totals
from hmtop.report.svg import LEFT, figure, size_axis
from hmtop.report.webpage import escaped, page_of, table_of
from hmtop.text import MIB, count

_MAX_RUNS = 120
"""The latest of a job's are drawn."""
_WIDTH, _HEIGHT, _TOP, _FLOOR = 1000, 170, 10, 150
_STYLES = {"size": "maximum", "need": "used", "used": "committed"}
_CLASSES = dict(zip(STATES, ("over", "suspect", "spare", "ok", "unknown"), strict=True))
_KEY = "A job's need is what was live, or else the highest reading. ▼ is a run that died of memory."


def to_html(fleet: Fleet) -> str:
    header, rows = rows_of(fleet)
    cells = [
        [
            f'<a href="#job{place}">{escaped(job.name)}</a>',
            _state(job),
            *map(escaped, row[2:]),
            _sparkline(job),
        ]
        for place, (job, row) in enumerate(zip(fleet.jobs, rows, strict=True))
    ]
    body = [f"<h1>{escaped(fleet.title)}</h1><p class=lead>{escaped(totals(fleet))}</p>"]
    body.append(table_of("jobs", [*header, "TREND"], cells))
    if problems := fleet.reading.problems:
        body.append(
            f"<details><summary class=suspect>{count(len(problems), 'log')} damaged or unfinished</summary>"
        )
        body += [
            *(f"<p>{escaped(each.log)}: {escaped(each.problem)}.</p>" for each in problems),
            "</details>",
        ]
    for place, job in enumerate(fleet.jobs):
        body.append(f"<h2 id=job{place}>{escaped(job.name)} <small>{_state(job)}</small></h2><dl>")
        body += [
            f"<dt>{label}<dd{' class=example-text' * (not label)}>{escaped(text)}"
            for label, text in sentences(job)
        ]
        body.append(f"</dl>{_figure(job)}")
    body.append(f"<footer>{_KEY} {ESTIMATE} Dates are UTC. Written by hmtop {__version__}.</footer>")
    return page_of(fleet.title, body)


def _state(job: Job) -> str:
    return f"<span class={_CLASSES[job.state]}>{LABELS[job.state]}</span>"


def _points(job: Job) -> tuple[list[Point], float]:
    """With the top of their scale."""
    points = [point_of(job, run) for run in job.runs[-_MAX_RUNS:]]
    return points, 1.06 * max(MIB, *(value for each in points for value in (each.size or 0, each.need or 0)))


def _lines(points: Sequence[Point], top: float, box: tuple[int, int, int, int], names: str) -> Iterator[str]:
    """Each run is a step, so that a lone one shows."""
    left, right, ceiling, floor = box
    step = (right - left) / len(points)
    for name in names.split():
        path, move = [], "M"
        for at, value in enumerate(getattr(point, name) for point in points):
            if value:
                y = floor - min(value / top, 1) * (floor - ceiling)
                path.append(f"{move}{left + (at + 0.1) * step:.1f} {y:.0f}h{0.8 * step:.1f}")
            move = "L" if value else "M"
        yield f'<path class="{_STYLES[name]}" d="{"".join(path)}"/>'


def _sparkline(job: Job) -> str:
    return f'<svg viewBox="0 0 120 22">{"".join(_lines(*_points(job), (0, 120, 1, 21), "size need"))}</svg>'


def _figure(job: Job) -> str:
    points, top = _points(job)
    parts = [*size_axis(top, lambda value: round(_FLOOR - value / top * (_FLOOR - _TOP)), _WIDTH)]
    step = (_WIDTH - LEFT) / len(points)
    form = "%Y-%m-%d" if points[-1].start - points[0].start > 86400 else "%m-%d %H:%M"
    for at, point in enumerate(points):
        x, when = round(LEFT + (at + 0.5) * step), time.strftime(form, time.gmtime(point.start))
        if at % math.ceil(100 / step) == 0 and x < _WIDTH - 35:
            parts.append(f'<text x="{x}" y="{_HEIGHT - 4}" text-anchor="middle">{when}</text>')
        if point.outcome == "died":
            tip = f"<title>{escaped(point.id)}, {when}</title>"
            parts.append(f'<path class="alert" d="M{x} {_FLOOR}l-5-9h10Z">{tip}</path>')
    garbage = any(point.used and point.used != point.need for point in points)
    names = "size need" + " used" * garbage
    parts += _lines(points, top, (LEFT, _WIDTH, _TOP, _FLOOR), names)
    legend = {_STYLES[name]: name for name in names.split()}
    return figure(job.role.capitalize(), "Need and size, run by run", legend, _WIDTH, _HEIGHT, parts)
