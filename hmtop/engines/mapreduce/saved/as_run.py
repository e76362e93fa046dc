"""A history as one run of a job. Hadoop samples only resident memory, which bounds nothing."""

from collections.abc import Callable

from hmtop.diagnosis.resizing import present_sizes
from hmtop.diagnosis.sizer import BUFFER_SHARE, LEAST_ROOM
from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.advice.from_job import diagnose_job
from hmtop.engines.mapreduce.evidence import evidence_of
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs, Kind
from hmtop.engines.mapreduce.formulas.whole_job import KINDS, StatedJob, predict_job
from hmtop.engines.mapreduce.records import JobRecord, State
from hmtop.engines.mapreduce.saved.jhist import read_history
from hmtop.engines.runs import LoggedRun, launch_of, plan_of
from hmtop.events.jvm import Jvm
from hmtop.inputs.source import Source
from hmtop.model.assumptions import Assumptions
from hmtop.model.key import WHOLE
from hmtop.model.runs import Demand, Outcome, Run, Usage
from hmtop.redaction import REDACTED

_OUTCOMES: dict[State, Outcome] = {"succeeded": "succeeded", "failed": "failed", "killed": "partial"}
_DOUBT = "a history has only samples of resident memory"


def run_of(file: Source, warn: Callable[[str], None]) -> LoggedRun:
    job = read_history(file)
    for warning in job.warnings:
        warn(f"{file.name}: {warning}")
    times = [t for attempt in job.attempts for t in (attempt.start, attempt.finish) if t]
    usage: dict[str, Usage] = {kind: _usage(job, kind) for kind in KINDS if job.attempts_of(kind)}
    classes = keys.user_classes(job.settings)
    troubled = job.state == "failed" or any(attempt.failure for attempt in job.attempts)
    found = diagnose_job(predict_job(StatedJob(job), Assumptions())) if troubled else []
    run = Run(
        "mapreduce",
        job.job_id,
        job.name,
        job.user,
        next(iter(classes.values()), ""),
        min(times, default=file.modified or 0),
        max(times, default=file.modified or 0),
        _OUTCOMES.get(job.state, "unfinished"),
        input_bytes=job.counters.get("BYTES_READ") or job.counters.get("HDFS_BYTES_READ", 0),
        plan=plan_of([*classes.values(), *usage]),
        gb_hours=sum(each.gb_hours for each in usage.values()),
        usage=usage,
        failures=tuple(each for each in found if each.failure or each.cause == "job-failed"),
        private=troubled and any(WHOLE in name and REDACTED in value for name, value in job.settings.items()),
    )
    return LoggedRun(run)


def _usage(job: JobRecord, kind: Kind) -> Usage:
    attempts, hadoop = job.attempts_of(kind), str(job.hadoop or "")
    jvm = Jvm(0, "", "", None, 0, "master" if job.uber else "task", hadoop=hadoop, engine="mapreduce")
    inputs = AttemptInputs(kind, settings=job.settings, hadoop=hadoop, role=jvm.role)
    seen = evidence_of(inputs, Assumptions())
    resident = max(attempt.peak_rss or 0 for attempt in attempts)
    buffer = (seen.settings.amount(keys.SORT_MB) or 0) * (kind == "map")
    return Usage(
        seen.heap or 0,
        present_sizes(seen).container if seen.container else 0,
        sum(max(each.finish - each.start, 0) for each in attempts if each.start and each.finish),
        Demand(resident=resident, least_heap=int(max(buffer / BUFFER_SHARE, LEAST_ROOM)), doubt=_DOUBT),
        launch_of(jvm, inputs, ""),
    )
