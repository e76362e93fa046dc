"""Readings written by hand, for the faults and corner cases that real runs meet only by chance."""

from hmtop.events.jvm import Attempt, Exit, Geometry, Jvm, LogFact, Sample
from hmtop.monitor.monitor import Monitor
from hmtop.text import MIB

START = 1_700_000_000.0
HEAPS = {
    "parallel": Geometry("parallel", 900 * MIB, new_max=300 * MIB, old_max=600 * MIB),
    "g1": Geometry("g1", 900 * MIB, new_max=900 * MIB, old_max=900 * MIB),
}
SETTINGS = {"mapreduce.task.io.sort.mb": "100", "mapreduce.job.reduces": "1"}


class Script:
    """One JVM, a sample a second. Sizes are MiB."""

    def __init__(
        self, kind="map", collector="parallel", monitor=None, pid=1, settings=SETTINGS, container=None
    ):
        self.monitor = monitor or Monitor()
        self.key, self.t = f"node/{pid}/0", START
        self.state = {"eden_used": 10, "survivor_used": 0, "old_used": 0, "rss": 300}
        self.state |= {"eden_committed": 200, "survivor_committed": 100, "old_committed": 600}
        self.counts = {
            "young_count": 0,
            "full_count": 0,
            "concurrent_count": 0,
            "young_time": 0.0,
            "full_time": 0.0,
        }
        role, container = "task" if kind else "other", container and container * MIB
        self.feed(
            Jvm(
                START,
                self.key,
                "node",
                pid,
                START,
                role,
                java="17",
                hadoop="3",
                heap=HEAPS[collector],
                container=container,
            )
        )
        if kind:
            self.feed(Attempt(START, self.key, f"attempt_1_0001_{kind[0]}_{pid:06}_0", kind, "job", settings))

    def feed(self, event):
        self.monitor.feed(event)

    def log(self, code, text="", frames=(), **values):
        self.t += 0.01
        self.feed(LogFact(self.t, self.key, code, values, text, frames))
        return self

    def sample(self, seconds=1, source="perf", full_at=None, **sizes):
        self.t += seconds
        self.state |= sizes
        readings = {name: None if mb is None else int(mb * MIB) for name, mb in self.state.items()}
        self.feed(
            Sample(self.t, self.key, self.t - START, source, full_at=full_at, **readings, **self.counts)
        )
        return self

    def young(self, old, survivors=2, **sizes):
        self.counts["young_count"] += 1
        self.counts["young_time"] += 0.01
        return self.sample(old_used=old, survivor_used=survivors, **sizes)

    def full(self, old, pause=0.1, **sizes):
        self.counts["full_count"] += 1
        self.counts["full_time"] += pause
        return self.sample(old_used=old, survivor_used=0, full_at=self.t + 0.5 - START, **sizes)

    def mapping(self):
        return self.sample().log("buffer_ready").young(110)

    def exit(self):
        self.t += 1
        self.feed(Exit(self.t, self.key))
        return self

    @property
    def view(self):
        return [task for task in self.monitor.snapshot().tasks if task.jvm == self.key][-1]

    @property
    def alerts(self):
        return [alert.code for alert in self.view.alerts]
