"""The columns of the tables of tasks and of jobs."""

from collections.abc import Callable

from hmtop.model.views import FAILED, TaskView, Verdict
from hmtop.text import elapsed, printable, size
from hmtop.ui.labels import COLLECTORS, VERDICT_BADGES, span, state_of
from hmtop.ui.listing import JobGroup
from hmtop.ui.rows import Piece
from hmtop.ui.table import Column

_GAUGE_CELLS = 8
_NEAR, _VERY_NEAR = 0.8, 0.92
_BUSY, _VERY_BUSY = 0.2, 0.5


def task_columns(nodes: bool, wide: bool) -> list[Column[TaskView]]:
    node = [Column("NODE", _plain(lambda task: printable(task.host)), need=1, squeeze=10)] if nodes else []
    return [
        Column("NAME", _plain(lambda task: printable(task.name)), squeeze=16),
        Column(
            "JOB",
            _plain(lambda task: printable(task.job_name or task.job_id or "")),
            need=2,
            squeeze=22 if wide else 8,
        ),
        *node,
        Column("PHASE", _phase, need=3),
        Column("NEW", _plain(lambda task: size(task.new_used)), right=True, need=7),
        Column("OLD", _plain(lambda task: size(task.old_used)), right=True, need=6),
        Column("LIVE", _plain(_live_range if wide else _live_bound), right=True, need=1),
        Column(
            "RESIDENT",
            _plain(lambda task: "≤" * task.bound + size(task.predicted_resident)),
            right=True,
            need=4,
        ),
        Column("RSS/LIMIT", _rss, right=True, need=5),
        Column("GC%", _gc_share, right=True, need=8),
        Column("RISK", lambda task: _risk(task, wide), need=9),
        Column("VERDICT", lambda task: _verdict(task.verdict, bool(task.alerts))),
        Column("ALERTS", _alerts, need=10, squeeze=15),
        Column("AGE", lambda task: (elapsed(task.last_seen - task.first_seen), "dim"), right=True, need=12),
        Column("GC", lambda task: (COLLECTORS[task.collector] if task.collector else "", "dim"), need=13),
        Column("PID", lambda task: (str(task.pid or ""), "dim"), right=True, need=11),
    ]


def job_columns(noun: str) -> list[Column[JobGroup]]:
    return [
        Column("JOB", lambda job: (printable(job.name or job.key or "(no job)"), ""), squeeze=16),
        Column("ID", lambda job: (printable(job.worst.job_id or ""), "dim"), need=3),
        Column("USER", lambda job: (printable(job.user), "dim"), need=6, squeeze=8),
        Column("NODES", lambda job: (f"{job.nodes:,}", ""), right=True, need=4),
        Column(f"{noun.upper()}S", lambda job: (f"{job.tasks:,}", ""), right=True, need=1),
        Column("RUNNING", lambda job: (f"{job.running:,}", ""), right=True, need=5),
        Column("STALE", lambda job: (f"{job.stale:,}" if job.stale else "", "warn"), right=True, need=2),
        Column(
            "FLAGGED",
            lambda job: (f"{job.flagged:,}", "bad bold" if job.flagged else "dim"),
            right=True,
            need=1,
        ),
        Column("RISK", lambda job: _risk(job.worst, wide=True), need=7),
        Column("VERDICT", lambda job: _verdict(job.verdict, bool(job.flagged))),
        Column("ALERTS", lambda job: _alerts(job.worst), need=8, squeeze=15),
    ]


def _plain(text: Callable[[TaskView], str]) -> Callable[[TaskView], Piece]:
    return lambda task: (text(task), _tone(task))


def _tone(task: TaskView, share: float = 0, warn: float = 1, bad: float = 1) -> str:
    if task.state != "running":
        return "dim"
    return "bad" if share >= bad else "warn" if share >= warn else ""


def _phase(task: TaskView) -> Piece:
    if task.ending in FAILED:
        return state_of(task), "bad"
    return state_of(task), "warn" if task.state == "stale" else _tone(task)


def _live_range(task: TaskView) -> str:
    low, high = size(task.live_low), size(task.live_high)
    return span(low, high) if task.live_low and task.live_high and low != high else _live_bound(task)


def _live_bound(task: TaskView) -> str:
    """The end of the range that the verdict rests on."""
    low, high = size(task.live_low), size(task.live_high)
    if low == high:
        return high
    return f"≥{low}" if task.verdict == "over" or task.live_high is None else f"≤{high}"


def _rss(task: TaskView) -> Piece:
    if not task.container or task.rss is None:
        return size(task.rss), _tone(task)
    return f"{size(task.rss)}/{size(task.container)}", _tone(task, task.rss / task.container, 0.9, 0.97)


def _gc_share(task: TaskView) -> Piece:
    if task.gc_share is None:
        return "-", _tone(task)
    return f"{task.gc_share * 100:.0f}", _tone(task, task.gc_share, _BUSY, _VERY_BUSY)


def _risk(task: TaskView, wide: bool) -> Piece:
    if not task.risk:  # nothing has been read
        return "-", "dim"
    filled = round(min(task.risk, 1) * _GAUGE_CELLS)
    gauge = "■" * filled + "·" * (_GAUGE_CELLS - filled) if wide else ""
    return f"{gauge}{task.risk:{5 if wide else 4}.0%}", _tone(task, task.risk, _NEAR, _VERY_NEAR) or "dim"


def _verdict(verdict: Verdict, flagged: bool) -> Piece:
    """Some alerts need no model, so a task may be flagged whatever its verdict."""
    badge, ink = VERDICT_BADGES[verdict]
    return (f"{badge} !", "bad bold") if flagged else (badge, ink)


def _alerts(task: TaskView) -> Piece:
    return " ".join(dict.fromkeys(alert.code for alert in reversed(task.alerts))), "bad"
