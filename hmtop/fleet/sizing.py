"""What all of a job's runs show of one kind of its JVMs: its deaths, its growth and its need."""

from collections.abc import Sequence
from functools import cached_property

from hmtop.diagnosis import sizer
from hmtop.diagnosis.resizing import present_sizes, sizes_for
from hmtop.diagnosis.sizer import Need, Sizes
from hmtop.engines.runs import evidence_of
from hmtop.fleet.deaths import Death
from hmtop.fleet.forecast import Trend, trends_of
from hmtop.fleet.grouping import alike
from hmtop.fleet.needs import need_of
from hmtop.model.assumptions import Assumptions
from hmtop.model.diagnosis import Change
from hmtop.model.runs import Run
from hmtop.text import GIB

_ENDED = ("succeeded", "partial")


class Sizing:
    def __init__(
        self, role: str, runs: Sequence[Run], recent: float, planned: float, assumptions: Assumptions
    ) -> None:
        """Runs that began before `recent` count only if they died, and those before `planned` count less."""
        self.role = role
        self._all = [run for run in runs if role in run.usage]
        self.recent = [run for run in self._all if run.start >= recent] or self._all[-1:]
        self._planned = planned
        self.runs = [run for run in self.recent if run.start >= planned] or self.recent[-1:]
        """Of the present plan."""
        self.latest = self._all[-1].usage[role]
        self.seen = evidence_of(self.latest, assumptions)
        self.now = present_sizes(self.seen)
        self.settable = bool(self.seen.heap and self.seen.jvm.heap and self.seen.jvm.heap.scope == "job")

    @cached_property
    def deaths(self) -> list[Death]:
        own = ((run, each) for run in self._all if run.failures for each in run.deaths[::-1])
        return [Death(run, each, self.sizes_in(run)) for run, each in own if each.role == self.role]

    @cached_property
    def dangers(self) -> list[Death]:
        """Of the runs that did not die."""
        own = ((run, run.danger) for run in self._all if not run.deaths)
        return [Death(run, each, self.sizes_in(run)) for run, each in own if each and each.role == self.role]

    def cured_in_vain(self, shortage: str) -> list[Death]:
        """The deaths whose cure was taken, and followed by another, since a cure last helped."""
        deaths = {id(each.run): each for each in (*self.dangers, *self.deaths) if each.shortage == shortage}
        tried, last, calm = dict[tuple[Change, ...], Death](), None, 0
        for run in (run for run in self._all if run.start >= self._planned):
            if death := deaths.get(id(run)):
                if last and last.answered_by(evidence_of(run.usage[self.role])):
                    tried[last.diagnosis.first] = last
                last, calm = death, 0
            elif last and run.outcome == "succeeded":
                calm += 1
                if calm >= sizer.CALM_RUNS or last.outgrown_in(run.usage[self.role].demand):
                    tried, last = {}, None
        return list(tried.values())

    def sizes_in(self, run: Run) -> Sizes:
        usage = run.usage[self.role]
        return present_sizes(evidence_of(usage)) if usage.heap else Sizes(0, 0)

    @cached_property
    def unanswered(self) -> list[Death]:
        """The recent deaths that neither the latest run's settings nor its code would have prevented."""
        return [
            death
            for death in self.deaths
            if death.run is self._all[-1] or not (self._outdated(death) or death.answered_by(self.seen))
        ]

    def _outdated(self, death: Death) -> bool:
        """A run that died shows only the start of its plan, and has no other if the code is the same."""
        if death.run.start < max(self.recent[0].start, self._planned):
            return True
        since = [run.plan for run in self.runs if run.outcome == "succeeded" and run.start > death.run.start]
        return bool(since) and not any(alike(death.run.plan | plan, plan) for plan in since)

    @cached_property
    def trends(self) -> list[Trend]:
        ended = [run for run in self.runs if run.outcome in _ENDED and not run.deaths]
        container = self.latest.reserved if self.seen.container else 0
        return trends_of(ended, self.role, self.now.heap, container) if ended and self.seen.heap else []

    @property
    def risk(self) -> Trend | None:
        return next((trend for trend in self.trends if trend.deadly), None)

    @cached_property
    def need(self) -> Need:
        older = [run for run in self.recent if run.start < self.runs[0].start]
        return need_of(self.runs, older, self.role, self.trends)

    @cached_property
    def unproven(self) -> list[Run]:
        """They did not end well, in a heap smaller than any in which the job has. That may be why."""
        proven = min(
            (run.usage[self.role].heap for run in self._all if run.outcome == "succeeded"), default=0
        )
        return [
            run
            for run in self.recent
            if run.outcome != "succeeded" and run.usage[self.role].heap < proven and not run.deaths
        ]

    @cached_property
    def least(self) -> Need:
        """The need, and more than any size at which it died or may have."""
        need, heap, outside = self.need, 0.0, 0.0
        for death in self.deaths:
            full = death.diagnosis.failure == "heap" and not self._outdated(death)
            heap = max(heap, (sizer.AFTER_DEATH if full else sizer.NEXT_RUN) * death.sizes.heap)
            outside = outside if death.diagnosis.failure == "heap" else self.now.overhead
        for run in (*self.unproven, *(run for run in self.recent if run.lost)):
            heap = max(heap, sizer.NEXT_RUN * run.usage[self.role].heap)
        return need._replace(
            least_heap=max(need.least_heap, heap), least_outside=max(need.least_outside, outside)
        )

    @cached_property
    def enough(self) -> Sizes | None:
        """The size that would do, bounded or not. None where nothing was measured."""
        demands = [run.usage[self.role].demand for run in self.runs]
        if not (self.seen.heap and any(each.used or each.resident for each in demands)):
            return None
        obstacles = (run.usage[self.role] for run in self.runs if run.usage[self.role].demand.obstacle)
        if any(each.heap >= self.now.heap for each in obstacles) or self.risk or self.unanswered:
            return self.now
        need = self.least
        if not any(each.used for each in demands):
            resident = sizer.NEXT_RUN * max(each.resident for each in demands)
            heap = min(resident, (1 - sizer.WORTH_SAVING) * self.now.heap)
            need = Need("estimated", 0, 0, max(heap, min(need.least_heap, self.now.heap)), resident - heap)
        return sizes_for(self.seen, need._replace(strength="bounded"))

    @cached_property
    def waste(self) -> float:
        """The GB-hours that its runs reserved beyond the size that would do."""
        now, enough = self.now, self.enough or self.now
        size = self.latest.reserved - now.container + enough.container if self.seen.container else enough.heap
        usages = (run.usage[self.role] for run in self._all)
        return sum(max(usage.reserved - size, 0) * usage.seconds for usage in usages) / GIB / 3600

    @property
    def doubt(self) -> str:
        """Why no smaller size may be given, or nothing."""
        last = next((run for run in self.runs[::-1] if run.outcome != "unfinished"), self.runs[-1])
        # An unfinished log may be all that a driver leaves when it dies.
        if self.runs[-1].outcome == "unfinished" and self.role == "driver":
            return "its latest run has no end"
        if last.outcome == "failed" or (last.outcome == "unfinished" and self.need.strength != "bounded"):
            return "its latest run did not end well"
        if self.need.strength != "bounded":
            return last.usage[self.role].demand.doubt
        if all(run.usage[self.role].demand.doubt for run in self.runs[-sizer.NEW_PLAN_RUNS :]):
            return "none of its latest runs was measured from start to end"
        return "" if self.settable else "no setting of the job sizes it"
