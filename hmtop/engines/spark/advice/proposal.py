"""Changes to an application's settings, as they are gathered."""

from hmtop.engines.spark import counters, keys
from hmtop.engines.spark.advice.pitfalls import spelt
from hmtop.engines.spark.expected import SparkInputs, settle
from hmtop.engines.spark.names import DRIVER, EXECUTOR
from hmtop.jvm.arithmetic import round_up
from hmtop.model.assumptions import Assumptions
from hmtop.model.change import Change
from hmtop.model.key import Key
from hmtop.text import GIB, MIB


def rounded(amount: float) -> int:
    return round_up(int(amount), 64 * MIB if amount < 2 * GIB else 256 * MIB)


class Proposal:
    """For one side, executors or driver, by its worst JVM. The first change of a setting stands."""

    def __init__(self, inputs: SparkInputs, assumptions: Assumptions, largest_broadcast: int = 0) -> None:
        self.inputs, self.largest_broadcast = inputs, largest_broadcast
        self.side = DRIVER if inputs.drives else EXECUTOR
        self.settings, _, self.sizes = settle(inputs, assumptions)
        self.changes: dict[str, Change] = {}
        self.notes: list[str] = []
        self.needs_code_change = False

    def set(self, key: Key, value: str, reason: str, saves: int = 0, verified: bool = False) -> None:
        was = (
            spelt(self.sizes.xmx)
            if key is keys.MEMORY[self.side]
            else self.settings.stated(key) or key.default
        )
        if value != was:
            self.changes.setdefault(key.name, Change(key.name, value, was, reason, saves, verified))

    def amount(self, key: Key, amount: float, reason: str, costs: int = 0) -> None:
        self.set(key, spelt(rounded(amount)), reason, -costs)

    def heap(self, xmx: float, reason: str, verified: bool = False) -> None:
        self.set(keys.MEMORY[self.side], spelt(rounded(xmx)), reason, self.sizes.xmx - rounded(xmx), verified)

    def fewer_cores(self, times: int, reason: str) -> bool:
        cores, least = self.settings.integer(keys.CORES), max(self.settings.integer(keys.TASK_CPUS), 1)
        fewer = max(cores // times // least, 1) * least
        if self.side == DRIVER or fewer >= cores:
            return False
        self.set(keys.CORES, str(fewer), reason)
        return True

    def partitions(self, times: int, reason: str) -> None:
        """Nothing says whether the stage is SQL's or an RDD's, so both settings change."""
        if not (self.settings.stated(keys.DEPLOY_MODE) or self.settings.stated(keys.SHUFFLE_PARTITIONS)):
            # A multiple of the default could be fewer than it has now.
            self.notes.append(
                f"Use {times} times as many partitions. {reason} For a number, pass the settings."
            )
            return
        self.set(keys.SHUFFLE_PARTITIONS, str(self.settings.integer(keys.SHUFFLE_PARTITIONS) * times), reason)
        if now := self.settings.integer(keys.PARALLELISM) or self.inputs.counters.get(counters.STAGE_TASKS):
            self.set(
                keys.PARALLELISM, str(now * times), "The same for RDDs that name no number of their own."
            )
