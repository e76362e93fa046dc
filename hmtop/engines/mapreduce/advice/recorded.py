"""A recording's tasks as a job that `advise` can size."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.advice.draft import Witnessed
from hmtop.engines.mapreduce.advice.learning import fit_profile, observe
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs, Kind
from hmtop.engines.mapreduce.formulas.whole_job import KINDS, Platform, StatedJob
from hmtop.engines.mapreduce.records import AttemptRecord, JobRecord, State
from hmtop.engines.operators.allowances import crowded_with_files
from hmtop.engines.operators.state import Operators
from hmtop.events.jvm import Geometry
from hmtop.model.assumptions import Assumptions
from hmtop.model.failure import Failure
from hmtop.model.observation import retention
from hmtop.model.views import TaskSummary
from hmtop.text import MIB

_OUT_OF_MEMORY: dict[str, str] = {
    "sort-buffer": "sort-buffer",
    "shuffle-segments": "shuffle",
    "off-heap": "off-heap",
}
_STATES: dict[str | None, State] = {
    None: "running",
    "done": "succeeded",
    "killed": "killed",
    "unknown": "killed",
}


class Recorded(Struct, frozen=True):
    job: StatedJob
    assumptions: Assumptions
    evidence: dict[Kind, Witnessed]


def recorded_job(tasks: Sequence[TaskSummary], stated: StatedJob, assumptions: Assumptions) -> Recorded:
    """A history of the same job, if `stated` has one, covers the tasks that ran on other nodes."""
    known = stated.record if stated.record.job_id in ("", tasks[0].view.job_id) else JobRecord()
    observed = {task.view.key: seen for task in tasks if (seen := observe(task, assumptions, known))}
    attempts = {each.attempt: each for each in (*map(_attempt, tasks), *known.attempts)}
    first = next(task.inputs for task in tasks if task.inputs)
    record = replace(
        known,
        job_id=tasks[0].view.job_id or "",
        name=known.name or first.job_name,
        hadoop=known.hadoop or (int(first.hadoop[0]) if first.hadoop[:1] in ("1", "2", "3") else None),
        settings=known.settings or _settings(tasks),
        uber=first.role == "master",
        attempts=tuple(attempts.values()),
    )
    sound = [observed[task.view.key] for task in tasks if task.view.key in observed and not _failure(task)]
    if sound and not assumptions.profiles:
        assumptions = replace(assumptions, profiles=(replace(fit_profile(sound), named=True),))
    evidence = {}
    for kind in KINDS:
        own = [task for task in tasks if task.view.kind == kind]
        held = [retention(observed[task.view.key]).held for task in own if task.view.key in observed]
        outside = ((task.activity.children_rss or 0) + (task.activity.direct or 0) for task in own)
        accumulates = any(_failure(task) and _leaks(task) for task in own)
        writing = next(filter(None, map(_with_open_files, own)), None)
        rising = any(_failure(task) and _cause(task) in ("accumulation", "hot-key") for task in own)
        evidence[kind] = Witnessed(
            max(held, default=None), accumulates, max(outside, default=0), writing, rising
        )
    collector = stated.platform.heap.collector or first.heap.collector
    platform = Platform(
        Geometry(collector) if first.role == "task" else replace(first.heap, collector=collector),
        stated.platform.java or first.java,
        stated.platform.host_memory or first.host_memory,
        first.cpus,
        local=first.role == "local",
    )
    return Recorded(replace(stated, record=record, platform=platform), assumptions, evidence)


def _settings(tasks: Sequence[TaskSummary]) -> dict[str, str]:
    """Where no job.xml was read, the JVM and its log still tell the heap and the buffer."""
    settings: dict[str, str] = {}
    for inputs in (task.inputs for task in tasks if isinstance(task.inputs, AttemptInputs)):
        seen = {keys.SORT_MB.name: inputs.logged.sort_mb, keys.REDUCES.name: inputs.logged.reduces}
        settings |= inputs.settings | {name: str(value) for name, value in seen.items() if value is not None}
        if not inputs.settings and inputs.heap.xmx:
            settings[keys.OPTS[inputs.kind].name] = " ".join(
                [*inputs.flags, f"-Xmx{inputs.heap.xmx // MIB}m"]
            )
        if not inputs.settings and inputs.container:
            settings[keys.MEMORY_MB[inputs.kind].name] = str(inputs.container // MIB)
    return settings


def _attempt(task: TaskSummary) -> AttemptRecord:
    view, failure = task.view, _failure(task)
    return AttemptRecord(
        view.attempt or f"A {view.kind} task",
        "reduce" if view.kind == "reduce" else "map",
        "failed" if failure else _STATES.get(view.ending, "failed"),
        counters=task.inputs.counters if task.inputs else {},
        progress=view.progress,
        failure=failure,
        sampled_rss=task.max_rss,
    )


def _cause(task: TaskSummary) -> str | None:
    return task.view.diagnosis.cause if task.view.diagnosis else None


def _leaks(task: TaskSummary) -> bool:
    """One key's values have an end, and so has what a query's operator is allowed."""
    in_query = isinstance(task.inputs, AttemptInputs) and task.inputs.operators.listed
    excess = any(alert.code in ("over-resident", "growing") for alert in task.view.alerts)
    return _cause(task) == "accumulation" and (excess or not in_query)


def _with_open_files(task: TaskSummary) -> Operators | None:
    inputs = task.inputs
    if isinstance(inputs, AttemptInputs) and inputs.kind == "map":
        return inputs.operators if crowded_with_files(inputs.operators, inputs.heap.xmx) else None
    return None


def _failure(task: TaskSummary) -> Failure | None:
    """A task that was plainly about to fail, and did not finish, counts as one that did."""
    diagnosis = task.view.diagnosis
    if task.view.ending == "done" or not (diagnosis and diagnosis.failure):
        return None
    if diagnosis.failure in ("physical", "virtual"):
        return Failure(diagnosis.failure, task.max_rss if diagnosis.failure == "physical" else None)
    if diagnosis.cause == "file-writers" or _with_open_files(task):
        return Failure("file-writers")
    return Failure(_OUT_OF_MEMORY.get(diagnosis.cause, "heap"))
