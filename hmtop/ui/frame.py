"""What the screen asks of a feed, and the frozen answer."""

from msgspec import Struct

from hmtop.events.sort import SortEvent
from hmtop.feeds.feed import Status
from hmtop.monitor.snapshot import Series, Snapshot, TaskSummary


class Frame(Struct, frozen=True):
    """All that is on the screen at one moment."""

    status: Status
    snapshot: Snapshot
    at: float | None = None
    """The moment shown when paused or replaying. None is now."""
    summary: TaskSummary | None = None
    """Of the selected task, as is `series`."""
    series: Series | None = None
    sort_events: tuple[SortEvent, ...] = ()
    """Filled only while a tab with WANTS_SORT_EVENTS is showing."""
