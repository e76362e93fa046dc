"""Asks before something that costs the watched task."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button, Static

from hmtop.text import printable
from hmtop.ui.dialogs.dialog import Dialog


class Confirm(Dialog[None]):
    """`app.push_screen(Confirm(...))`. `then` runs if the user agrees. All text is shown as it is."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "agree", show=False),
        Binding("n,q", "cancel", show=False),
        Binding("left,right", "app.focus_next", show=False),
    ]

    def __init__(
        self, title: str, text: str, verb: str, then: Callable[[], object], warning: str = ""
    ) -> None:
        super().__init__()
        self._heading, self._text, self._verb, self._then, self._warning = title, text, verb, then, warning

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="box", can_focus=False):
            yield Static(printable(self._heading), classes="heading", markup=False)
            yield Static(printable(self._text), markup=False)
            if self._warning:
                yield Static(f"▲ {printable(self._warning)}", classes="warning", markup=False)
            with Horizontal(classes="buttons"):
                yield Button(f"y  {self._verb}", id="agree", compact=True)
                yield Button("n  Cancel", id="cancel", compact=True)

    def on_mount(self) -> None:
        self.query_one("#cancel" if self._warning else "#agree").focus()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "agree":
            self.action_agree()
        else:
            self.action_cancel()

    def action_agree(self) -> None:
        self.dismiss(None)
        self._then()
