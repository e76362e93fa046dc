"""The base class of a tab."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol, TypeVar

from textual.binding import BindingType
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget

from hmtop.errors import HmtopError
from hmtop.feeds.feed import Controls
from hmtop.model.assumptions import Assumptions
from hmtop.ui.frame import Frame

T = TypeVar("T")


class Session(Protocol):
    """What a tab may ask of the screen."""

    controls: Controls | None
    """None in a replay and in the cluster view."""
    assumptions: Assumptions

    @property
    def what_if(self) -> dict[str, str]:
        """Changed Hadoop settings. The predicted lines of `Frame.series` follow them."""

    def set_what_if(self, settings: dict[str, str]) -> None: ...

    def request_frame(self) -> None:
        """Asks for a frame now rather than at the next sample."""

    def perform(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[HmtopError], object] | None = None,
    ) -> None:
        """Runs blocking `work` on a thread, then `done` or `failed` on the screen's, then asks for a frame.

        An HmtopError is shown to the user in either case.
        """


class Tab(Widget, can_focus=True):
    """Created soon after the start, and kept. It has the focus while it shows, so its BINDINGS are in force.

    The footer lists the bindings with `show=True`. Help lists all that have a description, and prefers a
    binding's `tooltip` to it.
    """

    BINDINGS: ClassVar[list[BindingType]] = []
    PER_TASK: ClassVar[bool] = False
    """It is about the selected task, so the screen names that task on a line above it."""
    ZOOMS: ClassVar[bool] = False
    """It charts the selected task over time."""
    WANTS_SORT_EVENTS: ClassVar[bool] = False
    WANTS_ALERTS: ClassVar[bool] = False

    DEFAULT_CSS = "Tab { height: 1fr; }"

    @dataclass
    class GoTo(Message):
        """Post it to have the Tasks tab show a task at a moment."""

        t: float
        key: str

    class Resized(Message):
        pass

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.expected_size = Size()
        """What the next layout will give it. With it, a tab is arranged only once as it comes on show."""

    @property
    def size(self) -> Size:
        return super().size or self.expected_size

    def show(self, frame: Frame) -> None:
        """Called with each frame and after a resize, while the tab is showing."""
        raise NotImplementedError

    def on_resize(self) -> None:
        if self.size != self.expected_size:
            self.expected_size = self.size
            self.post_message(self.Resized())

    def watch_has_focus(self, _has_focus: bool) -> None:
        """No style depends on the focus, so there is nothing to match again or to repaint."""

    def take_focus(self) -> None:
        """Gives the keys to the first table or page on show, so that the arrows work at once."""
        shown = (widget for widget in self.query("Table, Page") if widget.display and widget.can_focus)
        self.screen.set_focus(next(shown, self), scroll_visible=False)
