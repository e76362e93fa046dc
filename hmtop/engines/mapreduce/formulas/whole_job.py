"""The prediction for a whole job: its heaviest map, its heaviest reducer and each recorded attempt."""

from msgspec import Struct
from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas import counted, jobflow, paper
from hmtop.engines.mapreduce.formulas.context import Context, hadoop_version, settle
from hmtop.engines.mapreduce.formulas.jobflow import Dataflow
from hmtop.engines.mapreduce.formulas.master_heap import MasterResult, predict_master
from hmtop.engines.mapreduce.formulas.one_task import predict_task
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs, AttemptPrediction, Kind, MapFlow, ReduceFlow
from hmtop.engines.mapreduce.records import AttemptRecord, JobRecord
from hmtop.events.jvm import Geometry
from hmtop.model.assumptions import Assumptions
from hmtop.model.prediction import Input, PhasePrediction
from hmtop.model.profile import Profile, Terms, matching
from hmtop.model.settings import Settings
from hmtop.text import GIB

KINDS: tuple[Kind, ...] = ("map", "reduce")


class Platform(Struct, frozen=True):
    """What the tasks run on, which no Hadoop setting tells."""

    heap: Geometry = Geometry()
    """Only its collector, as a rule."""
    java: str = ""
    host_memory: int | None = None
    cpus: int | None = None
    local: bool = False
    """In the client's JVM."""


class StatedJob(Struct, frozen=True):
    record: JobRecord = JobRecord()
    dataflow: Dataflow = Dataflow()
    """As the user states it."""
    platform: Platform = Platform()
    collected: int | None = None
    """Bytes that the driver keeps for each output record."""
    driver_heap: int = GIB


class Forecast(Struct, frozen=True):
    """A prediction, with what it was made from."""

    context: Context
    prediction: AttemptPrediction
    attempt: AttemptRecord | None = None

    @property
    def resident(self) -> int:
        return max(phase.resident for phase in self.prediction.phases.values())

    @property
    def peak(self) -> int:
        return max(phase.peak for phase in self.prediction.phases.values())

    @property
    def data(self) -> int:
        """Bytes that a map puts out or a reducer takes in. 0 if unknown."""
        flow = self.context.task.flow
        if isinstance(flow, MapFlow):
            return flow.output_bytes or flow.input_bytes or 0
        return (flow.shuffled_bytes or 0) if flow else 0


class JobForecast(Struct, frozen=True):
    job: StatedJob
    assumptions: Assumptions
    hadoop: int
    sides: dict[Kind, Forecast]
    """The heaviest of each kind. A map-only job has no reducer."""
    attempts: tuple[Forecast, ...] = ()
    collect: PhasePrediction | None = None
    profile: Profile | None = None
    inputs: tuple[Input, ...] = ()
    """Those of the dataflow."""
    master: MasterResult | None = None
    """None where there is none, or where it runs the tasks itself."""


def predict_job(job: StatedJob, assumptions: Assumptions) -> JobForecast:
    record = job.record
    if job.dataflow.reducers is not None:
        stated = assumptions.properties | {keys.REDUCES.name: str(job.dataflow.reducers)}
        assumptions = replace(assumptions, properties=stated)
    if record.reduces is not None:
        record = replace(record, settings=record.settings | {keys.REDUCES.name: str(record.reduces)})
    settings, notes = (
        keys.JobSettings(assumptions.properties, record.settings),
        keys.JobSettings(assumptions.properties, record.settings),
    )
    hadoop = hadoop_version(settings, assumptions.hadoop, str(record.hadoop or ""))
    flow = jobflow.combined(job.dataflow, jobflow.counted_dataflow(record), notes)
    shares = () if job.dataflow.input_size or job.dataflow.maps else jobflow.output_shares(record)
    one_map, reducer = jobflow.mean_map(flow), jobflow.largest_reducer(flow, settings, hadoop, shares)

    def forecast(task_flow: MapFlow | ReduceFlow, attempt: AttemptRecord | None = None) -> Forecast:
        inputs = _task_inputs(record, job.platform, task_flow)
        return Forecast(settle(inputs, assumptions), predict_task(inputs, assumptions), attempt)

    mean_reducer = jobflow.largest_reducer(replace(flow, skew=1.0), settings, hadoop, shares)
    flows = _attempt_flows(
        record, one_map, mean_reducer, shares or (((1 / flow.maps, flow.maps),) if flow.maps else ())
    )
    attempts = tuple(map(forecast, flows, record.attempts))
    sides = {"map": forecast(one_map)} | (
        {"reduce": forecast(reducer)} if settings.integer(keys.REDUCES) else {}
    )
    heaviest: dict[Kind, Forecast] = {}
    for kind in KINDS:
        if kind in sides:
            restated = job.dataflow != Dataflow() or (kind == "reduce" and _repartitioned(record, settings))
            own = [] if restated else [each for each in attempts if each.context.task.kind == kind]
            heaviest[kind] = max(own, key=lambda each: (each.resident, each.data), default=sides[kind])
    profile = matching(
        assumptions.profiles, record.name, keys.user_classes(record.settings | assumptions.properties)
    )
    driver = (
        Terms(robj_per_input_record=job.collected)
        if job.collected
        else profile and profile.methods.get("collect")
    )
    outputs = _job_output(flow, one_map, mean_reducer, settings)
    collect = paper.collect(driver, outputs, job.driver_heap) if isinstance(driver, Terms) else None
    tasks = (flow.maps or 1) + settings.integer(keys.REDUCES)
    master = (
        predict_master(settings, tasks) if hadoop > 1 and not (record.uber or job.platform.local) else None
    )
    return JobForecast(job, assumptions, hadoop, heaviest, attempts, collect, profile, notes.inputs, master)


def _task_inputs(record: JobRecord, platform: Platform, flow: MapFlow | ReduceFlow) -> AttemptInputs:
    return AttemptInputs(
        "map" if isinstance(flow, MapFlow) else "reduce",
        job_name=record.name,
        settings=record.settings,
        hadoop=str(record.hadoop or ""),
        java=platform.java,
        heap=platform.heap,
        host_memory=platform.host_memory,
        cpus=platform.cpus,
        role="local" if platform.local else "master" if record.uber else "task",
        flow=flow,
    )


def _attempt_flows(
    record: JobRecord, one_map: MapFlow, reducer: ReduceFlow, shares: jobflow.Shares
) -> list[MapFlow | ReduceFlow]:
    expansion = counted.expansion(jobflow.job_counters(record)) or 1.0
    return [
        jobflow.counted_map(attempt, one_map)
        if attempt.kind == "map"
        else jobflow.counted_reducer(attempt, expansion, shares, reducer)
        for attempt in record.attempts
    ]


def _repartitioned(record: JobRecord, settings: Settings) -> bool:
    return record.reduces is not None and settings.integer(keys.REDUCES) != record.reduces


def _job_output(flow: Dataflow, one_map: MapFlow, reducer: ReduceFlow, settings: Settings) -> int | None:
    """The paper's reduceOutRecs, over all reducers."""
    reduces = settings.integer(keys.REDUCES)
    if not reduces:
        return one_map.output_records and one_map.output_records * (flow.maps or 1)
    ratio = 1 if flow.reduce_ratio is None else flow.reduce_ratio
    return reducer.shuffled_records and round(reducer.shuffled_records * reduces * ratio)
