"""Jobs, then their tasks, then one task's details."""

from typing import ClassVar, Literal

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from hmtop.model.views import TaskView
from hmtop.ui.bars.subject import SubjectBar
from hmtop.ui.canvas_widget import CanvasWidget
from hmtop.ui.chart.task import TaskChart, View
from hmtop.ui.empty import EmptyNotice
from hmtop.ui.frame import Frame
from hmtop.ui.listing import ORDERS, JobGroup, Listing
from hmtop.ui.tab import Tab
from hmtop.ui.table import Table
from hmtop.ui.tasks.columns import job_columns, task_columns
from hmtop.ui.tasks.evidence import EvidencePane
from hmtop.ui.tasks.filter import FilterLine
from hmtop.ui.tasks.layout import Level, share_height
from hmtop.ui.viewer import Viewer

_CYCLE = ("RISK", "JOB", "NAME", "LIVE", "RSS/LIMIT", "GC%", "VERDICT", "AGE")
_WIDE = 110


class TasksTab(Tab):
    ZOOMS = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", priority=True, tooltip="The row's details, or what runs in a job"),
        Binding("escape", "back", "back", tooltip="Back from the details, the filter or the job"),
        Binding("v", "view", "view", tooltip="Chart New and Old, or the whole heap with its live range"),
        Binding(
            "slash", "filter", "filter", priority=True, tooltip="List only the rows that match some words"
        ),
        Binding("s", "sort", "sort", tooltip="Sort by the next column, or click a heading"),
        Binding("S", "reverse", "reverse", show=False, tooltip="Reverse the order"),
        Binding("l", "long", "list", show=False, tooltip="Give the list the charts' room"),
        Binding("b", "jobs", "jobs", show=False, tooltip="List jobs, each with its worst verdict"),
    ]

    def __init__(self, session: Viewer) -> None:
        super().__init__(session)
        self._viewer = session
        self._level: Level | Literal["start"] = "start"
        self._view: View = "generations"
        self._long = self._names_nodes = False
        self._most_tasks = self._most_evidence = 0
        self._grown_under: object = None
        self._jobs_of: tuple[object, Listing] | None = None
        self._job_table = Table[JobGroup]([], id="jobs")
        self._table = Table[TaskView]([], id="tasks")
        self._filter = FilterLine(session)
        self._subject = SubjectBar(session)
        self._chart = TaskChart()
        self._evidence = EvidencePane()
        self._empty = EmptyNotice()

    def compose(self) -> ComposeResult:
        yield from (self._filter, self._job_table, self._table, self._subject)
        yield from (self._chart, self._evidence, self._empty)

    def show(self, frame: Frame) -> None:
        viewer = self._viewer
        if self._level == "start":
            self._level = "jobs" if frame.status.mode == "cluster" else "tasks"
        jmx_on = viewer.selected is not None and viewer.selected.jvm in frame.status.jmx
        self._evidence.show(viewer.selected, offer_jmx=viewer.controls is not None and not jmx_on)
        self._arrange(self._level)
        if not viewer.tasks:
            self._empty.show(*_why_empty(frame, viewer.listing))
        elif self._level == "jobs":
            self._show_jobs(frame)
        else:
            self._show_tasks(frame)
        self._filter.repaint()
        self.take_focus()

    def take_focus(self) -> None:
        owner = {"jobs": self._job_table, "details": self._evidence}.get(self._level, self._table)
        wanted = self._filter if self._filter.editing else owner if owner.display else self
        if self.screen.focused is not wanted:
            self.screen.set_focus(wanted, scroll_visible=False)

    def _arrange(self, level: Level) -> None:
        viewer, (width, height) = self._viewer, self.size
        narrowed = self._filter.editing or bool(viewer.listing.words) or viewer.listing.job is not None
        self._filter.set_height(int(narrowed and level != "details"))
        evidence = len(self._evidence.lines(width - 1))
        # Neither shrinks by itself, or the charts would jump as tasks come and go and the selection moves.
        setting = viewer.listing.words, viewer.listing.job, width
        if setting != self._grown_under:
            self._grown_under, self._most_tasks, self._most_evidence = setting, 0, 0
        self._most_tasks = max(self._most_tasks, len(viewer.tasks))
        self._most_evidence = max(self._most_evidence, evidence)
        heights = share_height(
            level if viewer.tasks else None,
            max(1, height - self._filter.display),
            self._most_tasks,
            evidence if level == "details" else self._most_evidence,
            self._long,
        )
        self._evidence.whole = self._evidence.can_focus = level == "details"
        widgets: list[CanvasWidget] = [
            self._job_table,
            self._table,
            self._subject,
            self._chart,
            self._evidence,
            self._empty,
        ]
        for widget, lines in zip(widgets, heights, strict=True):
            widget.set_height(lines)

    def _show_jobs(self, frame: Frame) -> None:
        table, listing = self._job_table, self._viewer.listing
        if self._jobs_of is None or self._jobs_of[0] is not frame.snapshot or self._jobs_of[1] != listing:
            self._jobs_of = frame.snapshot, listing
            table.columns = job_columns(frame.noun)
            key = table.items[table.cursor].key if table.items else None
            jobs = listing.jobs(frame.snapshot.tasks)
            table.show(jobs, next((index for index, job in enumerate(jobs) if job.key == key), None))

    def _show_tasks(self, frame: Frame) -> None:
        viewer, tasks = self._viewer, self._viewer.tasks
        if tasks is not self._table.items:
            self._names_nodes = frame.status.mode == "cluster" or len({task.host for task in tasks}) > 1
        self._table.columns = task_columns(self._names_nodes, wide=self.size.width >= _WIDE)
        self._table.sorted_by = viewer.listing.order, viewer.listing.descending
        self._table.show(tasks, viewer.cursor)
        self._subject.repaint()
        self._evidence.repaint()
        if self._chart.display:
            self._chart.show_task(frame, self._view, process=self.size.height >= 30)

    def _redraw(self) -> None:
        self._viewer.relist()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        listing = self._viewer.listing
        if action == "open":
            return self._level == "jobs" and bool(self._viewer.tasks) and not self._filter.editing
        if action == "back":
            return self._level == "details" or bool(listing.words) or listing.job is not None
        if action in ("sort", "reverse", "long"):
            return self._level == "tasks"
        return self._level != "jobs" if action == "view" else True

    def on_table_moved(self, event: Table.Moved) -> None:
        if self._level == "tasks":
            self._viewer.select(event.index)

    def on_table_chosen(self) -> None:
        self.action_open()

    def on_table_heading_clicked(self, event: Table.HeadingClicked) -> None:
        listing = self._viewer.listing
        if self._level == "tasks" and event.name in (*ORDERS, "JOB"):
            self._viewer.relist(order=event.name, reverse=listing.order == event.name and not listing.reverse)

    def reveal_task(self) -> None:
        if self._level == "jobs":
            self._level = "tasks"

    def action_open(self) -> None:
        if self._level == "jobs" and self._viewer.frame:
            self._show_jobs(self._viewer.frame)  # keys can come faster than redraws
            self._level = "tasks"
            self._viewer.open_job(self._job_table.items[self._job_table.cursor].key)
        else:
            self._level = "details"
            self._viewer.select(self._viewer.cursor)

    def action_back(self) -> None:
        if self._level == "details":
            self._level = "tasks"
            self._redraw()
        elif self._viewer.listing.words:
            self._viewer.relist(words="")
        else:
            self.action_jobs()

    def action_jobs(self) -> None:
        self._level = "tasks" if self._level == "jobs" else "jobs"
        self._viewer.relist(job=None)

    def action_view(self) -> None:
        self._view = "heap" if self._view == "generations" else "generations"
        self._redraw()

    def action_long(self) -> None:
        self._long = not self._long
        self._redraw()

    def action_filter(self) -> None:
        self._filter.editing = True
        if self._level == "details":
            self._level = "tasks"
        self._redraw()

    def action_sort(self) -> None:
        order = self._viewer.listing.order
        following = _CYCLE[(_CYCLE.index(order) + 1) % len(_CYCLE)] if order in _CYCLE else _CYCLE[0]
        self._viewer.relist(order=following, reverse=False)

    def action_reverse(self) -> None:
        self._viewer.relist(reverse=not self._viewer.listing.reverse)


def _why_empty(frame: Frame, listing: Listing) -> tuple[str, str]:
    if frame.snapshot.tasks:
        return "Nothing matches", "Press escape to go back to all of them."
    if frame.status.loading is not None:
        return "Reading…", ""
    if frame.at is not None and not frame.status.following:
        return "Nothing runs at this moment", "Press p for the next one, or $ for the latest moment."
    return "Nothing to show", frame.status.empty
