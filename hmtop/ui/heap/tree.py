"""The holders, as a tree that opens."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType

from hmtop.analyzer.holders import wording
from hmtop.analyzer.holders.wording import TreeLine
from hmtop.events.holders import HolderSurvey
from hmtop.model.culprit import culprit, short
from hmtop.text import duration, printable
from hmtop.ui.page import Page
from hmtop.ui.rows import Row, fit_row, inked, wrap

_BAR, _NARROW_BAR, _WIDE = 20, 8, 110
Position = tuple[int, ...]


class _Shown(NamedTuple):
    position: Position
    node: TreeLine


class HolderTree(Page):
    DEFAULT_CSS = "HolderTree { padding-left: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "move(-10)", show=False),
        Binding("pagedown", "move(10)", show=False),
        Binding("home", "move(-10000)", show=False),
        Binding("end", "move(10000)", show=False),
        Binding("enter", "fold", "open", tooltip="Open or close a holder. So does a click"),
    ]

    now = 0.0
    busy = ""

    def __init__(self) -> None:
        super().__init__()
        self._survey: HolderSurvey | None = None
        self._roots: tuple[TreeLine, ...] = ()
        self._open: set[Position] = set()
        self._cursor = self._heading_height = 0
        self._culprit: int | None = None

    def set_survey(self, survey: HolderSurvey | None) -> None:
        if survey == self._survey:
            return
        self._survey, self._roots = survey, wording.tree_lines(survey) if survey else ()
        named = culprit(survey) if survey else None
        self._culprit = survey.holders.index(named) if survey and named else None
        self._cursor, self._top = self._culprit or 0, 0
        self._open = {(self._cursor,)}

    def lines(self, width: int) -> list[Row]:
        if self._survey is None:
            return []
        heading = self._heading(self._survey, width)
        self._heading_height = len(heading)
        rows = [fit_row(self._row(shown, width), width) for shown in self._shown()]
        return [
            *heading,
            *(inked(row, "selected") if y == self._cursor else row for y, row in enumerate(rows)),
        ]

    def action_move(self, lines: int) -> None:
        self._cursor = max(min(self._cursor + lines, len(self._shown()) - 1), 0)
        y = self._heading_height + self._cursor
        self._top = min(max(self._top, y + 1 - self.size.height), y) if self._cursor else 0
        self.repaint()

    def action_fold(self) -> None:
        self._open ^= {shown.position for shown in self._shown()[self._cursor : self._cursor + 1]}
        self.repaint()

    def on_click(self, event: events.Click) -> None:
        if 0 <= (clicked := self._top + event.y - self._heading_height) < len(self._shown()):
            self._cursor = clicked
            self.action_fold()

    def _shown(self) -> list[_Shown]:
        def walk(nodes: tuple[TreeLine, ...], above: Position) -> Iterator[_Shown]:
            for index, node in enumerate(nodes):
                yield _Shown(position := (*above, index), node)
                if position in self._open:
                    yield from walk(node.children, position)

        return list(walk(self._roots, ()))

    def _heading(self, survey: HolderSurvey, width: int) -> list[Row]:
        named, sentence = culprit(survey), printable(wording.conclusion(survey))
        before, name, after = (
            sentence.partition(printable(short(named.field))) if named else (sentence, "", "")
        )
        method: Row = [(f"{duration(max(self.now - survey.t, 0))} ago: {wording.method(survey)}", "dim")]
        amount = "SIZE" if survey.samples is None else "SAMPLES"
        columns: Row = [(f"{amount:>7}{'SHARE':>6}  {'':{_bar_width(width) + 4}}HELD BY", "dim")]
        return [
            [],
            *wrap([(before, ""), (name, "accent bold"), (after, "")], width),
            *wrap([(self.busy, "accent bold")] if self.busy else method, width),
            [],
            *([columns] if self._roots else []),
        ]

    def _row(self, shown: _Shown, width: int) -> Row:
        position, node = shown
        ink = "accent" if position[0] == self._culprit else "used"
        bar = _bar_width(width)
        filled = round(bar * (node.share or 0))
        marker = " " if not node.children else "▾" if position in self._open else "▸"
        is_holder = len(position) == 1
        return [
            (f"{node.amount:>7}", "bold" if is_holder else ""),
            (f"{'' if node.share is None else f'{node.share:.0%}':>6}  ", ""),
            ("━" * filled, ink),
            ((" " if node.share is None else "─") * (bar - filled) + "  " * len(position), "faint"),
            (f"{marker} ", "dim"),
            (printable(node.name), f"{'accent ' * (position == (self._culprit,))}bold" if is_holder else ""),
            (f"  {printable(node.detail)}", "dim"),
        ]


def _bar_width(width: int) -> int:
    return _BAR if width >= _WIDE else _NARROW_BAR
