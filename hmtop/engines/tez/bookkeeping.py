"""Tez's side of an attempt, from its log: the phase, and what its inputs and outputs hold."""

from typing import Self

from msgspec.structs import replace

from hmtop.engines.ledger import Entered, Ledger
from hmtop.engines.operators.allowances import parts
from hmtop.engines.operators.state import Operators, fold
from hmtop.engines.operators.tables import TableGauge
from hmtop.engines.tez import keys
from hmtop.engines.tez.distributor import PORTS, Grant, granted
from hmtop.engines.tez.footprint import (
    SEGMENTS,
    SORT,
    UNORDERED_IN,
    UNORDERED_OUT,
    VertexInputs,
    VertexPrediction,
)
from hmtop.engines.tez.ids import parse_attempt
from hmtop.engines.tez.task_log import PPM
from hmtop.events.jvm import Attempt, Collection, Jvm, LogFact
from hmtop.jvm.arithmetic import round_up
from hmtop.model.holdings import Holding, Holdings, Plan, Stage
from hmtop.model.views import Mark
from hmtop.text import MIB, size

_STAGES: dict[str | None, Stage] = {
    "setup": "starting",
    "shuffle_sort": "fetching",
    "close": "finishing",
    "idle": "finishing",
}
_ENDS = ("done", "failed", "stopped")
_STEP = 4 * MIB
"""Sizes that keep changing are rounded up to this, since each change costs a new prediction."""


class Shuffle:
    """The segments of all of a task's sorted inputs."""

    def __init__(self) -> None:
        self.open = self.limit = self.held = self.merging = self.retained = self.largest = 0
        self._kept = self._factor = 0

    def enter(self, fact: LogFact) -> None:
        values = fact.values
        match fact.code:
            case "shuffle":
                self.open += 1
                self.limit += values.get("limit", 0) + values.get("single", 0)
                self._kept, self._factor = values.get("kept", 0), values.get("factor", 0)
            case "fetched" if self.open and values.get("in_memory"):
                self.held += values.get("bytes", 0)
                self.largest = max(self.largest, values.get("bytes", 0))
            case "memory_merge":
                self.merging = self.held
            case "memory_merged":
                self.held, self.merging = self.held - self.merging, 0
            case "final_merge":
                # With too many files on disk to write one more, the segments stay for the last merge.
                left = values.get("bytes", self.held)
                self.retained += left if values.get("on_disk", 0) >= self._factor else min(left, self._kept)
                self.merging = self.held
            case "shuffled":
                self.open = max(self.open - 1, 0)


class VertexLedger(Ledger):
    def __init__(self, jvm: Jvm, attempt: Attempt, fresh: bool) -> None:
        super().__init__(jvm, attempt, fresh)
        self._known = VertexInputs("")
        self._session = attempt.settings
        self._shuffle = Shuffle()
        self._cached = Operators()
        self._gauge = TableGauge()
        self._reached = "setup" if fresh else None
        self._sorting = self._spills = self._fetched = self._fetching = 0

    def inherit(self, earlier: Self) -> None:
        """A container keeps a vertex's map-join tables for its next task."""
        self._session = self._session or earlier._session
        before, now = (parse_attempt(each.attempt.attempt) for each in (earlier, self))
        if before and now and before.vertex_id == now.vertex_id:
            self._cached = earlier._known.operators.tables()
        self._known = VertexInputs("", frontend=earlier._known.frontend, operators=self._cached)

    def enter(self, event: Entered) -> Mark | None:
        super().enter(event)
        if isinstance(event, Attempt):
            self._session = event.settings or self._session
            if keys.HIVE_MB.name in self._session and not self._known.frontend:  # until the log says
                self._known = replace(self._known, frontend="Hive")
        if not isinstance(event, LogFact):
            return None
        self._shuffle.enter(event)
        self._progress(event)
        self._allotment(event)
        self._operator(event)
        if event.code == "spill":
            self._spills += 1
            return Mark(event.t, "spill", f"spill {self._spills - 1}", self._spills)
        return Mark(event.t, "merge", "merge") if event.code == "memory_merge" else None

    def _progress(self, fact: LogFact) -> None:
        if fact.code in _ENDS:
            self._reached, self._sorting = "idle", 0
        elif fact.code in ("closing", "flush"):
            self._reached, self._sorting = "close", 0
        elif fact.code == "max_heap":  # however old the JVM, the attempt has just begun
            self._reached = "setup"
        elif fact.code == "sort_block":
            self._sorting += fact.values.get("bytes", 0)
        # Hive starts its outputs before its operators. Other processors may start them at any time.
        began = "modern" in fact.values if self._known.hive else fact.code == "running"
        if (began or fact.code in ("sort_block", "shuffled")) and self._reached in (None, "setup"):
            self._reached = "process"

    def _allotment(self, fact: LogFact) -> None:
        known, values = self._known, fact.values
        match fact.code:
            case "processor":
                self._known = replace(known, frontend=fact.text)
            case "max_heap":
                self._known = replace(known, max_heap=values.get("bytes"), grants=())
                self._note(keys.SCALING.name, "false" if values.get("unscaled") else "true")
            case "reserve":
                self._note(keys.RESERVE.name, f"{values.get('share', 0) / PPM:g}")
            case "grant":
                port = next((port for port in PORTS if port == fact.text), PORTS[-1])
                self._granted(Grant(port, values.get("requested", 0), values.get("granted", 0)))
            case "shuffle":
                self._known = replace(known, overshoot=known.overshoot + values.get("single", 0))
                self._note(
                    keys.SINGLE_PERCENT.name, f"{values.get('single', 0) / (values.get('limit') or 1):.3g}"
                )
            case "shuffled" if not self._shuffle.open:
                self._known = replace(known, retained=self._shuffle.retained)
            case "unordered_input" | "unordered_fetched":
                self._fetching += 1 if fact.code == "unordered_input" else -1
                fetched = known.unordered_fetched or 0
                self._known = replace(known, unordered_fetched=fetched, whole_input=not self._fetching)

    def _granted(self, grant: Grant) -> None:
        self._known = replace(self._known, grants=(*self._known.grants, grant))
        if grant.requested and grant.port.endswith("output"):
            key = keys.SORT_MB if grant.port == "sorted_output" else keys.UNORDERED_MB
            self._note(key.name, str(grant.requested // MIB))
        elif grant.requested and grant.port.endswith("input") and self._known.max_heap:
            self._note(keys.FETCH_PERCENT.name, f"{grant.requested / self._known.max_heap:.4g}")

    def _note(self, name: str, value: str) -> None:
        self._known = replace(self._known, logged=self._known.logged | {name: value})

    def _operator(self, fact: LogFact) -> None:
        known = self._known
        state = known.operators
        if fact.code == "table_loading" and self._cached.joins:  # it was not in the cache after all
            state, self._cached = replace(state, keys=0, entries=None), Operators()
        elif fact.code == "cached_table":
            state = replace(state, joins=True)
        elif fact.code == "fetched":
            self._fetched += fact.values.get("bytes", 0)
            if known.unordered_fetched is not None:  # no line says which input a fetch was for
                fetched = round_up(self._fetched, _STEP)
                known = replace(known, unordered_fetched=fetched)
                state = replace(state, table_input=max(fetched, self._cached.table_input))
        self._known = replace(known, operators=fold(state, fact))

    def collected(self, unexplained: int) -> bool:
        before = self._known.operators
        if before.joins and self.phase == "process":
            self._known = replace(self._known, operators=self._gauge.read(before, unexplained))
        return self._known.operators is not before

    @property
    def phase(self) -> str | None:
        if self._reached in ("close", "idle"):
            return self._reached
        if self._shuffle.open:
            return "shuffle_sort"
        return "load" if self._known.operators.loading else self._reached

    def inputs(self) -> VertexInputs:
        return replace(
            self._known, kind=self.attempt.kind or "", **self.common_inputs() | {"settings": self._session}
        )

    def holdings(self, prediction: VertexPrediction | None) -> Holdings:
        if not prediction or self.jvm.role == "master":
            return super().holdings(prediction)
        phase, shuffle = self.phase, self._shuffle
        process = prediction.phases["process"]
        sort, over = prediction.array, phase == "idle"
        segments = Holding(SEGMENTS, 0, 0 if over else shuffle.retained)
        if phase == "shuffle_sort":
            certain = shuffle.held - shuffle.merging if self._known.unordered_fetched is None else 0
            segments = Holding(SEGMENTS, certain, min(shuffle.held + shuffle.largest, shuffle.limit))
        # A sorter lets go of its buffer at some moment of its flush, and unordered buffers come on demand.
        held = (
            Holding(SORT, self._sorting, sort if phase == "close" else self._sorting),
            segments,
            *(
                Holding(name, 0, 0 if over else process.objects.get(name, 0))
                for name in (UNORDERED_OUT, UNORDERED_IN)
            ),
        )
        return Holdings(
            phase,
            _STAGES.get(phase, "working") if phase else None,
            (
                *held,
                *parts(
                    {} if over or phase == "setup" else prediction.phases.get(phase or "", process).objects
                ),
            ),
            modelled=True,
            baseline=prediction.baseline,
            array=held[0].high,
            planned_array=sort,
            transient=segments.high,
            piece=shuffle.largest,
            fetched=self._fetched if self._known.grants else None,
        )

    def wont_fit(self, plan: Plan, full: Collection | None) -> str | None:
        prediction = plan.prediction
        if (
            full
            or self._sorting
            or self.phase in ("close", "idle")
            or not isinstance(prediction, VertexPrediction)
        ):
            return None
        as_run = granted(self._known.grants, "sorted_output") == prediction.array and self.jvm.heap.collector
        if not as_run or prediction.block <= prediction.largest_space:
            return None
        return (
            f"The sort buffer needs {size(prediction.block)} in one piece, and the heap's largest generation"
            f" holds {size(prediction.largest_space)}."
        )
