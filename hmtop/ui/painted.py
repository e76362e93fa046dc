"""The base class of widgets that draw their own lines."""

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from hmtop.ui.rows import Row, runs
from hmtop.ui.theme import ink_style


class Painted(Widget):
    """Implement `paint`, and call `repaint` when its inputs change.

    Only the lines that differ go to the terminal and no layout runs, which keeps the screen cheap.
    """

    ALLOW_SELECT = False

    _rows: list[Row] = []
    _painted_size = (0, 0)
    _height: int | None = None
    _base, _dark = Style(), True

    def paint(self, width: int, height: int) -> list[Row]:
        """The lines from the top. Missing ones are blank, and long ones are cut."""
        raise NotImplementedError

    def repaint(self) -> None:
        before = self._rows
        self._paint()
        width, height = self._painted_size
        changed = [y for y in range(height) if before[y : y + 1] != self._rows[y : y + 1]]
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def set_height(self, lines: int) -> None:
        """0 hides it. Layout runs only when this changes something."""
        if lines != self._height:
            self._height = self.styles.height = lines
            self.display = lines > 0

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._painted_size != self.size:
            self._paint()
        self._base, self._dark = self.rich_style, self.app.current_theme.dark
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        row = runs(self._rows[y]) if y < len(self._rows) else []
        strip = Strip([Segment(text, ink_style(inks, self._dark, self._base)) for text, inks in row if text])
        return strip.adjust_cell_length(self._painted_size[0], self._base)

    def _paint(self) -> None:
        self._painted_size = width, height = self.size
        self._rows = self.paint(width, height) if width and height else []
