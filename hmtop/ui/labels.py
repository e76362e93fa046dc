"""How the screen names verdicts, collectors, endings and moments."""

import time

from hmtop.engines import registry
from hmtop.events.jvm import Collector
from hmtop.model.views import VERDICT_LABELS, TaskView, Verdict
from hmtop.text import printable
from hmtop.ui.rows import Piece

_VERDICT_INKS: dict[Verdict, str] = {"ok": "good", "suspect": "warn", "over": "bad bold", "unknown": "dim"}
VERDICT_BADGES: dict[Verdict, Piece] = {
    name: (VERDICT_LABELS[name], ink) for name, ink in _VERDICT_INKS.items()
}
COLLECTORS: dict[Collector, str] = {
    "serial": "Serial",
    "parallel": "Parallel",
    "cms": "CMS",
    "g1": "G1",
    "zgc": "ZGC",
    "shenandoah": "Shenandoah",
}
_ENDINGS = {"done": "done", "failed": "failed", "out-of-memory": "OOM", "killed": "killed"}


def state_of(task: TaskView) -> str:
    """Its phase while it runs, and then how it ended."""
    if task.state == "running":
        return printable(task.detail) or registry.phase_label(task.phase)
    return "stale" if task.state == "stale" else _ENDINGS.get(task.ending or "", "ended")


def span(low: str, high: str) -> str:
    """`100–177M`, from `100M` and `177M`."""
    return f"{low[:-1] if low[-1] == high[-1] and high[-1].isalpha() else low}–{high}"


def time_of_day(t: float) -> str:
    """In the local zone."""
    return _local("%H:%M:%S", t)


def date_and_time(t: float) -> str:
    return _local("%Y-%m-%d %H:%M:%S", t)


def _local(pattern: str, t: float) -> str:
    try:
        return time.strftime(pattern, time.localtime(t))
    except (OverflowError, OSError, ValueError):  # a damaged trace may hold any number
        return "?"
