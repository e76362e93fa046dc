"""Tasks rebuilt from their metrics."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from hmtop.diagnosis.catalogue import rule_named
from hmtop.metrics import names
from hmtop.metrics.prometheus import Point
from hmtop.model.diagnosis import Diagnosis
from hmtop.model.views import Alert, TaskView
from hmtop.text import size

_NUMBERS = {gauge.name: field for field, gauge in names.FROM_VIEW.items()} | {
    names.START: "first_seen",
    names.END: "last_seen",
}
_READINGS = ("new_used", "old_used", "live_low", "live_high", "rss", "gc_share", "progress")
_LARGEST = 2**56


def as_stale(task: TaskView, reason: str = "") -> TaskView:
    """Its alerts stand, but no reading or verdict does."""
    if task.state == "ended":
        return task
    return replace(task, state="stale", verdict="unknown", reason=reason, **dict.fromkeys(_READINGS))


def views_from(points: Iterable[Point], t: float) -> list[TaskView]:
    """`t` is when the tasks that still run were last seen."""
    tasks: dict[str, dict[str, Any]] = defaultdict(dict)
    for point in points:
        if "task" in point.metric and 0 <= point.value[1] < _LARGEST:
            _apply(tasks[point.metric["task"]], point.metric, point.value[1])
    return [view for key, fields in tasks.items() if (view := _view(key, fields, t))]


def _apply(fields: dict[str, Any], labels: dict[str, str], value: float) -> None:
    name = labels.get("__name__", "")
    if name in _NUMBERS:
        fields[_NUMBERS[name]] = math.floor(value) if name.endswith("_bytes") else value
    elif name == names.INFO:
        fields["host"] = labels.get("node", "")
        fields.update((label, labels[label]) for label in names.INFO_LABELS if label in labels)
    elif name == names.STATUS and fields.get("state") != "ended":  # a range holds earlier statuses too
        fields.update((label, labels.get(label)) for label in names.STATUS_LABELS)
    elif name == names.ALERT:
        fields.setdefault("raised", {})[labels.get("code", "")] = (value, labels.get("message", ""))
    elif name == names.CAUSE:
        fields["cause"] = labels


def _view(key: str, fields: dict[str, Any], t: float) -> TaskView | None:
    """None if a scrape had only half arrived, or the labels are none that this release knows."""
    defaults = {"key": key, "jvm": key, "pid": None, "first_seen": t, "last_seen": t}
    try:
        task = msgspec.convert(defaults | fields, TaskView, strict=False)
        alerts = [
            msgspec.convert({"code": code, "t": when, "at": when - task.first_seen, "message": text}, Alert)
            for code, (when, text) in fields.get("raised", {}).items()
        ]
        diagnosis = _diagnosis(fields["cause"]) if "cause" in fields else None
    except msgspec.ValidationError:
        return None
    alerts.sort(key=lambda alert: alert.t)
    return replace(task, alerts=tuple(alerts), diagnosis=diagnosis, reason=_evidence(task, alerts))


def _diagnosis(labels: dict[str, str]) -> Diagnosis:
    """Without the node's figures, which change too often to travel as a label."""
    rule = rule_named(cause := labels.get("cause", ""))
    return Diagnosis(cause, rule.summary if rule else "", advice=(labels.get("next_step", ""),))


def _evidence(task: TaskView, alerts: list[Alert]) -> str:
    """The node's own sentence changes with every sample, so it cannot travel as a label."""
    if task.state == "stale":
        return "The node has no fresh reading of it."
    if task.verdict == "over":
        for alert in alerts:
            if alert.code == "over-resident" and task.state == "ended":
                return alert.message
    if task.state == "ended":
        return f"It has ended. Its worst verdict was {task.verdict}."
    if task.live_high is None:
        return "No usable reading of the live set yet."
    live = " to ".join(dict.fromkeys(size(end) for end in (task.live_low, task.live_high) if end is not None))
    line = f"against a line of {size(task.line)}" if task.line else "with no prediction to judge it by"
    room = f" {size(max(task.max_heap - task.live_high, 0))} of headroom." if task.max_heap else ""
    return f"{live} live, {line}.{room}"
