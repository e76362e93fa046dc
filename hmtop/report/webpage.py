"""The report as one HTML page, with no scripts and nothing to fetch."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files

from hmtop import __version__
from hmtop.model.diagnosis import Advice
from hmtop.model.views import VERDICT_LABELS, Series, TaskSummary
from hmtop.report import outline
from hmtop.report.diagnoses import WIDTH, explained
from hmtop.report.svg import Line, SvgChart
from hmtop.text import printable

MAX_CHARTED = 100
"""The worst tasks get charts. The page must stay small enough to attach to a ticket."""
POINTS = 400

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_HEAP: list[Line] = [("used", "used"), ("resident", "resident"), ("line", "tolerance")]
_NEW: list[Line] = [
    ("new_committed", "committed"),
    ("new_used", "used"),
    ("new_resident", "resident"),
    ("new_peak", "peak"),
]
_OLD: list[Line] = [
    ("old_committed", "committed"),
    ("old_used", "used"),
    ("old_resident", "resident"),
    ("old_peak", "peak"),
]
_WITH_PYTHON: list[Line] = [("rss", "rss"), ("used", "heap"), ("python", "python")]
_MARKS = "In charts, ▼ is an alert, ▴ a spill and ╵ a full collection. Times run from the JVM's start."

SeriesOf = Callable[[TaskSummary], Series]


def to_html(
    tasks: Sequence[TaskSummary],
    advice: Sequence[Advice],
    history: SeriesOf,
    title: str,
    warnings: Sequence[str],
) -> str:
    ranked = sorted(tasks, key=outline.severity, reverse=True)
    places = {task.view.key: place for place, task in enumerate(ranked)}
    body = [f"<h1>{escaped(title)}</h1><p class=lead>{outline.tally(tasks)}</p>"]
    body += [f"<p class=suspect>{escaped(warning)}</p>" for warning in warnings]
    body += _overview([task for task in ranked if task.view.alerts])
    for each in () if tasks else advice:
        body.append(f"<pre>{'<br>'.join(map(escaped, explained(each.diagnoses, WIDTH).splitlines()))}</pre>")
    for job, advised in zip(outline.by_job(tasks), advice, strict=False):
        body.append(f"<h2>{escaped(outline.job_title(job))} <small>{outline.tally(job)}</small></h2>")
        body += [f"<p>{_prose(text)}</p>" for _, text in outline.tunings(advised)]
        for task in job:
            place = places[task.view.key]
            body += _task(task, place, history(task) if place < MAX_CHARTED else None)
    cut = (
        f" Only the worst {MAX_CHARTED} {outline.noun(tasks)}s have charts."
        if len(tasks) > MAX_CHARTED
        else ""
    )
    body.append(f"<footer>{outline.KEY} {_MARKS}{cut} Written by hmtop {__version__}.</footer>")
    return page_of(title, body)


def page_of(title: str, body: Sequence[str]) -> str:
    style = files(__package__).joinpath("page.css").read_text("utf-8")
    head = (
        f'<meta charset=utf-8><meta http-equiv=Content-Security-Policy content="{_POLICY}">'
        '<meta name=viewport content="width=device-width">'
        f"<title>hmtop: {escaped(title)}</title><style>{style}</style>"
    )
    return "\n".join(["<!doctype html><html lang=en>", head, *body, "</html>\n"])


def _overview(flagged: Sequence[TaskSummary]) -> Iterator[str]:
    """They lead the ranking, so their places here are their anchors."""
    rows = [
        (
            f'<a href="#task{place}">{escaped(task.view.full_name)}</a>',
            escaped(task.view.host),
            _verdict(task),
            ", ".join(f"<span>{alert.code}</span>" for alert in task.view.alerts),
            f"<span>{task.view.diagnosis.cause}</span>" if task.view.diagnosis else "",
        )
        for place, task in enumerate(flagged)
    ]
    if rows:
        yield table_of("flagged", ("FLAGGED", "NODE", "VERDICT", "ALERTS", "CAUSE"), rows)


def _task(task: TaskSummary, place: int, series: Series | None) -> Iterator[str]:
    flag = outline.flag(task)
    yield f"<details id=task{place}{' open' if flag or place == 0 else ''}>"
    yield f"<summary><b>{escaped(task.view.name)}</b> {_verdict(task)}{flag and f' <mark>{flag}</mark>'}"
    yield f" <small>{escaped(outline.particulars(task))}</small></summary><dl>"
    yield from (
        f"<dt>{label}<dd class={label.lower() or 'example'}-text>{_prose(text)}"
        for label, text in outline.remarks(task)
    )
    if (code := task.view.diagnosis and task.view.diagnosis.code) and code.plan:
        lines = (f'<span class="{line.mark or "other"}">{escaped(line.drawn)}</span>' for line in code.plan)
        yield f"<dt>Plan<dd><pre class=plan>{'<br>'.join(lines)}</pre>"
    yield "</dl>"
    if series:
        yield from _charts(task, series)
    if task.phases:
        yield table_of("phases", outline.PHASE_HEADER, map(outline.phase_row, task.phases))
    yield "</details>"


def _charts(task: TaskSummary, series: Series) -> Iterator[str]:
    origin, collector = outline.started(task), task.view.collector
    yield SvgChart(series, origin, 1000, 220).draw("Whole heap", _HEAP, series.max_heap, live=True)
    if task.max_python:
        limit = task.view.container or series.allowance
        yield SvgChart(series, origin, 1000, 180).draw("Container", _WITH_PYTHON, limit)
    if collector in ("zgc", "shenandoah"):
        yield "<p><small>This collector has no fixed generations. The whole heap is judged.</small></p>"
    else:
        half = SvgChart(series, origin, 490, 160)
        new, old = half.draw("New", _NEW, series.new_max), half.draw("Old", _OLD, series.old_max)
        yield f"<div class=pair>{new}{old}</div>"
    if collector == "g1":
        yield "<p><small>G1 moves the boundary between New and Old. The whole heap is judged.</small></p>"
    if not task.max_python:
        yield SvgChart(series, origin, 1000, 110).draw("Container", [("rss", "rss")], task.view.container)


def table_of(name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are HTML."""
    body = "".join("<tr><td>" + "<td>".join(row) for row in rows)
    return f"<div class=wide><table class={name}><tr><th>{'<th>'.join(header)}{body}</table></div>"


def _verdict(task: TaskSummary) -> str:
    return f"<span class={task.worst}>{VERDICT_LABELS[task.worst]}</span>"


def _prose(text: str) -> str:
    return re.sub(r"`(hmtop \w+)`", r"<code>\1</code>", escaped(text))


def escaped(outside: str) -> str:
    return escape(printable(outside))
