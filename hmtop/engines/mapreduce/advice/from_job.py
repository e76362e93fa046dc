"""The diagnoses of a job that was not watched: of its failed attempts, or else of its settings.

MapReduce's own rules for advice:

- Sort buffer: Lowered if it does not fit or crowds user code. After a whole recording, it is also lowered if
  far above the largest map's output, or raised, up to 512, if one spill would then do.
- Shuffle: If segments can overfill the heap or did, both of their shares are halved.
- A reducer's heap: It keeps four times what was shuffled, up to 820M, so that it merges no more on disk.
- A heap that follows its container: It is pinned when the container grows for what lies outside it.
"""

import dataclasses

from msgspec.structs import replace

from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.from_settings import diagnose_settings
from hmtop.diagnosis.from_task import diagnose_task
from hmtop.diagnosis.validity import Risk
from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.advice.outcomes import attempt_risks
from hmtop.engines.mapreduce.advice.risks import job_risks
from hmtop.engines.mapreduce.evidence import evidence_of
from hmtop.engines.mapreduce.formulas.master_heap import predict_master
from hmtop.engines.mapreduce.formulas.whole_job import JobForecast, predict_job
from hmtop.engines.mapreduce.jvms import MASTER
from hmtop.engines.mapreduce.records import AttemptRecord
from hmtop.model.assumptions import Assumptions
from hmtop.model.diagnosis import Diagnosis


def diagnose_job(forecast: JobForecast) -> list[Diagnosis]:
    job, record = forecast.job, forecast.job.record
    assumptions = replace(forecast.assumptions, given=record.options | forecast.assumptions.given)
    tasks = {kind: side.context.task for kind, side in forecast.sides.items()}
    # A job that has run had settings of its own, for which the defaults do not stand in.
    stated = not (record.attempts or record.counters)

    def evidence(kind: str, now: Assumptions) -> Evidence:
        seen = evidence_of(tasks.get("reduce" if kind == "reduce" else "map", tasks["map"]), now, stated)
        if kind != "master":
            return seen
        own = predict_master(keys.JobSettings(now.properties, record.settings), 0)
        return dataclasses.replace(seen, jvm=MASTER, heap=own.xmx, container=own.container)

    def risks(now: Assumptions) -> list[Risk]:
        return job_risks(forecast if now is assumptions else predict_job(job, now))

    failed: dict[tuple[str, str, str], list[AttemptRecord]] = {}
    for attempt in sorted(record.attempts, key=lambda each: -(each.peak_rss or 0)):
        if attempt.failure:
            failed.setdefault((attempt.kind, attempt.failure.shortage, attempt.failure.cause), []).append(
                attempt
            )
    found = [
        replace(diagnosis, count=len(alike), attempt=alike[0].attempt)
        for alike in sorted(failed.values(), key=len, reverse=True)
        if (failure := alike[0].failure)
        and (diagnosis := diagnose_task(evidence(alike[0].kind, assumptions), failure.fact))
    ]
    if found or record.state in ("failed", "killed"):
        return [*found, *(Diagnosis(risk.code, risk.message) for risk in attempt_risks(forecast))]
    return diagnose_settings(assumptions, keys.KEYS, risks, evidence)
