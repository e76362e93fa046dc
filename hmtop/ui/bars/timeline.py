"""Where the moment shown lies in all that can be shown."""

from bisect import bisect_right

from textual import events

from hmtop.text import elapsed
from hmtop.ui.bars.bar import Bar
from hmtop.ui.frame import Frame
from hmtop.ui.labels import date_and_time, time_of_day
from hmtop.ui.rows import Row, row_width, runs


class TimelineBar(Bar):
    _track = (0, 1)
    """Its first column and its length."""

    def paint(self, width: int, height: int) -> list[Row]:
        frame = self.viewer.frame
        if frame is None:
            return []
        if frame.status.loading is not None:
            return [_progress(frame.status.loading, width)]
        first, last, moment = frame.status.first, frame.status.last, self.viewer.moment
        if first is None or last is None:
            return []
        clock = date_and_time(moment) if width >= 100 else time_of_day(moment)
        left = [*self._state(frame), (f" {clock} ", "bold")]
        total = elapsed(last - first)
        right: Row = [(f" {elapsed(moment - first):>{len(total)}} / {total} ", "dim")]
        self.targets = [(0, 3, "space")]
        self._track = row_width(left), max(1, width - row_width(left) - row_width(right))
        return [[*left, *self._draw_track(frame, first, last), *right]]

    def _state(self, frame: Frame) -> Row:
        playhead = self.viewer.playhead
        speed = "" if frame.status.following else f" {playhead.speed:g}×"
        if playhead.playing:
            return [(f" ▶{speed}", "good bold")]
        return [(f" {'■' if playhead.at is None else '‖'}{speed}", "warn bold")]

    def _draw_track(self, frame: Frame, first: float, last: float) -> Row:
        length = self._track[1]

        def cell(t: float) -> int:
            return max(0, min(length - 1, round((t - first) / max(last - first, 1e-9) * (length - 1))))

        head = cell(self.viewer.moment)
        cells = [("━", "accent")] * head + [("─", "faint")] * (length - head)
        times, index = frame.alert_times, 0
        while index < len(times):  # a night has thousands of alerts to a few cells
            marked = cell(times[index])
            cells[marked] = ("!", "bad bold")
            index = bisect_right(times, marked, index + 1, key=cell)
        cells[head] = ("●", "bad bold" if cells[head][0] == "!" else "accent bold")
        return runs(cells)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._seek(event.x)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button == 1:
            self._seek(event.x)

    def _seek(self, x: int) -> None:
        (start, length), frame = self._track, self.viewer.frame
        if frame and start <= x <= start + length:
            first, last = frame.status.first, frame.status.last
            if first is not None and last is not None and frame.status.loading is None:
                self.viewer.go_to(first + (last - first) * (x - start) / max(1, length - 1))


def _progress(share: float, width: int) -> Row:
    label = f" reading {share:4.0%} "
    length = max(0, width - len(label) - 1)
    done = round(share * length)
    return [(label, "accent"), ("█" * done, "accent"), ("░" * (length - done), "faint")]
