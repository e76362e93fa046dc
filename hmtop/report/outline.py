"""What the table and the page both say, as plain text."""

import time
from collections.abc import Sequence

from hmtop.engines import registry
from hmtop.model.diagnosis import Advice
from hmtop.model.views import VERDICT_LABELS, VERDICTS, PhaseSummary, TaskSummary
from hmtop.text import count, elapsed, size

PHASE_HEADER = ("PHASE", "TIME", "RESIDENT", "LIVE", "PEAK", "USED", "VERDICT")
KEY = "RESIDENT and PEAK are predicted. LIVE and USED are the highest observed."

_LONGEST_NAME = 60
"""Hive and Pig name a job after its whole query."""
_ENDINGS = {
    None: "no end recorded",
    "done": "finished",
    "failed": "failed",
    "out-of-memory": "ran out of memory",
    "killed": "killed",
    "unknown": "ended",
}


def by_job(tasks: Sequence[TaskSummary]) -> list[list[TaskSummary]]:
    """Jobs in the order they began, each with its worst tasks first."""
    jobs: dict[str, list[TaskSummary]] = {}
    for task in sorted(tasks, key=lambda task: task.view.first_seen):
        jobs.setdefault(task.view.job_id or task.view.job_name, []).append(task)
    return [sorted(job, key=severity, reverse=True) for job in jobs.values()]


def severity(task: TaskSummary) -> tuple[bool, bool, int]:
    died = task.view.ending in ("out-of-memory", "killed")
    return bool(task.view.alerts), died, VERDICTS.index(task.worst)


def job_title(job: Sequence[TaskSummary]) -> str:
    name = next((task.view.job_name for task in job if task.view.job_name), "")
    if len(name) > _LONGEST_NAME:
        name = name[: _LONGEST_NAME - 1] + "…"
    return " ".join(filter(None, (job[0].view.job_id, name))) or "No job"


def noun(tasks: Sequence[TaskSummary]) -> str:
    return registry.wording_of(task.view.engine for task in tasks).row


def tally(tasks: Sequence[TaskSummary]) -> str:
    flagged = sum(bool(task.view.alerts) for task in tasks)
    unknown = sum(task.worst == "unknown" for task in tasks)
    failed = sum(task.view.ending == "failed" and not task.view.alerts for task in tasks)
    lost = any(task.run_ended.get("failed") for task in tasks)
    parts = (
        count(len(tasks), noun(tasks)),
        f"{flagged} flagged"
        if flagged
        else "the run failed" * lost
        if failed or lost or unknown == len(tasks)
        else "none flagged",
        failed and f"{failed} failed with no sign of memory (`hmtop explain` reads the log)",
        unknown and f"{unknown} without a verdict",
    )
    return ", ".join(part for part in parts if part)


def tunings(advice: Advice) -> list[tuple[str, str]]:
    """What holds for a whole job. Each task's own diagnosis stands with that task."""
    found = (each for each in advice.diagnoses if each.changes and each.attempt is None)
    return [("Advice", f"{each.summary} {each.next_step}") for each in found]


def flag(task: TaskSummary) -> str:
    """With the cause, since a task can fail while its live set is `ok`."""
    diagnosis = task.view.diagnosis
    return ("flagged" + (f": {diagnosis.cause}" if diagnosis else "")) if task.view.alerts else ""


def started(task: TaskSummary) -> float:
    """Alerts and phases are timed from the JVM's start."""
    return task.jvm.started if task.jvm else task.view.first_seen


def assumed(task: TaskSummary) -> list[str]:
    inputs = task.prediction.inputs if task.prediction else ()
    return [f"{item.name}={item.value}" for item in inputs if item.origin == "assumed"]


def particulars(task: TaskSummary) -> str:
    """Where and when it ran, how it ended, and its limits."""
    view = task.view
    limit = f" of {size(view.container)}" if view.container else ""
    parts = (
        view.host,
        view.pid and f"pid {view.pid}",
        time.strftime("%Y-%m-%d %H:%M:%S %Z", time.localtime(started(task))),
        f"{_ENDINGS[view.ending]} after {elapsed(view.last_seen - started(task))}",
        view.max_heap and f"heap {size(view.max_heap)} {view.collector or ''}".rstrip(),
        task.max_rss and f"RSS {size(task.max_rss)}{limit}",
        task.max_python and f"Python {size(task.max_python)}",
    )
    return ", ".join(part for part in parts if part)


def phase_row(phase: PhaseSummary) -> tuple[str, ...]:
    low, high = size(phase.live_low), size(phase.live_high)
    return (
        registry.phase_label(phase.phase),
        elapsed(phase.end - phase.start),
        size(phase.predicted_resident),
        high if low == high or phase.live_low is None else f"{low}..{high}".removesuffix("-"),
        size(phase.predicted_peak),
        size(phase.used),
        VERDICT_LABELS[phase.verdict],
    )


def remarks(task: TaskSummary) -> list[tuple[str, str]]:
    """Labelled sentences: the cause and what to do, then the evidence and each alert."""
    view = task.view
    found = []
    if diagnosis := view.diagnosis:
        where = diagnosis.code.sentence if diagnosis.code else ""
        found += [("Cause", diagnosis.summary), ("Where", where), ("Next", diagnosis.next_step)]
        found += [("" if index else "Example", line) for index, line in enumerate(diagnosis.example)]
    found.append(("Evidence", task.worst_reason or view.reason))
    found += [("Alert", f"{alert.code} at {elapsed(alert.at)}. {alert.message}") for alert in view.alerts]
    found += [("Note", finding.message) for finding in task.findings]
    found += [("Problem", f"{p.reason.rstrip('.')}. {p.remedy}".strip()) for p in view.problems]
    found.append(("Assumed", ", ".join(assumed(task))))
    return [(label, text) for label, text in found if text]
