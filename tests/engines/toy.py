"""An engine from outside the tree. Its tasks keep one pool, whose size a system property gives."""

from hmtop.engines.engine import Engine, Label
from hmtop.engines.follower import Follower
from hmtop.engines.ledger import Ledger
from hmtop.events.jvm import Attempt
from hmtop.model.holdings import Holding, Holdings
from hmtop.model.inputs import TaskInputs
from hmtop.model.prediction import PhasePrediction, TaskPrediction, Usage
from hmtop.text import MIB

BASELINE = 4 * MIB


class ToyFollower(Follower):
    told = False

    def describe(self, t, uptime, jvm):
        self.attempt = Attempt(
            t, jvm.jvm, "toy-7", "brew", "tea", {"toy.pool": self.command.properties["toy.pool"]}
        )
        return jvm

    def tell(self, t, threads, logged):
        first, self.told = not self.told, True
        return [self.attempt, *logged] if first else logged


class ToyLedger(Ledger):
    def inputs(self):
        return TaskInputs("brew", **self.common_inputs()) if self.attempt.settings else None

    def holdings(self, prediction):
        pool = prediction.phases["steep"].objects["pool"] if prediction else 0
        return Holdings("steep", "working", (Holding("pool", 0, pool),), bool(prediction), BASELINE)


class Toy(Engine):
    name = "toy"
    phases = {"steep": "steeping"}
    ledger = ToyLedger

    def role_of(self, command, threads):
        return "task" if "toy.pool" in command.properties else None

    def follow(self, command, process, env):
        return ToyFollower(command, process, env)

    def label(self, attempt):
        return Label(attempt.attempt.replace("toy", "pot"), "party")

    def predict(self, inputs, assumptions):
        objects = {"framework": BASELINE, "pool": int(inputs.settings["toy.pool"]) * MIB}
        held, heap = sum(objects.values()), inputs.heap.xmx
        steep = PhasePrediction(held, heap, Usage(0, heap - held), Usage(held, held), objects)
        return TaskPrediction({"steep": steep}, inputs.heap, heap, None, None, BASELINE, ())


ENGINE = Toy()
