"""The text of an error, where `check` or `advise` was given one in place of a recording."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from hmtop.errors import HmtopError, UnreachableError
from hmtop.feeds.recordings import LoadedMonitor, NoMatchError, load
from hmtop.feeds.selection import EVERYTHING, Selection
from hmtop.formats.logs import log_blocks
from hmtop.inputs.location import Place, files_in
from hmtop.model.assumptions import Assumptions
from hmtop.model.diagnosis import Diagnosis
from hmtop.model.views import TaskSummary

_RECORDINGS = (".jhist", ".xml")


def load_or_explain(
    paths: Sequence[Place],
    assumptions: Assumptions,
    selection: Selection,
    tell: Callable[[str], None],
    zone: str | None,
) -> tuple[LoadedMonitor, list[Diagnosis]]:
    """With the failures that the files tell of, where none of the tasks read from them is flagged."""
    try:
        monitor = load(paths, assumptions, selection, tell, zone)
    except (NoMatchError, UnreachableError):
        raise
    except HmtopError:
        if failures := failures_in(paths, [], assumptions.given):
            return LoadedMonitor(assumptions), failures
        raise
    tasks = monitor.summaries(brief=True)
    left_out = selection != EVERYTHING and selection != Selection(flagged=True)
    if left_out or any(task.view.alerts for task in tasks):
        return monitor, []
    return monitor, failures_in(paths, tasks, assumptions.given)


def failures_in(
    paths: Sequence[Place], tasks: Sequence[TaskSummary], settings: Mapping[str, str]
) -> list[Diagnosis]:
    try:
        files = files_in(paths)
        if any(file.recording for file in files):
            return []  # what lies beside recordings need not be of the same job
        from hmtop.diagnosis.from_text import explain

        texts = [file for file in files if not any(suffix in file.basename.lower() for suffix in _RECORDINGS)]
        found = explain((log_blocks(file, skip_binary=True) for file in texts), settings)
    except HmtopError:
        return []  # the reader of recordings has said, or will say, what is wrong with them
    # The log of a task that ran well has exceptions and signals in it too.
    ran = any(task.inputs or task.samples for task in tasks)
    return [each for each in found if each.failure != "none" or not ran]


def with_text(
    tasks: list[TaskSummary], paths: Sequence[Place], settings: Mapping[str, str]
) -> list[TaskSummary]:
    """The words around a JVM's error may say whose it was, where no engine has claimed it."""
    unclaimed = [
        task for task in tasks if task.view.ending in ("out-of-memory", "killed") and not task.inputs
    ]
    found = failures_in(paths, tasks, settings) if unclaimed else []

    def retold(task: TaskSummary) -> TaskSummary:
        own = task.view.diagnosis
        fitting = (each for each in found if not own or each.failure == own.failure or len(unclaimed) == 1)
        return replace(task, view=replace(task.view, diagnosis=next(fitting, own)))

    changed = {task.view.key: retold(task) for task in unclaimed}
    return [changed.get(task.view.key, task) for task in tasks]
