"""The selected task's inputs and prediction, over the chart whose lines they draw."""

import re
from typing import ClassVar

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from hmtop.engines import registry
from hmtop.errors import HmtopError
from hmtop.model.inputs import TaskInputs
from hmtop.model.prediction import Input
from hmtop.text import printable
from hmtop.ui.chart.task import TaskChart, View
from hmtop.ui.dialogs.prompt import Prompt
from hmtop.ui.empty import EmptyNotice
from hmtop.ui.frame import Frame
from hmtop.ui.model.breakdown import Breakdown
from hmtop.ui.model.what_if import EditableSettings
from hmtop.ui.rows import Piece
from hmtop.ui.tab import Session, Tab
from hmtop.ui.table import Column, Table

_LEAST_CHART = 7
_NO_EFFECT = "Only the predicted lines change. The job and its verdict stay as they are."


class ModelTab(Tab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "edit", "what if", priority=True, tooltip="Try another value for this input"),
        Binding("e", "add", "any key", tooltip="Try any setting, as KEY=VALUE"),
        Binding("x", "reset", "reset", tooltip="Go back to the job's own settings"),
        Binding("v", "view", "view", tooltip="Chart the whole heap or its generations"),
        Binding("b", "scroll_breakdown", "breakdown", tooltip="Give the arrows to the breakdown, or back"),
    ]
    PER_TASK = ZOOMS = True
    DEFAULT_CSS = """
    ModelTab Table { width: 4fr; max-width: 84; }
    ModelTab Breakdown { width: 3fr; padding-left: 1; }
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._inputs = Table[Input](
            [
                Column("INPUT", self._name_cell, squeeze=14),
                Column("VALUE", _value_cell, squeeze=8),
                Column("FROM", self._origin_cell),
            ]
        )
        self._breakdown, self._chart, self._empty = Breakdown(), TaskChart(), EmptyNotice()
        self._top = Horizontal(self._inputs, self._breakdown)
        self._view: View = "heap"
        self._task_inputs: TaskInputs | None = None
        self._settings = EditableSettings(registry.GENERIC, {})

    def compose(self) -> ComposeResult:
        yield from (self._top, self._chart, self._empty)

    def show(self, frame: Frame) -> None:
        summary, height = frame.summary, self.size.height
        task = self._task_inputs = summary.inputs if summary and summary.prediction else None
        chart = height // 2 if task and height >= 2 * _LEAST_CHART else 0
        self._top.display = task is not None
        self._chart.set_height(chart)
        self._empty.set_height(0 if task else height)
        if summary is None or summary.prediction is None or task is None:
            self._empty.show("No prediction", _why_none(frame))
            return
        prediction, changed, breakdown = summary.prediction, self.session.what_if, self._breakdown
        engine = breakdown.engine = registry.named(summary.view.engine)
        self._settings = EditableSettings(engine, engine.knobs(task))
        breakdown.unchanged, breakdown.findings = prediction if changed else None, ()
        if changed:
            assumptions = self.session.assumptions
            assumptions = replace(assumptions, properties=assumptions.properties | changed)
            prediction = engine.predict(task, assumptions)
            found = engine.risks(task, assumptions)
            breakdown.findings = tuple(finding for finding in found if finding.severity != "info")
        breakdown.prediction, breakdown.phase = (
            prediction,
            None if summary.view.ending else summary.view.phase,
        )
        breakdown.repaint()
        self._list(prediction.inputs)
        self._chart.show_task(frame, self._view)
        if not (self._inputs.has_focus or breakdown.has_focus):
            self.take_focus()

    def _list(self, inputs: tuple[Input, ...]) -> None:
        """The cursor stays on its input as rows come and go."""
        table = self._inputs
        held = table.items[table.cursor].name if table.items else None
        rows = sorted(inputs, key=lambda one: self._settings.rank(one.name))
        table.show(rows, next((index for index, one in enumerate(rows) if one.name == held), None))

    def _name_cell(self, one: Input) -> Piece:
        name = self._settings.engine.short_name(one.name, self.size.width < 120)
        return name, "" if self._settings.editable(one.name) else "dim"

    def _origin_cell(self, one: Input) -> Piece:
        if self._settings.key_of(one.name) in self.session.what_if:
            return "what-if", "accent bold"
        return one.origin, "warn" if one.origin == "assumed" else "dim"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self.session.what_if) if action == "reset" else True

    def on_table_chosen(self) -> None:
        self.action_edit()

    def action_edit(self) -> None:
        if not (self._task_inputs and self._inputs.items):
            return
        one = self._inputs.items[self._inputs.cursor]
        if not self._settings.editable(one.name):
            self.notify(f"{one.name} is no setting. Press e to try any that is.", markup=False)
            return
        self.app.push_screen(
            Prompt(f"What if {one.name} were", _NO_EFFECT, lambda text: self._try(one.name, text), one.value)
        )

    def action_add(self) -> None:
        def then(text: str) -> None:
            name, equals, value = text.removeprefix("-D").partition("=")
            if not equals:
                raise HmtopError(
                    text[:40] or "nothing typed",
                    "not KEY=VALUE",
                    f"Write it like {self._settings.example}=VALUE",
                )
            self._try(name.strip(), value.strip())

        if self._task_inputs:
            self.app.push_screen(Prompt("What if: KEY=VALUE", _NO_EFFECT, then))

    def _try(self, name: str, text: str) -> None:
        if self._task_inputs:
            self.session.set_what_if(
                self.session.what_if | self._settings.setting(name, text, self._task_inputs)
            )
            self.refresh_bindings()

    def action_reset(self) -> None:
        self.session.set_what_if({})
        self.refresh_bindings()

    def action_view(self) -> None:
        self._view = "generations" if self._view == "heap" else "heap"
        self.session.request_frame()

    def action_scroll_breakdown(self) -> None:
        (self._inputs if self._breakdown.has_focus else self._breakdown).focus(scroll_visible=False)


def _value_cell(one: Input) -> Piece:
    value = re.split(r"[.$]", one.value)[-1] if one.name.endswith(".class") else one.value
    return "unset" if value == "-1" else printable(value), ""


def _why_none(frame: Frame) -> str:
    if frame.summary is None:
        return "Select a row on the first tab."
    if frame.status.mode == "cluster":
        return "Prometheus has the predicted figures but not their inputs. Run hmtop on the JVM's node."
    return "No model describes what this JVM is known to run."
