"""hmtop fleet"""

import gc
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from hmtop.cli.flags.grouping import group_option
from hmtop.cli.flags.html_file import refuse_to_replace_other_files, write_page
from hmtop.cli.flags.options import LOCATION, PATH, json_option
from hmtop.cli.flags.times import parse_time
from hmtop.errors import HmtopError
from hmtop.fleet.grouping import group
from hmtop.fleet.jobs import Job, judge, ranked
from hmtop.fleet.logs import Log, logs_in
from hmtop.fleet.reading import read
from hmtop.inputs.location import Location
from hmtop.model.assumptions import Assumptions
from hmtop.model.runs import Run
from hmtop.report import fleet as report
from hmtop.text import warn


def _price(text: str) -> report.Price:
    found = re.fullmatch(
        r"([^\d\s.,+-]{0,3}) ?(\d{1,6}(?:[.,]\d{1,9})?|\.\d{1,9}) ?([^\d\s.,]{0,3})", text.strip()
    )
    if not found:
        raise click.BadParameter(f"{text!r} is not a price. Write it like 0.005 or €0.005.")
    return report.Price(float(found[2].replace(",", ".")), found[1] or found[3])


@click.command(
    epilog="""\b
Examples:
  hmtop fleet s3://bucket/spark-events --since 30d --price '$0.005'
  hmtop fleet http://history:18080 --screen
  hmtop fleet spark-events/ --html fleet.html"""
)
@click.argument("locations", nargs=-1, required=True, type=LOCATION, metavar="LOCATION...")
@click.option("--since", metavar="TIME", help="Only runs since then: 30d, 12h or a date.")
@click.option("--price", type=_price, metavar="PRICE", help="Of a GB-hour, to show money.")
@group_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Write one CSV row a job.")
@click.option("--html", type=PATH, metavar="FILE", help="Also write one page with each job's trend.")
@click.option("--screen", is_flag=True, help="Open the Jobs screen.")
@click.option("--master", metavar="URL", help="Read new logs in a Spark job on this cluster, such as yarn.")
@click.option("--ca-cert", type=PATH, metavar="FILE", help="The CA to trust for HTTPS.")
def command(locations: tuple[Location, ...], html: Path | None, screen: bool, **options: Any) -> None:
    """Rank every job: failing, at-risk, oversized, ok or unknown. Exits 1 if one is failing or at risk.

    LOCATION holds Spark event logs, MapReduce histories or traces, or is a Spark history server.
    """
    if options["as_json"] + options["as_csv"] + screen > 1:
        raise click.UsageError("Choose one of --json, --csv and --screen.")
    if html:
        refuse_to_replace_other_files(html)
    if screen:
        from hmtop.ui.terminal import require_terminal

        require_terminal()
    since = None if options["since"] is None else parse_time(options["since"], "--since")
    gc.set_threshold(1_000_000)  # many small records are made, and all are kept
    logs = logs_in(locations)
    reading = read(logs, since, options["master"])
    title = str(locations[0]) + f" and {len(locations) - 1} more" * (len(locations) > 1)
    jobs = ranked(judge(history, Assumptions()) for history in group(reading.runs, options["patterns"]))
    fleet = report.Fleet(title, jobs, reading, options["price"])
    if not jobs or options["as_json"] or options["as_csv"]:
        for line in report.problem_lines(reading):
            warn(line)
    if not jobs:
        if since:
            raise HmtopError(title, f"it has no run since {options['since']}", "Give an earlier --since")
        remedy = "Give the folder of spark.eventLog.dir, a history server, or a folder of .jhist files"
        raise HmtopError(title, "it has no event log, history or trace that can be read", remedy)
    if html:
        from hmtop.report.fleet_page import to_html

        write_page(html, to_html(fleet))
    if screen:
        _browse(fleet, logs)
    elif options["as_json"]:
        click.echo(report.to_json(fleet))
    elif options["as_csv"]:
        click.echo(report.to_csv(fleet), nl=False)
    else:
        click.echo(report.to_text(fleet, min(shutil.get_terminal_size((110, 0)).columns, 110)))
    sys.exit(1 if any(job.state in ("failing", "at-risk") for job in jobs) else 0)


def _browse(fleet: report.Fleet, logs: Sequence[Log]) -> None:
    from hmtop.feeds.replay import ReplayFeed
    from hmtop.feeds.selection import Selection
    from hmtop.ui.app import run_app
    from hmtop.ui.jobs.app import browse

    def replay(job: Job, run: Run) -> None:
        log = next(log for log in logs if log.name == run.log)
        if run.engine != "spark" and not run.traced:
            raise HmtopError(
                run.id, "a history has no readings to replay", "`hmtop advise --history` reads it"
            )
        place, selection = Location.of(log.name, log.sources()), Selection(run.id if run.traced else None)
        with ReplayFeed([place], Assumptions(), selection, label=run.name or job.name) as feed:
            run_app(feed)

    browse(fleet, replay)
