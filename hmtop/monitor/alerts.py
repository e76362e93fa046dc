"""When a task is flagged. Each alert is raised once. docs/verdicts.md gives the rules in words."""

from collections import deque

from msgspec.structs import replace

from hmtop.events.jvm import Collection, LogFact, Sample
from hmtop.monitor.container import ContainerWatch
from hmtop.monitor.evidence import evidence
from hmtop.monitor.framework import Framework
from hmtop.monitor.history import Row
from hmtop.monitor.liveset import LiveSet
from hmtop.monitor.plan import Plan
from hmtop.monitor.snapshot import Alert, AlertCode
from hmtop.text import MIB, duration, size

_GROWTH_STEPS = 3
_GROWTH = 16 * MIB
_SMALL_EDEN = 48 * MIB  # below this, ordinary short-lived objects are promoted
_BACKGROUND_PROMOTION = 0.001  # of allocation: heartbeats and I/O buffers reach Old in any task
_NEARLY_FULL = 0.6
_THRASH_SECONDS = 10.0
_THRASH_SHARE = 0.5
_JDK_FRAMES = ("java.", "javax.", "jdk.", "sun.")


class Alerts:
    def __init__(self, framework: Framework, live: LiveSet) -> None:
        self.raised: dict[AlertCode, Alert] = {}
        self._framework = framework
        self._live = live
        self._container = ContainerWatch()
        self._full_pauses: deque[tuple[float, float]] = deque(maxlen=64)
        self._paused = 0.0
        self._steps_seen = 0
        self._allocated_at_rise = 0

    def _raise(self, code: AlertCode, t: float, at: float, message: str) -> None:
        self.raised.setdefault(code, Alert(code, t, round(max(at, 0), 3), message))

    def over(self, t: float, uptime: float, row: Row, plan: Plan) -> None:
        self._raise("over-resident", t, uptime, evidence(row, plan))

    def fatal(self, t: float, started: float, fact: LogFact) -> None:
        if fact.code == "out_of_memory":
            frame = next((frame for frame in fact.frames if not frame.startswith(_JDK_FRAMES)), None)
            message = (
                f"OutOfMemoryError{': ' if fact.text else ''}{fact.text}{f', in {frame}' if frame else ''}."
            )
            self._raise("out-of-memory", t, t - started, message)
            self.raised["out-of-memory"] = replace(self.raised["out-of-memory"], message=message)
        elif fact.text in ("physical", "virtual"):
            used, limit = fact.values.get("used"), fact.values.get("limit")
            figures = f": {size(used)} of {size(limit)}" if used and limit else ""
            self._raise(
                "killed", t, t - started, f"Killed for passing its {fact.text} memory limit{figures}."
            )

    def planned(self, t: float, started: float, plan: Plan) -> None:
        """A sort buffer that cannot be allocated is known before the task tries."""
        prediction, inputs = plan.prediction, plan.inputs
        if not prediction or not inputs or plan.guessed or plan.phase not in (None, "setup"):
            return
        heap, array = prediction.heap, prediction.largest_array
        if not (inputs.heap.xmx or inputs.heap.old_max) or (plan.phase is None and not inputs.logged.sort_mb):
            return  # the heap is a guess, or the task is long past allocating
        room = max(heap.old_max or 0, heap.new_max or 0) or prediction.max_heap
        if array > min(room, prediction.max_heap):
            spaces = f"Old holds {size(heap.old_max)} and New {size(heap.new_max)}"
            if room >= prediction.max_heap:
                spaces = f"the heap holds {size(prediction.max_heap)}"
            message = f"The sort buffer needs {size(array)} in one piece, and fits no generation: {spaces}."
            self._raise("wont-fit", t, t - started, message)

    def sampled(self, t: float, now: Sample, plan: Plan, after_full: bool) -> None:
        if self._live.rising.steps != self._steps_seen or after_full:
            self._check_growth(t, now.uptime, plan)
        if after_full:
            self._check_thrash(t, now.uptime, (now.young_time or 0) + (now.full_time or 0), plan)
        if plan.container and now.rss and (message := self._container.sample(now, plan)):
            self._raise("container-limit", t, now.uptime, message)

    def collected(self, t: float, gc: Collection, plan: Plan, unsampled: bool) -> None:
        self._paused += gc.pause
        self._check_growth(t, gc.uptime, plan)
        if gc.kind == "full":
            self._check_next_segment(t, gc, plan)
            if unsampled:
                self._check_thrash(t, gc.uptime, self._paused, plan)

    def _check_growth(self, t: float, uptime: float, plan: Plan) -> None:
        live = self._live
        rising = live.rising
        if not rising.steps:
            self._allocated_at_rise = live.allocated
        self._steps_seen = rising.steps
        # A rise that Old collections confirm needs none of the caution due to one that they have not seen.
        confirmed = live.proven_rising
        if confirmed.steps >= 2 and confirmed.steady_rise >= _GROWTH / 2 and confirmed.rate(uptime):
            trend = confirmed
        elif rising.steps >= _GROWTH_STEPS and rising.steady_rise >= _GROWTH and self._is_not_garbage():
            trend = rising
        else:
            return
        rate = trend.rate(uptime)
        if not rate:
            return
        left = max((plan.max_heap or 0) - live.after_gc, 0)
        if plan.line and live.after_gc > plan.line + (0 if trend is confirmed else _GROWTH):
            message = (
                f"What collections leave has risen {size(trend.rise)} in {duration(uptime - trend.since)}, to"
                f" {size(live.after_gc)}; the line is at {size(plan.line)}. At {size(rate)}/s the heap is"
                f" full in about {duration(left / rate)}."
            )
            self._raise("growing", t, uptime, message)
        soon = left / rate <= max(60, uptime - trend.since)
        if (
            plan.max_heap
            and soon
            and live.low >= _NEARLY_FULL * plan.max_heap
            and live.low > (plan.line or 0)
        ):
            message = (
                f"At least {size(live.low)} of the {size(plan.max_heap)} heap is live, and it grows"
                f" {size(rate)}/s: full in about {duration(left / rate)}."
            )
            self._raise("heap-exhaustion", t, uptime, message)

    def _is_not_garbage(self) -> bool:
        live = self._live
        allocated = live.allocated - self._allocated_at_rise
        return (
            not live.frees_promoted
            and live.eden_size >= _SMALL_EDEN
            and live.rising.rise >= _BACKGROUND_PROMOTION * allocated
        )

    def _check_thrash(self, t: float, uptime: float, paused: float, plan: Plan) -> None:
        pauses, live = self._full_pauses, self._live
        pauses.append((uptime, paused))
        while len(pauses) > 3 and uptime - pauses[1][0] >= _THRASH_SECONDS:
            pauses.popleft()
        seconds = uptime - pauses[0][0]
        if len(pauses) < 3 or seconds < _THRASH_SECONDS / 2 or not plan.max_heap:
            return
        share = (paused - pauses[0][1]) / seconds
        # A healthy shuffle keeps the heap nearly full, and on a busy node its collections are slow.
        crowded = live.low >= max(
            _NEARLY_FULL * plan.max_heap, 0 if self._framework.phase != "shuffle_sort" else plan.line or 0
        )
        if share >= _THRASH_SHARE and crowded:
            message = (
                f"Collections took {min(share, 1):.0%} of the last {duration(seconds)}, and at least"
                f" {size(live.low)} of the {size(plan.max_heap)} heap stays live."
            )
            self._raise("gc-thrash", t, uptime, message)

    def _check_next_segment(self, t: float, gc: Collection, plan: Plan) -> None:
        framework, prediction = self._framework, plan.prediction
        segment, limit = framework.logged.largest_segment, framework.logged.shuffle_limit
        if plan.phase != "shuffle_sort" or not (segment and limit and prediction and prediction.heap.old_max):
            return
        if gc.after is None or gc.old_after is None or not gc.committed or not gc.old_committed:
            return
        # From 2.x on, a fetcher waits for a merge instead of allocating once the limit is passed.
        waits = framework.logged.merge_threshold is not None and framework.segments > limit
        old_free = prediction.heap.old_max - gc.old_after
        in_new = gc.after - gc.old_after
        new_free = gc.committed - gc.old_committed - in_new
        if not waits and in_new >= segment // 2 and max(old_free, new_free) < segment:
            message = (
                f"Shuffle segments fill Old, and the next one, of about {size(segment)}, fits no generation:"
                f" a full GC left {size(max(old_free, 0))} free in Old and {size(max(new_free, 0))} in New."
            )
            self._raise("wont-fit", t, gc.uptime, message)
