"""A message in the middle of a tab that has nothing to list."""

from hmtop.text import printable
from hmtop.ui.canvas_widget import CanvasWidget
from hmtop.ui.rows import Row, wrap

_MEASURE = 72


class EmptyNotice(CanvasWidget):
    DEFAULT_CSS = "EmptyNotice { height: 1fr; }"

    _heading = ""
    _text = ""

    def show(self, heading: str, text: str) -> None:
        self._heading, self._text = heading, text
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        measure = max(1, min(_MEASURE, width - 2))
        lines: list[Row] = [[(self._heading, "bold")], []]
        for paragraph in self._text.split("\n"):
            lines += wrap([(printable(paragraph), "dim")], measure)
        margin = (" " * ((width - measure) // 2), "")
        return [[] for _ in range((height - len(lines)) // 3)] + [[margin, *line] for line in lines]
