"""The flags by which `predict` and `advise` are told of a job."""

import math
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, get_args

import click
from msgspec import Struct
from msgspec.structs import replace

from hmtop.cli.assumptions import parse_defines, read_stated
from hmtop.cli.options import PATH, SIZE, group, model_options, yarn_options
from hmtop.errors import HmtopError
from hmtop.events.jvm import Collector, Geometry
from hmtop.formats import counters
from hmtop.formats.history import read_history
from hmtop.model.finding import Finding
from hmtop.model.inputs import Assumptions
from hmtop.model.job import Job, Platform
from hmtop.model.jobflow import Dataflow
from hmtop.model.record import JobRecord
from hmtop.model.validity import name_findings
from hmtop.text import printable


def _ratio(low: float = 0, high: float = 1e6) -> Callable[[str], float]:
    def ratio(text: str) -> float:
        try:
            value = float(re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", text))
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise click.BadParameter(f"{text!r} is not a number from {low:g} to {high:,.0f}.")
        return value

    return ratio


def _collector(text: str) -> str:
    """`g1`, and also the ways that the JVM spells it."""
    bare = text.lower().removeprefix("-xx:+").removeprefix("use").removesuffix("gc")
    name = {"z": "zgc", "concmarksweep": "cms", "parallelold": "parallel"}.get(bare, bare)
    if name not in get_args(Collector):
        raise click.BadParameter(f"{text!r} is not one of {', '.join(get_args(Collector))}.")
    return name


_TASKS = 10_000_000

job_options = group(
    click.option(
        "--counters",
        type=PATH,
        metavar="FILE",
        help="Counters from a console or a task log; - reads a paste.",
    ),
    click.option("--history", type=PATH, metavar="FILE", help="A .jhist file, with its _conf.xml beside it."),
    click.option(
        "--job", metavar="JOB_ID", help="Ask YARN about this job, or pick it out of a file that has several."
    ),
    click.option("--input-size", type=SIZE, help="The whole job's input."),
    click.option(
        "--maps", type=click.IntRange(1, _TASKS), metavar="N", help="Default: one for each 128m of input."
    ),
    click.option("--reducers", type=click.IntRange(0, _TASKS), metavar="N", help="0 for a map-only job."),
    click.option("--record-size", type=SIZE, help="Bytes in an input record (100)."),
    click.option("--map-ratio", type=_ratio(), help="A map's output records for each input record (1)."),
    click.option("--output-record-size", type=SIZE, help="Bytes in a map's output record (as the input's)."),
    click.option(
        "--combine-ratio", type=_ratio(0, 1), help="The share of records that the combiner leaves in a spill."
    ),
    click.option(
        "--merge-combine-ratio", type=_ratio(0, 1), help="The share of those that it leaves in the merge (1)."
    ),
    click.option("--reduce-ratio", type=_ratio(), help="A reducer's output records for each input record."),
    click.option("--skew", type=_ratio(1), help="The largest reducer's data over the mean (1)."),
    click.option(
        "--gc", type=_collector, metavar="NAME", help=f"The collector: {', '.join(get_args(Collector))}."
    ),
    click.option("--java", type=click.IntRange(6, 99), metavar="N", help="The tasks' Java release."),
    click.option("--host-memory", type=SIZE, help="A node's memory, which sets the default -Xms (16g)."),
    model_options,
    yarn_options,
)


class Request(Struct, frozen=True):
    job: Job
    assumptions: Assumptions
    names: tuple[str, ...]
    """Of the properties in the --conf files."""
    defined: tuple[str, ...]

    def name_findings(self, hadoop: int) -> list[Finding]:
        in_files = [name for name in self.names if name not in self.defined]
        return list(name_findings(in_files, self.defined, hadoop))


def read_request(options: Mapping[str, Any]) -> Request:
    assumptions, conf = read_stated(options)
    record = _record(options)
    record = replace(record, name=record.name or conf.job_name, hadoop=conf.hadoop or record.hadoop)
    if conf.hadoop:  # a whole job.xml was given, so the one beside the history is not missed
        record = replace(record, warnings=tuple(text for text in record.warnings if "_conf.xml" not in text))
    for warning in record.warnings:
        warn(warning)
    dataflow = Dataflow(**{name: options[name] for name in Dataflow.__struct_fields__})
    sized = dataflow.input_size or record.counters or record.attempts
    if not sized and replace(dataflow, maps=None, reducers=None) != Dataflow():
        warn("Record sizes, ratios and skew count only with --input-size, --counters or --history.")
    platform = Platform(Geometry(options["gc"]), str(options["java"] or ""), options["host_memory"])
    return Request(
        Job(record, dataflow, platform), assumptions, conf.names, tuple(parse_defines(options["defines"]))
    )


def warn(text: str) -> None:
    click.echo(f"hmtop: {printable(text)}", err=True)


def _record(options: Mapping[str, Any]) -> JobRecord:
    if options["counters"] and options["history"]:
        raise click.UsageError("Choose one of --counters and --history.")
    if options["history"]:
        return read_history(options["history"])
    if options["counters"]:
        return _pasted(options["counters"], options["job"])
    if options["job"]:
        from hmtop.cli.yarn import fetch_job

        return fetch_job(options["job"], options)
    return JobRecord()


def _pasted(path: Path, job_id: str | None) -> JobRecord:
    if str(path) == "-" and sys.stdin.isatty():
        warn("Paste the counters, then press Ctrl-D.")
    jobs = counters.read_counters(Path("/dev/stdin") if str(path) == "-" else path)
    names = ", ".join(job.job_id or "unnamed" for job in jobs[-10:])
    chosen = [job for job in jobs if not job_id or job.job_id == job_id]
    if not chosen:
        raise HmtopError(path, f"it has no counters of {job_id}", f"Choose one of {names}")
    if len(chosen) > 1:
        warn(f"{path} has the counters of {len(jobs)} jobs ({names}). Using the last; --job picks another.")
    return chosen[-1]
