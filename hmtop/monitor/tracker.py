"""One running task: an event updates its ledger or estimate, the judge compares them, the store keeps it."""

from collections.abc import Iterable

from msgspec.structs import replace

from hmtop.engines.ledger import SETUP_SECONDS, Entered, Ledger
from hmtop.events.contents import HeapSnapshot
from hmtop.events.holders import HolderSurvey
from hmtop.events.jvm import Attempt, Collection, Jvm, LogFact, Problem, Sample
from hmtop.events.python import PythonGrowth
from hmtop.events.stages import Stage
from hmtop.model.history_row import MISSING, HistoryRow, Spaces
from hmtop.monitor.estimate.liveset import FULL_GC, NO_GC, LiveSet
from hmtop.monitor.estimate.thresholds import MOSTLY
from hmtop.monitor.judge.planner import Planner
from hmtop.monitor.judge.python import WorkerForecast, is_sudden, passed_limit, with_python
from hmtop.monitor.judge.reasons import evidence
from hmtop.monitor.judge.rules import OVER, Judge, PendingAlert
from hmtop.monitor.store.history import pack
from hmtop.monitor.store.spaces import count_collection, spaces_at, spaces_of
from hmtop.monitor.store.task import MAX_CHANGES, Task, details_of

_LAST_SECONDS = 3.0
_HEAP_FULL = ("heap-exhaustion", "gc-thrash", "out-of-memory")
_MAX_MARKS = 2000
_MAX_HEAP_SNAPSHOTS = 50


class Tracker:
    def __init__(self, task: Task, planner: Planner, earlier: "Tracker | None" = None) -> None:
        self.task = task
        self._planner = planner
        self._ledger = self._open_ledger()
        if earlier:
            self._ledger.inherit(earlier._ledger)
        self._live = LiveSet(inherited=task.number > 0)
        self._judge = Judge(self._live, task.heap_by_progress)
        self._workers, self._only_forecast = WorkerForecast(self._live.scale), False
        self._worst = -1, 0.0
        self._next_details = 0.0
        self._gc_time = self._rss = self._python = MISSING
        self._array_promoted = False
        self._progress: float | None = None
        self.enter(task.attempt)

    def _open_ledger(self) -> Ledger:
        task = self.task
        fresh = task.number > 0 or task.first_seen - task.jvm.started < SETUP_SECONDS
        return task.engine.ledger(task.jvm, task.attempt, fresh)

    def enter(self, event: Entered) -> None:
        """Anything that bears on what the engine holds, or should."""
        task, engine = self.task, self.task.engine
        if isinstance(event, Jvm):
            task.describe(event, task.attempt)
        elif isinstance(event, Attempt):
            event = replace(event, settings=self._planner.share(event.settings))
            task.describe(task.jvm, event)
        elif isinstance(event, Problem):
            task.keep_problem(event)
            self._live.stale = any(problem.topic == "stale" for problem in task.problems.latest)
        elif event is task.failure and task.failure and is_sudden(task.failure):
            self._vanished(event.t)
        if task.engine is not engine:  # a client turned out to run tasks itself
            self._ledger = self._open_ledger()
        if mark := self._ledger.enter(event):
            task.marks.append(mark)
            del task.marks[:-_MAX_MARKS]
        if message := self._ledger.unbounded():
            self._flag(event.t, [PendingAlert("state-growing", message)])
        else:
            task.withdraw(event.t, "state-growing")
        self._live.describe(task.jvm.heap)
        self._replan(event.t)

    def stage_in(self, fact: LogFact) -> Stage | None:
        return self._ledger.stage_in(fact)

    def _vanished(self, t: float) -> None:
        history = self.task.history
        first = max(history.count_until(min(t, self.task.last_seen) - _LAST_SECONDS) - 1, 0)
        total, python = (history.extreme(max, name, first, len(history)) for name in ("rss", "python"))
        if message := passed_limit(total, python, self.task.python.latest, self._judge.plan, died=True):
            self._passed(t, message)

    def _replan(self, t: float) -> None:
        task, ledger, before = self.task, self._ledger, self._judge.plan
        inputs, prediction = ledger.inputs(), None
        if inputs:
            unchanged = before.prediction and inputs == before.inputs
            inputs, prediction = (
                (before.inputs, before.prediction)
                if unchanged
                else self._planner.predict(task.engine, inputs)
            )
        holdings = ledger.holdings(prediction)
        start_up = 0 if holdings.stage in (None, "starting") else self._live.start_up
        plan = (
            self._planner.plan(holdings, inputs, prediction, start_up)
            if inputs and prediction
            else self._planner.unmodelled(task.jvm)
        )
        if prediction and holdings.array and not self._array_promoted and prediction.heap.collector != "g1":
            plan = replace(plan, array_in_new=True)
        self._live.scale.follow(plan.tolerance)
        self._live.hold(holdings, new_phase=plan.phase != before.phase)
        task.fetched = holdings.fetched or 0
        if plan != before:
            self._judge.adopt(plan)
            task.keep_plan(t, plan)
            if message := ledger.wont_fit(plan, None):
                task.flag(t, PendingAlert("wont-fit", message))

    def _catch_up(self, t: float, old: int | None) -> None:
        """With changes of plan that no event announces."""
        if self._judge.plan.array_in_new and (old or 0) >= MOSTLY * self._live.holdings.array:
            self._array_promoted = True
            self._replan(t)
        elif self._ledger.waiting and self._ledger.tick(t):
            self._replan(t)

    def sample(self, now: Sample) -> None:
        """Runs for nearly every line of a trace, so it is written for speed."""
        task, judge = self.task, self._judge
        before = task.last_sample
        t = now.t if now.t > task.last_seen else task.last_seen
        if before:
            step = now.uptime - before.uptime
            if step <= 0:
                return  # two recordings overlap
            if task.step and step > 3 * task.step + 2:
                task.history.append(pack(*HistoryRow(min(max(task.last_seen, before.t + 2 * task.step), t))))
            task.step = step
            if step > task.longest_step:
                task.longest_step = step
            if now.rss and before.rss and now.rss < MOSTLY * before.rss:  # a kill ends the children first
                task.keep_details(task.last_seen, details_of(before))
        elif (age := now.t - task.attempt.t) > SETUP_SECONDS:
            self._live.missed_start(compacted=(now.full_at or 0) > now.uptime - age)
        task.last_sample = now
        task.samples += 1
        if t >= self._next_details:
            task.keep_details(t, details_of(now))
            self._next_details = t + max(2.5, (t - task.first_seen) / 5)
        if self._ledger.waiting or judge.plan.array_in_new:
            self._catch_up(t, now.old_used)
        collection = self._live.sample(now)
        self._progress = self._ledger.progress(now)
        self._gc_time = MISSING if now.young_time is None else now.young_time + (now.full_time or 0)
        self._rss, self._python = now.rss or MISSING, now.python or MISSING
        if now.python and now.rss:
            self._rss = max(now.rss, with_python(now))
        self._keep(t, now.uptime, collection, spaces := spaces_of(now))
        if collection:
            self._collected(t, now.uptime, collection, spaces)
        if now.rss and not (before and (before.rss, before.vsize) == (now.rss, now.vsize)):
            outside = now.rss - int(max(spaces[3], 0) + max(spaces[4], 0))
            if self._progress:  # what is committed may be untouched, and a child may be all that grows
                task.outside_by_progress.add(self._progress, max(outside, now.children_rss or 0))
            task.most_outside = max(task.most_outside, outside)
            task.most_children = max(task.most_children, now.children_rss or 0)
            task.most_virtual = max(task.most_virtual, now.vsize or 0)
        if now.python or self._only_forecast:
            self._watch_python(t, now)
        watched = judge.plan.container and now.rss and now.source != "event-log"
        if watched and "container-limit" not in task.alerts:
            self._flag(t, judge.sampled(now))

    def _watch_python(self, t: float, now: Sample) -> None:
        task, plan = self.task, self._judge.plan
        warning = self._workers.warning(now, task.python.latest, plan)
        if message := passed_limit(self._rss, now.python or 0, task.python.latest, plan):
            self._passed(t, message)
        elif warning and "container-limit" not in task.alerts:
            self._only_forecast = True
            self._flag(t, [PendingAlert("container-limit", warning, "physical")])
        elif self._only_forecast and not self._workers.rising(now):
            self._only_forecast = False
            task.withdraw(t, "container-limit")

    def _passed(self, t: float, message: str) -> None:
        """It takes the place of a forecast."""
        alert = PendingAlert("container-limit", message, "physical")
        if self._only_forecast:
            self._only_forecast = False
            self.task.flag(t, alert)
        self._flag(t, [alert])

    def collection(self, gc: Collection) -> None:
        task, judge = self.task, self._judge
        t = max(gc.t, task.last_seen)
        self._gc_time = max(self._gc_time, 0) + gc.pause  # until the next sample says
        if task.last_sample is None:
            count_collection(task, t, gc)
        self._catch_up(t, gc.old_after)
        if gc.before is not None and gc.after is not None:
            self._keep(
                max(t - gc.pause, task.last_seen),
                gc.uptime,
                NO_GC,
                spaces_at(task, gc, gc.before, gc.old_before),
            )
        kind = self._live.collection(gc)
        if gc.after is None:
            return
        self._keep(t, gc.uptime, kind, spaces := spaces_at(task, gc, gc.after, gc.old_after))
        self._collected(t, gc.uptime, kind, spaces)
        if kind == FULL_GC and (message := self._ledger.wont_fit(judge.plan, gc)):
            self._flag(t, [PendingAlert("wont-fit", message)])

    def heap_snapshot(self, snapshot: HeapSnapshot) -> None:
        task = self.task
        t = max(snapshot.t, task.last_seen)
        task.heap_snapshots = (*task.heap_snapshots[1 - _MAX_HEAP_SNAPSHOTS :], replace(snapshot, t=t))
        if snapshot.forced:
            gc = Collection(t, snapshot.jvm, max(t - task.jvm.started, 0), "jmx", "full")
            self._live.forced(gc.uptime, snapshot.total)
            self._keep(t, gc.uptime, FULL_GC, spaces_at(task, gc, snapshot.total, None))
            if self._judge.refutes_growth():
                task.withdraw(t, "growing")

    def _collected(self, t: float, uptime: float, kind: int, spaces: Spaces) -> None:
        live = self._live
        if live.after_gc and self._ledger.collected(
            live.after_gc - live.holdings.low - live.holdings.baseline
        ):
            self._replan(t)
        if self._progress:
            self.task.heap_by_progress.add(self._progress, live.after_gc)
        self._judge.follow(uptime, kind, spaces)
        if self._judge.refutes_growth() | self._rise_is_over(uptime):
            self.task.withdraw(t, "growing")
        self._flag(t, self._judge.collected(uptime, kind, self._gc_time, spaces))
        self._ledger.growing = "growing" in self.task.alerts

    def _rise_is_over(self, uptime: float, ended: bool = False) -> bool:
        """Not once the heap has been full: an OutOfMemoryError frees it too."""
        return self.task.alerts.keys().isdisjoint(_HEAP_FULL) and self._judge.rise_is_over(uptime, ended)

    def end(self, t: float) -> None:
        task = self.task
        task.ended = max(t, task.last_seen)
        if not task.fatal and self._rise_is_over(t - task.jvm.started, ended=True):
            task.withdraw(task.ended, "growing")
        if self._only_forecast and not (task.fatal or task.failure):
            task.withdraw(task.ended, "container-limit")

    def python_growth(self, growth: PythonGrowth) -> None:
        self.task.python.set(growth.t, growth)
        self.task.python.thin(MAX_CHANGES)

    def holder_survey(self, survey: HolderSurvey) -> None:
        task = self.task
        survey = replace(survey, t=max(survey.t, task.last_seen))
        task.surveys = (*task.surveys[1 - _MAX_HEAP_SNAPSHOTS :], survey)

    def _flag(self, t: float, alerts: Iterable[PendingAlert]) -> None:
        for pending in alerts:
            if pending.code not in self.task.alerts:
                self.task.flag(t, pending)

    def _keep(self, t: float, uptime: float, collection: int, spaces: Spaces) -> None:
        task, live, plan = self.task, self._live, self._judge.plan
        was_over = self._judge.over
        low, high, verdict = live.low, live.high, self._judge.verdict()
        if verdict == OVER and not was_over:
            low = max(low, live.proof)
        task.history.append(
            pack(
                t,
                *spaces,
                MISSING if high is None else low,
                MISSING if high is None else high,
                live.after_gc,
                live.basis,
                verdict,
                collection,
                live.growth.rate(uptime),
                live.holdings.transient,
                live.allocated,
                self._gc_time,
                self._rss,
                self._python,
            )
        )
        task.last_seen = t
        if high is not None and verdict >= self._worst[0]:
            # By whole steps, or a slow rise would unpack a row at every sample.
            strength = verdict, ((low if verdict == OVER else high) - (plan.line or 0))
            if strength > (self._worst[0], self._worst[1] + live.scale.step):
                self._worst, task.worst = strength, task.history[-1]
        if verdict == OVER and "over-resident" not in task.alerts:
            task.flag(t, PendingAlert("over-resident", evidence(task.history[-1], plan)))
