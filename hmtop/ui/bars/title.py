"""The top line: what is shown, how it is doing, and the tabs."""

from hmtop.engines.engine import Wording
from hmtop.text import count, printable
from hmtop.ui.bars.bar import Bar
from hmtop.ui.frame import Frame
from hmtop.ui.rows import Row, fit, inked, row_width, spread
from hmtop.ui.tabs import TABS

_SHORTEST_LABEL = 6
_NARROW = 40
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"


class TitleBar(Bar):
    active = 0
    """The place of the tab on show."""
    _counted: tuple[object, Row] = (None, [])

    @property
    def titles(self) -> list[str]:
        """The first tab is named after what it lists."""
        noun = self.viewer.frame.noun if self.viewer.frame else Wording().row
        return [f"{noun[0].upper()}{noun[1:]}s", *(tab.title for tab in TABS[1:])]

    def paint(self, width: int, height: int) -> list[Row]:
        frame = self.viewer.frame
        facts = [*self._counts(frame), *self._state(frame)] if frame else []
        if width < _NARROW:
            facts = facts[1:]  # the number of tasks matters least
        label = printable(frame.status.label) if frame else ""
        wanted = len(" hmtop  ") + min(len(label), _SHORTEST_LABEL) + row_width(facts) + 1
        tabs = self._tabs(width, width - wanted)
        room = width - row_width(tabs) - row_width(facts) - len(" hmtop  ") - 1
        name = [(" " + fit(label, min(room, len(label))), "bold")] if room >= 4 else []
        return [inked(spread([(" hmtop ", "accent bold"), *name, *facts], tabs, width), "bar")]

    def _counts(self, frame: Frame) -> Row:
        if self._counted[0] is not frame.snapshot:
            tasks = frame.snapshot.tasks
            row: Row = [(f"  {count(len(tasks), frame.noun)}", "dim")]
            if flagged := sum(1 for task in tasks if task.alerts):
                row.append((f"  {flagged:,} flagged", "bad bold"))
            if stale := sum(1 for task in tasks if task.state == "stale"):
                row.append((f"  {stale:,} stale", "warn"))
            self._counted = frame.snapshot, row
        return self._counted[1]

    def _state(self, frame: Frame) -> Row:
        status = frame.status
        if not status.following:
            state = ("  replay", "accent")
        elif self.viewer.playhead.at is not None:
            state = ("  paused", "warn bold")
        else:
            state = (f"  live {status.interval:.3g}s", "good")
        return [state, ("  ● rec", "bad")] if status.recording else [state]

    def _tabs(self, width: int, room: int) -> Row:
        """With numbers and titles, or as much of that as there is room for."""
        numbered, active = list(enumerate(self.titles, 1)), self.titles[self.active]
        raised = [(_RAISED[number], title) for number, title in numbered]
        forms = (
            [f" {number} {title} " for number, title in numbered],
            [f"{digit}{title} " for digit, title in raised],
            [f"{digit}{title if title == active else title[0]} " for digit, title in raised],
        )
        names = next((form for form in forms if sum(map(len, form)) <= room), [])
        x = width - sum(map(len, names))
        self.targets, row = [], []
        for (number, title), name in zip(numbered, names, strict=False):
            self.targets.append((x, x + len(name), str(number)))
            row.append((name, "accent reverse bold" if title == active else "dim"))
            x += len(name)
        return row
