from hmtop.diagnosis.cures import Lower
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.model.key import Key

_TASKS = Lower(Key("spark.ui.retainedTasks", "int", "100000"), "Keeps fewer tasks.", factor=10)
_PLANS = Lower(Key("spark.sql.ui.retainedExecutions", "int", "1000"), "Keeps fewer plans.", factor=10)


class JobHistory(Rule):
    """The driver keeps its past jobs, tasks and plans for the web page, which adds up in a long
    application."""

    summary, cures = (
        "The heap ran out while the driver kept its history of jobs.",
        (MORE_HEAP, _TASKS, _PLANS),
    )
    _FRAMES = r"spark\.(?:status|ui|sql\.execution\.ui)\.|EventLoggingListener|JsonProtocol"
    frames = (Frame(_FRAMES, only=("driver", "master")),)
