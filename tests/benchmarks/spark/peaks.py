"""The rule by which Spark's own tools judge, on the scorecard's recordings."""

from collections import Counter

from hmtop.monitor.monitor import Monitor
from hmtop.trace.reader import read_events
from tests.benchmarks.scorecard import store
from tests.benchmarks.scorecard.halves import HALVES

_HIGH = 0.95


def report(root):
    for half in HALVES:
        seen = Counter()
        for name in store.names_in(root / half):
            monitor = Monitor()
            monitor.feed_all(read_events(store.trace_path(root / half, name)))
            tasks = {task.view.jvm: task for task in monitor.summaries()}
            for truth in (truth for truth in store.read_truths(root / half, name).values() if truth.labelled):
                task = tasks[truth.jvm]
                peak = max(phase.used or 0 for phase in task.phases)
                kind = "faulty" if truth.cause else "healthy"
                seen[kind, task.view.kind] += 1
                seen[f"{kind}, flagged", task.view.kind] += peak > _HIGH * task.view.max_heap
        print(
            half, *(f"{role}s {kind}: {number}" for (kind, role), number in sorted(seen.items())), sep="\n  "
        )
