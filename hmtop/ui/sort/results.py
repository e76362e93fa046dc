"""All of the tab below its choices."""

from dataclasses import dataclass

from textual import events
from textual.message import Message

from hmtop.text import printable
from hmtop.ui.canvas_widget import CanvasWidget
from hmtop.ui.chart.draw import title_row
from hmtop.ui.rows import Row, wrap
from hmtop.ui.sort.address_map import draw_map
from hmtop.ui.sort.contender import ContenderView
from hmtop.ui.sort.plots import Plots
from hmtop.ui.sort.standings import draw_status, draw_table
from hmtop.vmstream.bench.results import describe

_ROOMY = 28
_SHORTEST_PLOTS = 6


class ResultsPanel(CanvasWidget):
    DEFAULT_CSS = "ResultsPanel { height: 1fr; }"

    @dataclass
    class Picked(Message):
        contender: str

    _contender: ContenderView | None = None
    _first_contender = 0

    def show(self, contender: ContenderView) -> None:
        self._contender = contender
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        if (contender := self._contender) is None:
            return []
        run = contender.run
        above, below = [draw_status(contender, width)], draw_table(run, contender.entry, width)
        if run.end and run.end.cause:
            above += wrap([(f" {printable(run.end.cause)}.", "bad")], width, indent=1)
        if height >= _ROOMY:
            about = printable(f"{describe(run.plan)}, on {run.start.machine}")
            below.insert(0, title_row("Results", about, width))
        room = max(0, height - len(above) - len(below))
        pictures = self._pictures(contender, width, room) if contender.samples else []
        self._first_contender = len(above) + room + len(below) - len(run.entries)
        return above + (pictures + [[]] * room)[:room] + below

    def _pictures(self, contender: ContenderView, width: int, height: int) -> list[Row]:
        address_map = draw_map(contender, width, max(4, height // 4))
        rest = height - len(address_map)
        return (Plots(contender).draw(width, rest) if rest >= _SHORTEST_PLOTS else []) + address_map

    def on_click(self, event: events.Click) -> None:
        names = list(self._contender.run.entries) if self._contender else []
        if 0 <= (index := event.y - self._first_contender) < len(names):
            self.post_message(self.Picked(names[index]))
