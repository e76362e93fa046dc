"""One row's events, folded into its history: an attempt, or a JVM that runs none."""

from typing import Literal

from msgspec.structs import replace

from hmtop.events.heap import HeapSnapshot
from hmtop.events.jvm import Attempt, Collection, Counters, Jvm, LogFact, Problem, Sample, ThreadRole
from hmtop.model.inputs import Assumptions, TaskInputs
from hmtop.model.prediction import Phase
from hmtop.model.task import predict_task
from hmtop.monitor.alerts import Alerts
from hmtop.monitor.framework import Framework
from hmtop.monitor.history import MISSING, History, Row, Timeline, pack
from hmtop.monitor.liveset import FULL_GC, Basis, LiveSet
from hmtop.monitor.plan import Plan, make_plan, unmodelled_plan
from hmtop.monitor.snapshot import Mark

Ending = Literal["done", "failed", "out-of-memory", "killed", "unknown"]

UNKNOWN, OK, SUSPECT, OVER = range(4)

_SETUP_SECONDS = 20.0
_UNLOGGED_MERGE_SECONDS = 10.0
_MAX_MARKS = 2000
_MAX_CHANGES = 200
_MAX_HEAP_SNAPSHOTS = 50


class Task:
    def __init__(self, key: str, jvm: Jvm, attempt: Attempt, assumptions: Assumptions, first: bool) -> None:
        self.key = key
        self.jvm = jvm
        self.attempt = attempt
        self.assumptions = assumptions
        self.first_seen = self.last_seen = attempt.t
        self.ended: float | None = None
        self.ending: Ending = "unknown"
        self.fatal: LogFact | None = None
        self.samples = 0
        self.step = 0.0
        """Seconds between samples."""
        self.history = History()
        self.plans = Timeline(Plan())
        self.phases: Timeline[Phase | None] = Timeline(None)
        self.problems: Timeline[tuple[Problem, ...]] = Timeline(())
        self.details: Timeline[Sample | None] = Timeline(None)
        """Whole samples, now and then, for the readings that the history leaves out."""
        self.last_sample: Sample | None = None
        self.marks: list[Mark] = []
        self.heap_snapshots: list[HeapSnapshot] = []
        self.worst: Row | None = None
        """The strongest evidence of the worst verdict."""
        self.framework = Framework()
        self.live = LiveSet(self.framework, inherited=not first)
        self.alerts = Alerts(self.framework, self.live)
        self._counters = Counters(attempt.t, jvm.jvm, {})
        self._plan = Plan()
        self._verdict = UNKNOWN
        self._worst = -1, 0
        self._over = False
        self._last_row = 0.0
        self._next_detail = 0.0
        self._pauses = [0, 0.0, 0, 0.0]
        self._fetchers_gone: float | None = None
        self._buffer_promoted = False
        if not first or attempt.t - jvm.started < _SETUP_SECONDS:
            self.framework.enter("setup")
        self.describe(attempt.t, jvm, attempt)

    def describe(self, t: float, jvm: Jvm, attempt: Attempt) -> None:
        self.jvm, self.attempt = jvm, attempt
        self.framework.kind = attempt.kind or self.framework.kind
        self.live.describe(jvm.heap)
        self._replan(t)

    def counters(self, counters: Counters) -> None:
        known = self._counters
        self._counters = replace(
            counters, values=known.values | counters.values, job=known.job | counters.job
        )
        self._replan(counters.t)

    def problem(self, problem: Problem) -> None:
        others = tuple(known for known in self.problems.latest if known.topic != problem.topic)
        self.problems.set(problem.t, (*others, problem) if problem.reason else others)
        self.problems.thin(_MAX_CHANGES)
        if problem.topic == "stale":
            self.live.stale = bool(problem.reason)

    def threads(self, t: float, roles: tuple[ThreadRole, ...]) -> None:
        self.framework.threads(roles)
        if self.framework.in_unlogged_final_merge and self._fetchers_gone is None:
            self._fetchers_gone = t
        self._replan(t)

    def fact(self, fact: LogFact) -> None:
        self.framework.fact(fact)
        self._replan(fact.t)
        match fact.code:
            case "spill_end":
                self._mark(Mark(fact.t, "spill", f"spill {fact.values.get('index', 0)}"))
            case "memory_merge_start":
                self._mark(Mark(fact.t, "merge", "merge"))
            case "done" | "failed" if self.ending == "unknown":
                self.ending = "done" if fact.code == "done" else "failed"
            case "out_of_memory" | "killed" if self.ending != "done":
                self._fatal(fact)

    def _fatal(self, fact: LogFact) -> None:
        if self.ending != "out-of-memory":
            self.ending = "killed" if fact.code == "killed" else "out-of-memory"
        if self.fatal is None or (fact.frames and not self.fatal.frames):
            self.fatal = fact
            self.alerts.fatal(max(fact.t, self.first_seen), self.jvm.started, fact)

    def _mark(self, mark: Mark) -> None:
        self.marks.append(mark)
        if len(self.marks) > _MAX_MARKS:
            del self.marks[0]

    def _replan(self, t: float) -> None:
        framework, before = self.framework, self._plan
        if framework.kind is None:
            plan = unmodelled_plan(self.jvm)
        else:
            inputs = self._inputs(framework)
            prediction = before.prediction if inputs == before.inputs else None
            framework.prediction = prediction = prediction or predict_task(inputs, self.assumptions)
            framework.account()
            plan = make_plan(framework.phase, inputs, prediction, self.assumptions)
            if framework.buffer and not self._buffer_promoted and prediction.heap.collector != "g1":
                plan = replace(plan, buffer_in_new=True)
        new_phase = plan.phase != before.phase
        self.live.framework_changed(new_phase)
        if plan != before:
            # What proved too much in set-up is still there; under a higher line it must be proved again.
            self._over &= (plan.line or 0) <= (before.line or 0) and (
                not new_phase or before.phase == "setup"
            )
            self._plan = plan
            self.plans.set(t if t > self.first_seen else 0, plan)
            self.plans.thin(_MAX_CHANGES)
            self.phases.set(t if t > self.first_seen else 0, plan.phase)
            self.alerts.planned(t, self.jvm.started, plan)

    def _inputs(self, framework: Framework) -> TaskInputs:
        jvm, counters = self.jvm, self._counters
        assert framework.kind
        return TaskInputs(
            framework.kind,
            self.attempt.job_name,
            self.attempt.settings,
            hadoop=jvm.hadoop,
            java=jvm.java,
            heap=jvm.heap,
            flags=jvm.flags,
            container=jvm.container,
            host_memory=jvm.host_memory,
            cpus=jvm.cpus,
            logged=framework.logged,
            counters=counters.values,
            progress=counters.progress,
            job_counters=counters.job,
            role="task" if jvm.role == "other" else jvm.role,
        )

    def sample(self, now: Sample) -> None:
        """Runs once for every line of a trace, so it is written for speed."""
        before = self.last_sample
        t = now.t if now.t > self._last_row else self._last_row
        if before:
            step = now.uptime - before.uptime
            if step <= 0:
                return  # two recordings overlap
            if self.step and step > 3 * self.step + 2:
                self.history.append(pack(*Row(max(self._last_row, before.t + 2 * self.step))))
            self.step = step
        self.last_sample = now
        self.samples += 1
        if t >= self._next_detail:
            self.details.set(t, now)
            self._next_detail = t + max(1.5, (t - self.first_seen) / 8)
        live, framework, old = self.live, self.framework, now.old_used
        if self._plan.buffer_in_new or self._fetchers_gone or framework.phase == "setup":
            self._catch_up(t, now.uptime, old)
        collection = live.sample(now)
        if old is None:
            new = used = old = new_committed = -1
        elif now.eden_used is None:
            new, used, new_committed = -1, old, -1
        else:
            new = now.eden_used + (now.survivor_used or 0)
            used = new + old
            new_committed = (now.eden_committed or 0) + (now.survivor_committed or 0)
        self._add_row(
            t,
            now.uptime,
            collection,
            (new, old, used, new_committed, now.old_committed or -1),
            now.young_count,
            now.young_time,
            now.full_count,
            now.full_time,
            now.rss,
        )
        self.alerts.sampled(t, now, self._plan, collection == FULL_GC)

    def _catch_up(self, t: float, uptime: float, old: int | None) -> None:
        """The changes of plan that no log line or thread announces."""
        framework = self.framework
        if self._plan.buffer_in_new and (old or 0) >= 0.75 * framework.buffer:
            self._buffer_promoted = True
        elif self._fetchers_gone and t - self._fetchers_gone > _UNLOGGED_MERGE_SECONDS:
            self._fetchers_gone = None
            framework.enter("reduce")
        elif framework.phase == "setup" and not framework.has_log and t - self.first_seen > _SETUP_SECONDS:
            framework.phase = None
        else:
            return
        self._replan(t)

    def collection(self, gc: Collection) -> None:
        t = max(gc.t, self._last_row)
        live, pauses = self.live, self._pauses
        slot = 2 if gc.kind == "full" else 0
        pauses[slot] += gc.kind in ("young", "mixed", "full")
        pauses[slot + 1] += gc.pause
        if self._plan.buffer_in_new:
            self._catch_up(t, gc.uptime, gc.old_after)
        if gc.before is not None and gc.after is not None:
            self._add_exact_row(max(t - gc.pause, self._last_row), gc, 0, gc.before, gc.old_before)
        kind = live.collection(gc)
        if gc.after is not None:
            self._add_exact_row(t, gc, kind, gc.after, gc.old_after)
            self.alerts.collected(t, gc, self._plan, self.last_sample is None)

    def _add_exact_row(self, t: float, gc: Collection, kind: int, used: int, old: int | None) -> None:
        sample = self.last_sample
        undivided = sample.eden_used is None if sample else self.jvm.heap.collector in ("zgc", "shenandoah")
        if old is None and undivided:
            heap = -1, used, used, -1, gc.committed or -1
        elif sample:
            new_committed = (sample.eden_committed or 0) + (sample.survivor_committed or 0)
            old = min(sample.old_used or 0, used) if old is None else old
            heap = (
                max(used - old, 0),
                old,
                used,
                new_committed,
                gc.old_committed or sample.old_committed or -1,
            )
        else:
            new_committed = gc.committed - gc.old_committed if gc.committed and gc.old_committed else -1
            new = -1 if old is None else max(used - old, 0)
            heap = (
                new,
                -1 if old is None else old,
                used,
                new_committed,
                gc.old_committed or gc.committed or -1,
            )
        if sample:
            totals = sample.young_count, sample.young_time, sample.full_count, sample.full_time, sample.rss
            self._add_row(t, gc.uptime, kind, heap, *totals)
        else:
            young, young_time, full, full_time = self._pauses
            self._add_row(t, gc.uptime, kind, heap, young, young_time, full, full_time, None)

    def heap_snapshot(self, snapshot: HeapSnapshot) -> None:
        t = max(snapshot.t, self._last_row)
        self.heap_snapshots = [*self.heap_snapshots[1 - _MAX_HEAP_SNAPSHOTS :], replace(snapshot, t=t)]
        if snapshot.forced:
            uptime = max(t - self.jvm.started, 0)
            self.live.forced(uptime, snapshot.total)
            self._add_exact_row(
                t, Collection(t, snapshot.jvm, uptime, "jmx", "full"), FULL_GC, snapshot.total, None
            )

    def _add_row(
        self,
        t: float,
        uptime: float,
        collection: int,
        heap: tuple[int, int, int, int, int],
        young_count: float | None,
        young_time: float | None,
        full_count: float | None,
        full_time: float | None,
        rss: int | None,
    ) -> None:
        live, plan = self.live, self._plan
        low, high, line = live.low, live.high, plan.line
        if high is None or line is None:
            verdict = OVER if self._over else UNKNOWN
        elif self._over or (low > line and not plan.guessed):
            verdict = OVER
        elif high <= line:
            verdict = OK
        else:
            verdict = UNKNOWN if live.basis == Basis.USED else SUSPECT
        self.history.append(
            pack(
                t,
                *heap,
                MISSING if high is None else low,
                MISSING if high is None else high,
                live.after_gc,
                live.basis,
                verdict,
                collection,
                live.rising.rate(uptime) if live.rising.steps > 1 else 0,
                self.framework.segments,
                live.allocated,
                MISSING if young_count is None else young_count,
                MISSING if young_time is None else young_time,
                MISSING if full_count is None else full_count,
                MISSING if full_time is None else full_time,
                MISSING if rss is None else rss,
            )
        )
        self._last_row = self.last_seen = t
        strength = verdict, (low if verdict == OVER else high or 0) - (line or 0)
        if strength > self._worst and high is not None:
            self._worst, self.worst = strength, self.history[-1]
        if verdict == OVER and not self._over:
            self._over = True
            self.alerts.over(t, uptime, self.history[-1], plan)
