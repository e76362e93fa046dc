"""The line that narrows the list, and says how it is narrowed."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from hmtop.text import printable
from hmtop.ui.canvas_widget import CanvasWidget
from hmtop.ui.rows import Row, spread
from hmtop.ui.viewer import Viewer

MAX_LENGTH = 200


class FilterLine(CanvasWidget, can_focus=True):
    """Hand-made, since Textual's Input and its blinking cursor cost start-up time and CPU."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,down,up", "finish", "keep", priority=True, system=True),
        Binding("escape", "finish(True)", "clear", priority=True, system=True),
        Binding("backspace", "erase", show=False, priority=True),
        Binding("ctrl+u", "erase(True)", show=False, priority=True),
    ]

    editing = False

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer = viewer

    def paint(self, width: int, height: int) -> list[Row]:
        viewer, listing = self._viewer, self._viewer.listing
        row: Row = []
        if listing.job is not None:
            name = viewer.tasks[0].job_name if viewer.tasks else ""
            row += [(" Jobs › ", "dim"), (printable(name or listing.job or "(no job)"), "bold"), (" ", "")]
            row.append((printable(listing.job) + " " if name and name != listing.job else "", "dim"))
        if listing.words or self.editing:
            row += [(" / ", "accent bold"), (listing.words, "bold"), (" ", "reverse" if self.editing else "")]
        if self.editing and not listing.words:
            row.append((" a job, name, node, user, phase, verdict or `flagged`", "dim"))
        total = len(viewer.frame.snapshot.tasks) if viewer.frame else 0
        return [spread(row, [(f" {len(viewer.tasks):,} of {total:,} ", "dim")], width)]

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return character is not None and character.isprintable()

    def on_key(self, event: events.Key) -> None:
        if event.character and event.is_printable:
            event.stop()
            self._type(self._viewer.listing.words + event.character)

    def on_paste(self, event: events.Paste) -> None:
        self._type(self._viewer.listing.words + printable(event.text.strip()))

    def action_erase(self, everything: bool = False) -> None:
        self._type("" if everything else self._viewer.listing.words[:-1])

    def action_finish(self, clear: bool = False) -> None:
        self.editing = False
        self._type("" if clear else self._viewer.listing.words)

    def _type(self, words: str) -> None:
        self._viewer.relist(words=words[:MAX_LENGTH])
