"""Hadoop's side of an attempt, from its log and its threads: the phase, and what the framework holds."""

from msgspec.structs import replace

from hmtop.events.jvm import Kind, LogFact, ThreadRole
from hmtop.model.inputs import Logged
from hmtop.model.prediction import Phase, TaskPrediction

_ORDER: tuple[Phase | None, ...] = (None, "setup", "map_spill", "merge", "shuffle_sort", "reduce")


class Framework:
    def __init__(self) -> None:
        self.kind: Kind | None = None
        self.phase: Phase | None = None
        self.logged = Logged()
        self.prediction: TaskPrediction | None = None
        self.has_log = False
        self.segments = 0
        """Bytes of shuffle segments in memory, counting those that a merge is using up."""
        self.merging = 0
        self.fetched = 0
        self.buffer = 0
        self.surely_held = 0
        self.held = 0
        """At most, by the log. Neither figure includes the baseline."""
        self._input_ended = False
        self._final_merge = False
        self._reduce_merge = False
        self._roles: set[ThreadRole] = set()

    def enter(self, phase: Phase) -> None:
        """Phases only advance, since the log and the threads tell of the same change at different times."""
        if phase != "setup":
            kind: Kind = "map" if phase in ("map_spill", "merge") else "reduce"
            if self.kind not in (None, kind):
                return
            self.kind = kind
        if _ORDER.index(phase) > _ORDER.index(self.phase):
            self.phase = phase

    def threads(self, roles: tuple[ThreadRole, ...]) -> None:
        if "spill" in roles:
            self.enter("map_spill")
        elif "spill" in self._roles:
            self.enter("merge")
        if "shuffle" in roles:
            self.enter("shuffle_sort")
        elif "shuffle" in self._roles and not self.logged.shuffle_limit:
            self._final_merge = True
        self._roles.update(roles)
        self.account()

    def fact(self, fact: LogFact) -> None:
        self.has_log = True
        self.enter("setup")
        self._map_fact(fact)
        self._reduce_fact(fact)
        self.account()

    @property
    def in_unlogged_final_merge(self) -> bool:
        """The fetchers are gone and no log will say when their segments are."""
        return self._final_merge and self.phase == "shuffle_sort" and not self.logged.shuffle_limit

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
                self.enter("map_spill")
            case "buffer_ready" | "spill_start" | "spill_end":
                self.enter("map_spill")
            case "flush":
                self._input_ended = True
            case "merge" if self._input_ended:
                self.enter("merge")

    def _reduce_fact(self, fact: LogFact) -> None:
        values = fact.values
        size = values.get("bytes", 0)
        match fact.code:
            case "shuffle_limits":
                self.enter("shuffle_sort")
                self.logged = replace(
                    self.logged,
                    shuffle_limit=values.get("limit"),
                    single_limit=values.get("single"),
                    merge_threshold=values.get("threshold"),
                )
            case "segment" if values.get("in_memory"):
                self.enter("shuffle_sort")
                self.segments += size
                self.fetched += size
                if size > 1.1 * (self.logged.largest_segment or 0):  # each change costs a new prediction
                    self.logged = replace(self.logged, largest_segment=size)
            case "shuffle_used":
                self.segments = values.get("used", self.segments)
                self.merging = min(self.merging, self.segments)
            case "memory_merge_start" | "final_merge":
                self.merging = self.segments
                self._final_merge |= fact.code == "final_merge"
            case "last_pass" if self._reduce_merge:
                self.enter("reduce")
            case "last_pass" if self.merging and not self._final_merge:
                self.merging = min(self.merging, size)
            case "memory_merge_end":
                self.segments -= self.merging
                self.merging = 0
            case "reduce_input":
                # Segments kept for the on-disk merge are not in `size`, and last as long as that merge.
                self.segments = self.merging = size + (self.logged.retained_bytes or 0)
                self.logged = replace(self.logged, shuffled_bytes=self.fetched, retained_bytes=self.segments)
                self._reduce_merge = True
            case "kept":
                self.logged = replace(self.logged, retained_bytes=size)

    def account(self) -> None:
        prediction = self.prediction
        self.buffer = 0
        if prediction and self.kind == "map":
            if not prediction.sort_buffer and self.has_log:
                self.enter("map_spill")  # nothing marks its start in a job without a buffer
            if self.phase == "map_spill":
                self.buffer = prediction.sort_buffer
            elif self.phase == "merge":
                self.buffer = prediction.buffer_in_merge
        self.held = self.buffer + self.segments
        self.surely_held = self.held - self.merging
