"""hmtop fit"""

import re
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from hmtop.cli.flags.filters import selection_from, selection_options, zone_option
from hmtop.cli.flags.job import engine_options, read_request
from hmtop.cli.flags.options import LOCATION, assumptions_from, model_options
from hmtop.cli.help import SectionedCommand
from hmtop.engines import registry
from hmtop.errors import HmtopError
from hmtop.feeds.recordings import label_of, load
from hmtop.formats.profile_file import write_profile
from hmtop.inputs.location import Location
from hmtop.model.fitting import name_pattern
from hmtop.model.observation import Observation
from hmtop.model.views import FAILED
from hmtop.report.fitted import describe_fit
from hmtop.text import count, warn


@click.command(
    cls=SectionedCommand,
    epilog="""\b
Examples:
  hmtop fit small.jsonl.gz large.jsonl.gz -o join.json
  hmtop fit /var/lib/hmtop --since 1d -o profiles/""",
)
@click.argument("traces", nargs=-1, required=True, type=LOCATION, metavar="LOCATION...")
@click.option(
    "-o", "--output", required=True, metavar="PROFILE", help="A file, or a folder for one file a job."
)
@click.option("--name", metavar="PATTERN", help="The job names that it is for, such as 'etl-*'.")
@engine_options("fit")
@selection_options
@zone_option
@model_options
def command(traces: tuple[Location, ...], output: str, name: str | None, **options: Any) -> None:
    """Learn what a job's own code allocates and holds, from recordings of healthy runs.

    Runs of two sizes tell best what is fixed from what grows.
    """
    request = read_request(options)._replace(assumptions=assumptions_from(options))
    tasks = load(traces, request.assumptions, selection_from(options), zone=options["zone"]).summaries()
    noun = registry.wording_of(task.view.engine for task in tasks).row
    if failed := sum(task.view.ending in FAILED for task in tasks):
        warn(f"Leaving out {count(failed, noun)} that failed.")
    sound = [task for task in tasks if task.inputs and task.view.ending not in FAILED]
    engine = registry.named(sound[0].view.engine) if sound else registry.DEFAULT
    advisor = engine.advisor(request)
    observations = [
        seen for task in sound if task.view.engine == engine.name and (seen := advisor.observe(task))
    ]
    if not observations:
        cause = f"no {noun} in it was seen in its own code and did not fail"
        raise HmtopError(label_of(traces), cause, "Record a run that succeeds, if need be on a smaller input")
    labels = {task.view.kind or "": task.view.shown_kind or "" for task in sound}
    for path, group in _destinations(observations, output).items():
        profile, remarks = advisor.fit(group)
        profile = replace(profile, job_name=name or profile.job_name)
        write_profile(profile, path)
        click.echo("\n".join(describe_fit(path, profile, len(group), remarks, engine.wording, labels)))


def _destinations(observations: list[Observation], output: str) -> dict[Path, list[Observation]]:
    jobs: dict[tuple[str, ...], list[Observation]] = {}
    for seen in observations:
        classes = seen.classes.values()
        jobs.setdefault((name_pattern([seen.inputs.job_name]), *classes), []).append(seen)
    if output.endswith("/") or Path(output).is_dir():
        return {Path(output, _file_name(job)): group for job, group in jobs.items()}
    names = ", ".join(sorted({repr(job[0]) for job in jobs})[:8])
    if len({job[1:] for job in jobs if job[1:]}) > 1:
        cause = f"the recordings hold jobs with different classes ({names})"
        raise HmtopError(output, cause, "Pick one with --job, or give -o a folder for a profile each")
    if len(jobs) > 1:
        warn(f"Fitting the jobs {names} as one. --job picks one of them.")
    return {Path(output): observations}


def _file_name(job: tuple[str, ...]) -> str:
    name, *classes = job
    words = re.findall(
        r"[A-Za-z0-9]+", " ".join([name[:60], *(each.rpartition(".")[2][:40] for each in classes)])
    )
    return f"{'-'.join(words) or 'job'}.json"
