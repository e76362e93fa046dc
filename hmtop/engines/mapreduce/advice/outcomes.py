"""What a job's recorded attempts show: which were skewed, and which failed for memory."""

from collections.abc import Iterator

from hmtop.diagnosis.facts import Failure
from hmtop.diagnosis.validity import Risk
from hmtop.engines.mapreduce.formulas.whole_job import KINDS, Forecast, JobForecast
from hmtop.engines.mapreduce.ids import parse_attempt
from hmtop.text import MIB, count, size

SKEWED = 2.0
LEAST_SKEWED_BYTES = 16 * MIB
"""Less data than this troubles no heap, however uneven."""

FAILURES: dict[str, str] = {
    "sort-buffer": "ran out of heap allocating the sort buffer",
    "shuffle": "ran out of heap in the shuffle",
    "file-writers": "had more files open than the heap has room for",
    "heap": "ran out of heap",
    "off-heap": "ran out of memory outside the heap",
    "physical": "passed the container's physical memory limit",
    "virtual": "passed the container's virtual memory limit",
    "limit": "was stopped by a limit on memory",
}
_ENDED = {"failed": "failed, and no attempt is known to have lacked memory", "killed": "was killed"}


def failure_code(failure: Failure) -> str:
    if failure.shortage not in ("heap", "limit"):
        return failure.shortage if failure.shortage in FAILURES else "off-heap"
    named = failure.cause.removesuffix("-segments")
    return named if named in FAILURES else failure.shortage


def skewed(forecast: JobForecast) -> dict[str, float]:
    """The attempts with far more data than the mean of the other tasks, and how many times more."""
    found = {}
    for kind in KINDS:
        data = {
            each.attempt.attempt: each.data
            for each in forecast.attempts
            # A reducer may get nothing, but a map with no bytes only lacks the counters.
            if each.attempt and each.attempt.kind == kind and (each.data or kind == "reduce")
        }
        tasks: dict[str, int] = {}
        for attempt, amount in data.items():
            tasks[_task(attempt)] = max(tasks.get(_task(attempt), 0), amount)
        total = sum(tasks.values())
        for attempt, amount in data.items():
            others = (total - tasks[_task(attempt)]) / max(len(tasks) - 1, 1)
            if len(tasks) > 1 and amount >= max(SKEWED * others, LEAST_SKEWED_BYTES):
                found[attempt] = amount / max(others, 1)
    return found


def _task(attempt: str) -> str:
    return named.task if (named := parse_attempt(attempt)) else attempt


def attempt_risks(forecast: JobForecast) -> Iterator[Risk]:
    record = forecast.job.record
    failed: dict[str, list[str]] = {}
    for attempt in record.attempts:
        if attempt.failure:
            failed.setdefault(failure_code(attempt.failure), []).append(attempt.attempt)
    for code, names in failed.items():
        message = f"{_some(names)} {FAILURES[code]}."
        yield Risk("memory-failure", "warning" if record.state == "succeeded" else "error", message)
    if record.state in ("failed", "killed") and not failed:
        message = f"The job {_ENDED[record.state]}. `hmtop explain` on its console output or logs says why."
        yield Risk("job-failed", "warning", message)
    ratios = skewed(forecast)
    for kind in KINDS:
        heavy = [
            each for each in forecast.attempts if each.context.task.kind == kind and _name(each) in ratios
        ]
        if heavy:
            worst = max(heavy, key=lambda each: each.data)
            more = f" In all, {len(heavy):,} attempts are skewed." if heavy[1:] else ""
            message = (
                f"{_name(worst)} has {size(worst.data)} of data,"
                f" {ratios[_name(worst)]:,.1f} times the others' mean."
            )
            yield Risk("skewed-attempt", "warning", message + more)


def _name(forecast: Forecast) -> str:
    return forecast.attempt.attempt if forecast.attempt else ""


def _some(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {count(len(names) - 1, 'other')}"
