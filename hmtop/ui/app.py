"""The application, and the one function that runs it."""

import asyncio
import gc
import os
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from hmtop.feeds.feed import Controls, Feed
from hmtop.model.assumptions import Assumptions
from hmtop.ui import theme
from hmtop.ui.screen import MainScreen
from hmtop.ui.terminal import require_terminal, run_until_signal

_DEFAULTS = Assumptions()
_CRASHED = 70
"""EX_SOFTWARE. Textual's own 1 would read as "flagged"."""


class ThemedApp(App[None]):
    TITLE = "hmtop"
    CSS_PATH = Path(__file__).with_name("app.tcss")
    ENABLE_COMMAND_PALETTE = False
    # The terminal is raw, so Ctrl-C and Ctrl-Z arrive as keys.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", show=False, priority=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True),
    ]

    def __init__(self) -> None:
        # Given NO_COLOR, Textual paints in greys unless it is left to the terminal's own colours.
        super().__init__(ansi_color=bool(os.environ.get("NO_COLOR")))
        self.register_theme(theme.DARK)
        self.register_theme(theme.LIGHT)
        self.theme = theme.preferred(os.environ).name

    def get_key_display(self, binding: Binding) -> str:
        """Few fonts have Textual's sign for this key."""
        return "enter" if binding.key == "enter" else super().get_key_display(binding)

    def on_resize(self) -> None:
        # After a quick shrink and regrowth Textual sees no change, but the terminal has cut what it showed.
        self.screen.refresh()


class HmtopApp(ThemedApp):
    def __init__(
        self,
        feed: Feed,
        controls: Controls | None = None,
        assumptions: Assumptions = _DEFAULTS,
        play: bool = False,
    ) -> None:
        super().__init__()
        self.main = MainScreen(feed, controls, assumptions, play)

    def get_default_screen(self) -> MainScreen:
        return self.main


def run_app(
    feed: Feed, controls: Controls | None = None, assumptions: Assumptions = _DEFAULTS, play: bool = False
) -> None:
    """Until the user quits. A recording opens at its end, or with `play` runs from its start."""
    require_terminal()
    app = HmtopApp(feed, controls, assumptions, play)
    run(app, lambda: app.main.failure)


def run(app: ThemedApp, failure: Callable[[], BaseException | None] = lambda: None) -> None:
    """SIGTERM, SIGHUP and SIGINT raise SystemExit, once the terminal is restored."""
    gc.freeze()  # or each full collection walks Textual's modules, and holds up a key for 20 ms
    received = asyncio.run(run_until_signal(app))
    if received:
        raise SystemExit(128 + received)
    if error := failure():
        raise error
    if app.return_code:
        raise SystemExit(_CRASHED)
