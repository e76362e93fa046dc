"""From a need, and how well it is known, to a heap and the room beside it. Every margin stands here."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from hmtop.jvm.arithmetic import round_down, round_up
from hmtop.text import GIB, MIB

AFTER_DEATH = 2.0
"""A JVM that died shows only that it needed more than it had, so it gets this many times as much."""
INDIVISIBLE = 3.0
"""The same for one value that is held whole and copied as it grows, such as a broadcast or a key's rows."""
MOST_PROJECTED = 8.0
"""Where its growth and its progress tell more than that, it gets at most this many times what it had."""
MOST_GROWTH = 16 * GIB
"""One step adds no more than this, or than half of what there was: a node has only so much."""
MOST_RAISES, MOST_STOPGAPS = 3, 2
"""A job that still dies after this many raises gets no more; and the same where the cure is in its code."""
CALM_RUNS = 14
"""This many good runs in a row show that a raise has helped."""
HEADROOM = 1.8
"""Heap for each live byte. They must all fit Old, and with less the JVM spends its time collecting."""
NEXT_RUN = 1.2
"""Over a peak that was measured, for the next run's data."""
FIXED_OLD = 1.5
"""The same where Old is fixed at two thirds of the heap, since the peak may be one array."""
CHILDREN = 2.0
"""Over the peak of child processes, which can come and go between two readings."""
HEAP_SHARE = 0.8
"""Of a container that is set by itself, as Hadoop and Tez divide it."""
LEAST_ROOM = 256 * MIB
"""Beside such a heap, for the JVM itself."""
BUFFER_SHARE = 0.3
"""Of a heap, the most that one of the framework's buffers should take."""
WORTH_SAVING = 0.2
"""A smaller size must save this share, or it is not worth the risk."""
FULL, FULL_IF_FIXED = 0.9, 0.8
"""Of a heap, how much can be live before it dies; and the same where a survivor space stays empty."""
SPREAD = 3.0
"""Standard deviations above the mean of a job's runs that its next run may reach."""
NEW_PLAN_RUNS = 7
"""After a job's plan has changed, the peaks of its older runs fade over this many new ones."""
RUNS_AHEAD = 14
"""A job that grows is sized for this many runs to come, or for half as many as have shown it."""
MEASURE = (
    "To measure its peak, run the whole job under `hmtop record -o FILE -- COMMAND`, or record every node."
)


class Sizes(NamedTuple):
    heap: int
    overhead: int

    @property
    def container(self) -> int:
        return self.heap + self.overhead


class Need(NamedTuple):
    strength: Literal["exceeded", "estimated", "bounded"]
    """`exceeded`: `heap` or `outside` was too little. `estimated`: about that much is live, or more.
    `bounded`: no more was, over a whole run that succeeded. Only that can make anything smaller."""
    heap: float = 0
    outside: float = 0
    least_heap: float = 0
    least_outside: float = 0
    factor: float = AFTER_DEATH


class Containers(NamedTuple):
    """How an engine and its scheduler make them."""

    has_overhead: bool = False
    """The room beside the heap is a setting of its own. Else it is what the heap leaves."""
    step: int = 256 * MIB
    most: int | None = None


def likely_peak(peaks: Sequence[float]) -> float:
    """Of a job's next run. The worst of n runs falls short of the worst of all by about an nth."""
    runs, mean = len(peaks), sum(peaks) / len(peaks)
    deviation: float = (sum((peak - mean) ** 2 for peak in peaks) / runs) ** 0.5
    return max(max(peaks) * (1 + 1 / runs), mean + SPREAD * deviation)


def size_for(need: Need, now: Sizes, containers: Containers) -> Sizes:
    bounded = need.strength == "bounded"
    if need.strength == "exceeded":
        heap, outside = _grown(need.heap, need.factor), _grown(need.outside, AFTER_DEATH)
    else:
        heap, outside = HEADROOM * need.heap, NEXT_RUN * need.outside
    heap, outside = _rounded(max(heap, need.least_heap)), max(outside, need.least_outside)
    if heap <= now.heap and not (bounded and heap <= (1 - WORTH_SAVING) * now.heap):
        heap = now.heap
    if containers.has_overhead:
        container = heap + (_rounded(outside) if outside > now.overhead else now.overhead)
    else:
        container = round_up(int(max(heap / HEAP_SHARE, heap + max(outside, LEAST_ROOM))), containers.step)
        if container < now.container and not (bounded and container <= (1 - WORTH_SAVING) * now.container):
            container = now.container
    wanted = Sizes(heap, container - heap)
    if bounded:
        return wanted if heap <= now.heap and container < now.container else now
    capped = _capped(wanted, now, containers.most)
    futile = capped != wanted and need.strength == "exceeded" and capped.container < NEXT_RUN * now.container
    return now if futile else capped


def projected(had: int, wanted: float) -> float:
    """A least size after a death. The rate of a short stretch of input may not hold for all of it."""
    return min(wanted, _grown(had, MOST_PROJECTED))


def _grown(amount: float, factor: float) -> float:
    return min(factor * amount, amount + max(MOST_GROWTH, amount / 2))


def _rounded(amount: float) -> int:
    return round_up(int(amount), 16 * MIB if amount < GIB else 64 * MIB if amount < 2 * GIB else 256 * MIB)


def _capped(wanted: Sizes, now: Sizes, most: int | None) -> Sizes:
    """A container above the scheduler's limit never starts. A limit that the job has passed is not real."""
    if not most or not now.container <= most < wanted.container:
        return wanted
    overhead = max(int(wanted.overhead * most / wanted.container), min(now.overhead, wanted.overhead))
    heap = max(round_down(most - overhead, 16 * MIB), now.heap)
    return Sizes(heap, most - heap if wanted.overhead > now.overhead else min(most - heap, now.overhead))
