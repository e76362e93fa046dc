"""How the screen names phases, verdicts and moments."""

import time

from hmtop.model.prediction import Phase
from hmtop.monitor.snapshot import Verdict
from hmtop.ui.rows import Piece

PHASES: dict[Phase, str] = {
    "setup": "setup",
    "map_spill": "map+spill",
    "merge": "merge",
    "shuffle_sort": "shuffle",
    "reduce": "reduce",
}
VERDICT_BADGES: dict[Verdict, Piece] = {
    "ok": ("● ok", "good"),
    "suspect": ("◆ suspect", "warn"),
    "over": ("▲ over", "bad bold"),
    "unknown": ("○ unknown", "dim"),
}


def elapsed(seconds: float) -> str:
    """`0:45`, `12:03` or `1:02:03`."""
    minutes, second = divmod(max(0, int(seconds)), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def time_of_day(t: float) -> str:
    """In the local zone."""
    return time.strftime("%H:%M:%S", time.localtime(t))
