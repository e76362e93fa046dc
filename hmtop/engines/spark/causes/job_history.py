from hmtop.diagnosis.cures import Lower
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.model.key import Key
from hmtop.model.readings import Readings
from hmtop.text import size

_TASKS = Lower(Key("spark.ui.retainedTasks", "int", "100000"), "Keeps fewer tasks.", factor=10)
_PLANS = Lower(Key("spark.sql.ui.retainedExecutions", "int", "1000"), "Keeps fewer plans.", factor=10)


class JobHistory(Rule):
    """The driver keeps past jobs, tasks and plans for its web page.

    Evidence: A stack in those listeners, or many large plans in the event log.
    Cures: Raise the driver's heap, or lower `spark.ui.retainedTasks` and `spark.sql.ui.retainedExecutions`.
    """

    summary, cures = (
        "The heap ran out while the driver kept its history of jobs.",
        (MORE_HEAP, _TASKS, _PLANS),
    )
    _FRAMES = r"spark\.(?:status|ui|sql\.execution\.ui)\.|EventLoggingListener|JsonProtocol"
    operators, rank = ("action",), 52
    frames = (Frame(_FRAMES, only=("driver", "master")),)

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        queries = seen.work.all_queries
        kept = (
            sum(query.plan_size for query in queries) * min(queries[-1].number + 1, 1000) / len(queries)
            if queries
            else 0
        )
        if seen.jvm.role == "driver" and kept > (seen.heap or float("inf")) / 10:
            return f"The driver keeps the plans of its past queries, whose text alone is about {size(kept)}."
        return None
