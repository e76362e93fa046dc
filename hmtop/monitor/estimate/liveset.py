"""The range that a heap's live set lies in.

The top is what survived the last collection, less garbage that the log accounts for. The bottom is what
the framework is known to hold, plus whatever else a collection has proved to be live.
"""

from hmtop.events.jvm import Collection, Geometry, Sample
from hmtop.jvm.collectors import dead_wood, traits_of
from hmtop.model.holdings import Holdings
from hmtop.monitor.estimate.garbage import Garbage
from hmtop.monitor.estimate.growth import Growth
from hmtop.monitor.estimate.proofs import MajorCycles, Marking, marking_of
from hmtop.monitor.estimate.thresholds import BRIM, MOSTLY, Thresholds

NO_READING, USED, YOUNG, SURVIVED, MARKING, FULL, FORCED = range(7)
"""The best evidence behind a range."""
NO_GC, YOUNG_GC, CYCLE_GC, FULL_GC = range(4)

_KINDS = {"young": YOUNG_GC, "mixed": YOUNG_GC, "full": FULL_GC}


class LiveSet:
    def __init__(self, inherited: bool) -> None:
        self.low = 0
        self.high: int | None = None
        self.basis = NO_READING
        self.allocated = 0
        self.after_gc = 0
        self.stale = False
        self.start_up = 0
        """What a collection left while the JVM ran nothing but its framework."""
        self.proof = 0
        """All that the latest proof of this phase found live, the framework's share included."""
        self.found, self.found_at = 0, 0.0
        """The least that the latest collection of Old found live, even within the framework's share."""
        self.scale = Thresholds()
        self.growth = Growth(self.scale)
        self.holdings = Holdings()
        self._garbage = Garbage(self.scale, inherited)
        self.heap = Geometry()
        self._marking: Marking | MajorCycles | None = None
        self.traits = traits_of(None)
        self.open_page = 0
        """What the collector counts as used although it is empty."""
        self.last_sample: Sample | None = None
        self._old = 0
        self._young = self._young_before = 0
        """What the last collection left outside Old, and the one before it."""
        self._eden_size = 0
        self._proven = 0
        """Live beyond the framework's buffers."""
        self._proven_by = NO_READING
        self._exact = NO_GC
        """The weightiest collection that was reported exactly since the last sample."""
        self._held_before = self._held_lately = 0
        self._unsteady = 0
        """How many more samples may be from before a change of phase."""
        self._let_go = 0
        """What the framework may have dropped since the last collection."""
        self._forced: int | None = None

    def describe(self, heap: Geometry) -> None:
        if heap != self.heap:
            self.heap = heap
            self.traits = traits_of(heap.collector)
            self.open_page = int(self.traits.page * (heap.xmx or 0))
            self._marking = marking_of(self.traits)

    def hold(self, holdings: Holdings, new_phase: bool) -> None:
        if not new_phase:
            self._let_go += max(self.holdings.high - holdings.high, 0)
        self.holdings = self._garbage.holdings = holdings
        self._held_lately = max(self._held_lately, holdings.high)
        self._garbage.writing_off |= holdings.stage == "fetching"
        if new_phase and holdings.stage == "finishing":
            self._proven, self.proof, self._unsteady = 0, 0, 2  # what was live is no proof of what is
            self.growth.restart()
            if self._marking:
                self._marking.restart()
        elif new_phase and holdings.stage == "working":
            self.growth.restart()

    def missed_start(self, compacted: bool) -> None:
        """The work began long before the first sample, so what Old holds may be this attempt's own.

        `compacted`: a full collection has run since, and left nothing of earlier attempts.
        """
        if self._garbage.inherited and self.holdings.stage == "working":
            self._garbage.writing_off, self._garbage.inherited = False, not compacted
            if compacted:
                self._garbage.old_collected()

    def sample(self, now: Sample) -> int:
        """Returns the kind of collection since the last sample, unless it was reported exactly."""
        old = now.old_used
        if old is None:
            self.high = None
            return NO_GC
        before, self.last_sample = self.last_sample, now
        eden = now.eden_used or 0
        self._eden_size = now.eden_committed or 0
        kind = NO_GC
        if before is None or before.source != now.source:
            self._first_sample(now, old, eden)
        elif (
            now.young_count == before.young_count
            and now.full_count == before.full_count
            and now.concurrent_count == before.concurrent_count
            and (now.full_time == before.full_time or self.traits.full_counts_cycles)
        ):
            filled = eden + old - (before.eden_used or 0) - (before.old_used or 0)
            if filled > 0:
                self.allocated += filled
            if not self.traits.concurrent and (old != self._old or self._garbage.writing_off):
                self._settle(old, self._young, eden)
            elif self._garbage.writing_off:
                self._settle(self._old, 0, 0)
        elif self.traits.concurrent:
            kind = self._cycle(now, before, old + eden)
        else:
            kind = self._collections(now, before, old, eden)
        if self._marking:
            self._follow_marking(self._marking, now, old)
        self._bound(old + eden + (now.survivor_used or 0), eden)
        self._held_before, self._held_lately = self._held_lately, self.holdings.high
        if self._unsteady:
            self._unsteady -= 1
        if self._exact:
            self._exact = kind = NO_GC
        return kind

    def _first_sample(self, now: Sample, old: int, eden: int) -> None:
        collected = now.young_count or now.full_count or now.concurrent_count
        if self.traits.concurrent:
            self._settle(old + eden, 0, 0)
        else:
            self._settle(old, now.survivor_used or 0, eden)
        if collected:
            self._note_overflow(old, eden if now.full_at else 0)
            self._after_collection(now.uptime, 0)
        # That collection may be from an earlier phase or attempt, whose objects are gone.
        if now.full_at and not self._garbage.inherited and self.holdings.stage != "finishing":
            self._held_lately = max(self._held_lately, self.holdings.fetched or 0)
            self._after_full(now.uptime, old, now.old_committed, now.cause)

    def _collections(self, now: Sample, before: Sample, old: int, eden: int) -> int:
        young = (now.young_count or 0) - (before.young_count or 0)
        full = (now.full_count or 0) - (before.full_count or 0)
        survivors = now.survivor_used or 0
        # jstat counts a collection as it begins, and adds its time as it ends.
        compacted = now.full_time != before.full_time
        if self.traits.full_counts_cycles:
            compacted &= now.full_at is not None
        emptied = young if young > 0 else max(full, 1) if compacted else 0
        allocated = max(emptied * (before.eden_committed or 0) + eden - (before.eden_used or 0), 0)
        self.allocated += allocated
        if compacted:
            self._garbage.old_collected()
        if not emptied or self._exact:
            self._settle(old, self._young, eden)
        else:
            promoted = old - self._old
            self._settle(old, survivors, eden)
            if compacted:
                self._note_overflow(old, eden)
                # With survivors, young collections came after the full one, and promoted who knows what.
                self._after_collection(now.uptime, allocated, doubtful=young > 0 and survivors > 0)
            else:
                self._after_young(now.uptime, allocated, promoted, young, before)
        if not compacted:
            return CYCLE_GC if full or now.concurrent_count != before.concurrent_count else YOUNG_GC
        if self._exact != FULL_GC:
            was_last = not survivors and (now.full_at is not None or now.source != "perf")
            since = 0 if was_last else young * (self._eden_size + (now.survivor_committed or 0) // 2)
            if since < old - self.holdings.high:
                self._after_full(now.uptime, old - since, now.old_committed, now.cause)
            else:
                self.found, self.found_at = int((old - since) * (1 - self.traits.dead_wood)), now.uptime
        return FULL_GC

    def _note_overflow(self, old: int, eden: int) -> None:
        """When Old is full, a full collection leaves live objects in eden."""
        if old >= BRIM * (self.heap.old_max or 2 * old):
            self._young += eden

    def _cycle(self, now: Sample, before: Sample, used: int) -> int:
        """ZGC and Shenandoah: the counters include what was allocated during and since the cycle."""
        if not self._exact:
            self._settle(min(used, (before.old_used or 0) + (before.eden_used or 0)), 0, 0)
            self._after_collection(now.uptime, 0, doubtful=True)
        return CYCLE_GC

    def collection(self, gc: Collection) -> int:
        """An exact record, from a GC log, JMX or the plugin. Returns its kind."""
        after, kind = gc.after, _KINDS.get(gc.kind, CYCLE_GC)
        if after is None or gc.kind == "remark":
            return kind
        self._exact = max(self._exact, kind)
        allocated = max((gc.before or 0) - self._old - self._young, 0)
        if self.last_sample is None:
            self.allocated += allocated
            self._eden_size = allocated
        count = max(gc.count, 1)
        allocated *= count
        old = after if gc.old_after is None or self.traits.concurrent else min(gc.old_after, after)
        promoted = old - self._old
        if kind == FULL_GC:
            self._garbage.old_collected()
        if kind == CYCLE_GC and not self.traits.concurrent:  # eden was not collected
            self._settle(old, self._young, 0)
        else:
            self._settle(old, after - old, 0)
            if kind == YOUNG_GC and not self.traits.concurrent:
                self._after_young(gc.uptime, allocated, promoted, count, self.last_sample)
            else:
                self._after_collection(gc.uptime, allocated, doubtful=self.traits.concurrent)
        if kind == FULL_GC:
            self._after_full(gc.uptime, after, gc.old_committed or gc.committed, gc.cause)
        elif gc.live is not None:
            self._prove(gc.uptime, gc.live, MARKING)
        self._bound(after, 0)
        return kind

    def forced(self, uptime: float, total: int) -> None:
        """A histogram taken right after a full collection is the live set."""
        self._unsteady, self._exact, self._forced = 0, FULL_GC, total
        self._held_before = self._held_lately = self.holdings.low
        self._garbage.old_collected()
        self._old, self._young, self.after_gc = total, 0, total
        self._prove(uptime, total, FORCED)
        self.low = self.high = total
        self.basis = FORCED

    def _settle(self, old: int, young: int, eden: int) -> None:
        """Takes the part of the heap that is not simply eden filling up."""
        garbage = self._garbage
        if self._forced is not None:
            garbage.in_old, self._forced = max(old - self._forced, 0), None
        elif old < self._old:
            garbage.old_shrank(self._old - old)
        self._old, self._young, self._young_before = old, young, self._young
        if garbage.writing_off:
            garbage.write_off(old, old + young, eden)

    def _after_collection(
        self, uptime: float, allocated: int, doubtful: bool = False, raced: bool = False, count: int = 1
    ) -> None:
        """`doubtful`: all that it added may be garbage. `raced`: several threads moved the array."""
        holdings, garbage = self.holdings, self._garbage
        expected = holdings.high + holdings.baseline
        if not self._unsteady and not garbage.writing_off:
            garbage.in_survivors = 0
        settled = self._old + self._young - garbage.in_survivors
        frameworks = garbage.eden_collected(settled - garbage.in_old - expected)
        frameworks, self._let_go = frameworks + self._let_go * (holdings.stage == "working"), 0
        if raced:
            frameworks += garbage.buffer_moved(settled - garbage.in_old - max(expected, self.after_gc))
        self.after_gc = settled - garbage.in_old
        if (
            holdings.stage == "starting"
            and not garbage.inherited
            and settled < (holdings.planned_array or 2 * settled)
        ):
            self.start_up = settled
        # In these phases a buffer or a segment can be there before the log says so.
        excess = 0 if holdings.stage in ("starting", "fetching") else max(self.after_gc - expected, 0)
        self.growth.collected(
            uptime, excess, allocated, excess if doubtful else frameworks, self._young, count
        )
        if self.basis < YOUNG:
            self.basis = YOUNG

    def _after_young(
        self, uptime: float, allocated: int, promoted: int, count: int, before: Sample | None
    ) -> None:
        growth, baseline = self.growth, self.holdings.baseline
        copied, buffer = promoted + self._young, self.holdings.array
        eden = (before.eden_committed or 0) if before else self._eden_size
        g1, xmx = self.traits.regions, self.heap.xmx
        # G1 commits only the survivors that it uses, up to an eighth of eden.
        room = (before.survivor_committed or 0) // 2 if before and not g1 else eden // 8
        doubtful = growth.doubts(self._eden_size, room, self._young, promoted // count)
        if g1 and xmx and promoted > room:
            # With nowhere to copy to, it turns whole regions of eden into Old, garbage and all.
            doubtful |= copied > MOSTLY * (xmx - (self._old - promoted + self._young_before + eden))
        was_young = self._young_before >= buffer or self._old - promoted - self._garbage.in_old < buffer
        raced = was_young and copied > (1 + MOSTLY) * buffer and self.traits.races
        self._after_collection(uptime, allocated, doubtful, raced, count)
        if self.holdings.modelled and not self.holdings.transient and not self._unsteady:
            # What one collection copies was reachable then, unless dead objects in Old point to it.
            survived = max(min(growth.gained, copied) // count, min(self._young - baseline, growth.trusted))
            survived = survived * 2 // 3
            if survived > max(self._proven, baseline):
                self._proven, self._proven_by = survived, SURVIVED

    def _after_full(self, uptime: float, after: int, old_size: int | None, cause: str | None) -> None:
        left = dead_wood(self.heap.collector, cause, after, old_size or after, self.holdings.array)
        self._prove(uptime, after - left - self.scale.noise, FULL)
        if self._marking:
            self._marking.restart()

    def _follow_marking(self, marking: Marking | MajorCycles, now: Sample, old: int) -> None:
        proven = marking.sample(now, old, self.holdings.array)
        if proven is not None:
            # Dead objects in the young generation are roots to a marking, so they can keep segments alive.
            proven -= self._garbage.in_old + self.scale.noise + self.open_page
            self.found, self.found_at = proven, now.uptime
            if proven - self.holdings.high > self._proven:
                self._prove(now.uptime, proven, MARKING)

    def _prove(self, uptime: float, live: int, proof: int) -> None:
        self.found, self.found_at = live, uptime
        if self._unsteady:
            return
        holdings = self.holdings
        held = max(self._held_before, self._held_lately)
        if holdings.modelled and holdings.stage == "starting":
            held = holdings.planned_array if proof != FORCED else 0
        self._proven, self._proven_by = max(live - held, 0), proof
        self.proof = min(max(live, 0), self._proven + holdings.high)
        if holdings.stage != "fetching":
            self.growth.prove(uptime, self._proven - holdings.baseline)

    def _bound(self, used: int, eden: int) -> None:
        holdings, garbage = self.holdings, self._garbage
        baseline = holdings.baseline
        if self.basis > USED:
            if self.traits.concurrent and used < self._old:
                self._old = used
            if self.stale:
                eden = self._eden_size
                used += eden
            high = self._old + self._young - garbage.in_old - garbage.in_survivors + 2 * self.scale.step
            growth = self.growth
            if growth.survival or growth.stride:
                high += max(int(growth.survival * eden), growth.stride)
            if growth.churned and baseline:
                high = max(
                    high - growth.churned,
                    min(high, holdings.high + baseline + int(MOSTLY * self.scale.tolerance)),
                )
            # Buffers and segments allocated since the last collection are in eden.
            if baseline and high < (known := holdings.high + baseline + self.scale.noise):
                high = known
            if high > used and not (self.stale and high == holdings.high + baseline + self.scale.noise):
                high = used
            self.basis = self._proven_by if self._proven else YOUNG
        elif self.stale:
            self.high = None
            return
        else:
            high, self.basis = used, USED
        own = min(baseline, high) // 2  # a JVM that is starting has not loaded it all
        low = holdings.low + (self._proven if self._proven > own else own)
        if low > high:
            self._proven = min(self._proven, max(high - holdings.low, 0))
            low = high
        self.low, self.high = low, high
        if self.proof > high:
            self.proof = high
