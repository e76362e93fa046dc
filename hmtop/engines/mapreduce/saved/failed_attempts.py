"""What a console says, above the counters, of attempts and jobs that failed."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from hmtop.engines.mapreduce.ids import ATTEMPT, parse_attempt
from hmtop.engines.mapreduce.records import AttemptRecord, JobRecord, attempt_failure

FAILED_JOB = re.compile(
    r"Job (job_\w{1,60}) failed with state|Ended Job = (job_\w{1,60}) with errors"
    r"|Job state: (?:FAILED|KILLED)"
    r"|Job failed(?: as tasks failed|!|: )|Job not successful",
    re.I,
)
_FAILED_ATTEMPT = re.compile(rf"({ATTEMPT}),? Status ?: FAILED")
_DIAGNOSTICS = 20_000
"""Characters, of which a list of processes takes most."""


def with_failures(jobs: list[JobRecord], text: str) -> list[JobRecord]:
    """A failure that names no job is the last one's."""
    failed: dict[str, dict[str, AttemptRecord]] = {}
    for job_id, attempt in _attempts(text):
        failed.setdefault(job_id, {})[attempt.attempt] = attempt
    ended = {match[1] or match[2] for match in FAILED_JOB.finditer(text)}
    known = {job.job_id for job in jobs}
    marked = []
    for job in jobs:
        names = {job.job_id} | ((ended | failed.keys()) - known if job is jobs[-1] else set())
        own = {name: each for job_id in failed.keys() & names for name, each in failed[job_id].items()}
        attempts = (*(each for each in job.attempts if each.attempt not in own), *own.values())
        # Where the paste has lost the job's last words, a death with no output after it says as much.
        unfinished = job is jobs[-1] and not job.counters.get("SPILLED_RECORDS") and attempt_failure(text)
        state = (
            "failed" if ended & names or (unfinished and "completed successfully" not in text) else job.state
        )
        marked.append(replace(job, state=state, attempts=attempts))
    return marked


def _attempts(text: str) -> Iterator[tuple[str, AttemptRecord]]:
    found = list(_FAILED_ATTEMPT.finditer(text))
    for match, end in zip(found, [*(each.start() for each in found[1:]), len(text)], strict=False):
        if named := parse_attempt(match[1]):
            failure = attempt_failure(text[match.end() : min(end, match.end() + _DIAGNOSTICS)])
            yield named.job, AttemptRecord(match[1], named.kind, "failed", failure=failure)
