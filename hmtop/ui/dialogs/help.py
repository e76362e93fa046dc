"""The keys, and how to read the screen."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from hmtop.ui.bindings import GENERAL_KEYS, NODE_KEYS, TIME_KEYS
from hmtop.ui.chart.axis import MARKS
from hmtop.ui.dialogs.dialog import Dialog
from hmtop.ui.labels import VERDICT_BADGES
from hmtop.ui.page import Page
from hmtop.ui.rows import Piece, Row, fit, fit_row, wrap
from hmtop.ui.tab import Tab

Entry = tuple[Piece, str]
_TERM_WIDTH = 14
_TWO_COLUMNS = 116
_LEGEND: dict[str, list[Entry]] = {
    "Verdicts": [
        (VERDICT_BADGES["ok"], "Live objects are under the predicted line"),
        (VERDICT_BADGES["suspect"], "What is over the line may be garbage"),
        (VERDICT_BADGES["over"], "Live objects are over the line"),
        (VERDICT_BADGES["unknown"], "No prediction, or no usable reading yet"),
        (("!", "bad bold"), "Flagged: it has an alert"),
    ],
    "Columns": [
        (("NEW OLD", "bold"), "In use in each generation, garbage included"),
        (("LIVE", "bold"), "The range that the live objects lie in"),
        (("RESIDENT", "bold"), "What the model says should be live now"),
        (("RSS/LIMIT", "bold"), "The process tree, against its container"),
        (("GC%", "bold"), "Recent time spent collecting"),
        (("RISK", "bold"), "How full the heap or the container is"),
    ],
    "Charts": [
        (("── used", "used"), "In use, garbage included"),
        (("░░ live", "live"), "The range that is judged (whole heap)"),
        (("╌╌ resident", "resident"), "Predicted live objects of the phase"),
        (("·· tolerance", "tolerance"), "Live objects above this are over"),
        (("·· peak", "peak"), "Predicted highest use, garbage included"),
        (("── committed", "committed"), "What the JVM has taken from the system"),
        (("── max", "limit"), "The most that it may take"),
        (("marks", "bold"), ", ".join(f"{glyph} {name}" for glyph, _, name in MARKS.values())),
    ],
}


class HelpPage(Page):
    def __init__(self, keys: dict[str, list[Entry]]) -> None:
        super().__init__(classes="box")
        self._keys = keys

    def lines(self, width: int) -> list[Row]:
        if width < _TWO_COLUMNS:
            return _sections(self._keys | _LEGEND, width)
        half = width // 2 + 4
        left, right = _sections(self._keys, half - 2), _sections(_LEGEND, width - half)
        return [[*fit_row(one or [], half), *(other or [])] for one, other in zip_longest(left, right)]


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,question_mark,enter", "cancel", show=False)]

    def __init__(self, title: str, tab: Tab) -> None:
        super().__init__()
        self._tab_title, self._tab = title, tab

    def compose(self) -> ComposeResult:
        own = [binding for node in self._tab.walk_children(with_self=True) for binding in node.BINDINGS]
        page = HelpPage(
            {
                self._tab_title: self._entries(own),
                "Time": self._entries(binding for binding in TIME_KEYS if binding.tooltip),
                "Everywhere": self._entries(NODE_KEYS + GENERAL_KEYS),
            }
        )
        page.border_title, page.border_subtitle = "Help", "↑↓ scroll · esc close"
        yield page

    def _entries(self, bindings: Iterable[BindingType]) -> list[Entry]:
        described: dict[str, Binding] = {}
        for binding in Binding.make_bindings(bindings):
            if binding.description and not binding.system:
                described.setdefault(binding.tooltip or binding.description, binding)
        return [
            ((self.app.get_key_display(binding), "accent bold"), text) for text, binding in described.items()
        ]


def _sections(sections: dict[str, list[Entry]], width: int) -> list[Row]:
    lines: list[Row] = []
    for title, entries in sections.items():
        if entries:
            lines += [[], [(title, "bold underline")]]
        for (term, ink), text in entries:
            lines += wrap([(fit(term, _TERM_WIDTH), ink), (text, "")], width, _TERM_WIDTH)
    return lines[1:]
