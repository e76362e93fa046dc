"""The base class of widgets that draw their own lines."""

from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from hmtop.ui.rows import Piece, Row, runs
from hmtop.ui.theme import ink_style


@lru_cache(maxsize=256)
def _strip(row: tuple[Piece, ...], width: int, dark: bool, base: Style) -> Strip:
    """The cache holds a few screens, since many lines are blank or come back with their tab."""
    strip = Strip([Segment(text, ink_style(inks, dark, base)) for text, inks in runs(row) if text])
    return strip.adjust_cell_length(width, base)


class CanvasWidget(Widget):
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
        if self.styles.gutter.width:
            return super().render_lines(crop)
        # With no border to add, Textual would only copy each strip, and lose what the strip has cached.
        strips = [self.render_line(y) for y in crop.line_range]
        _, background = self.background_colors
        for line_filter in self.get_line_filters():
            strips = [strip.apply_filter(line_filter, background) for strip in strips]
        return [strip.crop(*crop.column_span) for strip in strips]

    def render_line(self, y: int) -> Strip:
        row = tuple(self._rows[y]) if y < len(self._rows) else ()
        return _strip(row, self._painted_size[0], self._dark, self._base)

    def watch_has_focus(self, _has_focus: bool) -> None:
        """No style depends on the focus, so there is nothing to match again or to repaint."""

    def _paint(self) -> None:
        self._painted_size = width, height = self.size
        self._rows = self.paint(width, height) if width and height else []
