"""Hadoop's side of an attempt, from its log and its threads: the phase, and what the framework holds.

A log size limit without backups holds the log back until exit, and old builds of JDK 8 do not name their
threads.
"""

from typing import cast

from msgspec.structs import replace

from hmtop.engines.ledger import SETUP_SECONDS, Entered, Ledger
from hmtop.engines.mapreduce.formulas.counted import MAP_PROGRESS
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs, AttemptPrediction, Kind, LoggedSizes
from hmtop.engines.mapreduce.log_lines import in_reduce
from hmtop.engines.mapreduce.misfits import first_buffer, many_writers, next_segment, whole_heap
from hmtop.engines.operators.allowances import parts, pig_features
from hmtop.engines.operators.state import Operators, fold
from hmtop.engines.operators.tables import TableGauge
from hmtop.events.jvm import Attempt, Collection, Counters, Jvm, LogFact, Problem, Sample, Threads
from hmtop.model.holdings import Holding, Holdings, Plan, Stage
from hmtop.model.views import Mark
from hmtop.text import MIB

_STAGES: dict[str | None, Stage | None] = {
    None: None,
    "setup": "starting",
    "map_spill": "working",
    "merge": "finishing",
    "shuffle_sort": "fetching",
    "reduce": "finishing",
}
_ORDER = list(_STAGES)
_UNLOGGED_MERGE_SECONDS = 10.0
_SLOWEST_MERGE = 4 * MIB
"""Bytes a second, on a busy node that compresses what it writes."""
_REDUCING = 2 / 3
"""A reducer's progress when its shuffle and sort are over."""


class AttemptLedger(Ledger):
    def __init__(self, jvm: Jvm, attempt: Attempt, fresh: bool) -> None:
        super().__init__(jvm, attempt, fresh)
        self.kind = attempt.kind
        self.phase = "setup" if fresh else None
        self.logged = LoggedSizes()
        self.operators, self._gauge = Operators(), TableGauge()
        self.has_log = False
        self.segments = 0
        """Bytes of shuffle segments in memory, counting those that a merge is using up."""
        self.merging = self.fetched = 0
        self._since = attempt.t
        self._input_ended = self._final_merge = self._reduce_merge = False
        self._reduce_due: float | None = None
        """When reduce is taken to have begun, if no line has said so by then."""
        self._roles: set[str] = set()
        self._read_before_split: int | None = None

    def enter(self, event: Entered) -> Mark | None:
        super().enter(event)
        match event:
            case Attempt():
                self.kind = event.kind or self.kind
                if "REPLICATED_JOIN" in pig_features(event.settings):
                    self.operators = replace(self.operators, joins=True)
            case Counters():
                self._counted(event)
            case Threads():
                self._threads(event.t, event.roles)
            case Problem(topic="log") if event.reason and self.phase == "setup":
                self.phase = None
            case LogFact():
                self.has_log = True
                self._advance("setup")
                self.operators = fold(self.operators, event)
                self._map_fact(event)
                self._reduce_fact(event)
                self._shuffle_ending(event)
                if event.code == "spill_end":
                    index = event.values.get("index", 0)
                    return Mark(event.t, "spill", f"spill {index}", index + 1)
                if event.code == "memory_merge_start":
                    return Mark(event.t, "merge", "merge")
        return None

    def tick(self, t: float) -> bool:
        if self._reduce_due and t > self._reduce_due:
            self._begin_reduce()
        elif self.phase == "setup" and not self.has_log and t > self._since + SETUP_SECONDS:
            self.phase = None  # the log is being held back
        else:
            return False
        return True

    def collected(self, unexplained: int) -> bool:
        before = self.operators
        if before.joins and self.phase in ("map_spill", "reduce"):
            self.operators = self._gauge.read(before, unexplained)
        return self.operators is not before

    def progress(self, now: Sample) -> float | None:
        """YARN's word lags by seconds, so a map goes by what it has read since it opened its split."""
        split, told = self.logged.split_bytes, self.counters.progress
        if not split:
            self._read_before_split = now.bytes_read
        elif now.bytes_read and self._read_before_split:
            return min((now.bytes_read - self._read_before_split) / split, 1)
        if told is None:
            return None
        if self.kind == "reduce":
            return max(told - _REDUCING, 0) / (1 - _REDUCING)
        return min(told / (MAP_PROGRESS if self.logged.reduces != 0 else 1), 1)

    def inputs(self) -> AttemptInputs | None:
        if self.kind not in ("map", "reduce"):
            return None
        kind, job = cast(Kind, self.kind), self.counters.job
        return AttemptInputs(
            kind, logged=self.logged, operators=self.operators, job_counters=job, **self.common_inputs()
        )

    def holdings(self, prediction: AttemptPrediction | None) -> Holdings:
        buffer = 0
        if prediction and self.kind == "map":
            if not prediction.sort_buffer and self.has_log:
                self._advance("map_spill")  # nothing marks its start in a job without a buffer
            buffer = {"map_spill": prediction.sort_buffer, "merge": prediction.buffer_in_merge}.get(
                self.phase or "", 0
            )
        self.waiting = bool(self._reduce_due or (prediction and self.phase == "setup"))
        figures = prediction.phases.get(self.phase or "") if prediction and self.phase != "setup" else None
        return Holdings(
            self.phase,
            _STAGES[self.phase],
            (
                Holding("sort buffer", buffer, buffer),
                Holding("segments", self.segments - self.merging, self.segments),
                *parts(figures.objects if figures else {}),
            ),
            modelled=prediction is not None,
            baseline=prediction.baseline if prediction else 0,
            array=buffer,
            planned_array=prediction.sort_buffer if prediction else 0,
            transient=self.segments,
            piece=self.logged.largest_segment or 0,
            fetched=self.fetched if self.has_log else None,
        )

    def wont_fit(self, plan: Plan, full: Collection | None) -> str | None:
        if not (isinstance(plan.inputs, AttemptInputs) and isinstance(plan.prediction, AttemptPrediction)):
            return None
        if full:
            return (
                next_segment(self.logged, self.segments, plan.prediction, full)
                if plan.phase == "shuffle_sort"
                else None
            )
        known = plan.phase, plan.inputs, plan.prediction
        return first_buffer(*known) or whole_heap(*known) or many_writers(plan.inputs, plan.prediction)

    def _advance(self, phase: str) -> None:
        """Phases only advance, since the log and the threads tell of the same change at different times."""
        if phase != "setup":
            kind = "map" if phase in ("map_spill", "merge") else "reduce"
            if self.kind not in (None, kind):
                return
            self.kind = kind
        if _ORDER.index(phase) > _ORDER.index(self.phase):
            self.phase = phase

    def _begin_reduce(self) -> None:
        """Where the log has not said which segments stay, the settings do."""
        self._reduce_due = None
        if self.phase != "reduce" and self.logged.shuffled_bytes is None:
            self.segments = self.merging = self.logged.retained_bytes or 0
        self._advance("reduce")

    def _counted(self, counters: Counters) -> None:
        if counters.values.get(f"{(self.kind or '').upper()}_OUTPUT_RECORDS"):
            self.operators = self.operators.whole()
        reading = counters.values.get("REDUCE_INPUT_RECORDS") or (counters.progress or 0) > _REDUCING + 0.01
        if self.kind == "reduce" and reading:
            self._begin_reduce()

    def _shuffle_ending(self, fact: LogFact) -> None:
        """No line announces reduce. Segments may first be merged to disk, and then the last merge starts.

        A log may lack any of these lines, so each of them also sets a time by which reduce must have begun.
        """
        if self.kind == "map" or self.phase == "reduce":
            return
        size, heap = fact.values.get("bytes", 0), self.jvm.heap.xmx or self.jvm.heap.old_max
        match fact.code:
            case "final_merge":
                self._final_merge = True
                self._reduce_merge |= not (fact.values.get("in_memory") or self.segments)
                self._expect_reduce(fact.t, self.segments or self.logged.shuffle_limit or heap or 0)
            case "evicted" | "kept" | "reduce_input":
                # With the log whole, the merges that follow an eviction may still be reading segments.
                self._reduce_merge |= fact.code == "reduce_input" or not self.logged.shuffle_limit
                self._expect_reduce(fact.t, size if fact.code != "evicted" else 0)
            case "last_pass" if self._reduce_merge or (self._final_merge and size > (heap or size)):
                self._begin_reduce()
            case "last_pass" if self._final_merge:
                self._expect_reduce(fact.t, min(size, self.logged.shuffle_limit or size))
            case "out_of_memory" if in_reduce(" ".join(fact.frames)):
                self._begin_reduce()
            case _ if "modern" in fact.values and self.kind == "reduce":
                self._begin_reduce()  # Hive's operators start when the reducer is made

    def _expect_reduce(self, t: float, merged: int) -> None:
        self._advance("shuffle_sort")
        self._reduce_due = t + max(_UNLOGGED_MERGE_SECONDS, merged / _SLOWEST_MERGE)

    def _threads(self, t: float, roles: tuple[str, ...]) -> None:
        if "spill" in roles:
            self._advance("map_spill")
        elif "spill" in self._roles:
            self._advance("merge")
        if "shuffle" in roles:
            self._advance("shuffle_sort")
        elif "shuffle" in self._roles and not self.logged.shuffle_limit:
            self._final_merge = True
        self._roles.update(roles)
        if self._final_merge and self.phase == "shuffle_sort" and not self.logged.shuffle_limit:
            # The fetchers are gone, and no log will say when their segments are.
            self._reduce_due = self._reduce_due or t + _UNLOGGED_MERGE_SECONDS

    def _map_fact(self, fact: LogFact) -> None:
        values = fact.values
        match fact.code:
            case "split":
                self.kind = self.kind or "map"
                self.logged = replace(self.logged, split_bytes=values.get("bytes"))
            case "reduces":
                self.logged = replace(self.logged, reduces=values.get("count"))
            case "sort_buffer":
                self.kind = self.kind or "map"
                self.logged = replace(self.logged, sort_mb=values.get("mb"))
            case "collector":
                self.logged = replace(self.logged, collector_class=fact.text)
                self._advance("map_spill")
            case "buffer_ready":
                self._advance("map_spill")
            case "spill_start" | "spill_end":
                self._advance("map_spill")
                self.operators = self.operators.whole()
            case "flush":
                self._input_ended = True
            case "merge" if self._input_ended:
                self._advance("merge")

    def _reduce_fact(self, fact: LogFact) -> None:
        values = fact.values
        size = values.get("bytes", 0)
        match fact.code:
            case "shuffle_limits":
                self._advance("shuffle_sort")
                self.logged = replace(
                    self.logged,
                    shuffle_limit=values.get("limit"),
                    single_limit=values.get("single"),
                    merge_threshold=values.get("threshold"),
                )
            case "segment" if values.get("in_memory"):
                self._advance("shuffle_sort")
                self.segments += size
                self.fetched += size
                if size > 1.1 * (self.logged.largest_segment or 0):  # each change costs a new prediction
                    self.logged = replace(self.logged, largest_segment=size)
            case "shuffle_used":
                self.segments = values.get("used", self.segments)
                self.merging = min(self.merging, self.segments)
            case "memory_merge_start" | "final_merge":
                self.merging = self.segments
            case "last_pass" if self.merging and not self._final_merge:
                self.merging = min(self.merging, size)
            case "memory_merge_end":
                self.segments -= self.merging
                self.merging = 0
            case "reduce_input":
                # Segments kept for the on-disk merge are not in `size`, and last as long as that merge.
                self.segments = self.merging = size + (self.logged.retained_bytes or 0)
                self.logged = replace(self.logged, shuffled_bytes=self.fetched, retained_bytes=self.segments)
            case "kept":
                self.logged = replace(self.logged, retained_bytes=size)
