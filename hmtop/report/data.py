"""The report for programs. The JSON keys and CSV columns are a contract: add, but never rename."""

import csv
import io
import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec

from hmtop.engines import registry
from hmtop.model.diagnosis import Advice, Change
from hmtop.model.views import PhaseSummary, TaskSummary
from hmtop.report.outline import assumed, started
from hmtop.text import printable

_TASK_COLUMNS = [
    "job_id", "job_name", "attempt", "name", "kind", "host", "pid", "started", "last_seen", "ending",
    "verdict", "flagged", "reason", "cause", "diagnosis", "next_step", "samples", "max_old_used", "max_rss",
    "max_heap", "container", "alerts", "alert_messages",
]  # fmt: skip
_PHASE_COLUMNS = ["predicted_resident", "live_low", "live_high", "predicted_peak", "used", "verdict"]
_LAST_COLUMNS = ["engine", "executor", "max_heap_used", "max_python"]
"""After the phases, so that no released column moves."""


def to_json(
    tasks: Sequence[TaskSummary],
    warnings: Sequence[str],
    advice: Sequence[Advice],
    failures: Sequence[object],
) -> str:
    """`json` escapes all that a terminal would obey, but indents slowly and in many times the memory."""
    tunings = {
        (job.job_id, d.role): d.changes
        for job in advice
        for d in job.diagnoses
        if d.changes and not d.attempt
    }
    rows = ",".join(
        json.dumps(_task(task) | {"changes": msgspec.to_builtins(_changes(task, tunings))}) for task in tasks
    )
    changes = json.dumps(msgspec.to_builtins([change for job in advice for change in job.changes]))
    failed = json.dumps(any(job.failed for job in advice))
    notes = json.dumps([printable(warning) for warning in warnings])
    told = f',"failures":{json.dumps(msgspec.to_builtins(failures))}' if failures else ""
    return msgspec.json.format(
        f'{{"tasks":[{rows}],"warnings":{notes},"failed":{failed},"changes":{changes}{told}}}'
    )


def _changes(
    task: TaskSummary, tunings: Mapping[tuple[str | None, str], Sequence[Change]]
) -> Sequence[Change]:
    view = task.view
    return (
        view.diagnosis.changes
        if view.diagnosis
        else tunings.get((view.job_id, "task" if view.engine == "tez" else view.shown_kind or ""), ())
    )


def to_csv(tasks: Sequence[TaskSummary], engines: Collection[str | None]) -> str:
    """One row a task, with a set of columns for each phase.

    `engines` are those of the whole input, so that the columns stay when a filter leaves no row.
    """
    text = io.StringIO()
    seen = (phase.phase for task in tasks for phase in task.phases if phase.phase)
    only_spark = {*engines} & {*registry.NAMED} == {"spark"}
    phases = dict.fromkeys([*(registry.named("spark") if only_spark else registry.DEFAULT).phases, *seen])
    columns = _TASK_COLUMNS + [f"{phase}_{column}" for phase in phases for column in _PHASE_COLUMNS]
    writer = csv.DictWriter(text, columns + _LAST_COLUMNS, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for task in tasks:
        row = _task(task)
        row["alerts"] = " ".join(alert.code for alert in task.view.alerts)
        row["alert_messages"] = " ".join(alert.message for alert in task.view.alerts)
        row |= {f"{phase['phase']}_{name}": phase[name] for phase in row["phases"] for name in _PHASE_COLUMNS}
        writer.writerow({name: inert(value) for name, value in row.items()})
    return text.getvalue()


def _task(task: TaskSummary) -> dict[str, Any]:
    view, diagnosis = task.view, task.view.diagnosis
    return {
        "pid": view.pid,
        "attempt": view.attempt,
        "kind": view.shown_kind,
        "name": view.name,
        "job_id": view.job_id,
        "job_name": view.job_name or None,
        "host": view.host or None,
        "started": round(started(task), 3),
        "last_seen": round(view.last_seen, 3),
        "ending": view.ending,
        "verdict": task.worst,
        "flagged": bool(view.alerts),
        "reason": task.worst_reason or view.reason,
        "cause": diagnosis and diagnosis.cause,
        "cause_kind": diagnosis and diagnosis.cause_kind,
        "diagnosis": diagnosis and diagnosis.summary,
        "next_step": diagnosis and diagnosis.next_step,
        "code": msgspec.to_builtins(diagnosis and diagnosis.code),
        "example": list(diagnosis.example) if diagnosis else [],
        "samples": task.samples,
        "max_old_used": task.max_old_used,
        "max_rss": task.max_rss,
        "max_heap": view.max_heap,
        "container": view.container,
        "engine": view.engine,
        "executor": view.executor,
        "max_heap_used": task.max_heap_used,
        "max_python": task.max_python,
        "findings": msgspec.to_builtins(task.findings),
        "assumed": assumed(task),
        "alerts": [{"code": a.code, "at": round(a.at, 3), "message": a.message} for a in view.alerts],
        "phases": [_phase(phase, started(task)) for phase in task.phases],
    }


def _phase(phase: PhaseSummary, origin: float) -> dict[str, Any]:
    times = {"start": round(phase.start - origin, 3), "end": round(phase.end - origin, 3)}
    return {"phase": phase.phase, **times, **{name: getattr(phase, name) for name in _PHASE_COLUMNS}}


def inert(value: object) -> object:
    """A spreadsheet would run a job name such as =HYPERLINK(...)."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
