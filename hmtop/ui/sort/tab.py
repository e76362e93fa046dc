"""The Sort tab's keys. A run goes to the feed as events and comes back in frames, as a replay's does."""

from contextlib import closing
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from hmtop.errors import HmtopError
from hmtop.feeds.feed import Controls
from hmtop.ui.empty import EmptyNotice
from hmtop.ui.frame import Frame
from hmtop.ui.sort.choices import Choices
from hmtop.ui.sort.contender import ContenderView
from hmtop.ui.sort.results import ResultsPanel
from hmtop.ui.tab import Session, Tab
from hmtop.vmstream.bench.plans import is_ours
from hmtop.vmstream.bench.results import BenchRun, Contender, fold
from hmtop.vmstream.bench.runner import Runner

_SLOW_SECONDS, _SLOW_TICK = 8.0, 0.1
_CHOICE_KEYS = {
    "b": "The benchmark: sort, stream or io",
    "s": "The size",
    "d": "The keys' distribution, or the page cache",
    "k": "The size of a block",
    "n": "Threads, or the blocks in the pool",
    "e": "With or without the peers",
}
_INVITATION = (
    "Press enter to start",
    "sort    A bucket sort whose buckets take over the input's pages, so that\n"
    "        it needs n + c memory where the classic one needs 2n.\n"
    "stream  A huge range behind a plain pointer, on a small pool of blocks.\n"
    "io      Files through such streams, beside read(2), mmap and fstream.\n\n"
    "The keys above choose the run. It has a process of its own, and tasks are watched meanwhile. "
    "It takes CPU time and memory from them.",
)
_NOTHING = {
    "replay": "No benchmark had started by this time. `hmtop bench sort -o TRACE` records one.",
    "cluster": "Benchmarks run on one machine. Start `hmtop` there, without --prometheus.",
}


class SortTab(Tab):
    WANTS_SORT_EVENTS = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start", "start", tooltip="Run the benchmark, or run it again"),
        Binding("enter", "rerun", "rerun", tooltip="Run the benchmark, or run it again"),
        Binding("x", "cancel", "cancel", tooltip="End the run"),
        Binding("w", "slow_motion", "slow motion", tooltip="Watch this contender again, slowly"),
        Binding("up", "pick(-1)", "contender", key_display="↑↓", tooltip="Show another contender"),
        Binding("down", "pick(1)", show=False),
        *(
            Binding(key, f"choose('{key}', 1)", "choose", False, f"{key} {key.upper()}", tooltip=meaning)
            for key, meaning in _CHOICE_KEYS.items()
        ),
        *(Binding(key.upper(), f"choose('{key}', -1)", show=False) for key in _CHOICE_KEYS),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._choices, self._results_panel, self._empty = Choices(), ResultsPanel(), EmptyNotice()
        self._choices.display = session.controls is not None
        self._runner: Runner | None = None
        self._run: BenchRun | None = None
        self._picked: str | None = None
        self._slowed: float | None = None
        self._refusal: HmtopError | None = None
        self._mode = "live"
        self._abilities: dict[str, bool] = {}

    def compose(self) -> ComposeResult:
        yield from (self._choices, self._results_panel, self._empty)

    def on_mount(self) -> None:
        self._ticker = self.set_interval(_SLOW_TICK, self._advance, pause=True)

    def on_unmount(self) -> None:
        self.action_cancel()

    def show(self, frame: Frame) -> None:
        run, self._mode = fold(frame.sort_events), frame.status.mode
        if run and self._run and run.start != self._run.start:
            self._picked = self._slowed = None
        self._run = run if run and run.entries else None
        self._draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._able().get(action, True)

    def action_choose(self, key: str, step: int) -> None:
        self._choices.change(key, step)
        self._refusal = None
        self._draw()

    def action_start(self) -> None:
        if (controls := self.session.controls) is None:
            return
        try:
            runner = Runner(self._choices.plan())
        except HmtopError as error:
            self._refusal = error
        else:
            self._runner, self._refusal = runner, None
            self.session.perform(lambda: _publish(runner, controls), self._ended, self._ended)
        self._draw()

    action_rerun = action_start

    def action_cancel(self) -> None:
        if self._runner:
            self._runner.cancel()

    def action_pick(self, step: int) -> None:
        if self._run:
            names = list(self._run.entries)
            self._pick(names[(names.index(self._entry(self._run).name) + step) % len(names)])

    def on_results_panel_picked(self, event: ResultsPanel.Picked) -> None:
        self._pick(event.contender)

    def action_slow_motion(self) -> None:
        if self._run:
            self._picked = self._entry(self._run).name
        self._slowed = 0 if self._slowed is None else None
        self._ticker.resume()
        self._draw()

    def _advance(self) -> None:
        if self._slowed is None or self._slowed >= 1:
            self._slowed = None
            self._ticker.pause()
        else:
            self._slowed += _SLOW_TICK / _SLOW_SECONDS
        self._draw()

    def _pick(self, contender: str) -> None:
        self._picked, self._slowed = contender, None
        self._draw()

    def _ended(self, _: object) -> None:
        self._runner = None
        self._draw()

    def _entry(self, run: BenchRun) -> Contender:
        """Until the user picks one: whichever of ours is running, or else the first."""
        if self._picked in run.entries:
            return run.entries[self._picked]
        return run.current if run.current and is_ours(run.current.name) else next(iter(run.entries.values()))

    def _able(self) -> dict[str, bool]:
        run, live = self._run, self.session.controls is not None
        idle = live and self._runner is None
        return {
            "choose": live,
            "start": idle and run is None,
            "rerun": idle and run is not None,
            "cancel": self._runner is not None,
            "pick": run is not None,
            "slow_motion": run is not None and bool(self._entry(run).results),
        }

    def _draw(self) -> None:
        run = None if self._refusal else self._run
        self._results_panel.display, self._empty.display = run is not None, run is None
        if run:
            self._results_panel.show(ContenderView(run, self._entry(run), self._slowed))
        elif self._refusal:
            self._empty.show("The benchmark was not started", str(self._refusal))
        elif self._mode in _NOTHING:
            self._empty.show("No benchmark to show", _NOTHING[self._mode])
        else:
            self._empty.show(*_INVITATION)
        if self._abilities != (abilities := self._able()):
            self._abilities = abilities
            self.refresh_bindings()


def _publish(runner: Runner, controls: Controls) -> None:
    with closing(runner.events()) as events:
        for event in events:
            controls.publish(event)
