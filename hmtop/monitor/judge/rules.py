"""When a task is flagged. Each alert is raised once.

- `over-resident`: The verdict became `over`.
- `growing`: What collections leave is past the line, and has risen in three steps or more, by the tolerance
  besides the largest. A collection that leaves less than the line withdraws it, and from then on only proof
  counts. So it does from the start in a task that fills and flushes a buffer, such as an ORC stripe.
- `wont-fit`: The sort buffer, or after a full collection the next segment, fits no generation.
- `heap-exhaustion`: 60% of the heap is proved live (85% if that is under the line), and at its rate it is
  full soon. Or, outside a shuffle, three full collections in a row leave Old full.
- `gc-thrash`: Collections took half of the last tenth of the JVM's life, and 60% of the heap is proved live.
  Or, for three times as long, they took half and left Old 85% full (in a shuffle, 97%), or took 85% for 5 s
  or more. 32 readings in a row are always long enough.
- `container-limit`: The process tree's RSS is at 97% of the container, or memory outside the heap is on
  course to take it there. A fork, which counts its parent's pages again, is given one sample to execute.
  Python workers have their own rule in python.py.
- `out-of-memory`, `killed`: A log or YARN says so. Kills for other reasons than memory do not count.
- `aborted`: A Spark driver stopped itself in the middle of a job, as it does after an `OutOfMemoryError` that
  no event records. A timeout or Ctrl-C does not count.

Once a Spark driver has died of memory, its executors that did not die are no longer flagged: what built up in
them was results that it never fetched.

`over` holds until the phase ends. A death outranks any reading: a task that died of memory is `over`, and one
that failed otherwise is never `ok`. Under ZGC and Shenandoah, a quarter of the range's top may be garbage
that a cycle leaves in place.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hmtop.events.jvm import LogFact, Sample
from hmtop.jvm.errors import NAME, message_of
from hmtop.jvm.packages import JDK_PACKAGES
from hmtop.model.history_row import Spaces
from hmtop.model.holdings import Plan
from hmtop.model.views import AlertCode
from hmtop.monitor.estimate.liveset import FULL_GC, USED, LiveSet
from hmtop.monitor.estimate.projection import Projection
from hmtop.monitor.estimate.thresholds import BRIM, HABIT, MOSTLY
from hmtop.monitor.estimate.trend import Trend
from hmtop.monitor.judge.container import ContainerWatch
from hmtop.monitor.judge.early import EarlyWarning
from hmtop.monitor.judge.thrash import GcWindow, ThrashWatch
from hmtop.text import duration, forecast, size

_CROWDED = 0.6
"""Of a heap. With fixed generations Old is two thirds of it, so a proof can hardly show more."""


UNKNOWN, OK, SUSPECT, OVER = range(4)
"""Indexes into VERDICTS."""


class PendingAlert(NamedTuple):
    """An alert, before it has a time."""

    code: AlertCode
    message: str
    limit: str | None = None
    outside: bool = False
    """It is a forecast from memory outside the heap."""


class Judge:
    def __init__(self, live: LiveSet, by_progress: Projection) -> None:
        self.plan = Plan()
        self.over = False
        self._live = live
        self._container = ContainerWatch(live.scale)
        self._thrash = ThrashWatch()
        self._brimming = 0
        """How many collections of Old in a row have left it full."""
        self._doubted = False
        """`growing` was raised in this phase."""
        self._early = EarlyWarning(live, by_progress)

    def adopt(self, plan: Plan) -> None:
        """What proved too much in set-up is still there. Under a higher line it must be proved again."""
        before, self.plan = self.plan, plan
        same_phase = plan.phase == before.phase or before.stage in (None, "starting")
        self._doubted &= same_phase and (plan.line or 0) <= (before.line or 0)
        self.over &= same_phase and (plan.line or 0) <= (before.line or 0)

    def verdict(self) -> int:
        live, plan = self._live, self.plan
        if self.over:
            return OVER
        if live.high is None or plan.line is None:
            return UNKNOWN
        # A concurrent collector leaves that much garbage in every reading.
        unswept = live.traits.unswept if live.traits.concurrent and live.basis > USED else 0
        if max(live.low, live.proof, (live.high - live.open_page) * (1 - unswept)) <= plan.line:
            return OK
        self.over = max(live.low, live.proof) > plan.line and not (
            plan.prediction and plan.prediction.guessed
        )
        return OVER if self.over else UNKNOWN if live.basis == USED else SUSPECT

    def sampled(self, now: Sample) -> Iterable[PendingAlert]:
        found = self._container.sample(now, self.plan)
        return (PendingAlert("container-limit", *found, self._container.grows_outside),) if found else ()

    def refutes_growth(self) -> bool:
        """Whether the last collection has shown that what seemed to grow was garbage."""
        if refuted := self._doubted and not self.over and self._live.after_gc <= (self.plan.line or 0):
            self._doubted = False
            self._live.growth.refute()
        return refuted

    def rise_is_over(self, uptime: float, ended: bool = False) -> bool:
        """Whether an early `growing` has come to nothing: the rise, or the JVM, `ended` short of the line."""
        live, holds = self._live, self._early.holds
        if holds is None or self.over:
            return False
        if not ended and (holds(uptime) or live.growth.believed(uptime)):
            return False
        if live.after_gc > (self.plan.line or 0) and (self._nearly_proven or not ended):
            return False
        self._early.withdraw()
        self._doubted = False
        return True

    @property
    def _nearly_proven(self) -> bool:
        return self._live.proof >= _CROWDED * (self.plan.line or 0)

    def follow(self, uptime: float, kind: int, spaces: Spaces) -> None:
        """After a collection, before anything is raised or withdrawn."""
        _, old, _, new_committed, old_committed = spaces
        after_full = int(old) if kind == FULL_GC else None
        self._early.follow(uptime, self.plan, max(new_committed, 0) + old_committed, after_full)

    def collected(self, uptime: float, kind: int, gc_time: float, spaces: Spaces) -> Iterator[PendingAlert]:
        live, (_, old, used, new_committed, old_committed) = self._live, spaces
        # A JVM that collects all the time has grown its heap as far as it can.
        heap = self.plan.max_heap or int(max(new_committed, 0) + old_committed)
        if live.traits.regions or old < 0:
            room, left = heap, int(used if live.traits.concurrent or old < 0 else old)
        else:
            room, left = live.heap.old_max or int(old_committed), int(old)
        if not (self._early.holds or self._doubted or self.over) and (
            warning := self._early.warning(uptime, self.plan)
        ):
            yield PendingAlert("growing", warning)
        if trend := live.growth.believed(uptime):
            yield from self._rising(trend, uptime)
        if kind == FULL_GC and self.plan.max_heap:
            yield from self._exhausted(room, left)
        if gc_time >= 0 and heap > 0:
            yield from self._thrashing(self._thrash.collected(uptime, gc_time, left), heap, room)

    def _rising(self, trend: Trend, uptime: float) -> Iterator[PendingAlert]:
        live, plan = self._live, self.plan
        if not plan.max_heap:
            return
        rate, room = trend.rate(uptime), max(plan.max_heap - live.after_gc, 0)
        proven = trend is live.growth.proven
        margin = 0 if proven else live.scale.tolerance
        # What is filled and flushed in turn, such as a file's stripe, leaves each filling dead in Old.
        explained = not proven and (live.holdings.flushed > live.scale.tolerance or live.holdings.churning)
        # Where every proof is seen, two rise by chance. Then garbage alone must not carry it over the line.
        explained |= proven and live.holdings.measured and not self._nearly_proven
        if plan.line and live.after_gc > plan.line + margin and not explained:
            self._doubted = True
            yield PendingAlert(
                "growing",
                f"What collections leave has risen {size(trend.rise)} in {duration(uptime - trend.since)}, to"
                f" {size(live.after_gc)}; the line is at {size(plan.line)}. At {size(rate)}/s the heap is"
                f" full {forecast(room / rate)}.",
            )
        # Below the line, growth may be a table that is flushed when it reaches its share.
        held = max(live.low, live.proof)
        if held / plan.max_heap >= (_CROWDED if held > (plan.line or 0) else MOSTLY) and trend.arrives(
            uptime, room
        ):
            yield PendingAlert(
                "heap-exhaustion",
                f"At least {size(held)} of the {size(plan.max_heap)} heap is live, and it grows"
                f" {size(rate)}/s: full {forecast(room / rate)}.",
            )

    def _exhausted(self, room: int, left: int) -> Iterator[PendingAlert]:
        """Being within the prediction is no comfort here. Only what is being fetched makes room again."""
        full = left >= BRIM * room and self._live.proof >= MOSTLY * room and self.plan.stage != "fetching"
        self._brimming = self._brimming + 1 if full else 0
        if self._brimming >= HABIT:
            space = "the heap" if room == self.plan.max_heap else "Old"
            left = min(left, room)
            yield PendingAlert(
                "heap-exhaustion",
                f"Full collections no longer free {space}: {size(left)} of {size(room)} stays.",
            )

    def _thrashing(self, stretches: Iterable[GcWindow], heap: int, room: int) -> Iterator[PendingAlert]:
        live, plan = self._live, self.plan
        held = max(live.low, live.proof)
        # A healthy shuffle keeps the heap nearly full, and on a busy node its collections are slow.
        fetching = plan.stage == "fetching"
        for stretch in stretches:
            took = f"Collections took {stretch.share:.0%} of the last {duration(stretch.seconds)}"
            if held >= max(_CROWDED * heap, (plan.line or 0) * fetching) and not live.traits.times_cycles:
                yield PendingAlert(
                    "gc-thrash",
                    f"{took}, and at least {size(min(held, heap))} of the {size(heap)} heap stays live.",
                )
            elif stretch.least >= (BRIM if fetching else MOSTLY) * room and stretch.lasting:
                yield PendingAlert(
                    "gc-thrash",
                    f"{took}, and never left less than {size(min(stretch.least, room))} of {size(room)}.",
                )
            elif stretch.stalled and not live.traits.times_cycles and not fetching:
                yield PendingAlert("gc-thrash", f"{took}, so its work hardly advances.")


def fatal_alert(fact: LogFact) -> PendingAlert | None:
    if fact.code == "failed":
        return (
            PendingAlert("aborted", "It ended in the middle of a job.")
            if fact.values.get("aborted")
            else None
        )
    if fact.values.get("guard"):
        return PendingAlert("out-of-memory", f"Its engine stopped it before memory ran out: {fact.text}.")
    if fact.code == "out_of_memory":
        frame = next((frame for frame in fact.frames if not frame.startswith(JDK_PACKAGES)), None)
        thrown = not fact.text or message_of(f"{NAME}: {fact.text}")
        error = f"OutOfMemoryError: {fact.text}".strip(": ") if thrown else f"It reported: {fact.text}"
        return PendingAlert("out-of-memory", f"{error}, in {frame}." if frame else f"{error}.")
    if fact.text not in ("physical", "virtual"):
        return None
    used, limit = fact.values.get("used"), fact.values.get("limit")
    figures = f": {size(used)} of {size(limit)}" if used and limit else ""
    return PendingAlert("killed", f"Killed for passing its {fact.text} memory limit{figures}.", fact.text)
