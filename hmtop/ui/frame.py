"""What the screen asks of a feed, and the frozen answer."""

from msgspec import Struct

from hmtop.engines.engine import Wording
from hmtop.events.bench import SortEvent
from hmtop.feeds.feed import Status
from hmtop.model.views import Alert, Series, Snapshot, TaskSummary, TaskView


class Query(Struct, frozen=True):
    at: float | None = None
    key: str | None = None
    """The selected task."""
    window: float | None = None
    """The seconds that a chart spans. None is the task's whole life."""
    points: int = 200
    what_if: dict[str, str] = {}
    sort_events: bool = False
    alerts: bool = False
    edition: int = 0
    """Raised to have the same question answered afresh."""


class TaskAlert(Struct, frozen=True):
    alert: Alert
    task: TaskView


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
    alerts: tuple[TaskAlert, ...] = ()
    """Those after `at` too. Filled only while a tab with WANTS_ALERTS is showing."""
    alert_times: tuple[float, ...] = ()
    """In order. For the timeline, so empty while the screen follows the latest moment."""
    query: Query = Query()
    noun: str = Wording().row
    """What a row is to its engine's users."""
