"""Advice for one kind of task as it is worked out: each change is followed by a new prediction."""

from msgspec import Struct
from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.context import Context, settle
from hmtop.engines.mapreduce.formulas.one_task import predict_task
from hmtop.engines.mapreduce.formulas.whole_job import Forecast
from hmtop.engines.mapreduce.records import AttemptRecord
from hmtop.engines.operators.state import Operators
from hmtop.model.assumptions import Assumptions
from hmtop.model.change import Change
from hmtop.model.failure import Failure
from hmtop.model.key import Key


class Witnessed(Struct, frozen=True):
    """What recordings show of one kind of task."""

    held: int | None = None
    """The most that any task's user code held. None: there is no recording."""
    accumulates: bool = False
    """A task that ran out of heap was piling up objects as it read."""
    outside: int = 0
    """Child processes and direct buffers."""
    writing: Operators | None = None
    """Of a task that had many files open."""
    still_rising: bool = False
    """A task died before it had all that it needs, so `held` is too little."""


class Draft:
    def __init__(
        self, side: Forecast, assumptions: Assumptions, attempts: list[AttemptRecord], evidence: Witnessed
    ) -> None:
        self.side = side
        self.kind = side.context.task.kind
        self.attempts, self.evidence = attempts, evidence
        self.changes: dict[str, Change] = {}
        self.notes: list[str] = []
        self.needs_code_change = False
        self._assumptions = assumptions
        self.held_at_first = self.held

    @property
    def context(self) -> Context:
        return self.side.context

    def failure(self, code: str) -> Failure | None:
        found = [each.failure for each in self.attempts if each.failure and each.failure.code == code]
        return max(found, key=lambda failure: failure.used or 0, default=None)

    def trial(self, settings: dict[str, str]) -> Forecast:
        task = self.context.task
        changed = replace(self._assumptions, properties=self._assumptions.properties | settings)
        return Forecast(settle(task, changed), predict_task(task, changed))

    def change(self, key: Key, value: object, reason: str, saves: int = 0, verified: bool = True) -> None:
        was = self.context.settings.stated(key)
        name = keys.name_in(key, self.context.hadoop)
        self.changes[name] = Change(
            name, str(value), key.default if was is None else was, reason, saves, verified
        )
        self.side = self.trial({key.name: str(value)})
        self._assumptions = replace(self._assumptions, properties=dict(self.context.settings.overrides))

    @property
    def held(self) -> int:
        """The live set of the heaviest phase. The shuffle aside, which takes a share of any heap."""
        phases = [each for name, each in self.side.prediction.phases.items() if name != "shuffle_sort"]
        heaviest = max(phases, key=lambda phase: phase.resident)
        modelled = sum(size for name, size in heaviest.objects.items() if name.startswith("rObj"))
        return heaviest.resident - heaviest.allowance + max((self.evidence.held or 0) - modelled, 0)

    @property
    def headroom(self) -> float:
        """Heap for each live byte. With fixed generations they must all fit Old, two thirds of the heap."""
        heap = self.context.heap
        return 1.2 * min(heap.xmx / heap.old_max, 2) if heap.fixed_generations else 1.5
