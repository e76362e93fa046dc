"""The bottom line: the keys that work now. Textual's own footer mounts a widget for each key."""

from textual.binding import Binding

from hmtop.ui.bars.bar import KeyBar
from hmtop.ui.bindings import TIME_KEYS
from hmtop.ui.rows import Row, inked, row_width, spread

_TIME_ACTIONS = {binding.action for binding in TIME_KEYS}
_ALWAYS = ("question_mark", "q")


class Footer(KeyBar):
    travelling = False
    """The user is replaying or has paused, so the keys of the timeline matter most."""

    def paint(self, width: int, height: int) -> list[Row]:
        shown: dict[str, Binding] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and binding.description and enabled:
                shown.setdefault(binding.action, binding)
        bindings = sorted(shown.values(), key=self._rank)
        self.targets = []
        last = [binding for binding in bindings if binding.key in _ALWAYS]
        edge = width - sum(row_width(self._entry(binding)) for binding in last)
        left = self._place([binding for binding in bindings if binding not in last], 0, edge)
        return [inked(spread(left, self._place(last, max(0, edge), width), width), "bar")]

    def _rank(self, binding: Binding) -> int:
        if binding.key == "escape":
            return 0
        if binding.action not in _TIME_ACTIONS:
            return 2
        if binding.key == "space":
            return 1 if self.travelling else 2
        return 1 if self.travelling and binding.key in ("left", "a") else 3

    def _place(self, bindings: list[Binding], x: int, limit: int) -> Row:
        row: Row = []
        for binding in bindings:
            entry = self._entry(binding)
            end = x + row_width(entry)
            if end <= limit:
                self.targets.append((x, end, binding.key))
                row += entry
                x = end
        return row

    def _entry(self, binding: Binding) -> Row:
        return [(f" {self.app.get_key_display(binding)}", "accent bold"), (f" {binding.description} ", "dim")]
