"""What degrades the whole view, such as a server that does not answer."""

from hmtop.text import printable
from hmtop.ui.bars.bar import Bar
from hmtop.ui.rows import Row, abridge


class Notices(Bar):
    def paint(self, width: int, height: int) -> list[Row]:
        notices = self.viewer.frame.snapshot.notices if self.viewer.frame else ()
        return abridge([[(f" ◆ {printable(notice)}", "warn")] for notice in notices], width, height, indent=3)

    def fit_height(self, width: int, most: int) -> None:
        self.set_height(len(self.paint(width, most)))
