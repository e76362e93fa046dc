"""The range that a heap's live set lies in.

The top is what survived the last collection, less garbage that the log accounts for. The bottom is what
the framework is known to hold, plus whatever else a collection has proved to be live.
"""

from enum import IntEnum

from hmtop.events.jvm import Collection, Geometry, Sample
from hmtop.monitor.framework import Framework
from hmtop.monitor.marking import Marking
from hmtop.monitor.trend import Trend
from hmtop.text import MIB


class Basis(IntEnum):
    """The best evidence behind the range."""

    NONE = 0
    USED = 1
    YOUNG = 2
    SURVIVED = 3
    MARKING = 4
    FULL = 5
    FORCED = 6


NO_GC, YOUNG_GC, CYCLE_GC, FULL_GC = range(4)

_BASELINE_DOUBT = 6 * MIB
_FULL_OLD = 0.97
_CONCURRENT_LEFTOVER = 0.25  # ZFragmentationLimit and ShenandoahGarbageThreshold


class LiveSet:
    def __init__(self, framework: Framework, inherited: bool) -> None:
        """`inherited`: earlier attempts ran in this JVM, and their objects may still lie in Old."""
        self._framework = framework
        self.low = 0
        self.high: int | None = None
        self.basis = Basis.NONE
        self.allocated = 0
        self.after_gc = 0
        self.eden_size = 0
        self.stale = False
        self.rising = Trend()
        """Of what collections leave beyond the framework's share."""
        self.proven_rising = Trend()
        self.frees_promoted = False
        """Old has been seen to fill with garbage, so a rise in it proves nothing."""
        self._inherited = self._writing_off = inherited
        self._previous: Sample | None = None
        self._settled = 0
        self._old = 0
        self._eden_kept = 0
        self._dead = 0
        self._dead_young = 0
        self._proven = 0
        self._proof = Basis.NONE
        self._excess = 0
        self._survival = 0.0
        self._buffer_settled = False
        self._exact = NO_GC
        self._held_before = self._held_lately = 0
        self._fetched_at_gc = 0
        self._unsteady = 0
        self._forced: int | None = None
        self.describe(Geometry())

    def describe(self, heap: Geometry) -> None:
        if getattr(self, "_heap", None) != heap:
            self._heap = heap
            self._marking = Marking(heap.collector) if heap.collector in ("g1", "cms") else None
            self._concurrent = heap.collector in ("zgc", "shenandoah")

    def framework_changed(self, new_phase: bool) -> None:
        framework = self._framework
        self._held_lately = max(self._held_lately, framework.held)
        self._writing_off |= framework.phase == "shuffle_sort"
        if new_phase and framework.phase in ("merge", "reduce"):
            # What was live is no proof of what is, and the next readings may be from before the change.
            self._proven, self._proof, self._unsteady = 0, Basis.NONE, 2
            self.rising.clear()
            self.proven_rising.clear()
            if self._marking:
                self._marking.restart()

    def sample(self, now: Sample) -> int:
        """Returns the kind of collection since the last sample, unless it was reported exactly."""
        old = now.old_used
        if old is None:
            self.high = None
            return NO_GC
        before, self._previous = self._previous, now
        eden, survivors = now.eden_used or 0, now.survivor_used or 0
        self.eden_size = now.eden_committed or 0
        if before is None or before.source != now.source:
            kind = self._first_sample(now, old)
        elif (
            now.young_count == before.young_count
            and now.full_count == before.full_count
            and now.concurrent_count == before.concurrent_count
        ):
            kind = NO_GC
            self.allocated += max(eden + old - (before.eden_used or 0) - (before.old_used or 0), 0)
            if not self._concurrent:
                self._settle(old, old + survivors)
        elif self._concurrent:
            kind = self._concurrent_cycle(now, before, old + eden)
        else:
            kind = self._collections(now, before, old)
        if self._marking:
            self._follow_marking(self._marking, now, old)
        self._bound(old + survivors + eden, eden)
        self._held_before, self._held_lately = self._held_lately, self._framework.held
        if self._unsteady:
            self._unsteady -= 1
        if self._exact:
            self._exact = kind = NO_GC
        return kind

    def _first_sample(self, now: Sample, old: int) -> int:
        settled = old + (now.survivor_used or 0) + ((now.eden_used or 0) if self._concurrent else 0)
        self._settle(old, settled)
        if now.young_count or now.full_count or now.concurrent_count:
            self._after_collection(now.uptime, 0)
            # That collection may be from an earlier phase or attempt, whose objects are gone.
            if now.full_at and not self._inherited and self._framework.phase not in ("merge", "reduce"):
                self._held_lately = max(self._held_lately, self._framework.fetched)
                self._unsteady = 0
                self._after_full(now.uptime, old, now.old_committed, now.cause)
        return NO_GC

    def _collections(self, now: Sample, before: Sample, old: int) -> int:
        young = (now.young_count or 0) - (before.young_count or 0)
        full = (now.full_count or 0) - (before.full_count or 0)
        eden, survivors = now.eden_used or 0, now.survivor_used or 0
        cms = self._heap.collector == "cms"
        emptied = young or (0 if cms else full)
        allocated = max(emptied * (before.eden_committed or 0) + eden - (before.eden_used or 0), 0)
        self.allocated += allocated
        self._settle(old, old + survivors)
        # jstat counts a collection as it begins, and adds its time as it ends.
        compacted = full > 0 and now.full_time != before.full_time and (not cms or now.full_at is not None)
        if compacted:
            self._dead = 0
        if emptied and not self._exact:
            old_is_full = compacted and old >= _FULL_OLD * (self._heap.old_max or old * 2)
            self._eden_kept = eden if old_is_full else 0
            excess = self._excess
            self._after_collection(now.uptime, allocated)
            if young > 0 and not full:
                self._after_young(survivors, excess, young)
        if compacted and self._exact != FULL_GC:
            was_last = now.full_at is not None if now.source == "perf" else not survivors
            promoted_since = 0 if was_last or not young else young * self._promotion_bound(now)
            self._after_full(now.uptime, old - promoted_since, now.old_committed, now.cause)
        if compacted:
            return FULL_GC
        return CYCLE_GC if full or now.concurrent_count != before.concurrent_count else YOUNG_GC

    @staticmethod
    def _promotion_bound(now: Sample) -> int:
        return (now.eden_committed or 0) + (now.survivor_committed or 0) // 2

    def _concurrent_cycle(self, now: Sample, before: Sample, used: int) -> int:
        """ZGC and Shenandoah: the counters hold what was allocated during and since the cycle as well."""
        if not self._exact:
            previous = (before.old_used or 0) + (before.eden_used or 0)
            self._settle(min(used, previous) if self.basis > Basis.USED else used, min(used, previous))
            self._after_collection(now.uptime, 0)
        return CYCLE_GC

    def collection(self, gc: Collection) -> int:
        """An exact record, from a GC log or JMX. Returns its kind."""
        after = gc.after
        kind = {"full": FULL_GC, "young": YOUNG_GC, "mixed": YOUNG_GC}.get(gc.kind, CYCLE_GC)
        if after is None or gc.kind == "remark":
            return kind
        self._exact = max(self._exact, kind)
        allocated = max((gc.before or 0) - self.after_gc, 0)
        if self._previous is None:
            self.allocated += allocated
            self.eden_size = allocated
        old = after if gc.old_after is None or self._concurrent else gc.old_after
        if gc.kind == "cycle" and not self._concurrent:  # eden was not collected
            self._settle(old, min(after, old + self._settled - self._old))
        else:
            self._eden_kept = after - old if gc.kind == "full" else 0
            self._settle(old, after - self._eden_kept)
            if gc.kind == "full":
                self._dead = 0
            excess = self._excess
            self._after_collection(gc.uptime, allocated)
            if gc.kind == "young" and gc.old_after is not None and not self._concurrent:
                self._after_young(after - old, excess, 1)
        if gc.kind == "full":
            self._after_full(gc.uptime, after, gc.old_committed or gc.committed, gc.cause)
        elif gc.live is not None:
            self._prove(gc.uptime, gc.live, Basis.MARKING)
        self._bound(after, self._eden_kept)
        return kind

    def forced(self, uptime: float, total: int) -> None:
        """A histogram taken right after a full collection is the live set."""
        self._unsteady, self._exact, self._forced = 0, FULL_GC, total
        self._held_before = self._held_lately = self._framework.surely_held
        self._dead = self._dead_young = self._eden_kept = 0
        self._settled = self.after_gc = total
        self._survival, self._buffer_settled = 0.0, True
        self._prove(uptime, total, Basis.FORCED)
        self.low = self.high = total
        self.basis = Basis.FORCED

    def _settle(self, old: int, settled: int) -> None:
        """Takes the part of the heap that young collections leave alone, and keeps count of its garbage."""
        if self._forced is not None:
            self._dead, self._forced = max(settled - self._forced, 0), None
        elif old < self._old:
            self._dead = max(self._dead - (self._old - old), 0)
        self._old, self._settled = old, settled
        if self._writing_off:
            self._write_off()

    def _write_off(self) -> None:
        """Until user code starts, all else is merged segments or an earlier attempt's objects."""
        framework = self._framework
        if framework.prediction:
            alive = framework.held + framework.prediction.baseline + _BASELINE_DOUBT
            released = framework.fetched - framework.segments
            if self._inherited or (
                framework.kind == "reduce" and not framework.fetched and not framework.has_log
            ):
                released = self._settled
            self._dead = min(max(self._old - alive, 0), released)
            self._dead_young = min(max(self._settled - alive, 0), released) - self._dead
        self._writing_off = framework.phase in (None, "setup", "shuffle_sort")

    def _after_collection(self, uptime: float, allocated: int) -> None:
        framework = self._framework
        prediction = framework.prediction
        if not self._writing_off and not self._unsteady:
            self._dead_young = 0
        after = self._settled + self._eden_kept - self._dead - self._dead_young
        excess = after - framework.held - (prediction.baseline if prediction else 0)
        if framework.buffer and not self._buffer_settled:
            self._buffer_settled = after >= framework.buffer
            # Racing GC threads can each copy the buffer as they promote it, and one copy is then dead.
            may_copy = self._inherited or self._heap.collector in ("parallel", "cms")
            if may_copy and abs(excess - framework.buffer) < 2 * _BASELINE_DOUBT:
                self._dead += framework.buffer
                after -= framework.buffer
                excess -= framework.buffer
        excess = max(excess, 0)
        if framework.phase in ("setup", "shuffle_sort"):
            excess = 0  # a buffer or a segment can be there before the log says so
        gained = excess - self._excess
        if gained < -0.25 * self._excess - 4 * _BASELINE_DOUBT and not self._unsteady:
            self.frees_promoted = True
        self._survival = min(gained / allocated, 1.0) if gained > 0 and allocated else 0.0
        self._excess, self.after_gc, self._fetched_at_gc = excess, after, framework.fetched
        self.rising.add(uptime, excess)
        if self.basis < Basis.YOUNG:
            self.basis = Basis.YOUNG

    def _after_young(self, survivors: int, excess_before: int, count: int) -> None:
        """What one young collection copies was reachable then, unless dead objects in Old point to it."""
        prediction = self._framework.prediction
        if not prediction or self._unsteady or self._framework.segments:
            return
        survived = (self._excess - excess_before) // count
        survived = min(max(survived, survivors - prediction.baseline), self._excess) * 2 // 3
        if survived > self._proven + prediction.baseline:
            self._proven, self._proof = survived, Basis.SURVIVED

    def _after_full(self, uptime: float, after: int, old_size: int | None, cause: str | None) -> None:
        self._prove(uptime, after - self._dead_wood(after, old_size or after, cause), Basis.FULL)
        if self._marking:
            self._marking.restart()

    def _dead_wood(self, after: int, old_size: int, cause: str | None) -> int:
        """The garbage that a full collection may leave in place, to save moving what lies behind it."""
        match self._heap.collector:
            case "parallel" if cause == "System.gc()":
                return 0
            case "parallel":  # most at half full
                density = min(after / (old_size or 1), 1.0)
                return int(old_size * (0.01 + 0.36 * density * (1 - density)))
            case "g1":  # region by region
                return int(max(after - self._framework.buffer, 0) * 0.05)
        return int(old_size * 0.05)  # MarkSweepDeadRatio

    def _follow_marking(self, marking: Marking, now: Sample, old: int) -> None:
        pauses = now.full_count if self._heap.collector == "cms" else now.concurrent_count
        outlasted = None if pauses is None else marking.sample(now.uptime, old, pauses, now.young_count or 0)
        if outlasted is not None:
            self._dead = 0 if not self._writing_off else self._dead
            committed = (now.old_committed or 0) + self.eden_size
            proven = outlasted - marking.leftover(max(outlasted - self._framework.buffer, 0), committed)
            if proven - self._framework.held > self._proven:
                self._prove(now.uptime, proven, Basis.MARKING)

    def _prove(self, uptime: float, live: int, proof: Basis) -> None:
        if self._unsteady:
            return
        framework = self._framework
        held = max(self._held_before, self._held_lately)
        if framework.prediction and framework.phase in (None, "setup") and proof != Basis.FORCED:
            held = min(live, framework.prediction.sort_buffer) if framework.phase else held
        self._proven, self._proof = max(live - held, 0), proof
        if framework.phase != "shuffle_sort":
            self.proven_rising.add(uptime, self._proven)

    def _bound(self, used: int, eden: int) -> None:
        framework = self._framework
        if self.basis <= Basis.USED:
            if self.stale:
                self.high = None
                return
            high = used
            self.basis = Basis.USED
        else:
            in_eden = min(framework.fetched - self._fetched_at_gc, framework.segments)
            if (
                framework.buffer
                and not self._buffer_settled
                and self._settled - self._dead < framework.buffer
            ):
                in_eden += framework.buffer
            high = self._settled + self._eden_kept - self._dead - self._dead_young + in_eden
            if self.stale:
                eden = self.eden_size
            elif self._concurrent and used < high:
                self._settled = min(self._settled, used)
            high += int(self._survival * eden)
            if not self.stale:
                high = min(high, used)
            self.basis = self._proof if self._proven else Basis.YOUNG
        floor = framework.prediction.baseline // 2 if framework.prediction and framework.held else 0
        low = framework.surely_held + max(self._proven, floor)
        if low > high:
            self._proven = max(high - framework.surely_held, 0) if self._proven else 0
            low = high
        self.low, self.high = low, high
