"""hmtop check"""

import shutil
import sys
from pathlib import Path
from typing import Any

import click

from hmtop.cli.flags.filters import selection_from, selection_options, zone_option
from hmtop.cli.flags.html_file import refuse_to_replace_other_files, write_page
from hmtop.cli.flags.options import LOCATION, PATH, assumptions_from, json_option, verdict_options
from hmtop.cli.help import SectionedCommand
from hmtop.cli.pasted import load_or_explain, with_text
from hmtop.diagnosis.from_run import advice_from
from hmtop.engines.advisor import advise_run
from hmtop.feeds.recordings import label_of
from hmtop.inputs.location import Location
from hmtop.model.diagnosis import Advice
from hmtop.model.views import Series, TaskSummary
from hmtop.monitor.monitor import Monitor
from hmtop.report.data import to_csv, to_json
from hmtop.report.diagnoses import explained, headline
from hmtop.report.outline import by_job
from hmtop.report.plain import to_text
from hmtop.text import warn


@click.command(
    cls=SectionedCommand,
    epilog="""\b
Examples:
  hmtop check s3://bucket/spark-events/application_1700000000000_0042
  hmtop check run.jsonl.gz --html report.html
  hmtop check /var/lib/hmtop --since 12h --flagged""",
)
@click.argument("traces", nargs=-1, required=True, type=LOCATION, metavar="LOCATION...")
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Write CSV, with a row for each verdict.")
@click.option("--html", type=PATH, metavar="FILE", help="Also write one page with the charts.")
@selection_options
@zone_option
@verdict_options
def command(
    traces: tuple[Location, ...], as_json: bool, as_csv: bool, html: Path | None, **options: Any
) -> None:
    """Print a verdict, evidence and alerts for each JVM of a run. Exits 1 if one is flagged.

    LOCATION is an event log, a recording, a folder of them, a Spark history server, a container's logs, an
    error's text, or - for standard input.
    """
    if as_json and as_csv:
        raise click.UsageError("Choose one of --json and --csv.")
    if html:
        refuse_to_replace_other_files(html)
    selection = selection_from(options)
    warnings: list[str] = []
    assumptions = assumptions_from(options)
    monitor, failures = load_or_explain(traces, assumptions, selection, warnings.append, options["zone"])
    tasks = with_text(monitor.summaries(brief=True), traces, assumptions.given)
    if failures:
        tasks = [task for task in tasks if task.samples]  # the rest were only read into the error's text
        warnings.append(
            f"{label_of(traces)}: {headline(failures[0])}. `hmtop explain` is the command for such a text."
        )
    elif not tasks:
        warnings.append(f"{label_of(traces)}: {selection.explain_none()}")
    for warning in warnings:
        warn(warning)
    advice = (
        [advice_from(failures, (), True)]
        if failures
        else [advise_run(job, assumptions) for job in by_job(tasks)]
    )
    if html:
        _write_page(html, monitor, [] if failures else tasks, advice, label_of(traces), warnings)
    if as_json:
        click.echo(to_json(tasks, warnings, advice, failures))
    elif as_csv:
        click.echo(to_csv(tasks, {*monitor.engines, *(each.engine for each in failures)}), nl=False)
    else:
        width = min(shutil.get_terminal_size((120, 0)).columns, 120)
        for paragraph in (
            [explained(failures, width)] if failures else to_text(tasks, advice, width) if tasks else ()
        ):
            click.echo(paragraph)
    lacked_memory = any(each.failure != "none" for each in failures)
    sys.exit(1 if lacked_memory or any(task.view.alerts for task in tasks) else 0)


def _write_page(
    path: Path,
    monitor: Monitor,
    tasks: list[TaskSummary],
    advice: list[Advice],
    title: str,
    warnings: list[str],
) -> None:
    from hmtop.report.webpage import POINTS, to_html

    def history(task: TaskSummary) -> Series:
        return monitor.series(task.view.key, task.view.first_seen, task.view.last_seen, POINTS, {})

    write_page(path, to_html(tasks, advice, history, title, warnings))
