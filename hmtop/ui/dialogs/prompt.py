"""Asks for one line of text."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Input, Static

from hmtop.errors import HmtopError
from hmtop.text import printable
from hmtop.ui.dialogs.dialog import Dialog

MAX_LENGTH = 4096


class Prompt(Dialog[None]):
    """`app.push_screen(Prompt(...))`. It stays open, with the reason, while `then` raises HmtopError."""

    def __init__(self, title: str, text: str, then: Callable[[str], object], value: str = "") -> None:
        super().__init__()
        self._heading, self._text, self._then, self._value = title, text, then, value

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="box", can_focus=False):
            yield Static(printable(self._heading), classes="heading", markup=False)
            yield Static(printable(self._text), markup=False)
            yield Input(printable(self._value), max_length=MAX_LENGTH, compact=True)
            yield Static("enter accepts, escape cancels", id="reply", markup=False)

    def on_mount(self) -> None:
        self.set_focus(self.query_one(Input))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self._then(event.value.strip())
        except HmtopError as error:
            reply = self.query_one("#reply", Static)
            reply.update(printable(str(error)))
            reply.add_class("warning")
        else:
            self.dismiss(None)
