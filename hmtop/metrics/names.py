"""The metrics, for the exporter that writes them and the cluster view that reads them. They are a contract.

Each series of a task has the label `task`, its key. Only INFO spells out which task that is.
"""

from typing import NamedTuple

from hmtop.model.views import Plotted

NODE = "hmtop_node_last_sample_timestamp_seconds"
NOTICE = "hmtop_node_notice"
INFO = "hmtop_task_info"
STATUS = "hmtop_task_status"
CAUSE = "hmtop_task_cause"
ALERT = "hmtop_task_alert_timestamp_seconds"
START = "hmtop_task_start_timestamp_seconds"
END = "hmtop_task_end_timestamp_seconds"
SPILLS = "hmtop_task_spills_total"
YOUNG_COLLECTIONS = "hmtop_task_young_collections_total"
FULL_COLLECTIONS = "hmtop_task_full_collections_total"

INFO_LABELS = (
    "name",
    "attempt",
    "job_id",
    "job_name",
    "user",
    "kind",
    "pid",
    "collector",
    "source",
    "engine",
    "executor",
)
STATUS_LABELS = ("state", "phase", "verdict", "ending")
"""Both are named after fields of TaskView."""


class Gauge(NamedTuple):
    name: str
    help: str


def _bytes(name: str, meaning: str) -> Gauge:
    return Gauge(f"hmtop_task_{name}_bytes", meaning)


FROM_VIEW = {
    "new_used": _bytes("new_used", "In use in eden and the survivor spaces."),
    "old_used": _bytes("old_used", "In use in Old, or in a heap that has no generations."),
    "max_heap": _bytes("max_heap", "The most that the heap can hold."),
    "live_low": _bytes("live_low", "The lower end of the live set's range."),
    "live_high": _bytes("live_high", "The upper end of the live set's range."),
    "predicted_resident": _bytes("predicted_resident", "The live set that the model expects in this phase."),
    "predicted_peak": _bytes("predicted_peak", "The heap usage that the model allows in this phase."),
    "line": _bytes("line", "Predicted resident plus the tolerance. The live range is judged against it."),
    "rss": _bytes("rss", "Resident memory of the whole process tree."),
    "container": _bytes("container", "The container's physical memory limit."),
    "gc_share": Gauge("hmtop_task_gc_ratio", "The share of recent time spent collecting."),
    "progress": Gauge("hmtop_task_progress_ratio", "Its progress, where YARN tells it."),
    "risk": Gauge("hmtop_task_risk_ratio", "The larger share in use of the heap (live) and the container."),
}
"""By field of TaskView."""

FROM_HISTORY: dict[Plotted, Gauge] = {
    "new_committed": _bytes("new_committed", "Committed to New."),
    "new_resident": _bytes("new_predicted_resident", "New's part of the predicted resident size."),
    "new_peak": _bytes("new_predicted_peak", "New's predicted peak."),
    "old_committed": _bytes("old_committed", "Committed to Old."),
    "old_resident": _bytes("old_predicted_resident", "Old's part of the predicted resident size."),
    "old_peak": _bytes("old_predicted_peak", "Old's predicted peak."),
}
LIMITS = {
    "new_max": _bytes("new_max", "The most that New can grow to."),
    "old_max": _bytes("old_max", "The most that Old can grow to."),
}
"""By field of Series."""
