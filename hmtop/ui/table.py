"""A table that formats only the rows in sight, so that 5,000 cost as much as five."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from hmtop.ui.canvas_widget import CanvasWidget
from hmtop.ui.page import with_scrollbar
from hmtop.ui.rows import Piece, Row, fit, inked, row_width

T = TypeVar("T")
_GUTTER = 2
_WIDEST = 200
_ROOMY = 100


@dataclass(frozen=True)
class Column(Generic[T]):
    """It is as wide as the widest cell seen so far, so that nothing shifts as figures change.

    Unless it always stays, it is left out until it has held more than blanks and `-`.
    """

    name: str
    cell: Callable[[T], Piece]
    right: bool = False
    need: int = 0
    """In a narrow table, the columns with the highest `need` go first. 0 always stays."""
    squeeze: int | None = None
    """Its text may be cut to this width before other columns go."""


class Table(CanvasWidget, Generic[T], can_focus=True):
    DEFAULT_CSS = "Table { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", "select", False, "↑↓", tooltip="Select a row (or PgUp, PgDn, Home, End)"),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
        Binding("home", "turn(-1000000)", show=False),
        Binding("end", "turn(1000000)", show=False),
        Binding("enter", "choose", show=False),
    ]

    @dataclass
    class Moved(Message):
        """The user moved the cursor."""

        index: int

    @dataclass
    class Chosen(Message):
        """Enter, or a double click."""

        index: int

    @dataclass
    class HeadingClicked(Message):
        name: str

    def __init__(self, columns: Sequence[Column[T]], id: str | None = None) -> None:
        super().__init__(id=id)
        self.columns = columns
        self.items: Sequence[T] = ()
        self.cursor = 0
        self.sorted_by: tuple[str, bool] | None = None
        """A column's name, and whether it runs downwards."""
        self._top = 0
        self._widest: dict[str, int] = {}
        self._edges: list[tuple[int, str]] = []

    def show(self, items: Sequence[T], cursor: int | None = None) -> None:
        self.items = items
        self.cursor = max(0, min(self.cursor if cursor is None else cursor, len(items) - 1))
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        room = max(1, height - 1)
        self._top = max(0, min(self._top, self.cursor, len(self.items) - room), self.cursor - room + 1)
        items = self.items[self._top : self._top + room]
        cells = {column.name: [column.cell(item) for item in items] for column in self.columns}
        widths, gap = self._arrange(cells, width - _GUTTER - 1)
        rows = []
        for y in range(len(items)):
            here = self._top + y == self.cursor
            row: Row = [("▸ " if here else "  ", "accent")]
            for column, wide in widths:
                text, ink = cells[column.name][y]
                row.append((fit(text, wide, column.right) + " " * gap, ink))
            rows.append(inked(_fill(row, width - 1), "selected") if here else _fill(row, width - 1))
        body = with_scrollbar(rows, self._top, len(self.items), width)
        return [self._heading(widths, gap), *body] if height > 1 else body

    def _arrange(self, cells: dict[str, list[Piece]], room: int) -> tuple[list[tuple[Column[T], int]], int]:
        """The columns that fit, each with its width, and the gap between them."""
        for name, pieces in cells.items():
            widest = max((cell_len(text) for text, _ in pieces if text != "-"), default=0)
            self._widest[name] = min(_WIDEST, max(self._widest.get(name, 0), widest))
        filled = [column for column in self.columns if self._widest[column.name] or not column.need]
        full = {column.name: max(self._widest[column.name], len(column.name)) for column in filled}
        widths = {column.name: min(full[column.name], column.squeeze or _WIDEST) for column in filled}
        gap = 2 if room >= min(_ROOMY, sum(full.values()) + 2 * len(full)) else 1
        for column in sorted(filled, key=lambda column: -column.need):
            if column.need and sum(widths.values()) + gap * (len(widths) - 1) > room:
                del widths[column.name]
        spare = room - sum(widths.values()) - gap * (len(widths) - 1)
        for name in widths:
            extra = max(0, min(spare, full[name] - widths[name]))
            widths[name] += extra
            spare -= extra
        return [(column, widths[column.name]) for column in filled if column.name in widths], gap

    def _heading(self, widths: list[tuple[Column[T], int]], gap: int) -> Row:
        row: Row = [(" " * _GUTTER, "")]
        self._edges = []
        edge = _GUTTER
        for column, wide in widths:
            text, ink = fit(column.name, wide, column.right) + " " * gap, "dim"
            if self.sorted_by and self.sorted_by[0] == column.name:
                arrow = "↓" if self.sorted_by[1] else "↑"
                text, ink = (text.rstrip() + arrow).ljust(wide + gap), "accent bold"
            row.append((text, ink))
            edge += wide + gap
            self._edges.append((edge, column.name))
        return row

    def action_move(self, rows: int) -> None:
        if self.items:
            self.show(self.items, max(0, self.cursor + rows))
            self.post_message(self.Moved(self.cursor))

    def action_turn(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 1))

    def action_choose(self) -> None:
        if self.items:
            self.post_message(self.Chosen(self.cursor))

    def on_click(self, event: events.Click) -> None:
        if event.y == 0:
            if name := next((name for edge, name in self._edges if event.x < edge), None):
                self.post_message(self.HeadingClicked(name))
        elif (index := self._top + event.y - 1) < len(self.items):
            self.action_move(index - self.cursor)
            if event.chain == 2:
                self.action_choose()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_move(-1)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_move(1)


def _fill(row: Row, width: int) -> Row:
    """Cut in the last cell with no ellipsis, for which a terminal that narrow has no room."""
    text, ink = row[-1]
    return [*row[:-1], (set_cell_size(text, max(0, width - row_width(row[:-1]))), ink)]
