"""hmtop fit"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from hmtop.cli.observations import observe
from hmtop.cli.options import PATH, assumptions_from, model_options
from hmtop.cli.predict_text import wrap
from hmtop.cli.selection import selection_from, selection_options, zone_option
from hmtop.errors import HmtopError
from hmtop.feeds.recordings import label_of, load, print_warning
from hmtop.formats.counters import read_counters
from hmtop.formats.history import read_history
from hmtop.formats.profile import write_profile
from hmtop.model.fitting import fit_profile, name_pattern
from hmtop.model.growth import growth_sentence
from hmtop.model.inputs import Assumptions
from hmtop.model.observation import Observation
from hmtop.model.profile import Profile, Terms, user_classes
from hmtop.model.record import JobRecord
from hmtop.model.task import predict_task
from hmtop.monitor.snapshot import TaskSummary
from hmtop.text import count, printable, size

_FAILED = ("failed", "out-of-memory", "killed")


@click.command(
    epilog="""\b
Examples:
  hmtop fit small.jsonl.gz large.jsonl.gz -o join.json
  hmtop fit /var/lib/hmtop --since 1d -o profiles/"""
)
@click.argument("traces", nargs=-1, required=True, type=PATH, metavar="TRACE...")
@click.option(
    "-o", "--output", required=True, metavar="PROFILE", help="A file, or a folder for one file a job."
)
@click.option("--name", metavar="PATTERN", help="The job names that it is for, such as 'etl-*'.")
@click.option(
    "--history",
    "histories",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="A .jhist with the tasks' counters. Repeatable.",
)
@click.option(
    "--counters",
    "consoles",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="The job's console, with its counters. Repeatable.",
)
@selection_options
@zone_option
@model_options
def command(traces: tuple[Path, ...], output: str, name: str | None, **options: Any) -> None:
    """Learn what a job's own code allocates and holds, from recordings of healthy runs.

    Runs of two sizes tell best what is fixed from what grows. Tasks log their counters from Hadoop 2.10 on;
    for older ones, add --history or --counters.
    """
    assumptions, selection = assumptions_from(options), selection_from(options)
    records = [*map(read_history, options["histories"])]
    records += [record for path in options["consoles"] for record in read_counters(path)]
    tasks = load(traces, assumptions, selection, zone=options["zone"]).summaries()
    observations = _observations(tasks, assumptions, records)
    if not observations:
        cause = "no task in it was seen in map() or reduce() and did not fail"
        raise HmtopError(label_of(traces), cause, "Record a run that succeeds, if need be on a smaller input")
    for path, group in _destinations(observations, output).items():
        profile = fit_profile(group)
        profile = replace(profile, job_name=name or profile.job_name)
        write_profile(profile, path)
        click.echo("\n".join(_describe(path, profile, group, assumptions)))


def _observations(
    tasks: Sequence[TaskSummary], assumptions: Assumptions, records: list[JobRecord]
) -> list[Observation]:
    if failed := sum(task.view.ending in _FAILED for task in tasks):
        print_warning(f"Leaving out {count(failed, 'task')} that failed.")
    by_job = {record.job_id: record for record in records}
    observed = (
        observe(task, assumptions, by_job.get(task.view.job_id or "") or by_job.get(""))
        for task in tasks
        if task.view.ending not in _FAILED
    )
    return [seen for seen in observed if seen]


def _destinations(observations: list[Observation], output: str) -> dict[Path, list[Observation]]:
    jobs: dict[tuple[str, ...], list[Observation]] = {}
    for seen in observations:
        classes = user_classes(seen.inputs.settings).values()
        jobs.setdefault((name_pattern([seen.inputs.job_name]), *classes), []).append(seen)
    if output.endswith("/") or Path(output).is_dir():
        return {Path(output, _file_name(job)): group for job, group in jobs.items()}
    names = ", ".join(sorted({repr(job[0]) for job in jobs})[:8])
    if len({job[1:] for job in jobs if job[1:]}) > 1:
        cause = f"the recordings hold jobs with different classes ({names})"
        raise HmtopError(output, cause, "Pick one with --job, or give -o a folder for a profile each")
    if len(jobs) > 1:
        print_warning(f"Fitting the jobs {names} as one. --job picks one of them.")
    return {Path(output): observations}


def _file_name(job: tuple[str, ...]) -> str:
    name, *classes = job
    words = re.findall(
        r"[A-Za-z0-9]+", " ".join([name[:60], *(each.rpartition(".")[2][:40] for each in classes)])
    )
    return f"{'-'.join(words) or 'job'}.json"


def _describe(
    path: Path, profile: Profile, group: list[Observation], assumptions: Assumptions
) -> Iterator[str]:
    yield printable(f"{path}: for jobs named {profile.job_name}, from {count(len(group), 'task')}")
    fitted = replace(assumptions, profiles=(replace(profile, named=True),))
    for method, terms in profile.methods.items():
        yield wrap(method, _summary(terms))
        example = next((seen.inputs for seen in group if seen.inputs.kind == method), None)
        if example and terms.robj_per_input_record:
            yield wrap("", growth_sentence(example.kind, terms, predict_task(example, fitted)))
        yield from (wrap("", note) for note in terms.fit.notes)


def _summary(terms: Terms) -> str:
    held = [size(terms.robj_fixed)] * bool(terms.robj_fixed)
    held += [f"{terms.robj_per_input_record:,.1f} B an input record"] * bool(terms.robj_per_input_record)
    text = f"rObj {' + '.join(held) or 'none'}"
    if terms.fit.robj_error is not None:
        text += f" (within {size(terms.fit.robj_error)})"
    if terms.tobj_per_input_record is None:
        return text
    text += f"; tObj {terms.tobj_per_input_record:,.1f} B an input record"
    if terms.tobj_per_output_record:
        text += f" + {terms.tobj_per_output_record:,.1f} B an output record"
    return text if terms.fit.tobj_error is None else f"{text} (within {terms.fit.tobj_error:.0%})"
