"""What the pages of a master or the history server say."""

from typing import Any

from hmtop.engines.mapreduce.ids import kind_of
from hmtop.engines.mapreduce.records import AttemptRecord, State, attempt_failure
from hmtop.engines.mapreduce.saved.counter_names import KNOWN, is_hadoops
from hmtop.formats.jobxml import clients_default
from hmtop.system.yarn.replies import Fields, items, number, text, whole

_ENDINGS: dict[str, State] = {
    "SUCCEEDED": "succeeded",
    "FAILED": "failed",
    "ERROR": "failed",
    "KILLED": "killed",
}


def state(fields: Fields) -> State:
    return _ENDINGS.get(text(fields, "state"), "running")


def attempts(reply: Any) -> list[AttemptRecord]:
    return [_attempt(fields) for fields in items(reply, "taskAttempts", "taskAttempt")]


def _attempt(fields: Fields) -> AttemptRecord:
    start, finish = ((number(fields, name) or 0) / 1000 or None for name in ("startTime", "finishTime"))
    percent = number(fields, "progress") if state(fields) == "running" else None  # a failure reads 100
    return AttemptRecord(
        text(fields, "id"),
        kind_of(text(fields, "id")) or "map",
        state(fields),
        start,
        finish,
        progress=None if percent is None else min(percent / 100, 1),
        failure=attempt_failure(text(fields, "diagnostics")),
    )


def attempt_counters(reply: Any) -> dict[str, int]:
    return _counters(items(reply, "jobTaskAttemptCounters", "taskAttemptCounterGroup"), "value")


def job_counters(reply: Any) -> dict[str, int]:
    return _counters(items(reply, "jobCounters", "counterGroup"), "totalCounterValue")


def _counters(groups: list[Fields], field: str) -> dict[str, int]:
    return {
        text(counter, "name"): value
        for group in groups
        if is_hadoops(text(group, "counterGroupName"))
        for counter in items(group, "counter")
        if text(counter, "name") in KNOWN and (value := whole(counter, field)) is not None
    }


def properties(reply: Any) -> dict[str, str]:
    return {
        text(item, "name"): text(item, "value")
        for item in items(reply, "conf", "property")
        if not clients_default(text(item, "name"), _first_source(item))
    }


def _first_source(item: Fields) -> str:
    sources = item.get("source")
    return str(sources[0] if isinstance(sources, list) and sources else sources)
