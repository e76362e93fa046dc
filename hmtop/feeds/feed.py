"""The interface between the screen and whatever it shows."""

from pathlib import Path
from typing import Literal, Protocol

from msgspec import Struct

from hmtop.events.bench import SortEvent
from hmtop.model.views import Series, Snapshot, TaskSummary


class Status(Struct, frozen=True):
    mode: Literal["live", "replay", "cluster"]
    label: str
    """The host, the trace's name or the Prometheus address."""
    interval: float = 1.0
    first: float | None = None
    last: float | None = None
    """The span of time that can be shown."""
    following: bool = True
    """New data keeps arriving, so the screen starts at the end and stays there."""
    loading: float | None = None
    """From 0 to 1 while a recording is being read."""
    recording: Path | None = None
    jmx: frozenset[str] = frozenset()
    """The JVMs that JMX is on for."""
    empty: str = ""
    """What to say when there is no task: what was looked for, and what to try."""


class Feed(Protocol):
    """Methods may block (a cluster feed asks a server), so the screen calls them off its own thread.

    `at` is a moment in epoch seconds, or None for the latest.
    """

    def status(self) -> Status: ...

    def snapshot(self, at: float | None) -> Snapshot: ...

    def summary(self, key: str, at: float | None) -> TaskSummary | None: ...

    def series(self, key: str, start: float, end: float, points: int, what_if: dict[str, str]) -> Series:
        """With `what_if`, the predicted lines are those of these changed settings."""

    def moments(self, kind: Literal["alert", "phase"], key: str | None) -> list[tuple[float, str]]:
        """When alerts were raised or phases began, in order, with the task's key. None means every task."""

    def sort_events(self, at: float | None) -> list[SortEvent]:
        """The events of the latest sort run."""


class Controls(Protocol):
    """What the user can ask of a live node. Each raises HmtopError when it cannot be done."""

    def set_jmx(self, jvm: str, on: bool) -> None: ...

    def inspect_heap(self, jvm: str, force_gc: bool) -> None:
        """Blocks until the snapshot is in the task's summary."""

    def dump_heap(self, jvm: str, path: Path) -> None: ...

    def find_holders(self, jvm: str) -> None:
        """Samples with Flight Recorder. Blocks until the survey is in the task's summary."""

    def read_dump(self, jvm: str, path: Path) -> None:
        """The same, from a dump that was just taken."""

    def record(self, path: Path | None) -> None:
        """Starts recording to `path`, or stops."""

    def publish(self, event: SortEvent) -> None:
        """Adds an event to what is shown and recorded."""
