"""The runs in some logs: from the cache where it has them, and each run once."""

import gc
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from hmtop.fleet.cache import Cache
from hmtop.fleet.logs import Log
from hmtop.inputs import progress
from hmtop.model.runs import Run, Summary
from hmtop.redaction import redact

_SAVE_EVERY = 2.0
"""Seconds of work that a kill can lose."""


class Problem(Struct, frozen=True):
    log: str
    problem: str


class ReadLogs(Struct):
    runs: list[Run]
    logs: int
    cached: int
    problems: list[Problem]
    """One for each log that is damaged, unfinished or out of reach."""
    ignored: list[str]
    """Files that are no logs."""
    unreachable: list[Problem]


def read(logs: Sequence[Log], since: float | None = None, master: str | None = None) -> ReadLogs:
    """With a `master`, a Spark job reads what is not in the cache."""
    if since and since < time.time():
        logs = [log for log in logs if (log.modified or since) >= since]
    summaries = (cache := Cache()).get(logs)
    cached = set(summaries)
    if new := [log for log in logs if log.key not in cached]:
        summaries |= _summarised(new, cache, master)
    found = ReadLogs([], 0, 0, [], [], [])
    for log in logs:
        summary = summaries[log.key]
        if not (summary.runs or summary.problems):
            found.ignored.append(redact(log.name))
            continue
        runs = [run for run in summary.runs if run.end >= (since or 0)]
        if summary.runs and not runs:
            continue
        for run in runs:
            run.log = log.name
        found.runs += runs
        found.logs += 1
        found.cached += log.key in cached
        if summary.problems:
            found.problems.append(Problem(redact(log.name), "; ".join(summary.problems)))
            found.unreachable += found.problems[-1:] * summary.unreachable
    found.runs = list(_each_once(found.runs))
    return found


def _summarised(logs: Sequence[Log], cache: Cache, master: str | None) -> dict[str, Summary]:
    from hmtop.fleet import workers  # the readers and the rules are slow to import

    gc.set_threshold(20_000)  # a log that has been read leaves cycles
    summaries, unsaved, saved = {}, list[tuple[Log, Summary]](), time.monotonic()
    with progress.shown("new logs", len(logs), "{:,}".format) as advance:
        try:
            for log, summary in workers.on_spark(logs, master) if master else workers.on_this_machine(logs):
                summaries[log.key] = summary
                unsaved.append((log, summary))
                advance(len(summaries))
                if time.monotonic() > saved + _SAVE_EVERY:
                    cache.put(unsaved)
                    unsaved, saved = [], time.monotonic()
        finally:
            cache.put(unsaved)
    if len(logs) > 100:
        cache.prune()
    return summaries


def _each_once(runs: Sequence[Run]) -> Iterator[Run]:
    """A run may be in a copy of its log, and in the traces of several nodes and hours."""
    by_id: dict[tuple[str, str], list[Run]] = defaultdict(list)
    names = {run.id: run.name for run in runs if run.name}
    for run in runs:
        by_id[run.id, run.name or names.get(run.id, "")].append(run)
    for same in by_id.values():
        kept: list[Run] = []
        for run in sorted(same, key=lambda run: (run.traced, run.start)) if same[1:] else same:
            other = kept[-1] if kept else None
            if other and (run.traced or run.start < other.end or run.start == other.start):
                kept[-1] = _merged(other, run)
            else:
                kept.append(run)
        yield from kept


def _merged(one: Run, other: Run) -> Run:
    best, rest = sorted(
        (one, other), key=lambda run: (run.outcome == "unfinished", run.traced, run.outcome == "partial")
    )
    usage, parts = rest.usage | best.usage, one.traced and other.traced and one.usage != other.usage
    for role, theirs in rest.usage.items():
        ours = usage[role]
        worse = max(ours, theirs, key=lambda each: (not each.demand.doubt, each.demand.used))
        usage[role] = replace(worse, seconds=ours.seconds + theirs.seconds * (parts and ours is not theirs))
    return replace(
        best,
        name=best.name or rest.name,
        start=min(one.start, other.start),
        end=max(one.end, other.end),
        gb_hours=best.gb_hours + rest.gb_hours * parts,
        usage=usage,
        failures=best.failures if best.deaths else rest.failures or best.failures,
        danger=best.danger or (rest.danger if best.traced else None),
        close_call=best.close_call or rest.close_call,
    )
