"""What Spark holds in one JVM now: from the plugin, its log or the driver's REST API, or only as a bound."""

from msgspec.structs import replace

from hmtop.engines.ledger import Entered, Ledger
from hmtop.engines.spark import counters
from hmtop.engines.spark.blocks import Blocks
from hmtop.engines.spark.expected import BROADCASTS, CACHE, EXECUTION, PHASES, STATE, SparkInputs
from hmtop.engines.spark.names import DRIVER, EXECUTOR
from hmtop.engines.spark.plugin.readings import MeasuredHoldings
from hmtop.engines.spark.slots import Slots
from hmtop.engines.spark.state import StateWatch
from hmtop.events.jvm import Attempt, Counters, Jvm, LogFact, Sample
from hmtop.events.stages import Stage
from hmtop.jvm.arithmetic import round_down
from hmtop.model.holdings import Holding, Holdings
from hmtop.model.prediction import TaskPrediction
from hmtop.model.views import Mark
from hmtop.text import MIB

_LULL = 3.0
"""Seconds without a task before an executor counts as idle, and with one before it counts as long."""
_FRESH = 20.0
"""Seconds for which the driver's word holds."""
_SHOWN_STAGES = 3
_GATHERING = ("collect", "toPandas")
"""Actions whose results all stay on the driver. Others, such as `reduce`, merge them as they come."""
_LEAN = 0.25
"""Of the baseline, what the leanest JVM holds: Java 8, with no SQL."""
_PIECE = 4 * MIB
"""spark.broadcast.blockSize"""


class SparkLedger(Ledger):
    waiting = True

    def __init__(self, jvm: Jvm, attempt: Attempt, fresh: bool) -> None:
        super().__init__(jvm, attempt, fresh)
        self._blocks, self._slots = Blocks(), Slots()
        self._readings: MeasuredHoldings | None = None
        self._now = attempt.t
        self._told = -_FRESH
        self._stages: dict[int, None] = {}
        """As the driver knows them."""
        self._action = self._call_site = self._failed_call = self._python_site = ""
        self._rounds, self._round_began = 0, attempt.t
        self._progress: float | None = None
        """Of the stage that a driver runs."""
        self._begun: dict[int, Stage] = {}
        self._state, self._logged = StateWatch(), set[str]()
        self._timed = self._by_clock()

    def enter(self, event: Entered) -> Mark | None:
        super().enter(event)
        self._now = max(self._now, event.t)
        if isinstance(event, Counters) and counters.ACTIVE_TASKS in event.values:
            self._told = event.t
        mark = self._fact(event) if isinstance(event, LogFact) else None
        self._timed = self._by_clock()
        if self._oldest > self._round_began:
            self._rounds, self._round_began = self._rounds + 1, self._now
        return mark

    def progress(self, now: Sample) -> float | None:
        return self._progress if len(self._stages) == 1 else None

    def _fact(self, event: LogFact) -> Mark | None:
        self._blocks.fact(event)
        self._slots.fact(event)
        match event.code:
            case "stage_started" if len(self._stages) < 1000:
                self._stages[event.values.get("stage", 0)] = self._progress = None
            case "stage_progress" if event.values.get("tasks"):
                self._progress = min(event.values.get("done", 0) / event.values["tasks"], 1)
            case "stage_ended":
                self._stages.pop(event.values.get("stage", 0), None)
            case "stages":
                self._stages = dict.fromkeys(event.values.values())
            case "readings":
                self._readings = self._readings or MeasuredHoldings()
                self._readings.take(event, self.growing)
            case "job_started":
                self._action, self._call_site = event.text, "".join(event.frames[:1])
                self._rounds += self._kind == DRIVER
            case "failed_call":
                self._failed_call = f"{event.text} at {''.join(event.frames[:1])}"
            case "driver_python":
                self._python_site = event.text
            case "state":
                self._state.take(event, self.jvm.heap.xmx or 0)
            case "shuffle_read" | "state_stored" | "memory_sink":
                self._logged.add(event.code)
        return Mark(event.t, "spill", "spill") if event.code == "spilled" else None

    def stage_in(self, fact: LogFact) -> Stage | None:
        number = fact.values.get("stage", 0)
        if fact.code == "stage_started" and len(self._begun) < 1000:
            stage = Stage(fact.t, self.attempt.job_id, number, action=self._action, call_site=self._call_site)
            return self._begun.setdefault(number, stage)
        begun = self._begun.pop(number, None) if fact.code == "stage_ended" else None
        return begun and replace(begun, end=fact.t)

    def unbounded(self) -> str | None:
        return self._state.warning

    def tick(self, t: float) -> bool:
        self._now = max(self._now, t)
        before, self._timed = self._timed, self._by_clock()
        return before != self._timed

    def _by_clock(self) -> tuple[bool, float, bool]:
        return self._idle, self._since, self._now - self._told < _FRESH

    def _reported(self, name: str) -> int | None:
        value = self.counters.values.get(name) if self._now - self._told < _FRESH else None
        return None if value == counters.UNKNOWN else value

    @property
    def _kind(self) -> str:
        return DRIVER if self.attempt.kind == DRIVER else EXECUTOR

    @property
    def _idle(self) -> bool:
        """Only a log or the plugin is prompt enough to prove it."""
        if self._readings:
            return self._now - self._readings.idle_since > _LULL
        slots = self._slots
        return slots.changed is not None and self._now - slots.changed > _LULL and not slots.running

    @property
    def _oldest(self) -> float:
        """When the oldest running task started."""
        if self._readings:
            return self._readings.oldest
        return next((task.since for task in self._slots.tasks.values()), 0.0)

    @property
    def _since(self) -> float:
        return self._oldest if self._now - self._oldest > _LULL else 0.0

    def inputs(self) -> SparkInputs:
        blocks, slots = self._blocks, self._slots
        logged = blocks.capacity is not None
        cached = blocks.cached if logged else self._reported(counters.STORAGE)
        running = len(slots.tasks) if slots.changed else self._reported(counters.ACTIVE_TASKS)
        inputs = SparkInputs(
            self._kind,
            **self.common_inputs(),
            drives=self.attempt.attempt == DRIVER,
            capacity=blocks.capacity,
            cached=cached and round_down(cached, MIB),
            broadcast=round_down(blocks.broadcast, MIB),
            idle=self._idle,
            running=running if running is None or self._idle else max(running, 1),
            task_execution=self._task_execution(),
            spilling=slots.spilling,
            spills=slots.spills,
            turned_away=blocks.turned_away,
            peak_storage=round_down(blocks.peak, MIB),
            largest_broadcast=round_down(blocks.largest_broadcast, MIB),
            reading_broadcast=self._reading_broadcast(),
            since=self._since,
            first=slots.first,
            skew=slots.skew,
            action=self._action,
            failed_call=self._failed_call,
            python_site=self._python_site,
            state=self._state.state,
            shuffled="shuffle_read" in self._logged,
            keeps_state="state_stored" in self._logged,
            memory_sink="memory_sink" in self._logged,
        )
        return self._readings.complete(inputs) if self._readings else inputs

    def _reading_broadcast(self) -> bool:
        """Every stage starts with a small one, which is read in no time."""
        return any(size > _PIECE or self._since for size in self._slots.reading.values())

    def _task_execution(self) -> int | None:
        """The driver's figure is for the stages that it knew of, and the log may be further on."""
        current = self._slots.changed is None or set(self._slots.stages) <= self._stages.keys()
        return self._reported(counters.TASK_EXECUTION) if current else None

    def holdings(self, prediction: TaskPrediction) -> Holdings:
        phase = PHASES[self._kind]
        objects, blocks = prediction.phases[phase].objects, self._blocks
        # The size of deserialized objects is an estimate, and a serialized block may lie off the heap.
        on_heap = (blocks.capacity or 0) < 1.05 * prediction.dataflow[
            "unified"
        ] and not prediction.dataflow.get("off-heap")
        sure = (blocks.cached - blocks.serialized) // 2 + blocks.serialized * 3 // 4 * on_heap
        readings = self._readings
        sure = objects.get(CACHE, 0) // 2 if readings else sure
        spilling = readings.spilling if readings else self._slots.spilling
        parts = [
            Holding(BROADCASTS, 0, objects.get(BROADCASTS, 0)),
            Holding(EXECUTION, 0, objects.get(EXECUTION, 0), flushed=spilling),
            Holding(
                STATE, 0, objects.get(STATE, 0), flushed=bool(self._state.state and self._state.state.drops)
            ),
        ]
        cache = Holding(CACHE, min(sure, objects.get(CACHE, 0)), objects.get(CACHE, 0))
        starting = self.fresh and not (
            readings.stage is not None or readings.peak_storage
            if readings
            else self._slots.changed or blocks.peak or self.counters.values.get(counters.TASKS)
        )
        baseline = MIB // 2 if starting else int(_LEAN * prediction.baseline)
        holdings = Holdings(phase, "working", (cache, *parts), True, baseline, detail=self._detail())
        holdings.rounds, holdings.gathers = (
            self._rounds,
            self._kind == DRIVER and self._action.startswith(_GATHERING),
        )
        # A stream's state outlasts its tasks too, and levels off once its watermark has caught up.
        if (readings or blocks.capacity is not None) and not (
            self._state.state or "state_stored" in self._logged
        ):
            holdings.stored = cache.high + objects.get(BROADCASTS, 0)
        if readings and self._kind == EXECUTOR:
            return replace(holdings, measured=True, churning=readings.churns(prediction.dataflow["unified"]))
        # Each batch drops some state and adds more, and only the query's progress would say how much.
        holdings.churning = "state_stored" in self._logged and not self._state.state
        return holdings

    def _detail(self) -> str:
        stages = self._slots.stages if self._slots.changed else sorted(self._stages)
        if self._readings and self._readings.stage is not None:
            stages = [self._readings.stage]
        if self._idle or (
            not self._slots.changed and self._reported(counters.ACTIVE_TASKS) == 0 and self._kind != DRIVER
        ):
            return "idle"
        shown = ",".join(map(str, stages[:_SHOWN_STAGES])) + "…" * (len(stages) > _SHOWN_STAGES)
        return f"stage{'s' * (len(stages) > 1)} {shown}" if stages else ""
