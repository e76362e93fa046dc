"""Drives the real app without a terminal: `async with screen(feed) as shown: await shown.press("v")`."""

import asyncio
import contextlib
import threading
import time

from textual.events import Key
from textual.keys import _character_to_key

from hmtop.model.assumptions import Assumptions
from hmtop.ui.app import HmtopApp
from tests.ui.picture import save_png

DEADLINE = 60
SCROLL_BAR = "┃│"


class Shown:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.viewer = pilot.app.main.viewer

    @property
    def lines(self):
        return [strip.text.rstrip() for strip in self._strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def words(self):
        """The text with single spaces, for sentences that wrap. Only the dialog's, if one is open."""
        lines = self.lines
        for box in self.app.screen.query(".box"):
            inside = box.content_region
            lines = [line[inside.x : inside.right] for line in lines[inside.y : inside.bottom]]
        return " ".join(word for line in lines for word in line.rstrip(SCROLL_BAR).split())

    def line(self, text):
        return next(line for line in self.lines if text in line)

    def picture(self, path, zoom=1):
        save_png([list(strip) for strip in self._strips()], path, self.app.current_theme.dark, zoom)

    async def press(self, *keys):
        """Presses keys, and waits after each until the screen shows its effect."""
        for key in keys:
            character = " " if key == "space" else key if len(key) == 1 else None
            self.app.post_message(Key(_character_to_key(key) if len(key) == 1 else key, character))
            await self.settle()

    async def type(self, text):
        await self.press(*text)

    async def click(self, text, times=1):
        """Clicks the first place where the screen shows `text`."""
        line = self.line(text)
        await self.pilot.click(offset=(line.index(text), self.lines.index(line)), times=times)
        await self.settle()

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.settle()

    async def settle(self):
        for _ in range(2):  # a frame may change the layout, which asks for another frame
            await self.pilot.pause(0)
            await self.until(lambda: self.viewer.settled or self.viewer.playhead.playing or self.app._exit)
        await self.pilot.pause(0)

    async def until(self, condition, timeout=DEADLINE):
        """`condition` is a function, or text that must come to show."""
        deadline = time.monotonic() + timeout
        while not (condition in self.words if isinstance(condition, str) else condition()):
            assert self.app.main.failure is None, repr(self.app.main.failure)
            assert time.monotonic() < deadline, f"timed out on this screen:\n{self.text}"
            await asyncio.sleep(timeout / 10_000)

    async def finish_actions(self, timeout=DEADLINE):
        """Waits for what `Session.perform` runs."""
        await self.until(
            lambda: all(thread.name != "hmtop-action" for thread in threading.enumerate()), timeout
        )
        await self.settle()

    def _strips(self):
        with self.app._context():
            return self.app.screen._compositor.render_strips()


@contextlib.asynccontextmanager
async def screen(feed, controls=None, size=(80, 24), assumptions=None, play=False):
    app = HmtopApp(feed, controls, assumptions or Assumptions(), play)
    async with app.run_test(size=size, notifications=True) as pilot:
        shown = Shown(pilot)
        await shown.settle()
        yield shown
