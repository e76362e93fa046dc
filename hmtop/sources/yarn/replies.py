"""Replies, whose shape depends on the release.

An empty list is null in 2.7, {} in 3.4, and "" or absent in 3.5. The history server of 3.5 also gives a
list of one as that one item, and a setting that looks like a number or a boolean as such.
"""

import math
from collections.abc import Mapping
from typing import Any

from hmtop.formats.counter_names import KNOWN, is_hadoops
from hmtop.model.record import AttemptRecord, State, memory_failure

Fields = Mapping[str, Any]

_ENDINGS: dict[str, State] = {
    "SUCCEEDED": "succeeded",
    "FAILED": "failed",
    "ERROR": "failed",
    "KILLED": "killed",
}


def part(reply: Any, *names: str) -> Fields:
    for name in names:
        reply = reply.get(name) if isinstance(reply, dict) else None
    return reply if isinstance(reply, dict) else {}


def items(reply: Any, *names: str) -> list[Fields]:
    found = part(reply, *names[:-1]).get(names[-1])
    return [
        item for item in (found if isinstance(found, list) else [found]) if isinstance(item, dict) and item
    ]


def text(fields: Fields, name: str) -> str:
    value = fields.get(name)
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else ""


def number(fields: Fields, name: str) -> float | None:
    """None also for the negative numbers that stand for "unknown"."""
    try:
        value = float(text(fields, name))
    except ValueError:
        return None
    return value if math.isfinite(value) and 0 <= value < 2**62 else None


def whole(fields: Fields, name: str) -> int | None:
    value = number(fields, name)
    return None if value is None else int(value)


def state(fields: Fields) -> State:
    return _ENDINGS.get(text(fields, "state"), "running")


def attempts(reply: Any) -> list[AttemptRecord]:
    return [_attempt(fields) for fields in items(reply, "taskAttempts", "taskAttempt")]


def _attempt(fields: Fields) -> AttemptRecord:
    start, finish = ((number(fields, name) or 0) / 1000 or None for name in ("startTime", "finishTime"))
    percent = number(fields, "progress") if state(fields) == "running" else None  # a failure reads 100
    return AttemptRecord(
        text(fields, "id"),
        "reduce" if "_r_" in text(fields, "id") else "map",
        state(fields),
        start,
        finish,
        progress=None if percent is None else min(percent / 100, 1),
        failure=memory_failure(text(fields, "diagnostics")),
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
    return {text(item, "name"): text(item, "value") for item in items(reply, "conf", "property")}
