"""A feed of fixed values, for tests of the screen that must not move when the monitor is tuned."""

import math

from msgspec.structs import replace

from hmtop.feeds.feed import Status
from hmtop.model.diagnosis import Diagnosis
from hmtop.model.views import Alert, Mark, Series, Snapshot, Span, TaskSummary, TaskView
from hmtop.text import MIB

START = 1_700_000_000.0
END = START + 60


def task(name, **fields):
    defaults = {
        "jvm": f"jvm-{name}",
        "host": "node17",
        "engine": "mapreduce",
        "pid": 4000,
        "user": "etl",
        "job_name": "wordcount",
        "phase": "map_spill",
        "first_seen": START,
        "last_seen": END,
        "collector": "parallel",
        "new_used": 41 * MIB,
        "old_used": 108 * MIB,
        "live_low": 100 * MIB,
        "live_high": 111 * MIB,
        "predicted_resident": 110 * MIB,
        "rss": 301 * MIB,
        "container": 512 * MIB,
        "gc_share": 0.01,
        "verdict": "ok",
        "reason": "At most 111M is live, and the model expects 110M.",
        "risk": 0.59,
    }
    return TaskView(**{"key": name, "name": name, **defaults, **fields})


HEALTHY = task("m_000001_0")
DONE = task("r_000000_0", phase="reduce", state="ended", ending="done")
LEAK = task(
    "m_000003_0",
    job_name="join-users",
    old_used=250 * MIB,
    live_low=241 * MIB,
    live_high=251 * MIB,
    rss=470 * MIB,
    gc_share=0.14,
    verdict="over",
    reason="241M live after a full GC, 131M more than the model explains.",
    risk=0.92,
    alerts=(Alert("over-resident", START + 30, 30, "180M live, against 110M predicted."),),
    diagnosis=Diagnosis(
        "accumulation", "The mapper keeps what it reads.", advice=("Look for a growing collection.",)
    ),
)


class FixedFeed:
    def __init__(self, *tasks, notices=(), **status):
        self.tasks, self.notices = tasks, notices
        self.state = Status(**{"mode": "live", "label": "node17", "first": START, "last": END, **status})
        self.snapshots = 0

    def change(self, *tasks, **status):
        """As after one more sample."""
        self.tasks = tasks or self.tasks
        self.state = replace(self.state, last=self.state.last + 1, **status)

    def status(self):
        return self.state

    def snapshot(self, at):
        self.snapshots += 1
        now = self.state.last if at is None else at
        return Snapshot(
            now,
            tuple(
                replace(one, last_seen=min(one.last_seen, now)) for one in self.tasks if one.first_seen <= now
            ),
            self.notices,
        )

    def summary(self, key, at):
        return next(
            (
                TaskSummary(replace(one, last_seen=min(one.last_seen, at or math.inf)))
                for one in self.tasks
                if one.key == key
            ),
            None,
        )

    def series(self, key, start, end, points, what_if):
        seconds = [second for second in range(61) if start <= START + second <= end]
        new = [8 + second * 17 % 88 for second in seconds]
        old = [math.nan if 20 < second < 26 else 105 + second // 5 * 12 for second in seconds]
        flat = {
            "new_committed": 112,
            "new_resident": 0,
            "new_peak": 128,
            "old_committed": 256,
            "old_resident": 110,
            "old_peak": 190,
            "resident": 110,
            "line": 126,
            "peak": 318,
            "committed": 368,
        }
        columns = {name: [value] * len(seconds) for name, value in flat.items()}
        columns |= {"new_used": new, "old_used": old, "used": [a + b for a, b in zip(new, old, strict=True)]}
        columns |= {"live_high": old, "live_low": [100 + second // 30 * 70 for second in seconds]}
        return Series(
            start,
            end,
            [START + second for second in seconds],
            {name: [value * MIB for value in values] for name, values in columns.items()},
            (Span("setup", START, START + 9), Span("map_spill", START + 9, end)),
            (Mark(START + 15, "spill"), Mark(START + 29, "full"), Mark(START + 45, "spill")),
            128 * MIB,
            256 * MIB,
            384 * MIB,
        )

    def moments(self, kind, key):
        if kind == "phase":
            return [(START, key), (START + 9, key)]
        return sorted((alert.t, one.key) for one in self.tasks for alert in one.alerts)

    def sort_events(self, at):
        return []
