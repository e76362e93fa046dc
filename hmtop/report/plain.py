"""The report for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from hmtop.model.diagnosis import Advice
from hmtop.model.views import VERDICT_LABELS, TaskSummary
from hmtop.report import outline
from hmtop.text import printable, table, wrap

_INDENT = "    "
_NAMED = 10
"""The most flagged tasks that the closing lines name."""


def to_text(tasks: Sequence[TaskSummary], advice: Sequence[Advice], width: int) -> Iterator[str]:
    """A paragraph at a time."""
    for job, advised in zip(outline.by_job(tasks), advice, strict=True):
        yield f"{printable(outline.job_title(job))}: {outline.tally(job)}\n"
        yield from (wrap(f"  {label}", text, 10, width) + "\n" for label, text in outline.tunings(advised))
        for task in job:
            yield "\n".join([*_task(task, width), ""])
    yield "\n".join([outline.KEY, *_closing(tasks)])


def _task(task: TaskSummary, width: int) -> Iterator[str]:
    flag = outline.flag(task).replace("flagged", "FLAGGED")
    yield f"  {printable(task.view.name)}  {VERDICT_LABELS[task.worst]}  {flag}".rstrip()
    yield wrap("", outline.particulars(task), len(_INDENT), width)
    if task.phases:
        rows = [outline.phase_row(phase) for phase in task.phases]
        yield textwrap.indent(table(outline.PHASE_HEADER, rows, right=outline.PHASE_HEADER[1:-1]), _INDENT)
    for label, text in outline.remarks(task):
        yield wrap(_INDENT + label, text, len(_INDENT) + 10, width)


def _closing(tasks: Sequence[TaskSummary]) -> Iterator[str]:
    """A long report scrolls away, so what matters most comes again at its end."""
    yield outline.tally(tasks)
    flagged = sorted((task for task in tasks if task.view.alerts), key=outline.severity, reverse=True)
    for view in (task.view for task in flagged[:_NAMED]):
        codes = ", ".join(dict.fromkeys(alert.code for alert in view.alerts))
        cause = f"{view.diagnosis.cause} " if view.diagnosis else ""
        yield f"  {printable(view.full_name)}: {cause}({codes})"
    if len(flagged) > _NAMED:
        yield f"  and {len(flagged) - _NAMED:,} more"
