"""Why the selected task has its verdict, how it ended, and what to do."""

from hmtop.model.views import TaskView
from hmtop.text import elapsed, printable
from hmtop.ui.labels import VERDICT_BADGES
from hmtop.ui.page import Page
from hmtop.ui.rows import Row, abridge, row_width, spread, wrap

INDENT = 11
_PLAN_INKS = {"blamed": "bad bold", "candidate": "warn", "stage": "", "": "dim"}
_ENDINGS = {
    "done": ("Finished normally.", "dim"),
    "failed": ("Failed: its log ends in an exception.", "bad"),
    "out-of-memory": ("Died for want of memory.", "bad"),
    "killed": ("Killed.", "bad"),
    "unknown": ("Exited. No log says how.", "dim"),
}


class EvidencePane(Page):
    """Abridged to its height beside the table, and whole, with a scroll bar, in a task's details."""

    whole = False
    _paragraphs: list[Row] = []
    _wrapped: tuple[object, list[Row]] = (None, [])

    def show(self, task: TaskView | None, offer_jmx: bool) -> None:
        self._paragraphs = paragraphs(task, offer_jmx) if task else []

    def lines(self, width: int) -> list[Row]:
        if self._wrapped[0] != (key := (width, self._paragraphs)):
            self._wrapped = key, [line for each in self._paragraphs for line in wrap(each, width, INDENT)]
        return self._wrapped[1]

    def paint(self, width: int, height: int) -> list[Row]:
        if self.whole or len(self.lines(width - 1)) <= height:
            return super().paint(width, height)
        rows = abridge(self._paragraphs, width - 1, height, INDENT)
        more: Row = [(" enter", "accent bold"), (" more ", "dim")]
        return [*rows[:-1], spread(rows[-1], more, width)] if width > 3 * row_width(more) else rows


def paragraphs(task: TaskView, offer_jmx: bool) -> list[Row]:
    """The most useful first, since a small screen shows only the first few."""
    badge, ink = VERDICT_BADGES[task.verdict]
    rows = [labelled(badge, ink, task.reason)]
    rows += _problems(task, offer_jmx)
    if task.diagnosis:
        rows.append(labelled("cause", "accent", task.diagnosis.summary))
        if task.diagnosis.code:
            rows.append(labelled("where", "accent", task.diagnosis.code.sentence))
        if task.diagnosis.next_step:
            rows.append(labelled("next", "accent", task.diagnosis.next_step))
        rows += (labelled("", "", f"  {line}") for line in task.diagnosis.example)
    if task.state == "ended":
        text, tone = _ENDINGS[task.ending or "unknown"]
        rows.append(labelled("ended", tone, text))
    alerts = [
        [
            *labelled(f"! {elapsed(alert.at)}", "bad", ""),
            (f"{alert.code} ", "bad"),
            (printable(alert.message), ""),
        ]
        for alert in reversed(task.alerts)
    ]
    # The verdict's sentence says nothing of an alert that needs no model, so the latest goes beside it.
    urgent = 1 if task.alerts and task.alerts[-1].code not in ("over-resident", "growing") else 0
    code = task.diagnosis and task.diagnosis.code
    plan = [
        [*labelled("" if index else "plan", "accent", ""), (printable(line.drawn), _PLAN_INKS[line.mark])]
        for index, line in enumerate(code.plan if code else ())
    ]
    return rows[:1] + alerts[:urgent] + rows[1:] + plan + alerts[urgent:]


def _problems(task: TaskView, offer_jmx: bool) -> list[Row]:
    """Leaves out what the verdict's sentence has said."""
    rows = []
    for problem in task.problems:
        if parts := [_sentence(part) for part in (problem.reason, problem.remedy) if part not in task.reason]:
            rows.append(labelled("problem", "warn", " ".join(parts)))
    unreadable = [problem for problem in task.problems if problem.topic in ("counters", "stale")]
    if offer_jmx and unreadable and not any("press j" in one.remedy.lower() for one in unreadable):
        rows.insert(0, labelled("JMX", "accent", "Press j to read it over JMX."))
    return rows


def labelled(label: str, ink: str, text: str) -> Row:
    return [(f" {label}".ljust(INDENT - 1) + " ", ink), (printable(text), "")]


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:].rstrip(".") + "."
