"""Painted text that scrolls when it is longer than its space."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from hmtop.ui.canvas_widget import CanvasWidget
from hmtop.ui.rows import Row, fit_row


class Page(CanvasWidget, can_focus=True):
    """Implement `lines`, and call `repaint` when its inputs change."""

    DEFAULT_CSS = "Page { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "slide(-1)", show=False),
        Binding("down", "slide(1)", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
        Binding("home", "turn(-10000)", show=False),
        Binding("end", "turn(10000)", show=False),
    ]

    _top = 0

    def lines(self, width: int) -> list[Row]:
        raise NotImplementedError

    def paint(self, width: int, height: int) -> list[Row]:
        lines = self.lines(width - 1)
        self._top = max(0, min(self._top, len(lines) - height))
        return with_scrollbar(lines[self._top : self._top + height], self._top, len(lines), width)

    def action_slide(self, lines: int) -> None:
        self._top += lines
        self.repaint()

    def action_turn(self, pages: int) -> None:
        self.action_slide(pages * max(1, self.size.height - 1))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_slide(-2)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_slide(2)


def with_scrollbar(shown: list[Row], top: int, total: int, width: int) -> list[Row]:
    """Puts a bar in the last column, if `shown` is only a part of `total` lines."""
    height = len(shown)
    if total <= height:
        return shown
    length = max(1, height * height // total)
    start = round(top * (height - length) / (total - height))
    return [
        [*fit_row(row, width - 1), ("┃", "accent") if start <= y < start + length else ("│", "faint")]
        for y, row in enumerate(shown)
    ]
