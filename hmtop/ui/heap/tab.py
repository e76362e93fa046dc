"""The Heap tab's keys. Each asks before it costs the task anything."""

import os
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from hmtop.analyzer.arrangement import AGENT_COST, recorder_cost
from hmtop.errors import HmtopError
from hmtop.feeds.feed import Controls
from hmtop.model.views import TaskSummary, TaskView
from hmtop.text import MIB, printable, size
from hmtop.ui.dialogs.confirm import Confirm
from hmtop.ui.dialogs.prompt import Prompt
from hmtop.ui.empty import EmptyNotice
from hmtop.ui.frame import Frame
from hmtop.ui.heap.report import Report
from hmtop.ui.heap.tree import HolderTree
from hmtop.ui.tab import Session, Tab

_AGENT = f"Unless it is nearly full, it runs a JMX agent meanwhile, which adds up to {AGENT_COST // MIB} MB."


class HeapTab(Tab):
    PER_TASK = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "h", "snapshot", "snapshot", tooltip="Count the heap's objects by class. Forces no collection"
        ),
        Binding("o", "holders", "holders", tooltip="Find the fields that keep what the JVM allocates"),
        Binding("v", "switch", "view", tooltip="Show the classes or the holders"),
        Binding("c", "confirm", "confirm", tooltip="Run one full GC, to settle the verdict"),
        Binding("d", "dump", "dump", tooltip="Write a heap dump to a file, and show its holders"),
        Binding("e", "expand", "more", tooltip="List all of the classes and frames, or only what fits"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._report, self._tree, self._empty = Report(), HolderTree(), EmptyNotice()
        self._view: TaskView | None = None
        self._busy: dict[str, str] = {}
        """By JVM, what is being done to it."""
        self._agreed: set[str] = set()
        self._abilities = False, False, False
        self._latest = 0.0, 0.0
        """When the last snapshot and the last survey were taken."""
        self._on_holders = False

    def compose(self) -> ComposeResult:
        yield self._report
        yield self._tree
        yield self._empty

    def show(self, frame: Frame) -> None:
        summary, report = frame.summary, self._report
        self._view = summary.view if summary else None
        self._empty.display = summary is None
        self._empty.show("Nothing is selected", "Choose a row on the first tab to see what fills its heap.")
        report.summary, report.now, report.hint = summary, frame.at or frame.snapshot.t, self._hint(frame)
        self._tree.now = report.now
        self._follow_newest(summary)
        self._repaint()

    def _follow_newest(self, summary: TaskSummary | None) -> None:
        snapshots, surveys = (summary.heap_snapshots, summary.surveys) if summary else ((), ())
        self._tree.set_survey(surveys[-1] if surveys else None)
        latest = snapshots[-1].t if snapshots else 0, surveys[-1].t if surveys else 0
        if latest != self._latest:
            self._latest, self._on_holders = latest, latest[1] > latest[0]

    def _show_chosen_view(self) -> None:
        displays = bool(self._view) and not self._on_holders, bool(self._view) and self._on_holders
        if displays != (self._report.display, self._tree.display):
            self._report.display, self._tree.display = displays
            if self.has_focus or self.has_focus_within or self.screen.focused is None:
                self.take_focus()
        abilities = self._can_act, bool(self._latest[0]) and not self._on_holders, bool(self._latest[1])
        if abilities != self._abilities:
            self._abilities = abilities
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("snapshot", "holders", "confirm", "dump"):
            return self._can_act
        return {"expand": self._abilities[1], "switch": self._abilities[2]}.get(action, True)

    def action_snapshot(self) -> None:
        if not (view := self._view):
            return

        def take() -> None:
            self._agreed.add(view.jvm)
            self._perform(view, "Counting objects…", lambda controls: controls.inspect_heap(view.jvm, False))

        if view.jvm in self._agreed:
            take()
            return
        text = f"The JVM pauses while its objects are counted. No collection is forced. {_AGENT}"
        self.app.push_screen(Confirm(f"Look inside {view.name}?", text, "Snapshot", take))

    def action_holders(self) -> None:
        if not (view := self._view):
            return

        def sample() -> None:
            self._perform(
                view, "Sampling what the JVM keeps…", lambda controls: controls.find_holders(view.jvm)
            )

        text = (
            "Flight Recorder samples what the JVM allocates for 10 to 20 s, and adds up to "
            f"{size(recorder_cost(view))} to its RSS. For what was loaded earlier, use a dump (d)."
        )
        warning = "Then the JVM pauses, for about as long as a full GC. If no GC came meanwhile, one is run."
        self.app.push_screen(
            Confirm(f"Find who holds the memory of {view.name}?", text, "Sample", sample, warning)
        )

    def action_switch(self) -> None:
        self._on_holders = not self._on_holders
        self._repaint()

    def action_confirm(self) -> None:
        if not (view := self._view):
            return

        def collect() -> None:
            self._perform(view, "Running a full GC…", lambda controls: controls.inspect_heap(view.jvm, True))

        text = f"One full GC shows exactly what is live, so the verdict turns ok or over. {_AGENT}"
        warning = "The JVM pauses until the collection ends, which takes seconds in a large heap."
        self.app.push_screen(
            Confirm(f"Confirm {view.name} with a full GC?", text, "Collect", collect, warning)
        )

    def action_dump(self) -> None:
        if not (view := self._view):
            return

        def write(typed: str) -> None:
            if not typed:
                raise HmtopError("Heap dump", "no file is named", "Type a path")
            path = Path(os.path.expanduser(typed))  # noqa: PTH111 - Path's raises on an unknown user

            def dump_and_read(controls: Controls) -> None:
                controls.dump_heap(view.jvm, path)
                controls.read_dump(view.jvm, path)

            self._perform(view, "Writing a heap dump and reading it…", dump_and_read, f"Wrote {path}")

        used = (view.new_used or 0) + (view.old_used or 0)
        amount = f"{size(used)} or more" if used else "its heap"
        text = (
            f"The JVM pauses while it writes {amount}, as its own user. "
            "Free disk is checked first. The file holds the job's data and secrets. "
            "Reading it may spill to a temporary file."
        )
        name = f"{re.sub(r'[^A-Za-z0-9_.-]', '_', view.name)}-{time.strftime('%H%M%S')}.hprof"
        self.app.push_screen(
            Prompt(f"Dump the heap of {view.name}", text, write, str(Path(tempfile.gettempdir(), name)))
        )

    def action_expand(self) -> None:
        self._report.expanded = not self._report.expanded
        self._repaint()

    @property
    def _can_act(self) -> bool:
        return bool(self.session.controls and self._view and self._view.state == "running")

    def _hint(self, frame: Frame) -> str:
        if self._can_act:
            return "Press h to see what fills this heap, o for who holds it, or c to confirm with a full GC."
        if frame.status.mode == "cluster":
            return "To see which classes fill this heap, run `hmtop heap PID` on its node."
        return "No snapshot of this heap had been taken by this time."

    def _perform(
        self, view: TaskView, doing: str, work: Callable[[Controls], object], result: str = ""
    ) -> None:
        controls = self.session.controls
        if controls is None or view.jvm in self._busy:
            return

        def finish(message: str = "") -> None:
            del self._busy[view.jvm]
            self._repaint()
            if message:
                self.notify(printable(message), markup=False)

        self._busy[view.jvm] = doing
        self._repaint()
        self.session.perform(lambda: work(controls), lambda _: finish(result), lambda _: finish())

    def _repaint(self) -> None:
        self._show_chosen_view()
        for page in (self._report, self._tree):
            page.busy = self._busy.get(self._view.jvm, "") if self._view else ""
            page.repaint()
