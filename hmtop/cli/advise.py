"""hmtop advise"""

from pathlib import Path
from typing import Any

import click
import msgspec

from hmtop.cli.advise_text import ranking, to_flags, to_text, to_xml
from hmtop.cli.job import Request, job_options, read_request, warn
from hmtop.cli.options import PATH, assumptions_from, json_option
from hmtop.cli.selection import zone_option
from hmtop.errors import HmtopError
from hmtop.formats.history import read_history
from hmtop.model.advice import Advice, advise
from hmtop.model.inputs import Assumptions
from hmtop.model.job import predict_job
from hmtop.model.waste import Waste, waste_of


@click.command(
    epilog="""\b
Examples:
  hmtop advise run.jsonl.gz
  hmtop advise --history job_1700000000000_0042.jhist --xml
  hmtop advise --history /mr-history/done"""
)
@click.argument("traces", nargs=-1, type=PATH, metavar="[TRACE]...")
@click.option("--flags", "as_flags", is_flag=True, help="Write only the -D flags.")
@click.option("--xml", "as_xml", is_flag=True, help="Write a configuration file.")
@json_option
@job_options
@zone_option
def command(traces: tuple[Path, ...], as_flags: bool, as_xml: bool, as_json: bool, **options: Any) -> None:
    """Say which heap, container, sort buffer and shuffle settings to change, and why.

    It sizes for the worst attempt. With a folder for --history, it ranks the jobs in it by wasted memory.
    """
    if as_flags + as_xml + as_json > 1:
        raise click.UsageError("Choose one of --flags, --xml and --json.")
    if options["history"] and options["history"].is_dir():
        if traces or as_flags or as_xml:
            raise click.UsageError(
                "A folder of histories gets a ranking. For settings, name one .jhist file."
            )
        jobs = _rank(options["history"], assumptions_from(options))
        click.echo(msgspec.json.encode({"jobs": jobs}).decode() if as_json else ranking(jobs))
        return
    if not (
        traces
        or any(options[name] for name in ("history", "counters", "job", "confs", "defines", "input_size"))
    ):
        raise click.UsageError("Give a recording, --history, --counters, --job, --conf or -D.")
    request = read_request(options | {"job": None} if traces else options)
    advice = _from_traces(traces, request, options) if traces else _from_settings(request)
    for finding in request.name_findings(advice.hadoop):
        warn(finding.message)
    if as_json:
        click.echo(msgspec.json.encode(advice).decode())
    elif as_flags or as_xml:
        for note in advice.notes:
            warn(note)
        click.echo(to_flags(advice) if as_flags else to_xml(advice))
    else:
        click.echo(to_text(advice))


def _from_settings(request: Request) -> Advice:
    return advise(predict_job(request.job, request.assumptions), {})


def _from_traces(traces: tuple[Path, ...], request: Request, options: dict[str, Any]) -> Advice:
    from hmtop.cli.recorded import by_job, recorded_job
    from hmtop.feeds.recordings import label_of, load
    from hmtop.feeds.selection import Selection

    selection = Selection(job=options["job"] or request.job.record.job_id or None)
    jobs = by_job(load(traces, request.assumptions, selection, zone=options["zone"]).summaries())
    if not jobs:
        cause = f"it has no Hadoop task of {selection.job}" if selection.job else "it has no Hadoop task"
        raise HmtopError(label_of(traces), cause, "`hmtop check` lists what it holds")
    # One set of settings is for one job: the one in the most trouble, or else the latest.
    chosen = max(jobs, key=lambda job: (max(len(task.view.alerts) for task in jobs[job]), job))
    if len(jobs) > 1:
        others = ", ".join(
            f"{job} ({jobs[job][0].view.job_name})" for job in sorted(jobs.keys() - {chosen})[-8:]
        )
        warn(f"This advice is for {chosen}. --job picks another: {others}")
    recorded = recorded_job(jobs[chosen], request.job, request.assumptions)
    return advise(predict_job(recorded.job, recorded.assumptions), recorded.evidence)


def _rank(folder: Path, assumptions: Assumptions) -> list[Waste]:
    jobs = []
    for path in sorted(folder.rglob("*.jhist")):
        try:
            jobs.append(waste_of(read_history(path), assumptions, str(path)))
        except HmtopError as error:
            warn(f"Skipping {error}")
    if not jobs:
        raise HmtopError(folder, "no readable .jhist file is in it", "Copy the history server's done folder")
    return sorted(jobs, key=lambda job: (-(job.wasted_gb_hours or 0), -job.memory_failures))
