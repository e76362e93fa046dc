"""A job's prediction as it is published: the types of `hmtop.api`, and the keys of `predict --json`."""

from collections.abc import Iterable

from msgspec import Struct

from hmtop.diagnosis.from_run import advice_from
from hmtop.diagnosis.from_settings import ranked
from hmtop.diagnosis.validity import Risk
from hmtop.engines.mapreduce.advice.from_job import diagnose_job
from hmtop.engines.mapreduce.advice.outcomes import failure_code, skewed
from hmtop.engines.mapreduce.advice.risks import job_risks
from hmtop.engines.mapreduce.formulas.master_heap import MasterResult
from hmtop.engines.mapreduce.formulas.terms import Kind
from hmtop.engines.mapreduce.formulas.whole_job import Forecast, JobForecast
from hmtop.engines.mapreduce.records import AttemptRecord, State
from hmtop.events.jvm import Collector
from hmtop.model.diagnosis import Change, Diagnosis
from hmtop.model.finding import Finding
from hmtop.model.prediction import Input, PhasePrediction


class TaskResult(Struct, frozen=True):
    """The heaviest task of one kind."""

    xmx: int
    max_heap: int
    """Runtime.maxMemory()."""
    container: int | None
    collector: Collector
    shuffle_bound: int | None
    phases: dict[str, PhasePrediction]
    dataflow: dict[str, int]
    inputs: tuple[Input, ...]
    attempt: str | None


class DriverResult(Struct, frozen=True):
    max_heap: int
    phases: dict[str, PhasePrediction]


class AttemptResult(Struct, frozen=True):
    attempt: str
    kind: Kind
    state: State
    data: int | None
    predicted_resident: int
    predicted_peak: int
    committed_heap: int | None
    rss: int | None
    virtual: int | None
    skew: float | None
    """Of a skewed attempt, its data over the mean of the others."""
    failure: str | None


class Prediction(Struct, frozen=True):
    job_id: str | None
    job_name: str | None
    hadoop: int
    map: TaskResult
    reduce: TaskResult | None
    """None for a map-only job."""
    driver: DriverResult | None
    findings: tuple[Finding, ...]
    attempts: tuple[AttemptResult, ...]
    master: MasterResult | None = None
    changes: tuple[Change, ...] = ()
    diagnoses: tuple[Diagnosis, ...] = ()


def publish(forecast: JobForecast, more: Iterable[Risk] = ()) -> Prediction:
    record, ratios = forecast.job.record, skewed(forecast)
    advice = advice_from(diagnose_job(forecast))
    return Prediction(
        record.job_id or None,
        record.name or None,
        forecast.hadoop,
        _task(forecast.sides["map"], forecast.inputs),
        _task(forecast.sides["reduce"], forecast.inputs) if "reduce" in forecast.sides else None,
        DriverResult(forecast.job.driver_heap, {"collect": forecast.collect}) if forecast.collect else None,
        tuple(risk.finding for risk in ranked([*more, *job_risks(forecast)])),
        tuple(_attempt(each, each.attempt, ratios) for each in forecast.attempts if each.attempt),
        forecast.master,
        advice.changes,
        advice.diagnoses,
    )


def _task(side: Forecast, dataflow_inputs: tuple[Input, ...]) -> TaskResult:
    prediction = side.prediction
    return TaskResult(
        side.context.heap.xmx,
        prediction.max_heap,
        prediction.container,
        side.context.heap.collector,
        prediction.shuffle_limit,
        prediction.phases,
        prediction.dataflow,
        (*prediction.inputs, *(each for each in dataflow_inputs if "." not in each.name)),
        side.attempt.attempt if side.attempt else None,
    )


def _attempt(side: Forecast, attempt: AttemptRecord, ratios: dict[str, float]) -> AttemptResult:
    return AttemptResult(
        attempt.attempt,
        attempt.kind,
        attempt.state,
        side.data or None,
        side.resident,
        side.peak,
        attempt.counters.get("COMMITTED_HEAP_BYTES") or None,
        attempt.peak_rss,
        attempt.peak_virtual,
        ratios.get(attempt.attempt),
        failure_code(attempt.failure) if attempt.failure else None,
    )
