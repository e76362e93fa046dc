"""The line that names the selected task."""

from hmtop.model.views import TaskSummary, TaskView
from hmtop.text import duration, printable, size
from hmtop.ui.bars.bar import Bar
from hmtop.ui.labels import COLLECTORS, VERDICT_BADGES, state_of
from hmtop.ui.rows import Row, inked, row_width, spread


class SubjectBar(Bar):
    def paint(self, width: int, height: int) -> list[Row]:
        viewer, task = self.viewer, self.viewer.selected
        if task is None or viewer.frame is None:
            return [inked(spread([(" Nothing is selected.", "dim")], [], width), "bar")]
        summary = viewer.frame.summary
        badge, ink = VERDICT_BADGES[task.verdict]
        left: Row = [(f" {printable(task.name)}", "bold"), (f"  {badge}", ink)]
        place = f" {viewer.cursor + 1:,}/{len(viewer.tasks):,} "
        right: Row = [(" [", "accent bold"), (place, "dim"), ("] ", "accent bold")]
        self.targets = [(width - len(place) - 4, width - len(place) - 1, "["), (width - 3, width, "]")]
        right = self._modes(task) + right
        for fact in _facts(task, summary if summary and summary.view.key == task.key else None):
            piece = (f"  {printable(fact)}", "dim")
            if row_width([*left, piece, *right]) <= width:
                left.append(piece)
        return [inked(spread(left, right, width), "bar")]

    def _modes(self, task: TaskView) -> Row:
        query, frame = self.viewer.query, self.viewer.frame
        modes: Row = [(" JMX on ", "accent")] if frame and task.jvm in frame.status.jmx else []
        if query.what_if:
            modes.append((" what-if ", "warn bold"))
        if query.window:
            modes.append((f" last {duration(query.window)} ", "accent"))
        return modes


def _facts(task: TaskView, summary: TaskSummary | None) -> list[str]:
    """Those that matter most come first."""
    jvm = summary.jvm if summary else None
    facts = [
        task.job_name,
        state_of(task) if task.phase or task.state != "running" else "",
        f"{task.progress:.0%}" if task.progress is not None and task.state == "running" else "",
        COLLECTORS[task.collector] if task.collector else "",
        f"-Xmx {size(jvm.heap.xmx)}" if jvm and jvm.heap.xmx else "",
        f"pid {task.pid}" if task.pid else "",
        f"Java {jvm.java}" if jvm and jvm.java else "",
        (task.job_id if task.executor else task.attempt) or "",
        f"{task.user}@{task.host}" if task.user else task.host,
        f"via {task.source}" if task.source else "",
    ]
    return [fact for fact in facts if fact]
