"""hmtop heap PID --holders, and hmtop heap --file DUMP"""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import msgspec

from hmtop.analyzer import captions
from hmtop.analyzer.dump.findings import read_dump
from hmtop.analyzer.dump.graph import Progress
from hmtop.analyzer.dump.measured import arrange_dump
from hmtop.cli.flags.html_file import write_page
from hmtop.events.holders import HolderSurvey
from hmtop.inputs.source import Source
from hmtop.model.assumptions import Assumptions
from hmtop.model.views import TaskSummary
from hmtop.report import holders as report
from hmtop.report.holder_page import holder_page
from hmtop.text import warn

_STEPS = 100


class OutputOptions(NamedTuple):
    top: int
    as_json: bool
    html: Path | None


def show_dump(file: Source, assumptions: Assumptions, wanted: OutputOptions) -> None:
    with _progress_bar() as progress:
        found = read_dump(file, progress, _say_above_bar)
    heap = arrange_dump(found, assumptions)
    if wanted.html:
        opening, failure = report.dump_opening(found, heap), report.failure_lines(found)
        write_page(
            wanted.html,
            holder_page(file.basename, opening, found.survey, failure, captions.shown_parts(heap)),
        )
    if not wanted.as_json:
        click.echo(report.dump_text(found, heap, wanted.top))
        return
    if incomplete := report.incompleteness(found):
        warn(f"{file.name}: {incomplete}")
    click.echo(msgspec.json.encode(report.dump_record(found, heap, wanted.top)))


def show_samples(survey: HolderSurvey, summary: TaskSummary, wanted: OutputOptions) -> None:
    if wanted.html:
        write_page(
            wanted.html, holder_page(summary.view.name, report.sampled_opening(survey, summary), survey)
        )
    if not wanted.as_json:
        click.echo(report.sampled_text(survey, summary, wanted.top))
        return
    if note := report.nothing_found(survey, summary):
        warn(note)
    click.echo(msgspec.json.encode(report.sampled_record(survey, summary, wanted.top)))


def _say_above_bar(text: str) -> None:
    click.echo("\r\x1b[K" * sys.stderr.isatty(), nl=False, err=True)
    warn(text)


@contextlib.contextmanager
def _progress_bar() -> Iterator[Progress]:
    with click.progressbar(
        length=_STEPS, label="Reading", file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:
        yield lambda done: bar.update(round(done * _STEPS) - bar.pos)
        bar.update(_STEPS - bar.pos)
