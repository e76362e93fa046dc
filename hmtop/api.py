"""The memory model, for Python programs. docs/hadoop.md has an example."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Literal, get_args

from msgspec.structs import asdict, replace

from hmtop.engines.mapreduce.advice import risks
from hmtop.engines.mapreduce.advice.published import Prediction, TaskResult, publish
from hmtop.engines.mapreduce.formulas.jobflow import Dataflow
from hmtop.engines.mapreduce.formulas.whole_job import Platform, StatedJob, predict_job
from hmtop.engines.mapreduce.jobconf import job_conf
from hmtop.engines.mapreduce.keys import KEYS
from hmtop.engines.mapreduce.records import JobRecord
from hmtop.engines.mapreduce.saved.console import parse_counters
from hmtop.engines.mapreduce.saved.jhist import read_history
from hmtop.errors import HmtopError
from hmtop.events.jvm import Collector, Geometry
from hmtop.formats.profile_file import read_profiles
from hmtop.formats.settings import load_settings
from hmtop.model.assumptions import Assumptions
from hmtop.model.finding import Finding
from hmtop.model.prediction import PhasePrediction

__all__ = ["Dataflow", "Finding", "HmtopError", "PhasePrediction", "Prediction", "TaskResult", "predict"]


def predict(
    settings: Mapping[str, str | int | float] | None = None,
    *,
    conf: Iterable[str | PathLike[str]] = (),
    dataflow: Dataflow | None = None,
    counters: str | None = None,
    history: str | PathLike[str] | None = None,
    profile: str | PathLike[str] | None = None,
    hadoop: Literal[1, 2, 3] | None = None,
    gc: Collector | None = None,
    java: int | None = None,
    model: Literal["corrected", "paper"] = "corrected",
) -> Prediction:
    """What `hmtop predict --json` prints, as objects. Bad input raises HmtopError.

    `settings` are like -D, and outrank the files in `conf`. `counters` is text as a job's console prints it.
    """
    dataflow = dataflow or Dataflow()
    _check(dataflow, hadoop, gc)
    configuration = load_settings([conf] if isinstance(conf, str) else conf)
    in_files = configuration.names()
    for name, value in (settings or {}).items():
        KEYS.require_readable(name, str(value))
        configuration.set(name, str(value))
    stated = job_conf(configuration)
    record = JobRecord()
    if history is not None:
        record = read_history(history)
    elif counters is not None:
        record = parse_counters(counters, "counters")[-1]
    record = replace(record, name=record.name or stated.job_name, hadoop=stated.hadoop or record.hadoop)
    profiles = () if profile is None else read_profiles(profile)
    job = StatedJob(record, dataflow, Platform(Geometry(gc), str(java or "")))
    forecast = predict_job(job, Assumptions(stated.settings, hadoop, profiles, model, given=stated.options))
    return publish(forecast, risks.names(settings or (), in_files, forecast.hadoop))


def _check(dataflow: Dataflow, hadoop: int | None, gc: str | None) -> None:
    if hadoop not in (None, 1, 2, 3):
        raise HmtopError("hadoop", f"{hadoop!r} is no major version", "Give 1, 2 or 3")
    if gc is not None and gc not in get_args(Collector):
        raise HmtopError("gc", f"{gc!r} is no collector", f"Give one of {', '.join(get_args(Collector))}")
    for name, value in asdict(dataflow).items():
        if value is not None and not 0 <= value < 2**63:
            raise HmtopError(f"dataflow.{name}", f"{value!r} is out of range", "Give 0 or more")
