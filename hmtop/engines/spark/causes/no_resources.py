from hmtop.diagnosis.rule import FailureKind, Message, Rule


class NoResources(Rule):
    """No worker or queue has the cores and memory that one executor asks for.

    Evidence: `Initial job has not accepted any resources`, unless an executor is still starting.
    """

    summary = "No executor has started: no worker or queue has the cores and memory that one asks for."
    advice = (
        "Compare spark.executor.memory and spark.executor.cores with what the cluster's page shows as free."
    )
    messages = (Message(r"Initial job has not accepted any resources", proof=FailureKind.SILENT),)
