"""A task's history, read back as the row and the summary of one moment."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf

from msgspec.structs import asdict

from hmtop.engines import registry
from hmtop.events.holders import HolderSurvey
from hmtop.jvm.collectors import traits_of
from hmtop.model.assumptions import Assumptions
from hmtop.model.code import Work
from hmtop.model.culprit import with_holder
from hmtop.model.diagnosis import Diagnosis
from hmtop.model.history_row import HistoryRow
from hmtop.model.readings import Peer, ProjectedNeed, Readings
from hmtop.model.views import VERDICTS, Activity, Alert, Peaks, PhaseSummary, TaskSummary, TaskView, Verdict
from hmtop.monitor.estimate.liveset import FULL_GC
from hmtop.monitor.judge.python import is_large, is_sudden
from hmtop.monitor.judge.reasons import evidence
from hmtop.monitor.judge.rules import OK, OVER
from hmtop.monitor.store.history import reading
from hmtop.monitor.store.task import Details, Task
from hmtop.monitor.store.work import JobWork

_RECENT_SECONDS = 10.0
_RECENT_ROWS = 400
_AFTER_GC_POINTS = 64
_POINTS = 60
_USUAL_STEP, _LONGEST_STEP = 1.5, 5.0
"""Seconds between readings that still bound a peak. A heap stays committed and touched for longer."""


def _name(task: Task) -> str:
    serial, kind = task.attempt.serial, task.kind
    unnamed = f"{kind} #{serial}" if kind and serial else kind
    return task.label.name or unnamed or task.jvm.main_class.rpartition(".")[2] or "JVM"


def peer(task: Task) -> Peer:
    fine = bool(task.worst and OK <= task.worst.verdict < OVER and not task.alerts)
    return Peer(task.key, task.phases.latest, fine, task.fetched)


def _diagnosis(
    task: Task, readings: Readings | None, work: Work, assumptions: Assumptions
) -> Diagnosis | None:
    from hmtop.diagnosis.from_task import diagnose_task  # the rules are loaded only once a task is in trouble

    seen = registry.evidence_of(
        task.jvm, (readings.last_plan if readings else task.plans.latest).inputs, assumptions
    )
    seen.work = work
    return diagnose_task(seen, readings.fatal if readings else task.failure, readings)


def _readings(task: Task, alerts: Sequence[Alert], rows: int, peers: Sequence[Peer], ended: bool) -> Readings:
    """From the first `rows` of its history. With no alert, they are of the moment when Python held most."""
    python = task.history.extreme(max, "python", 0, rows)
    times = [alert.t for alert in alerts] or [_python_peak(task, rows).t]
    raised: dict[str, Alert] = {alert.code: alert for alert in alerts}
    last = task.history[rows - 1] if rows else HistoryRow(0)
    if rows and raised.keys() <= {"container-limit", "killed"}:  # its last readings may be of its death
        last = max(
            (task.history[at] for at in range(rows - 1, max(rows - 4, -1), -1)), key=lambda row: row.rss
        )
    details = task.details_at(last.t) or Details()
    if thrash := raised.get("gc-thrash"):  # it then stops growing, whatever its fault
        rows = task.history.count_until(thrash.t)
    return Readings(
        peer(task),
        [each for each in peers if each.key != task.key],
        raised,
        task.fatal if raised.keys() & {"out-of-memory", "killed"} else None,
        task.plans.at(times[0]),
        _course(task, times[0], rows),
        last,
        int(python) if python > 0 else details.children_rss or 0,
        details.direct or 0,
        task.grows_outside_heap,
        task.plans.at(max(last.t, times[-1])),
        task.jvm.started,
        task.ending if ended else None,
        task.python.at(task.history[rows - 1].t if rows and not ended else inf),
        _at_end(task) if (ended or task.fatal) and task.ending != "done" else ProjectedNeed(),
    )


def _python_peak(task: Task, rows: int) -> HistoryRow:
    column = task.history.column("python", 0, rows)
    return task.history[column.index(max(column))]


def _python_stands_out(task: Task, at: float) -> bool:
    """It is worth a diagnosis though nothing is flagged, unless the task failed of something else."""
    growth = task.python.at(at)
    other_failure = task.failure and not is_sudden(task.failure)
    return bool(growth and not other_failure and is_large(growth, task.plans.at(at)))


def _at_end(task: Task) -> ProjectedNeed:
    return ProjectedNeed(task.heap_by_progress.at_end() or 0, task.outside_by_progress.at_end() or 0)


def _course(task: Task, flagged: float, rows: int) -> list[HistoryRow]:
    history, changes = task.history, task.phases.times
    start = max(time for time in changes if time <= flagged)
    end = min((time for time in changes if time > flagged), default=None)
    first, last = history.count_until(start), min(rows, history.count_until(end)) if end else rows
    chosen = (history[index] for index in range(last - 1, first - 1, -(max(last - first, 0) // _POINTS + 1)))
    return [row for row in chosen if row.live_high >= 0][::-1]


def view(
    task: Task,
    at: float,
    peers: Sequence[Peer],
    assumptions: Assumptions,
    orphaned: bool = False,
    job: JobWork | None = None,
) -> TaskView:
    """`orphaned`: its driver died of memory, so what built up here was results that were never fetched."""
    jvm, history = task.jvm, task.history
    rows = history.count_until(at)
    row = history[rows - 1] if rows else HistoryRow(at)
    plan, details = task.plans.at(at), task.details_at(at)
    ended = task.ended is not None and at >= task.ended
    silent = not ended and at - max(row.t, task.first_seen) > 5 * task.step + 5 and task.samples > 1
    alerts = () if orphaned else task.alerts_at(at)
    problems = task.problems.at(at)
    judged = (task.worst or row) if ended else row
    verdict: Verdict = VERDICTS[int(judged.verdict)]
    if silent:
        verdict, reason = "unknown", "No samples arrive, and nothing says that the JVM has ended."
    elif judged.used >= 0:
        reason = evidence(judged, task.plans.at(judged.t), ended)
    elif problem := next((problem for problem in problems if problem.topic in ("counters", "jmx")), None):
        reason = f"{problem.reason}. {problem.remedy}."
    else:
        reason = "The heap was never read." if ended else "No reading of the heap at this moment."
    if death := _death(task, at):
        verdict, reason = _after_death(verdict, death), f"{death[1]} {reason}"
    high, rss = reading(row.live_high), reading(row.rss)
    live = row.live_low if verdict == "unknown" and plan.line else row.live_high
    troubled = any(a.code != "aborted" for a in alerts) if alerts else rows and _python_stands_out(task, at)
    readings = _readings(task, alerts, rows, peers, ended) if troubled else None
    diagnosis = None
    if readings or (task.failure and (death or alerts)):
        fact = readings.fatal if readings else task.failure
        struck = fact.t if fact else alerts[-1].t if alerts else _python_peak(task, rows).t
        work = job.at(struck, task.label.executor, task.kind == "driver") if job else Work()
        diagnosis = _diagnosis(task, readings, work, assumptions)
    return TaskView(
        task.key,
        jvm.jvm,
        jvm.host,
        jvm.pid,
        _name(task),
        attempt=task.attempt.attempt or None,
        job_id=task.label.job_id,
        job_name=task.attempt.job_name,
        user=jvm.user,
        kind=plan.inputs.kind if plan.inputs else None,
        phase=plan.phase,
        state="ended" if ended else "stale" if silent else "running",
        ending=task.ending if ended else None,
        first_seen=task.first_seen,
        last_seen=row.t if task.ended is None or not ended else task.ended,
        source=details.source if details else None,
        collector=jvm.heap.collector,
        new_used=reading(row.new_used),
        old_used=reading(row.old_used),
        max_heap=plan.max_heap,
        live_low=reading(row.live_low),
        live_high=high,
        predicted_resident=plan.standard.resident if plan.standard else None,
        predicted_peak=plan.standard.peak if plan.standard else None,
        line=plan.line,
        rss=rss,
        python=reading(row.python),
        container=plan.container,
        gc_share=_gc_share(task, row) if rows else None,
        progress=plan.inputs.progress if plan.inputs else None,
        verdict=verdict,
        reason=reason,
        risk=max(0, live / (plan.max_heap or float("inf")), row.rss / (plan.container or float("inf"))),
        alerts=alerts,
        diagnosis=diagnosis and with_holder(diagnosis, _surveys(task, at)),
        problems=problems,
        engine=task.engine.name or None,
        executor=task.label.executor,
        detail=plan.detail,
        bound=bool(plan.prediction and plan.prediction.bound),
    )


def _death(task: Task, at: float) -> tuple[bool, str] | None:
    """Whether memory was why, and a sentence."""
    if any(alert.t <= at and code in ("out-of-memory", "killed") for code, alert in task.alerts.items()):
        return (
            True,
            "It ran out of memory." if task.ending == "out-of-memory" else "It was killed for its memory.",
        )
    if task.ending in ("failed", "killed") and task.ended is not None and at >= task.ended:
        return (
            False,
            f"It ended as {task.ending}, and nothing says that memory was why.",
        )
    return None


def _after_death(verdict: Verdict, death: tuple[bool, str] | None) -> Verdict:
    """A death outranks any reading."""
    return "over" if death and death[0] else "unknown" if death and verdict == "ok" else verdict


def _surveys(task: Task, at: float) -> tuple[HolderSurvey, ...]:
    return tuple(survey for survey in task.surveys if survey.t <= at)


def _gc_share(task: Task, row: HistoryRow) -> float | None:
    earlier = task.history[max(task.history.count_until(row.t - _RECENT_SECONDS) - 1, 0)]
    if traits_of(task.jvm.heap.collector).times_cycles:
        return None
    if row.t - earlier.t < 0.5 or min(row.gc_time, earlier.gc_time) < 0:
        return None
    return min(max((row.gc_time - earlier.gc_time) / (row.t - earlier.t), 0.0), 1.0)


def summary(task: Task, current: TaskView, at: float, brief: bool = False) -> TaskSummary:
    history = task.history
    rows = history.count_until(at)
    plan = task.plans.at(at)
    death = _death(task, at)
    worst = _after_death(VERDICTS[int(max(history.extreme(max, "verdict", 0, rows), 0))], death)
    known = (
        task.worst if task.worst and task.worst.t <= at and current.state != "ended" and not death else None
    )
    spills = [mark.number for mark in task.marks if mark.kind == "spill" and mark.t <= at]
    return TaskSummary(
        current,
        task.jvm,
        plan.inputs,
        plan.prediction,
        worst,
        evidence(known, task.plans.at(known.t), past=True) if known else current.reason,
        task.samples if rows == len(history) else rows,
        reading(history.extreme(max, "old_used", 0, rows)),
        reading(history.extreme(max, "rss", 0, rows)),
        reading(history.extreme(max, "used", 0, rows))
        or (plan.inputs and plan.inputs.counters.get("MAX_HEAP_USED"))
        or None,
        spills[-1] if spills else 0,
        int(history[rows - 1].transient) if rows else 0,
        _phases(task, at, rows, brief),
        _activity(task, at, rows) if rows and not brief else Activity(),
        tuple(snapshot for snapshot in task.heap_snapshots if snapshot.t <= at),
        tuple(task.engine.remarks(plan.inputs)) if plan.inputs else (),
        surveys=_surveys(task, at),
        max_python=reading(history.extreme(max, "python", 0, rows)),
        peaks=_peaks(task) if current.state == "ended" else Peaks(),
        run_ended=task.run_ended,
    )


def _peaks(task: Task) -> Peaks:
    live, used, new, old, rss, python = (
        int(max(task.history.extreme(max, column, 0, len(task.history)), 0))
        for column in ("after_gc", "used", "new_committed", "old_committed", "rss", "python")
    )
    exact = bool(task.last_sample and task.last_sample.source == "plugin")  # it tells of every collection
    heap, unseen = used if exact else max(used, min(new + old, rss)), (task.ended or 0) - task.last_seen
    late = 0 if task.number else task.first_seen - task.jvm.started
    polled = not (task.last_sample and task.last_sample.source == "event-log")
    often = polled and task.samples >= (task.last_seen - task.first_seen) / _USUAL_STEP
    read = exact or (often and max(task.longest_step, late, unseen) <= _LONGEST_STEP)
    whole = bool(rss and used and read) and not (exact and task.problems.latest)
    children = max(task.most_children, python)
    return Peaks(live, heap, max(task.most_outside, rss - heap), children, task.most_virtual, whole)


def _phases(task: Task, at: float, rows: int, brief: bool) -> tuple[PhaseSummary, ...]:
    history = task.history
    end = min(at, task.last_seen if task.ended is None else task.ended)
    starts = [max(start, task.first_seen) for start in task.phases.times if start <= at]
    summaries = []
    for index, (start, stop) in enumerate(pairwise([*starts, max(end, starts[-1])])):
        first = history.count_until(start - 1e-4) if index else 0
        last = rows if index == len(starts) - 1 else history.count_until(stop - 1e-4)
        standard = task.plans.at(max(stop - 1e-4, start)).standard
        allocated = max(history.extreme(max, "allocated", 0, first), 0)
        low, high, used, verdict, total = (
            history.extreme(max, column, first, last)
            for column in ("live_low", "live_high", "used", "verdict", "allocated")
        )
        summaries.append(
            PhaseSummary(
                task.phases.values[index],
                start,
                stop,
                standard.resident if standard else None,
                standard.peak if standard else None,
                reading(low),
                reading(high),
                reading(used),
                int(max(total - allocated, 0)),
                _after_death(
                    VERDICTS[int(max(verdict, 0))], _death(task, at) if index == len(starts) - 1 else None
                ),
                () if brief else _after_gc(task, first, last, allocated),
                0 if brief else int(max(history.extreme(max, "after_gc", first, last), 0)),
            )
        )
    return tuple(summaries)


def _after_gc(task: Task, first: int, last: int, allocated: float) -> tuple[tuple[int, int, bool], ...]:
    history = task.history
    stride = (last - first) // _AFTER_GC_POINTS + 1
    points = []
    for stop in range(last, first, -stride):
        kinds = history.column("collection", max(stop - min(stride, 16), first), stop)[::-1]
        if kind := max(kinds):
            row = history[stop - 1 - kinds.index(kind)]
            since = max(min(row.new_used, row.used - row.after_gc), 0)  # eden refills before it is sampled
            points.append((int(row.allocated - since - allocated), int(row.after_gc), kind == FULL_GC))
    return tuple(points[::-1])


def _activity(task: Task, at: float, rows: int) -> Activity:
    history = task.history
    row, details = history[rows - 1], task.details_at(at) or Details()
    first = max(history.count_until(row.t - _RECENT_SECONDS) - 1, rows - _RECENT_ROWS, 0)
    earlier = history[first]
    seconds = row.t - earlier.t if min(row.used, earlier.used) >= 0 else 0
    olds = [old for old in history.column("old_used", first, rows) if old >= 0]
    promoted = sum(max(after - before, 0) for before, after in pairwise(olds))
    return Activity(
        allocation_rate=(row.allocated - earlier.allocated) / seconds if seconds else None,
        promotion_rate=promoted / seconds if seconds and row.new_used >= 0 else None,
        committed=reading(row.old_committed + max(row.new_committed, 0)),
        **{name: value for name, value in asdict(details).items() if name != "source"},
    )
