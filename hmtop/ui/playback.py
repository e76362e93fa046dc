"""Moving through time: play, pause, step, seek and jump."""

from typing import Literal

from textual.screen import Screen
from textual.timer import Timer

from hmtop.ui.chart.task import axis_origin
from hmtop.ui.viewer import Viewer

_TICK = 0.1
_SEEK_SHARE = 1 / 20
_SAME_MOMENT = 1e-3


class PlaybackControls(Screen[None]):
    """The part of the main screen that answers TIME_KEYS. No action runs before the first frame."""

    viewer: Viewer
    _ticker: Timer | None = None

    def check_time_action(self, action: str) -> bool:
        frame, playhead = self.viewer.frame, self.viewer.playhead
        if frame is None:
            return False
        following = frame.status.following
        moving = playhead.at is None if following else playhead.playing
        return {
            "pause": moving,
            "resume": following and not moving,
            "play": not following and not moving,
            "speed": not following,
        }.get(action, True)

    def action_pause(self) -> None:
        if frame := self.viewer.frame:
            self.viewer.playhead.toggle(frame.status, self.viewer.moment)
            if self.viewer.playhead.playing and self._ticker is None:
                self._ticker = self.set_interval(_TICK, self._tick)
            self.viewer.follow_playhead()

    action_resume = action_play = action_pause

    def _tick(self) -> None:
        viewer, playhead = self.viewer, self.viewer.playhead
        if viewer.frame is None:
            return
        playhead.advance(viewer.frame.status)
        if not playhead.playing and self._ticker:
            self._ticker.stop()
            self._ticker = None
        # Between two samples there is nothing new to draw.
        at, asked = playhead.at, viewer.query.at
        if at is None or asked is None or abs(at - asked) >= min(1, viewer.frame.status.interval):
            viewer.follow_playhead()

    def action_step(self, direction: int) -> None:
        if frame := self.viewer.frame:
            self.viewer.go_to(self.viewer.moment + direction * frame.status.interval)

    def action_seek(self, direction: int) -> None:
        if frame := self.viewer.frame:
            span = (frame.status.last or 0) - (frame.status.first or 0)
            stride = max(span * _SEEK_SHARE, 5 * frame.status.interval)
            self.viewer.playhead.seek(self.viewer.moment + direction * stride, frame.status)
            self.viewer.follow_playhead()

    def action_edge(self, latest: bool) -> None:
        if latest:
            self.viewer.playhead.to_end()
            self.viewer.follow_playhead()
        else:
            self.viewer.go_to(0)

    def action_speed(self, steps: int) -> None:
        self.viewer.playhead.change_speed(steps)
        self.viewer.follow_playhead()

    def action_zoom(self, steps: int) -> None:
        self.viewer.zoom(steps)

    def action_jump(self, kind: Literal["alert", "phase"], direction: int) -> None:
        viewer = self.viewer
        key = viewer.query.key if kind == "phase" else None

        def arrive(moments: list[tuple[float, str]]) -> None:
            ahead = [
                one for one in moments[::direction] if (one[0] - viewer.moment) * direction > _SAME_MOMENT
            ]
            # From the latest moment, where a recording opens, the next one is the first.
            if not ahead and direction > 0 and viewer.playhead.at is None:
                ahead = moments
            if ahead:
                viewer.go_to(*ahead[0])
            else:
                self.notify(f"No {'later' if direction > 0 else 'earlier'} {kind}.", timeout=2)

        viewer.perform(lambda: viewer.feed.moments(kind, key), arrive)

    async def action_go_to(self) -> None:
        from hmtop.ui.dialogs.prompt import Prompt
        from hmtop.ui.goto import EXAMPLES, read_moment

        def go(text: str) -> None:
            if frame := self.viewer.frame:
                shown, status = self.viewer.moment, frame.status
                first, last = status.first or shown, status.last or shown
                self.viewer.go_to(read_moment(text, shown, axis_origin(frame), first, last))

        await self.app.push_screen(Prompt("Go to a time", f"{EXAMPLES}.", go))
