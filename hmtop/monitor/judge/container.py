"""Whether a task's process tree is nearing what YARN allows it.

Direct buffers and native code are not in the counters. hmtop knows them by RSS far above the committed heap,
or by RSS and virtual size that rise together by four tolerances, since the heap's addresses are all reserved
at the start. A pool that fills as steadily, and fast enough to reach the limit, raises `container-limit` even
if it would have stopped.
"""

from hmtop.events.jvm import Geometry, Sample
from hmtop.jvm.layout import Host, complete, java_major
from hmtop.jvm.overhead import TASK_METASPACE, TASK_THREADS, overhead
from hmtop.model.holdings import Plan
from hmtop.model.inputs import TaskInputs
from hmtop.monitor.estimate.thresholds import BRIM, HABIT, MOSTLY, Thresholds
from hmtop.monitor.estimate.trend import Trend
from hmtop.text import MIB, forecast, size

_SPIKES = 1.5  # of a JVM's own memory: its compilers take and return large arenas
_STACK = MIB  # the default -Xss


def _jvm_itself(now: Sample, plan: Plan) -> int:
    """The most that classes, compiled code, stacks and the collector's tables take."""
    inputs = plan.inputs or TaskInputs("", heap=Geometry(xmx=plan.max_heap))
    host = Host(
        java_major(inputs.java) or 8, inputs.host_memory or 4 * (plan.max_heap or 0), inputs.cpus or 2
    )
    heap, classes = complete(inputs.heap, inputs.flags, host), max(now.metaspace or 0, TASK_METASPACE)
    return int(_SPIKES * overhead(heap, host.java, now.threads or TASK_THREADS, classes, inputs.flags))


class _Mapped:
    """Memory that is mapped and used at once. It is not heap, whose addresses are reserved at the start.

    That shows while RSS cannot, because the heap is still being touched for the first time.
    """

    def __init__(self, scale: Thresholds) -> None:
        self._scale = scale
        self.trend = Trend(scale)
        self._level = 0

    def change(self, before: Sample, now: Sample) -> None:
        if not (before.vsize and now.vsize and before.rss and now.rss):
            return
        stacks = max((now.threads or 0) - (before.threads or 0), 0) * _STACK
        mapped, used = now.vsize - before.vsize - stacks, now.rss - before.rss
        if mapped < 0 or used >= MOSTLY * mapped:
            self._level += mapped
        self.trend.add(now.uptime, self._level)

    @property
    def growing(self) -> bool:
        return self.trend.steps > HABIT + 1 and self.trend.steady_rise >= (HABIT + 1) * self._scale.tolerance


class ContainerWatch:
    def __init__(self, scale: Thresholds) -> None:
        self._scale = scale
        self._touched = self._most_used = 0
        self._at_start = 0
        """What the JVM had outside its heap as it started."""
        self._outside = Trend(scale)
        self._mapped = _Mapped(scale)
        self._previous: Sample | None = None
        self._had_virtual_room = False
        self.grows_outside = False
        """Whether the alert is a forecast from memory outside the heap."""

    def sample(self, now: Sample, plan: Plan) -> tuple[str, str] | None:
        """The alert's message and the kind of limit, if one is due."""
        rss, limit = now.rss or 0, plan.container or 0
        before, self._previous = self._previous, now
        # A fork counts its parent's pages again until it executes. YARN waits a round for that, and so do we.
        new_children = max((now.children_rss or 0) - (before.children_rss or 0), 0) if before else 0
        if rss - (new_children if HABIT * new_children > rss else 0) >= BRIM * limit:
            return f"The process tree holds {size(rss)} of its {size(limit)} container.", "physical"
        if before and before.vsize != now.vsize:
            self._mapped.change(before, now)
        if now.old_used is not None:
            # Heap pages stay resident once touched, so a rise beyond the heap's high-water mark is not heap.
            heap = now.old_used + (now.eden_committed or 0) + (now.survivor_committed or 0)
            if heap > self._touched:
                self._touched = heap
            if plan.stage == "starting":
                self._most_used = max(
                    self._most_used, now.old_used + (now.eden_used or 0) + (now.survivor_used or 0)
                )
                self._at_start = max(self._at_start, rss - (now.children_rss or 0) - self._most_used)
            if 2 * rss >= limit and (message := self._forecast(now, rss, limit, plan)):
                return message, "physical"
        return (message, "virtual") if (message := self._virtual(now, plan)) else None

    def _forecast(self, now: Sample, rss: int, limit: int, plan: Plan) -> str | None:
        known = (now.children_rss or 0) + (now.direct or 0)
        outside = max(rss - self._touched, known)  # less is a heap that is still being touched
        self._outside.add(now.uptime, outside)
        if self._grows_beyond_the_jvm(now, rss, known, plan):
            trend, share = self._outside, f"{size(outside)} of it"
        elif self._mapped.growing:
            trend, share = self._mapped.trend, f"at least {size(self._mapped.trend.rise)} of it"
        else:
            return None
        rate = trend.rate(now.uptime)
        if not rate or not trend.arrives(now.uptime, limit - rss):
            return None
        self.grows_outside = True
        return (
            f"The process tree holds {size(rss)} of its {size(limit)} container, {share} outside the heap."
            f" That grows {size(rate)}/s: at the limit {forecast((limit - rss) / rate)}."
        )

    def _grows_beyond_the_jvm(self, now: Sample, rss: int, known: int, plan: Plan) -> bool:
        enough = HABIT * self._scale.tolerance
        if self._outside.steps < HABIT or self._outside.steady_rise < enough:
            return False
        committed = (now.old_committed or 0) + (now.eden_committed or 0) + (now.survivor_committed or 0)
        if plan.inputs and plan.inputs.heap.collector == "zgc":  # it commits more than its counters say
            committed = plan.max_heap or rss
        # Classes and compiled code go on growing, to a few times what they were.
        itself = max(_jvm_itself(now, plan), min(HABIT * self._at_start, (plan.container or 0) // HABIT))
        return rss - committed >= itself or known >= enough

    def _virtual(self, now: Sample, plan: Plan) -> str | None:
        """Most clusters turn this check off on the nodes alone, and their tasks start out past the limit."""
        limit = plan.prediction.virtual_limit if plan.prediction else None
        if not limit or not now.vsize or plan.stage == "starting":
            return None
        self._had_virtual_room |= now.vsize < MOSTLY * limit
        if self._had_virtual_room and now.vsize >= BRIM * limit:
            return f"The process tree's virtual size is {size(now.vsize)}, and YARN's limit is {size(limit)}."
        return None
