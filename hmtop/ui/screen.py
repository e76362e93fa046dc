"""The main screen: the bars, and one tab at a time between them."""

import asyncio
from collections.abc import Callable
from typing import ClassVar

from msgspec.structs import replace
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.geometry import Size
from textual.timer import Timer
from textual.widget import AwaitMount

from hmtop.errors import HmtopError
from hmtop.feeds.feed import Controls, Feed
from hmtop.model.assumptions import Assumptions
from hmtop.text import printable
from hmtop.ui import theme
from hmtop.ui.bars.footer import Footer
from hmtop.ui.bars.notices import Notices
from hmtop.ui.bars.subject import SubjectBar
from hmtop.ui.bars.timeline import TimelineBar
from hmtop.ui.bars.title import TitleBar
from hmtop.ui.bindings import GENERAL_KEYS, NODE_KEYS, TIME_KEYS
from hmtop.ui.chart.draw import canvas_width
from hmtop.ui.frame import Frame
from hmtop.ui.playback import PlaybackControls
from hmtop.ui.requests import toggle_jmx, toggle_recording
from hmtop.ui.tab import Tab
from hmtop.ui.tabs import TABS
from hmtop.ui.tasks.tab import TasksTab
from hmtop.ui.viewer import Viewer

_TIME_ACTIONS = {binding.action.partition("(")[0] for binding in TIME_KEYS}
_SETTLING = 1.0
"""Seconds that the first tab has to itself, before the others are made ready."""
_GRACE = 0.15
"""Seconds. With none, the charts blink at each move. With many, they pass for the new task's."""


class MainScreen(PlaybackControls):
    BINDINGS: ClassVar[list[BindingType]] = [*TIME_KEYS, *NODE_KEYS, *GENERAL_KEYS]
    AUTO_FOCUS = ""

    def __init__(self, feed: Feed, controls: Controls | None, assumptions: Assumptions, play: bool) -> None:
        super().__init__()
        self.viewer = Viewer(feed, controls, assumptions, self)
        self.failure: Exception | None = None
        self._play = play
        self._grace: Timer | None = None
        self._overdue = False
        self._tasks_tab = TasksTab(self.viewer)
        self.tab: Tab = self._tasks_tab
        self._tabs: dict[int, Tab] = {0: self.tab}
        self._mounting: dict[int, AwaitMount] = {}
        self._header, self._footer = TitleBar(self.viewer), Footer()
        self._notices, self._subject = Notices(self.viewer), SubjectBar(self.viewer)
        self._timeline = TimelineBar(self.viewer)

    def compose(self) -> ComposeResult:
        yield from (self._header, self._notices, self._subject, self.tab, self._timeline, self._footer)

    def on_mount(self) -> None:
        self.redraw()
        self.viewer.frame_thread.start()
        self.set_timer(_SETTLING, lambda: self.run_worker(self._prepare_tabs()))

    def on_unmount(self) -> None:
        self.viewer.frame_thread.stop()

    def soon(self, callback: Callable[[], object]) -> None:
        self.call_after_refresh(callback)  # so that a key's own answer is drawn before the frame it asked for

    def complain(self, error: HmtopError) -> None:
        self.notify(printable(str(error)), severity="error", timeout=12, markup=False)

    def abort(self, error: Exception) -> None:
        self.failure = error
        self.app.exit()

    def redraw(self) -> None:
        viewer, frame, (width, height) = self.viewer, self.viewer.frame, self.size
        moved = frame is not None and (viewer.playhead.at is not None or not frame.status.following)
        self._footer.travelling = moved
        self._timeline.set_height(int(moved and height >= 8))
        self._subject.set_height(int(self.tab.PER_TASK))
        self._notices.fit_height(width, height // 8)
        if frame is not None:
            self._show_tab(frame)
            if self._play and frame.status.first is not None and not frame.status.following:
                self._play = False
                self.action_play()
        for bar in (self._header, self._notices, self._subject, self._timeline, self._footer):
            bar.repaint()

    def _show_tab(self, frame: Frame) -> None:
        """While the newly selected task's frame is on its way, the last one stays for an instant."""
        if frame.query.key == self.viewer.query.key:
            if self._grace:
                self._grace.stop()
            self._grace, self._overdue = None, False
            self.tab.show(frame)
        elif self._overdue:
            self.tab.show(replace(frame, summary=None, series=None))
        else:
            self._grace = self._grace or self.set_timer(_GRACE, self._end_grace)
            if not self.tab.PER_TASK:
                self.tab.show(frame)

    def _end_grace(self) -> None:
        self._overdue = True
        self.redraw()

    def on_tab_resized(self) -> None:
        self.viewer.ask(points=2 * canvas_width(self.size.width))
        self.redraw()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self._footer.repaint()

    def on_key(self) -> None:
        self.viewer.chosen = self.viewer.selected is not None

    async def on_tab_go_to(self, event: Tab.GoTo) -> None:
        self._tasks_tab.reveal_task()
        self.viewer.go_to(event.t, event.key)
        await self.action_tab(0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "zoom" and not self.tab.ZOOMS:
            return False
        if action in _TIME_ACTIONS:
            return self.check_time_action(action)
        if action in ("jmx", "record"):
            return self.viewer.controls is not None and (action == "record" or bool(self.viewer.tasks))
        return True

    async def _prepare_tabs(self) -> None:
        """Importing and mounting a tab takes longer than drawing it, so it is done ahead of its key."""
        for index, entry in enumerate(TABS):
            await asyncio.to_thread(entry.load)
            await self._mounted(index)

    async def _mounted(self, index: int) -> Tab:
        if index not in self._tabs:
            self._tabs[index] = TABS[index].load()(self.viewer)
            self._tabs[index].display = False
            self._mounting[index] = self.mount(self._tabs[index], before=self._timeline)
        if index in self._mounting and not self._tabs[index].is_mounted:
            await self._mounting[index]
        return self._tabs[index]

    async def action_tab(self, index: int) -> None:
        tab = await self._mounted(index)
        width, height = self.tab.size
        tab.expected_size = Size(width, height + self.tab.PER_TASK - tab.PER_TASK)
        self.tab.display = False
        self.tab = tab
        self.tab.display = True
        self.tab.take_focus()
        self._header.active = index
        self.viewer.ask(sort_events=self.tab.WANTS_SORT_EVENTS, alerts=self.tab.WANTS_ALERTS)
        self.redraw()

    def action_task(self, steps: int) -> None:
        self.viewer.select(self.viewer.cursor + steps)

    def action_jmx(self) -> None:
        frame, controls, task = self.viewer.frame, self.viewer.controls, self.viewer.selected
        if frame and controls and task:
            toggle_jmx(self.app, self.viewer, controls, task, on=task.jvm not in frame.status.jmx)

    async def action_record(self) -> None:
        if self.viewer.frame and self.viewer.controls:
            await toggle_recording(
                self.app, self.viewer, self.viewer.controls, self.viewer.frame.status.recording
            )

    def action_theme(self) -> None:
        self.app.theme = (theme.LIGHT if self.app.current_theme.dark else theme.DARK).name

    def action_help(self) -> None:
        from hmtop.ui.dialogs.help import Help

        self.app.push_screen(Help(self._header.titles[self._header.active], self.tab))
