"""From one log to the figures of its runs, by way of the monitor and the rules that `advise` uses."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.from_run import diagnose_run
from hmtop.engines import registry
from hmtop.engines.causes.oversized import demand_of
from hmtop.engines.runs import launch_of
from hmtop.errors import HmtopError, UnreachableError
from hmtop.events import Event
from hmtop.fleet.logs import Log
from hmtop.inputs.source import Source
from hmtop.model.assumptions import Assumptions
from hmtop.model.runs import Outcome, Run, Summary, Usage
from hmtop.model.views import FAILED, TaskSummary, TaskView
from hmtop.monitor.monitor import Monitor
from hmtop.redaction import redact
from hmtop.text import GIB, printable
from hmtop.trace.header import FORMAT
from hmtop.trace.reader import TraceReader

_NOTHING_STATED = Assumptions()
_DEATHS = ("out-of-memory", "killed", "aborted")
_AT_THE_LIMIT = ("container-limit", "heap-exhaustion")
"""A run that fails may end before its log says how a JVM died."""
_LOSSES = ("unexplained-kill", "went-silent")


def summarise(log: Log) -> Summary:
    """Whatever is wrong with the log is among the summary's problems."""
    runs, problems, unreachable = list[Run](), list[str](), False
    try:
        files = log.sources()
        for engine in registry.ENGINES:
            runs += (
                _completed(run, _tasks([events])) if events else run
                for run, events in (() if runs else engine.read_runs(files, problems.append))
            )
        if not runs and (".jsonl" in files[0].basename or FORMAT.encode() in files[0].head):
            runs = _traced(files[0], problems)
        if not runs and (log.expected or files[0].damage):
            problems.append("it is no event log, history or trace, or its start is damaged")
    except HmtopError as error:
        problems.append(str(error))
        unreachable = isinstance(error, UnreachableError)
    except Exception as error:  # one log in ten thousand must not stop the rest
        problems.append(f"hmtop could not read it ({type(error).__name__}). Please report that")
    named = (printable(problem).removeprefix(log.name).lstrip(":/ ").rstrip(".") for problem in problems)
    return Summary(runs, tuple(map(redact, named)), unreachable)


def _tasks(batches: Iterable[Iterable[Event]]) -> list[TaskSummary]:
    monitor = Monitor(_NOTHING_STATED)
    for events in batches:
        monitor.feed_all(events)
    return [task for task in monitor.summaries(brief=True) if task.inputs]


def _traced(file: Source, problems: list[str]) -> list[Run]:
    reader, jobs = TraceReader(file), defaultdict[str, list[TaskSummary]](list)
    for task in _tasks(reader.batches()):
        jobs[task.view.job_id or task.view.jvm].append(task)
    problems += reader.warnings()
    runs = []
    for job, tasks in jobs.items():
        view = next((task.view for task in tasks if task.view.job_name), tasks[0].view)
        start, end = min(task.view.first_seen for task in tasks), max(task.view.last_seen for task in tasks)
        run = Run(view.engine or "", job, view.job_name, view.user, "", start, end, traced=True)
        run = _completed(run, tasks)
        outcome: Outcome = "partial" if all(each.demand.doubt for each in run.usage.values()) else "succeeded"
        outcome = "unfinished" if any(task.view.state != "ended" for task in tasks) else outcome
        failed = any(task.run_ended.get("failed") for task in tasks)
        runs.append(replace(run, outcome="failed" if failed else outcome))
    return runs


def _evidence(task: TaskSummary) -> Evidence:
    assert task.jvm
    return registry.evidence_of(task.jvm, task.inputs, _NOTHING_STATED)


def _completed(run: Run, tasks: Sequence[TaskSummary]) -> Run:
    kinds: dict[object, list[TaskSummary]] = defaultdict(list)
    for task in tasks:
        kinds[task.inputs and (task.inputs.role, task.view.kind if run.engine != "tez" else "")].append(task)
    usage, reserved = {}, 0.0
    for own in kinds.values():
        largest = max(own, key=lambda task: (task.view.max_heap or 0, task.peaks.heap))
        seen = dataclasses.replace(_evidence(largest), tasks=own, run=tasks)
        assert largest.jvm and largest.inputs
        client = largest.inputs.role == "master" and not seen.container
        container = (seen.container and largest.view.container) or seen.container or seen.heap or 0
        # A resource profile gives some executors another size.
        share = [(task.view.max_heap or 1) / (largest.view.max_heap or 1) for task in own]
        seconds = 0 if client else sum(part * _life(task) for part, task in zip(share, own, strict=True))
        launch = launch_of(largest.jvm, largest.inputs, largest.view.attempt or "")
        usage[seen.jvm.role] = Usage(seen.heap or 0, container, seconds, demand_of(seen), launch)
        reserved += container * seconds
    deaths = _DEATHS + _AT_THE_LIMIT * (run.outcome == "failed")
    failed = [
        task
        for task in tasks
        if task.view.ending in FAILED or any(alert.code in deaths for alert in task.view.alerts)
    ]
    full = _flagged(tasks, _AT_THE_LIMIT)
    cut_short = [v for v in full if run.outcome != "succeeded" and not (run.traced and v.ending == "done")]
    return replace(
        run,
        danger=next((view.diagnosis for view in (*_flagged(tasks, ["state-growing"]), *cut_short)), None),
        close_call=next((view.diagnosis.summary for view in full if view.diagnosis), ""),
        lost=any(finding.code in _LOSSES for task in tasks for finding in task.findings),
        gb_hours=reserved / GIB / 3600,
        usage=usage,
        failures=tuple(diagnose_run(failed, _evidence)) if any(t.view.diagnosis for t in failed) else (),
    )


def _flagged(tasks: Sequence[TaskSummary], codes: Sequence[str]) -> list[TaskView]:
    return [task.view for task in tasks if any(alert.code in codes for alert in task.view.alerts)]


def _life(task: TaskSummary) -> float:
    return max(task.view.last_seen - task.view.first_seen, 0)
