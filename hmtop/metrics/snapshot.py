"""Every task of a cluster at one moment, in a fixed number of queries."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from hmtop.metrics import names
from hmtop.metrics.prometheus import Point, Prometheus, quoted
from hmtop.metrics.rebuild import as_stale, views_from
from hmtop.model.views import Snapshot, TaskView
from hmtop.text import count, duration

REMEMBERED = "1h"
"""How long a silent node's tasks stay in view."""
SILENT_AFTER = 150
"""Seconds. A failed scrape shows at once; this is for data that arrives without Prometheus's stale marks."""

_IDENTITY = (names.INFO, names.STATUS, names.START, names.END, names.ALERT, names.CAUSE)
_ROW = (*_IDENTITY, *(gauge.name for field, gauge in names.FROM_VIEW.items() if field != "predicted_peak"))
_AT_ONCE = 4
_SILENT = (
    f"max by (instance, node) (last_over_time({names.NODE}[{REMEMBERED}]))"
    f" unless on (instance) (time() - timestamp({names.NODE}) < {SILENT_AFTER})"
)


def fetch_snapshot(server: Prometheus, t: float) -> Snapshot:
    """One query a metric: the server answers them side by side, and no reply takes long to decode."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        silent, notices, *replies = pool.map(
            lambda query: server.at(query, t), (_SILENT, names.NOTICE, *_ROW)
        )
    tasks = {task.key: task for task in views_from(chain(*replies), t)}
    if silent:
        quiet = {node.metric.get("instance") for node in silent}
        heard = {info.metric.get("task") for info in replies[0] if info.metric.get("instance") not in quiet}
        tasks |= {task.key: task for task in _last_known(server, silent, t) if task.key not in heard}
    return Snapshot(t, tuple(tasks.values()), (*_silence(silent), *_notices(notices)))


def _last_known(server: Prometheus, silent: list[Point], t: float) -> list[TaskView]:
    """Prometheus drops the series of a target that stops answering. Its tasks must not vanish with them."""
    last_heard = {node.metric.get("instance", ""): node.value[1] for node in silent}
    instances = quoted("|".join(map(re.escape, last_heard)))
    selector = f'{{__name__=~"{"|".join(_IDENTITY)}", instance=~{instances}}}'
    points: dict[str, list[Point]] = {instance: [] for instance in last_heard}
    for point in server.at(f"last_over_time({selector}[{REMEMBERED}])", t):
        points.get(point.metric.get("instance", ""), []).append(point)
    return [
        as_stale(task, f"No news from {task.host} for {duration(max(t - heard, 0))}.")
        for instance, heard in last_heard.items()
        for task in views_from(points[instance], heard)
        if task.state != "ended" or task.alerts
    ]


def _silence(silent: list[Point]) -> list[str]:
    nodes = sorted({node.metric.get("node", "?") for node in silent})
    named = ", ".join(nodes[:3]) + (f" and {len(nodes) - 3} more" if len(nodes) > 3 else "")
    return [f"No news from the exporter on {named}."] if nodes else []


def _notices(points: list[Point]) -> list[str]:
    texts = Counter(point.metric.get("text", "") for point in points)
    return [f"On {count(nodes, 'node')}: {text}" for text, nodes in texts.most_common(3)]
