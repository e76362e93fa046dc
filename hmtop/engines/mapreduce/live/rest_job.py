"""A running or finished job, as the record that its history file would give."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from msgspec.structs import replace

from hmtop.engines.mapreduce.ids import ATTEMPT
from hmtop.engines.mapreduce.jobconf import from_properties
from hmtop.engines.mapreduce.live import pages
from hmtop.engines.mapreduce.live.rest import JobPages
from hmtop.engines.mapreduce.records import AttemptRecord, JobRecord
from hmtop.errors import HmtopError
from hmtop.redaction import redact
from hmtop.system.yarn import replies
from hmtop.system.yarn.replies import Fields

MAX_TASKS = 100
"""Of each kind whose attempts are read. Each costs the service two requests or more."""
MAX_ATTEMPTS = 8
"""Of one task."""
_REQUESTS_AT_ONCE = 4
_TASK = r"task_\d{1,20}_\d{1,10}_[mr]_\d{1,10}"


def parse_job_id(text: str) -> str:
    """Also takes an application's ID, or the address of either's page."""
    match = re.search(r"(?:job|application)_(\d{1,20}_\d{1,10})(?!\d)", text.lower(), re.ASCII)
    if not match:
        raise HmtopError("--job", f"{text!r} is not a job's ID", "Write it like job_1700000000000_0042")
    return f"job_{match[1]}"


def read_job(yarn: JobPages, job_id: str) -> JobRecord:
    job = replies.part(yarn.page(job_id), "job")
    if not job:
        raise HmtopError(job_id, "its master does not describe a MapReduce job", "Give a MapReduce job's ID")
    conf = from_properties(pages.properties(yarn.page(job_id, "/conf")))
    tasks = [task for task in replies.items(yarn.page(job_id, "/tasks"), "tasks", "task") if _has_begun(task)]
    chosen = [task for kind in ("_m_", "_r_") for task in _choose([t for t in tasks if kind in t["id"]])]
    pool = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
    try:
        attempts = [
            attempt for found in pool.map(partial(_attempts, yarn, job_id), chosen) for attempt in found
        ]
    finally:
        pool.shutdown(cancel_futures=True)
    sampled = f"Read {len(chosen):,} of {len(tasks):,} tasks: retried ones, the slowest and an even sample."
    return JobRecord(
        job_id,
        redact(replies.text(job, "name")),
        replies.text(job, "user"),
        pages.state(job),
        replies.whole(job, "mapsTotal"),
        replies.whole(job, "reducesTotal"),
        uber=replies.text(job, "uberized") == "true",
        hadoop=conf.hadoop or 2,
        settings=conf.settings,
        options=conf.options,
        counters=pages.job_counters(yarn.page(job_id, "/counters")),
        attempts=tuple(attempts),
        warnings=(sampled,) if len(chosen) < len(tasks) else (),
    )


def _has_begun(task: Fields) -> bool:
    named = re.fullmatch(_TASK, replies.text(task, "id"), re.ASCII)
    return bool(named) and replies.text(task, "state") != "NEW"


def _choose(tasks: Sequence[Fields]) -> list[str]:
    """Memory trouble shows as a failure, or as the skew that also makes a task slow."""
    share = MAX_TASKS // 3
    by_time = sorted(tasks, key=lambda task: replies.number(task, "elapsedTime") or 0, reverse=True)
    retried = [task for task in by_time if _had_trouble(task)]
    spread = tasks[:: max(len(tasks) // share, 1)]
    ranked = dict.fromkeys(task["id"] for task in (*retried[:share], *by_time[:share], *spread, *by_time))
    return sorted(list(ranked)[:MAX_TASKS])


def _had_trouble(task: Fields) -> bool:
    winner = replies.text(task, "successfulAttempt")
    return pages.state(task) == "failed" or (bool(winner) and not winner.endswith("_0"))


def _attempts(yarn: JobPages, job_id: str, task_id: str) -> list[AttemptRecord]:
    found = []
    for attempt in pages.attempts(yarn.page(job_id, f"/tasks/{task_id}/attempts"))[:MAX_ATTEMPTS]:
        if attempt.start and re.fullmatch(ATTEMPT, attempt.attempt, re.ASCII):
            reply = yarn.page(job_id, f"/tasks/{task_id}/attempts/{attempt.attempt}/counters")
            found.append(replace(attempt, counters=pages.attempt_counters(reply)))
    return found
