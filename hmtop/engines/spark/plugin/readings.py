"""What Spark holds in one JVM and which tasks run there, as the plugin measures it."""

from msgspec.structs import replace

from hmtop.engines.spark.expected import SparkInputs
from hmtop.events.jvm import LogFact
from hmtop.text import MIB

_PIECE = 4 * MIB
"""spark.broadcast.blockSize"""
_FULL = 0.75
"""Of unified memory. From here the next block may not fit, so blocks are evicted or unrolled in vain."""
_MUCH = 0.25
"""Of unified memory, what tasks may take and drop without leaving much garbage."""
_WAVES = 3
"""A rise that outlasts so many waves of tasks is not what the running ones hold."""


class MeasuredHoldings:
    def __init__(self) -> None:
        self.stage: int | None = None
        self.spilling = False
        self.peak_storage = 0
        self.idle_since = float("inf")
        self.oldest = 0.0
        """When the oldest running task started."""
        self._now: dict[str, int] = {}
        self._execution = self._most_held = self._dropped = 0
        self._waves: list[float] = []
        """When the heap was first said to grow, and each time since then that all its tasks were new."""

    def take(self, fact: LogFact, growing: bool) -> None:
        before, now = self._now, fact.values
        self._now = now
        if now.get("stage") != self.stage:
            self.stage, self._execution, self.spilling = now.get("stage"), 0, False
        self.spilling |= now.get("spills", 0) > before.get("spills", 0)
        storage, execution = now.get("storage", 0), now.get("execution", 0)
        self._execution = max(self._execution, execution)
        self._most_held = max(self._most_held, storage + execution)
        self._dropped = max(self._dropped, execution, self.peak_storage - storage)
        self.peak_storage = max(self.peak_storage, storage)
        self.oldest = now.get("oldest", 0) / 1000
        if not growing:
            self._waves.clear()
        elif len(self._waves) <= _WAVES and self.oldest >= max(self._waves, default=0):
            self._waves.append(fact.t)
        working = now.get("running") or self.stage is None
        self.idle_since = float("inf") if working else min(self.idle_since, fact.t)

    def churns(self, unified: int) -> bool:
        return self.spilling or self._most_held > _FULL * unified or self._dropped > _MUCH * unified

    def complete(self, inputs: SparkInputs) -> SparkInputs:
        """Tasks may hold their partitions in what Spark leaves free, until a lasting rise shows a leak."""
        now = self._now
        broadcasts, unbuilt = now.get("broadcasts", 0), now.get("unbuilt_broadcast", 0)
        task_execution = now.get("task_execution")
        leaks = len(self._waves) > _WAVES and not now.get("shuffles")
        return replace(
            inputs,
            cached=max(now.get("storage", 0) - broadcasts, 0),
            broadcast=broadcasts,
            execution=self._execution,
            running=0 if inputs.idle or self.stage is None else max(now.get("running", 0), 1),
            task_execution=task_execution or (task_execution if leaks else None),
            spilling=self.spilling,
            spills=now.get("spills", 0),
            peak_storage=self.peak_storage,
            largest_broadcast=now.get("largest_broadcast", 0),
            reading_broadcast=bool(now.get("running") and unbuilt and (unbuilt > _PIECE or inputs.since)),
            first=bool(now.get("running")) and task_execution is None,
            skew=now.get("skew"),
        )
