"""When a task is flagged. Each alert is raised once. docs/verdicts.md gives the rules in words."""

from collections import deque

from hmtop.events.jvm import Collection, Sample
from hmtop.monitor.container import ContainerWatch
from hmtop.monitor.evidence import evidence
from hmtop.monitor.framework import Framework
from hmtop.monitor.liveset import LiveSet
from hmtop.monitor.plan import Plan
from hmtop.monitor.task import Task
from hmtop.text import MIB, duration, forecast, size

_UNPROVEN_MARGIN = 16 * MIB
_MOSTLY_FULL = 0.6
_NEARLY_FULL = 0.8
_THRASH_SECONDS = 10.0
_THRASH_SHARE = 0.5


class Alerts:
    def __init__(self, task: Task, framework: Framework, live: LiveSet) -> None:
        self._task = task
        self._raised = task.alerts
        self._framework = framework
        self._live = live
        self._container = ContainerWatch()
        self._full_pauses: deque[tuple[float, float]] = deque(maxlen=64)

    def over(self, t: float, plan: Plan) -> None:
        if "over-resident" not in self._raised:
            self._task.flag("over-resident", t, evidence(self._task.history[-1], plan))

    def planned(self, t: float, plan: Plan) -> None:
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
            self._task.flag("wont-fit", t, message)

    def sampled(self, t: float, now: Sample, plan: Plan) -> None:
        if "container-limit" not in self._raised and (message := self._container.sample(now, plan)):
            self._task.flag("container-limit", t, message)
            self._task.grows_outside_heap = self._container.grows_outside

    def collected(self, t: float, uptime: float, plan: Plan) -> None:
        live = self._live
        trend = live.growth.believed(uptime)
        if trend is None or not plan.max_heap:
            return
        rate = trend.rate(uptime)
        seconds = max(plan.max_heap - live.after_gc, 0) / rate
        margin = 0 if trend is live.growth.proven else _UNPROVEN_MARGIN
        if plan.line and live.after_gc > plan.line + margin and "growing" not in self._raised:
            message = (
                f"What collections leave has risen {size(trend.rise)} in {duration(uptime - trend.since)}, to"
                f" {size(live.after_gc)}; the line is at {size(plan.line)}. At {size(rate)}/s the heap is"
                f" full {forecast(seconds)}."
            )
            self._task.flag("growing", t, message)
        # Below the line, growth may be a Hive or Pig table that is flushed when it reaches its share.
        full = live.low / plan.max_heap >= (_MOSTLY_FULL if live.low > (plan.line or 0) else _NEARLY_FULL)
        if full and seconds <= max(60, uptime - trend.since) and "heap-exhaustion" not in self._raised:
            message = (
                f"At least {size(live.low)} of the {size(plan.max_heap)} heap is live, and it grows"
                f" {size(rate)}/s: full {forecast(seconds)}."
            )
            self._task.flag("heap-exhaustion", t, message)

    def fully_collected(self, t: float, uptime: float, gc_time: float, plan: Plan) -> None:
        pauses, live = self._full_pauses, self._live
        if "gc-thrash" in self._raised or not plan.max_heap or self._task.jvm.heap.collector == "shenandoah":
            return
        pauses.append((uptime, gc_time))
        while len(pauses) > 3 and uptime - pauses[1][0] >= _THRASH_SECONDS:
            pauses.popleft()
        seconds = uptime - pauses[0][0]
        if len(pauses) < 3 or seconds < _THRASH_SECONDS / 2:
            return
        share = (gc_time - pauses[0][1]) / seconds
        # A healthy shuffle keeps the heap nearly full, and on a busy node its collections are slow.
        expected = (plan.line or 0) if plan.phase == "shuffle_sort" else 0
        if share >= _THRASH_SHARE and live.low >= max(_MOSTLY_FULL * plan.max_heap, expected):
            message = (
                f"Collections took {min(share, 1):.0%} of the last {duration(seconds)}, and at least"
                f" {size(live.low)} of the {size(plan.max_heap)} heap stays live."
            )
            self._task.flag("gc-thrash", t, message)

    def check_next_segment(self, t: float, gc: Collection, plan: Plan) -> None:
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
        if (
            "wont-fit" not in self._raised
            and not waits
            and in_new >= segment // 2
            and max(old_free, new_free) < segment
        ):
            message = (
                f"Shuffle segments fill Old, and the next one, of about {size(segment)}, fits no generation:"
                f" a full GC left {size(max(old_free, 0))} free in Old and {size(max(new_free, 0))} in New."
            )
            self._task.flag("wont-fit", t, message)
