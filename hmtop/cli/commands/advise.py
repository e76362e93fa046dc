"""hmtop advise"""

from typing import Any

import click
import msgspec

from hmtop.cli.flags.filters import zone_option
from hmtop.cli.flags.grouping import group_option
from hmtop.cli.flags.job import chosen_engine, engine_flags, engine_options, job_options, read_request
from hmtop.cli.flags.options import LOCATION, json_option, mapreduce_option
from hmtop.cli.help import SectionedCommand
from hmtop.diagnosis.from_run import advice_from
from hmtop.engines import registry
from hmtop.engines.advisor import Request
from hmtop.errors import HmtopError
from hmtop.inputs.location import Location
from hmtop.model.diagnosis import Advice, Diagnosis
from hmtop.model.views import TaskSummary
from hmtop.report.advice import left_out, to_flags, to_plain_flags, to_text, to_xml
from hmtop.report.diagnoses import WIDTH, explained
from hmtop.text import count, warn


@click.command(
    cls=SectionedCommand,
    epilog="""\b
Examples:
  hmtop advise s3://bucket/spark-events/application_1700000000000_0042
  spark-submit $(hmtop advise spark-events/ --job nightly_etl --flags) etl.py
  hmtop advise run.jsonl.gz --json""",
)
@click.argument("traces", nargs=-1, type=LOCATION, metavar="[LOCATION]...")
@click.option("--flags", "as_flags", is_flag=True, help="Write only the flags.")
@mapreduce_option("--xml", "as_xml", is_flag=True, help="Write a configuration file.")
@json_option
@group_option
@engine_options("advise")
@job_options
@zone_option
def command(
    traces: tuple[Location, ...], as_flags: bool, as_xml: bool, as_json: bool, **options: Any
) -> None:
    """Say which memory settings to change, and why.

    LOCATION is an event log, a recording, a folder of them or a Spark history server. It sizes for the JVM
    that needed most, and with --job NAME for all the runs of that job there.
    """
    if as_flags + as_xml + as_json > 1:
        raise click.UsageError("Choose one of --flags, --xml and --json.")
    request = read_request(options | {"job": None} if traces else options)
    advisor = chosen_engine(request).advisor(request)
    if survey := advisor.survey():
        if traces or as_flags or as_xml:
            raise click.UsageError("A folder of histories gets a ranking. For settings, name one file.")
        click.echo(msgspec.json.encode(survey.record).decode() if as_json else survey.text)
        return
    telling = ("job", "confs", "defines", *(flag.name.replace("-", "_") for flag in engine_flags("advise")))
    if not (traces or any(options[name] for name in telling)):
        raise click.UsageError("Give an event log or a recording, or else --job, --conf or -D.")
    named = traces and options["job"] and not (options["history"] or options["counters"])
    if named and _advise_job(traces, request, options["job"], as_flags, as_xml, as_json):
        return
    tasks, failures = _one_job(traces, request, options["job"] or advisor.job_id()) if traces else ([], [])
    if tasks and (engine := registry.named(tasks[0].view.engine)) is not chosen_engine(request):
        advisor = engine.advisor(request)
    advice = advice_from(failures, (), True) if failures else advisor.advise(tasks)
    if as_json:
        click.echo(msgspec.json.encode(advice).decode())
    elif as_flags and named and any(each.engine == "spark" for each in advice.diagnoses):
        _print_plain_flags(advice)
    elif as_flags or as_xml:
        _print_settings(advice, to_flags(advice) if as_flags else to_xml(advice))
    else:
        click.echo(explained(failures, WIDTH) if failures else to_text(advice))


def _advise_job(
    traces: tuple[Location, ...], request: Request, name: str, as_flags: bool, as_xml: bool, as_json: bool
) -> bool:
    """Whether `name` is that of a job, and not of one run."""
    from hmtop.cli.job_history import NoHistoryError, job_named

    try:
        job = job_named(name, traces, request.assumptions, request.options["patterns"], as_flags or as_xml)
    except NoHistoryError as error:
        if not as_flags:
            raise HmtopError(traces[0], str(error), "`hmtop fleet` lists its jobs") from error
        warn(f"{traces[0]}: {error}. No flags are given.")
        return True
    if job is None:
        return False
    advice = job.standing_advice
    if as_json:
        extra = {"runs": len(job.runs), "state": job.state, "forecast": job.forecast}
        click.echo(msgspec.json.encode(msgspec.structs.asdict(advice) | extra).decode())
    elif as_flags:
        _print_plain_flags(advice)
    elif as_xml:
        _print_settings(advice, to_xml(advice))
    else:
        title = f"{job.name}: {job.state}, from {count(len(job.runs), 'run')}"
        click.echo(to_text(msgspec.structs.replace(advice, job_id=None, job_name=title)))
    return True


def _print_settings(advice: Advice, text: str) -> None:
    for note in left_out(advice):
        warn(note)
    click.echo(text)


def _print_plain_flags(advice: Advice) -> None:
    flags, quoted = to_plain_flags(advice)
    by_hand = [f"Also, by hand, since $(...) takes no quotes: {each.typed}" for each in quoted]
    for note in (*left_out(advice), *by_hand):
        warn(note)
    click.echo(flags, nl=bool(flags))


def _one_job(
    traces: tuple[Location, ...], request: Request, wanted: str
) -> tuple[list[TaskSummary], list[Diagnosis]]:
    """One set of settings is for one job: the one in the most trouble, or else the latest."""
    from hmtop.cli.pasted import failures_in, load_or_explain
    from hmtop.feeds.recordings import label_of
    from hmtop.feeds.selection import Selection

    jobs: dict[str, list[TaskSummary]] = {}
    selection, zone = Selection(wanted or None), request.options["zone"]
    monitor, failures = load_or_explain(traces, request.assumptions, selection, warn, zone)
    if failures:
        return [], failures
    for task in monitor.summaries():
        if task.inputs:
            jobs.setdefault(task.view.job_id or "", []).append(task)
    if not jobs and (failures := failures_in(traces, [], request.assumptions.given)):
        return [], failures
    if not jobs:
        cause = f"it has no JVM of {wanted or 'any job'}"
        raise HmtopError(label_of(traces), cause, "`hmtop check` lists what it holds")
    chosen = max(jobs, key=lambda job: (max(len(task.view.alerts) for task in jobs[job]), job))
    if len(jobs) > 1:
        others = ", ".join(
            f"{job} ({jobs[job][0].view.job_name})" for job in sorted(jobs.keys() - {chosen})[-8:]
        )
        warn(f"This advice is for {chosen}. --job picks another: {others}")
    return jobs[chosen], []
