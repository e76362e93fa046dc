"""The screen and its keys. It gives way to a run's replay, and comes back as it was."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from hmtop.errors import HmtopError
from hmtop.fleet.jobs import STATES, Job
from hmtop.model.runs import Run
from hmtop.report.fleet import LABELS, Fleet, Point, point_of
from hmtop.text import count, printable
from hmtop.ui.app import ThemedApp, run
from hmtop.ui.bars.footer import Footer
from hmtop.ui.canvas_widget import CanvasWidget
from hmtop.ui.dialogs.prompt import Prompt
from hmtop.ui.jobs.columns import INKS, ORDERS, RUN_COLUMNS, job_columns
from hmtop.ui.jobs.detail import JobDetail
from hmtop.ui.rows import Row, inked, spread
from hmtop.ui.table import Table


@dataclass
class Choices:
    order: str = "STATE"
    reverse: bool = False
    words: str = ""
    job: Job | None = None
    run: int | None = None
    """Its place among the job's, while they are listed."""
    replay: bool = False
    notice: str = ""

    def listed(self, jobs: list[Job]) -> list[Job]:
        def text(job: Job) -> str:
            cause = job.diagnosis.cause if job.diagnosis else ""
            return f"{job.name} {job.state} {cause} {job.runs[-1].user} {job.runs[-1].engine}".casefold()

        kept = [job for job in jobs if all(word in text(job) for word in self.words.casefold().split())]
        return sorted(kept, key=ORDERS[self.order])[:: -1 if self.reverse else 1]


class _Title(CanvasWidget):
    DEFAULT_CSS = "_Title { height: 1; }"

    def __init__(self, fleet: Fleet, choices: Choices) -> None:
        super().__init__()
        self._fleet, self._choices = fleet, choices

    def paint(self, width: int, height: int) -> list[Row]:
        fleet, words = self._fleet, self._choices.words
        left: Row = [(" hmtop ", "accent bold"), ("Jobs ", "bold")]
        for state in STATES:
            if number := sum(job.state == state for job in fleet.jobs):
                left.append(
                    (f" {LABELS[state][0]} {number}" + f" {state}" * (width >= 110) + " ", INKS[state])
                )
        left += [(f" / {printable(words)} ", "accent bold")] * bool(words)
        left.append((f" {printable(fleet.title)}", "dim"))
        problems = len(fleet.reading.problems)
        right = [(f" {count(problems, 'log')} damaged or unfinished ", "warn")] * bool(problems)
        return [inked(spread(left, right, width), "bar")]


class _Jobs(Table[Job]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", "runs")]


class _Runs(Table[Point]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", "replay")]


class JobsScreen(Screen[None]):
    DEFAULT_CSS = "JobsScreen Table { height: 2fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "back"),
        Binding("s", "sort", "sort"),
        Binding("S", "reverse", "reverse"),
        Binding("slash", "filter", "filter", priority=True),
        Binding("q", "app.quit", "quit"),
    ]

    def __init__(self, fleet: Fleet, choices: Choices) -> None:
        super().__init__()
        self._fleet, self.choices = fleet, choices
        self.jobs, self.runs = _Jobs(job_columns(fleet)), _Runs(RUN_COLUMNS)
        self._detail = JobDetail()

    def compose(self) -> ComposeResult:
        yield from (_Title(self._fleet, self.choices), self.jobs, self.runs, self._detail, Footer())

    def on_mount(self) -> None:
        self._show()
        if self.choices.notice:
            self.notify(printable(self.choices.notice), severity="warning", markup=False)

    def _show(self) -> None:
        choices, jobs = self.choices, self.choices.listed(self._fleet.jobs)
        cursor = next((at for at, job in enumerate(jobs) if job is choices.job), 0)
        job = choices.job = jobs[cursor] if jobs else None
        self.jobs.sorted_by = choices.order, choices.reverse == (choices.order == "JOB")
        self.jobs.show(jobs, cursor)
        if job and choices.run is not None:
            self.runs.show([point_of(job, run) for run in job.runs[::-1]], len(job.runs) - 1 - choices.run)
        self.jobs.display, self.runs.display = choices.run is None, choices.run is not None
        self.set_focus(self.jobs if choices.run is None else self.runs)
        self._detail.job, self._detail.run = job, choices.run
        for widget in self.query(CanvasWidget):
            widget.repaint()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        listing = self.choices.run is None
        return (not listing or bool(self.choices.words)) if action == "back" else listing

    def on_table_moved(self, moved: Table.Moved) -> None:
        if self.choices.run is None:
            self.choices.job = self.jobs.items[self.jobs.cursor]
        else:
            self.choices.run = len(self.runs.items) - 1 - self.runs.cursor
        self._show()

    def on_table_chosen(self) -> None:
        if self.choices.run is not None:
            self.choices.replay = True
            self.app.exit()
        elif self.choices.job:
            self.choices.run = len(self.choices.job.runs) - 1
            self._show()

    def on_table_heading_clicked(self, clicked: Table.HeadingClicked) -> None:
        if (order := clicked.name.removesuffix(" COST")) in ORDERS and self.choices.run is None:
            self._sort(order, order == self.choices.order and not self.choices.reverse)

    def _sort(self, order: str, reverse: bool) -> None:
        self.choices.order, self.choices.reverse, self.choices.job = order, reverse, None
        self._show()

    def action_sort(self) -> None:
        orders = list(ORDERS)
        self._sort(orders[(orders.index(self.choices.order) + 1) % len(orders)], False)

    def action_reverse(self) -> None:
        self._sort(self.choices.order, not self.choices.reverse)

    def action_filter(self) -> None:
        def keep(words: str) -> None:
            self.choices.words = words
            self._show()

        hint = "Words of a job's name, state, cause, user or engine."
        self.app.push_screen(Prompt("Filter", hint, keep, self.choices.words), lambda _: self._show())

    def action_back(self) -> None:
        self.choices.words *= self.choices.run is not None
        self.choices.run = None
        self._show()


class JobsApp(ThemedApp):
    def __init__(self, fleet: Fleet, choices: Choices) -> None:
        super().__init__()
        self.main = JobsScreen(fleet, choices)

    def get_default_screen(self) -> JobsScreen:
        return self.main


def browse(fleet: Fleet, replay: Callable[[Job, Run], None]) -> None:
    """Until the user quits."""
    choices = Choices()
    while True:
        run(JobsApp(fleet, choices))
        if not (choices.replay and choices.job and choices.run is not None):
            return
        choices.replay, choices.notice = False, ""
        try:
            replay(choices.job, choices.job.runs[choices.run])
        except HmtopError as error:
            choices.notice = str(error)
