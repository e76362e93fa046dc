"""Advice, proved by running the job again with it.

Each failing job is advised from its history alone, and run again with the flags that `hmtop advise` printed.

Each oversized job is advised from a recording. Both sets of settings then take turns, three times each, and
the time is the median of the tasks' total. The target is 40% smaller and at most 10% slower. The demo's
scheduler has an increment of 64 MB; with the usual 1,024, every container here would be 1,024 MB.
"""

import json
from statistics import median

from hmtop.engines.mapreduce.formulas.whole_job import StatedJob, predict_job
from hmtop.engines.mapreduce.saved.jhist import read_history
from hmtop.model.assumptions import Assumptions
from hmtop.text import table
from tests.benchmarks.accuracy import plan
from tests.benchmarks.accuracy.recording import hmtop, record

TIMED_RUNS = 3


def _advised(job, *source):
    changes = json.loads(hmtop("advise", *source, "--json"))["changes"]
    return job.having({change["key"]: change["value"] for change in changes})


def rerun_failing(cluster, job, runs):
    folder = runs / "failing" / job.name
    record(cluster, job, folder / "before")
    record(cluster, _advised(job, "--history", folder / "before" / "job.jhist"), folder / "after")


def record_oversized(cluster, job, runs):
    record(cluster, job, runs / "oversized" / job.name / "traced", traced=True)


def time_oversized(cluster, job, runs, rounds=range(TIMED_RUNS)):
    """Both sets of settings take turns, with nothing else running."""
    folder = runs / "oversized" / job.name
    job_id = read_history(folder / "traced" / "job.jhist").job_id
    advised = _advised(job, folder / "traced" / "trace.jsonl.gz", "--job", job_id)
    for turn in rounds:
        record(cluster, job, folder / f"before{turn}")
        record(cluster, advised, folder / f"after{turn}")


def summary(runs):
    """The tables, and whether every target is met."""
    failing = [_failing(runs / "failing" / job.name) for job in plan.FAILING]
    oversized = [_oversized(runs / "oversized" / job.name) for job in plan.OVERSIZED]
    tables = (
        table(("FAILING JOB", "FAILURE", "CHANGED", "RERUN", ""), failing),
        table(("OVERSIZED JOB", "CONTAINERS, MB", "SMALLER", "TASK SECONDS", "SLOWER", ""), oversized),
    )
    return "\n\n".join(tables), all(row[-1] == "met" for row in failing + oversized)


def _failing(folder):
    before, after = (read_history(folder / run / "job.jhist") for run in ("before", "after"))
    failures = {attempt.failure.code for attempt in before.attempts if attempt.failure}
    changed = [
        f"{key.removeprefix('mapreduce.')}={value.split()[0]}"
        for key, value in after.settings.items()
        if before.settings.get(key) != value
    ]
    met = before.state == "failed" and failures and after.state == "succeeded"
    return folder.name, ", ".join(failures), " ".join(changed), after.state, "met" if met else "MISSED"


def _oversized(folder):
    before, after = (
        [*map(read_history, sorted(folder.glob(f"{run}*/job.jhist")))] for run in ("before", "after")
    )
    large, small = _containers(before[0]), _containers(after[0])
    smaller = min(1 - new / old for old, new in zip(large, small, strict=True))
    was, now = (median(map(_task_seconds, jobs)) for jobs in (before, after))
    met = all(job.state == "succeeded" for job in after) and smaller >= 0.4 and now <= 1.1 * was
    return (
        folder.name,
        " -> ".join("+".join(map(str, sizes)) for sizes in (large, small)),
        f"{smaller:.0%}",
        f"{was:.1f} -> {now:.1f}",
        f"{now / was - 1:+.1%}",
        "met" if met else "MISSED",
    )


def _containers(job):
    return [
        side.prediction.container >> 20 for side in predict_job(StatedJob(job), Assumptions()).sides.values()
    ]


def _task_seconds(job):
    return sum(attempt.finish - attempt.start for attempt in job.attempts)
