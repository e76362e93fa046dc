"""Folds the events of a running task into its history."""

from msgspec.structs import replace

from hmtop.events.heap import HeapSnapshot
from hmtop.events.jvm import Attempt, Collection, Counters, Jvm, LogFact, Problem, Sample, ThreadRole
from hmtop.monitor.alerts import Alerts
from hmtop.monitor.framework import Framework
from hmtop.monitor.history import MISSING, Row, pack
from hmtop.monitor.liveset import FULL_GC, NO_GC, USED, LiveSet
from hmtop.monitor.plan import Plan, Planner, task_inputs, unmodelled_plan
from hmtop.monitor.snapshot import Mark
from hmtop.monitor.task import OK, OVER, SUSPECT, UNKNOWN, Details, Task, details_of

_SETUP_SECONDS = 60.0  # with nothing logged by then, the log is being held back
_UNLOGGED_MERGE_SECONDS = 10.0
_MAX_MARKS = 2000
_MAX_CHANGES = 200
_MAX_HEAP_SNAPSHOTS = 50

Usage = tuple[float, float, float, float, float]
"""The five columns of a Row that follow its time."""


class Tracker:
    def __init__(self, task: Task, planner: Planner, first: bool) -> None:
        self.task = task
        self._planner = planner
        self._framework = Framework()
        self._live = LiveSet(self._framework, inherited=not first)
        self._alerts = Alerts(task, self._framework, self._live)
        self._counters = Counters(task.first_seen, task.jvm.jvm, {})
        self._plan = Plan()
        self._worst = -1, 0
        self._over = False
        self._next_details = 0.0
        self._gc_time = MISSING
        self._rss = MISSING
        self._fetchers_gone: float | None = None
        self._buffer_promoted = False
        self._waiting = False
        """For a change of plan that no log line or thread will announce."""
        if not first or task.first_seen - task.jvm.started < _SETUP_SECONDS:
            self._framework.enter("setup")
        self.describe(task.first_seen, task.jvm, task.attempt)

    def describe(self, t: float, jvm: Jvm, attempt: Attempt) -> None:
        self.task.jvm, self.task.attempt = (
            jvm,
            replace(attempt, settings=self._planner.share(attempt.settings)),
        )
        self._framework.kind = attempt.kind or self._framework.kind
        self._live.describe(jvm.heap)
        self._replan(t)

    def counters(self, counters: Counters) -> None:
        known = self._counters
        self._counters = replace(
            counters, values=known.values | counters.values, job=known.job | counters.job
        )
        self._replan(counters.t)

    def problem(self, problem: Problem) -> None:
        problems = self.task.problems
        others = tuple(known for known in problems.latest if known.topic != problem.topic)
        problems.set(problem.t, (*others, problem) if problem.reason else others)
        problems.thin(_MAX_CHANGES)
        if problem.topic == "stale":
            self._live.stale = bool(problem.reason)
        elif problem.topic == "log" and problem.reason and self._framework.phase == "setup":
            self._framework.phase = None
            self._replan(problem.t)

    def threads(self, t: float, roles: tuple[ThreadRole, ...]) -> None:
        self._framework.threads(roles)
        if self._framework.in_unlogged_final_merge:
            self._fetchers_gone = self._fetchers_gone or t
        self._replan(t)

    def fact(self, fact: LogFact) -> None:
        task, framework, plan = self.task, self._framework, self._plan
        framework.fact(fact)
        task.fetched = framework.fetched
        if plan.inputs and plan.inputs.logged == framework.logged and plan.phase == framework.phase:
            self._live.framework_changed(new_phase=False)
        else:
            self._replan(fact.t)
        if fact.code == "spill_end":
            task.marks.append(Mark(fact.t, "spill", f"spill {fact.values.get('index', 0)}"))
        elif fact.code == "memory_merge_start":
            task.marks.append(Mark(fact.t, "merge", "merge"))
        del task.marks[:-_MAX_MARKS]

    def _replan(self, t: float) -> None:
        task, framework, before = self.task, self._framework, self._plan
        task.kind = framework.kind
        if framework.kind is None:
            plan = unmodelled_plan(task.jvm)
        else:
            inputs = task_inputs(framework.kind, task.jvm, task.attempt, framework.logged, self._counters)
            inputs, prediction = self._planner.predict(inputs)
            framework.prediction = prediction
            framework.account()
            plan = self._planner.plan(framework.phase, inputs, prediction)
            if framework.buffer and not self._buffer_promoted and prediction.heap.collector != "g1":
                plan = replace(plan, buffer_in_new=True)
        self._waiting = bool(plan.buffer_in_new or self._fetchers_gone or plan.phase == "setup")
        new_phase = plan.phase != before.phase
        self._live.framework_changed(new_phase)
        if plan != before:
            # What proved too much in set-up is still there. Under a higher line it must be proved again.
            same_phase = not new_phase or before.phase in (None, "setup")
            self._over &= same_phase and (plan.line or 0) <= (before.line or 0)
            self._plan = plan
            since = t if t > task.first_seen else 0
            task.plans.set(since, plan)
            task.plans.thin(_MAX_CHANGES)
            task.phases.set(since, plan.phase)
            self._alerts.planned(t, plan)

    def _catch_up(self, t: float, old: int | None) -> None:
        framework = self._framework
        if self._plan.buffer_in_new and (old or 0) >= 0.75 * framework.buffer:
            self._buffer_promoted = True
        elif self._fetchers_gone and t - self._fetchers_gone > _UNLOGGED_MERGE_SECONDS:
            self._fetchers_gone = None
            framework.enter("reduce")
        elif (
            framework.phase == "setup" and not framework.has_log and t > self.task.first_seen + _SETUP_SECONDS
        ):
            framework.phase = None
        else:
            return
        self._replan(t)

    def sample(self, now: Sample) -> None:
        """Runs for nearly every line of a trace, so it is written for speed."""
        task = self.task
        before = task.last_sample
        t = now.t if now.t > task.last_seen else task.last_seen
        if before:
            step = now.uptime - before.uptime
            if step <= 0:
                return  # two recordings overlap
            if task.step and step > 3 * task.step + 2:
                task.history.append(pack(*Row(min(max(task.last_seen, before.t + 2 * task.step), t))))
            task.step = step
        task.last_sample = now
        task.samples += 1
        if t >= self._next_details:
            self._keep_details(t, details_of(now))
        old = now.old_used
        if self._waiting:
            self._catch_up(t, old)
        collection = self._live.sample(now)
        usage: Usage
        if old is None:
            usage = MISSING, MISSING, MISSING, MISSING, MISSING
        elif now.eden_used is None:
            usage = MISSING, old, old, MISSING, now.old_committed or MISSING
        else:
            new = now.eden_used + (now.survivor_used or 0)
            committed = (now.eden_committed or 0) + (now.survivor_committed or 0)
            usage = new, old, new + old, committed, now.old_committed or MISSING
        self._gc_time = MISSING if now.young_time is None else now.young_time + (now.full_time or 0)
        self._rss = now.rss or MISSING
        self._add_row(t, now.uptime, collection, usage)
        if collection:
            self._alerts.collected(t, now.uptime, self._plan)
        if before and now.full_count != before.full_count:
            self._alerts.fully_collected(t, now.uptime, self._gc_time, self._plan)
        if self._plan.container and now.rss:
            self._alerts.sampled(t, now, self._plan)

    def _keep_details(self, t: float, details: Details) -> None:
        self.task.keep_details(t, details)
        self._next_details = t + max(2.5, (t - self.task.first_seen) / 5)

    def collection(self, gc: Collection) -> None:
        task = self.task
        t = max(gc.t, task.last_seen)
        if task.last_sample is None:
            self._gc_time = max(self._gc_time, 0) + gc.pause
            self._count(t, gc)
        if self._waiting:
            self._catch_up(t, gc.old_after)
        if gc.before is not None and gc.after is not None:
            self._add_row(
                max(t - gc.pause, task.last_seen), gc.uptime, NO_GC, self._usage(gc, gc.before, gc.old_before)
            )
        kind = self._live.collection(gc)
        if gc.after is None:
            return
        self._add_row(t, gc.uptime, kind, self._usage(gc, gc.after, gc.old_after))
        self._alerts.collected(t, gc.uptime, self._plan)
        if kind == FULL_GC:
            self._alerts.check_next_segment(t, gc, self._plan)
            if task.last_sample is None:
                self._alerts.fully_collected(t, gc.uptime, self._gc_time, self._plan)

    def _count(self, t: float, gc: Collection) -> None:
        """With a GC log alone, the totals are its sums."""
        known = self.task.details_at(t) or Details("gc-log", 0, 0.0, 0, 0.0)
        if gc.kind == "full":
            known = replace(
                known, full_count=(known.full_count or 0) + 1, full_time=(known.full_time or 0) + gc.pause
            )
        elif gc.kind in ("young", "mixed"):
            known = replace(
                known, young_count=(known.young_count or 0) + 1, young_time=(known.young_time or 0) + gc.pause
            )
        self.task.keep_details(t, replace(known, source=gc.source, cause=gc.cause))
        self.task.details.thin(_MAX_CHANGES)

    def _usage(self, gc: Collection, used: int, old: int | None) -> Usage:
        """What the record leaves out comes from the last sample, if there is one."""
        sample = self.task.last_sample
        undivided = (
            sample.eden_used is None if sample else self.task.jvm.heap.collector in ("zgc", "shenandoah")
        )
        if old is None and undivided:
            return MISSING, used, used, MISSING, gc.committed or MISSING
        if sample:
            old = min(sample.old_used or 0, used) if old is None else old
            committed = (sample.eden_committed or 0) + (sample.survivor_committed or 0)
            return (
                max(used - old, 0),
                old,
                used,
                committed,
                gc.old_committed or sample.old_committed or MISSING,
            )
        if old is None:
            return MISSING, MISSING, used, MISSING, gc.committed or MISSING
        committed = max(gc.committed - gc.old_committed, 0) if gc.committed and gc.old_committed else -1
        return max(used - old, 0), old, used, committed, gc.old_committed or gc.committed or MISSING

    def heap_snapshot(self, snapshot: HeapSnapshot) -> None:
        task = self.task
        t = max(snapshot.t, task.last_seen)
        task.heap_snapshots = (*task.heap_snapshots[1 - _MAX_HEAP_SNAPSHOTS :], replace(snapshot, t=t))
        if snapshot.forced:
            gc = Collection(t, snapshot.jvm, max(t - task.jvm.started, 0), "jmx", "full")
            self._live.forced(gc.uptime, snapshot.total)
            self._add_row(t, gc.uptime, FULL_GC, self._usage(gc, snapshot.total, None))

    def _add_row(self, t: float, uptime: float, collection: int, usage: Usage) -> None:
        task, live, plan = self.task, self._live, self._plan
        low, high, line = live.low, live.high, plan.line
        if self._over:
            verdict = OVER
        elif high is None or line is None:
            verdict = UNKNOWN
        elif high <= line:
            verdict = OK
        elif low > line and not plan.guessed:
            verdict = OVER
        else:
            verdict = UNKNOWN if live.basis == USED else SUSPECT
        rising = live.growth.rising
        task.history.append(
            pack(
                t,
                *usage,
                MISSING if high is None else low,
                MISSING if high is None else high,
                live.after_gc,
                live.basis,
                verdict,
                collection,
                rising.rate(uptime) if rising.steps > 1 else 0,
                self._framework.segments,
                live.allocated,
                self._gc_time,
                self._rss,
            )
        )
        task.last_seen = t
        if high is not None and verdict >= self._worst[0]:
            # In whole MiB, or a slow rise would unpack a row at every sample.
            strength = verdict, ((low if verdict == OVER else high) - (line or 0)) >> 20
            if strength > self._worst:
                self._worst, task.worst = strength, task.history[-1]
        if verdict == OVER and not self._over:
            self._over = True
            self._alerts.over(t, plan)
