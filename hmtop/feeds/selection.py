"""Which tasks of a recording the user wants."""

from msgspec import Struct

from hmtop.model.views import TaskView


class Selection(Struct, frozen=True):
    job: str | None = None
    """Part of a job's ID or name, or an application's ID."""
    attempt: str | None = None
    """Part of an attempt's ID."""
    since: float | None = None
    """Tasks that still ran at this time, or later."""
    flagged: bool = False
    executor: str | None = None
    """Spark's ID for it, or its name here."""

    def matches(self, task: TaskView) -> bool:
        return (
            (self.job is None or _names_job(self.job.lower(), task))
            and (self.attempt is None or self.attempt.lower() in (task.attempt or task.name).lower())
            and (self.executor is None or self.executor.lower().removeprefix("exec-") == task.executor)
            and (self.since is None or task.last_seen >= self.since)
            and (not self.flagged or bool(task.alerts))
        )

    def explain_none(self) -> str:
        if self == EVERYTHING:
            return "no JVM was recorded"
        return "nothing is flagged" if self == Selection(flagged=True) else "nothing matches the filters"


def _names_job(text: str, task: TaskView) -> bool:
    """Each engine's IDs hold their application's numbers."""
    return text.replace("application_", "_") in (task.job_id or "") or text in task.job_name.lower()


EVERYTHING = Selection()
