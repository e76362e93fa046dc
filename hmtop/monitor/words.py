"""How screens and reports name phases, verdicts and lengths of time."""

from hmtop.model.prediction import Phase
from hmtop.monitor.snapshot import Verdict

PHASES: dict[Phase, str] = {
    "setup": "setup",
    "map_spill": "map+spill",
    "merge": "merge",
    "shuffle_sort": "shuffle",
    "reduce": "reduce",
}
VERDICT_LABELS: dict[Verdict, str] = {
    "ok": "● ok",
    "suspect": "◆ suspect",
    "over": "▲ over",
    "unknown": "○ unknown",
}


def elapsed(seconds: float) -> str:
    """`0:45`, `12:03` or `1:02:03`."""
    minutes, second = divmod(max(0, int(seconds)), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
