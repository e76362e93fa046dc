"""One row of a task's history."""

from typing import NamedTuple

MISSING = -1.0
"""Below every reading, so that max() passes over it."""


class HistoryRow(NamedTuple):
    t: float
    new_used: float = MISSING
    old_used: float = MISSING
    used: float = MISSING
    new_committed: float = MISSING
    old_committed: float = MISSING
    live_low: float = MISSING
    live_high: float = MISSING
    after_gc: float = 0
    basis: float = 0
    verdict: float = 0
    """An index into VERDICTS."""
    collection: float = 0
    growth: float = 0
    """Bytes a second."""
    transient: float = 0
    """See `Holdings`."""
    allocated: float = MISSING
    """Since the task was first seen."""
    gc_time: float = MISSING
    rss: float = MISSING
    python: float = MISSING


Spaces = tuple[float, float, float, float, float]
"""The five columns of a HistoryRow that follow its time."""
