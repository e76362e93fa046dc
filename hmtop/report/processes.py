"""What `hmtop ps` prints."""

from collections.abc import Sequence

from hmtop.engines import registry
from hmtop.model.views import TaskView
from hmtop.monitor.judge.reasons import live_range
from hmtop.text import printable, size, table

_JSON_KEYS = (
    *("pid", "attempt", "kind", "phase", "source", "new_used", "old_used", "rss", "live_low", "live_high"),
    *("predicted_resident", "predicted_peak", "verdict", "reason"),
    *(
        "name",
        "job_id",
        "job_name",
        "user",
        "collector",
        "max_heap",
        "container",
        "engine",
        "detail",
        "bound",
        "executor",
        "python",
    ),
)
_NUMBERS = ("PID", "NEW", "OLD", "LIVE", "RESIDENT", "RSS/LIMIT")


def ps_record(task: TaskView) -> dict[str, object]:
    record = {key: getattr(task, key) for key in _JSON_KEYS}
    return record | {"kind": task.shown_kind, "alerts": [alert.code for alert in task.alerts]}


def _row(task: TaskView) -> list[str]:
    return [
        str(task.pid or "-"),
        task.name,
        task.job_name[:24] or "-",
        task.detail or registry.phase_label(task.phase),
        size(task.new_used),
        size(task.old_used),
        "-"
        if task.live_high is None
        else live_range(task.live_low or 0, task.live_high).replace(" to ", "-"),
        "≤" * task.bound + size(task.predicted_resident),
        size(task.rss) + (f"/{size(task.container)}" if task.container else ""),
        task.verdict,
    ]


def ps_text(tasks: Sequence[TaskView]) -> str:
    header = ("PID", "NAME", "JOB", "PHASE", "NEW", "OLD", "LIVE", "RESIDENT", "RSS/LIMIT", "VERDICT")
    doubtful = [task for task in tasks if task.verdict != "ok" and (task.kind or task.live_high is None)]
    reasons = (printable(f"{task.pid}: {task.reason}") for task in doubtful)
    return "\n".join([table(header, [_row(task) for task in tasks], _NUMBERS), *reasons])
