"""The base class of the lines around a tab."""

from textual import events

from hmtop.ui.canvas_widget import CanvasWidget
from hmtop.ui.viewer import Viewer


class KeyBar(CanvasWidget):
    def __init__(self) -> None:
        super().__init__()
        self.targets: list[tuple[int, int, str]] = []
        """From, to and the key that a click between them stands for. `paint` sets them."""

    def on_click(self, event: events.Click) -> None:
        for start, end, key in self.targets:
            if start <= event.x < end:
                self.app.simulate_key(key)


class Bar(KeyBar):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self.viewer = viewer
