"""Every alert, the latest first. Choosing one goes to its task and moment."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from hmtop.text import elapsed, printable
from hmtop.ui.canvas_widget import CanvasWidget
from hmtop.ui.empty import EmptyNotice
from hmtop.ui.frame import Frame, TaskAlert
from hmtop.ui.labels import date_and_time, time_of_day
from hmtop.ui.rows import Row, abridge, inked, spread
from hmtop.ui.tab import Session, Tab
from hmtop.ui.table import Column, Table
from hmtop.ui.tasks.evidence import INDENT, labelled


def _columns(nodes: bool) -> list[Column[TaskAlert]]:
    node: Column[TaskAlert] = Column("NODE", lambda one: (printable(one.task.host), ""), need=3, squeeze=10)
    return [
        Column("TIME", lambda one: (time_of_day(one.alert.t), "dim"), need=1),
        Column("AFTER", lambda one: (elapsed(one.alert.at), "dim"), right=True, need=5),
        Column("NAME", lambda one: (printable(one.task.name), ""), squeeze=16),
        Column("JOB", lambda one: (printable(one.task.job_name), ""), need=2, squeeze=16),
        *([node] if nodes else []),
        Column("ALERT", lambda one: (one.alert.code, "bad")),
        Column("MESSAGE", lambda one: (printable(one.alert.message), ""), need=4, squeeze=12),
    ]


class AlertDetails(CanvasWidget):
    raised: TaskAlert | None = None

    def paint(self, width: int, height: int) -> list[Row]:
        if self.raised is None:
            return []
        alert, task = self.raised.alert, self.raised.task
        title = [
            (f" {printable(task.full_name)}", "bold"),
            (f"  {date_and_time(alert.t)}  {printable(task.host)}", "dim"),
        ]
        paragraphs = [labelled("alert", "bad", alert.message)]
        if task.diagnosis:
            paragraphs.append(labelled("cause", "accent", task.diagnosis.summary))
            if task.diagnosis.next_step:
                paragraphs.append(labelled("next", "accent", task.diagnosis.next_step))
        return [inked(spread(title, [], width), "bar"), *abridge(paragraphs, width - 1, height - 1, INDENT)]


class AlertsTab(Tab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "go", "go there", priority=True, tooltip="Go to the moment of the alert"),
    ]
    WANTS_ALERTS = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._table = Table[TaskAlert]([])
        self._details = AlertDetails()
        self._empty = EmptyNotice()

    def compose(self) -> ComposeResult:
        yield from (self._table, self._details, self._empty)

    def show(self, frame: Frame) -> None:
        if not frame.query.alerts:  # a frame from before this tab was opened
            return
        alerts, table, height = frame.alerts, self._table, self.size.height
        details = min(9, height // 2) if alerts and height >= 8 else 0
        table.set_height(height - details if alerts else 0)
        self._details.set_height(details)
        self._empty.set_height(0 if alerts else height)
        self._empty.show("No alerts", "Whatever has an alert is flagged. Nothing has had one.")
        table.columns = _columns(nodes=len({one.task.host for one in alerts}) > 1)
        held = _identity(table.items[table.cursor]) if table.items else None
        table.show(alerts, next((index for index, one in enumerate(alerts) if _identity(one) == held), None))
        self.on_table_moved()
        self.take_focus()

    def on_table_moved(self) -> None:
        self._details.raised = self._table.items[self._table.cursor] if self._table.items else None
        self._details.repaint()

    def on_table_chosen(self) -> None:
        self.action_go()

    def action_go(self) -> None:
        if self._table.items:
            raised = self._table.items[self._table.cursor]
            self.post_message(self.GoTo(raised.alert.t, raised.task.key))


def _identity(raised: TaskAlert) -> tuple[str, str, float]:
    return raised.task.key, raised.alert.code, raised.alert.t
