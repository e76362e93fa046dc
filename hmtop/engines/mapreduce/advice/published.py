"""A job's prediction as it is published: the types of `hmtop.api`, and the keys of `predict --json`."""

from collections.abc import Iterable

from msgspec import Struct

from hmtop.engines.mapreduce.advice.outcomes import skewed
from hmtop.engines.mapreduce.advice.risks import job_findings
from hmtop.engines.mapreduce.formulas.master_heap import MasterResult
from hmtop.engines.mapreduce.formulas.terms import Kind
from hmtop.engines.mapreduce.formulas.whole_job import Forecast, JobForecast
from hmtop.engines.mapreduce.records import AttemptRecord, State
from hmtop.events.jvm import Collector
from hmtop.model.finding import SEVERITIES, Finding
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


def publish(forecast: JobForecast, more: Iterable[Finding] = ()) -> Prediction:
    record, ratios = forecast.job.record, skewed(forecast)
    findings = sorted(
        [*more, *job_findings(forecast)], key=lambda finding: SEVERITIES.index(finding.severity)
    )
    return Prediction(
        record.job_id or None,
        record.name or None,
        forecast.hadoop,
        _task(forecast.sides["map"], forecast.inputs),
        _task(forecast.sides["reduce"], forecast.inputs) if "reduce" in forecast.sides else None,
        DriverResult(forecast.job.driver_heap, {"collect": forecast.collect}) if forecast.collect else None,
        tuple(findings),
        tuple(_attempt(each, each.attempt, ratios) for each in forecast.attempts if each.attempt),
        forecast.master,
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
        attempt.failure.code if attempt.failure else None,
    )
