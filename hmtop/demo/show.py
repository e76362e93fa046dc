"""The jobs that `hmtop demo` keeps running."""

import contextlib
import itertools
import threading
import time
from collections.abc import Iterator

from hmtop.demo.build import Progress, failure
from hmtop.demo.cluster import Cluster, Run
from hmtop.demo.jobs import JOBS, Job

_POLL = 0.25
_GIVE_UP = "-XX:GCTimeLimit=70 -XX:GCHeapFreeLimit=25"
"""Without these, a JVM whose heap is full can collect for minutes before it fails."""


def _sized(name: str, collector: str, settings: dict[str, object]) -> Job:
    """Small enough for a laptop, and slow enough to watch."""
    jvm = f"-Xmx384m -XX:+Use{collector}GC {_GIVE_UP}"
    return JOBS[name].having(
        {
            **{f"mapreduce.{side}.java.opts": jvm for side in ("map", "reduce")},
            **{f"mapreduce.{side}.memory.mb": 640 for side in ("map", "reduce")},
            "mapreduce.job.reduce.slowstart.completedmaps": 1.0,
            "demo.shuffle.seconds": 12,
            "demo.reduce.seconds": 15,
            **settings,
        }
    )


HEALTHY = (
    _sized("wordcount", "Parallel", {"demo.maps": 2, "demo.input.mb": "64,32", "demo.map.seconds": "75,60"}),
    _sized("sort", "G1", {"demo.input.mb": 56, "demo.map.seconds": 20, "demo.reduce.garbage": 4}),
)
FAULTY = (
    _sized("leak", "Parallel", {"demo.input.mb": 32, "demo.map.leak": 9, "demo.map.seconds": 80}),
    _sized(
        "hot-key",
        "G1",
        {
            "demo.maps": 2,
            "demo.input.mb": 96,
            "demo.map.seconds": 15,
            "demo.reduce.seconds": 35,
            "demo.reduce.garbage": 8,
        },
    ),
    _sized("dictionary", "Serial", {"demo.map.seconds": 40, "demo.map.garbage": 40}),
)


class JobLoop:
    """Runs its jobs one after the other, round and round."""

    def __init__(self, cluster: Cluster, jobs: tuple[Job, ...]) -> None:
        self._cluster = cluster
        self._jobs = itertools.cycle(jobs)
        self.run = cluster.submit(next(self._jobs))

    def advance(self) -> None:
        if not self.run.running:
            self.run.console.unlink(missing_ok=True)
            self.run = self._cluster.submit(next(self._jobs))


@contextlib.contextmanager
def running_jobs(cluster: Cluster, progress: Progress) -> Iterator[None]:
    """Enters once a task has started, and submits more jobs until the block ends."""
    progress("Submitting a word count, and one whose mapper leaks")
    loops = [JobLoop(cluster, FAULTY), JobLoop(cluster, HEALTHY)]
    _await_task(cluster, loops[0].run, progress)
    stop = threading.Event()

    def keep_going() -> None:
        while not stop.wait(4 * _POLL):
            for loop in loops:
                loop.advance()

    thread = threading.Thread(target=keep_going, name="demo-jobs", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _await_task(cluster: Cluster, run: Run, progress: Progress) -> None:
    def containers() -> int:
        job_id = run.job_id
        return len(list(cluster.logs(job_id).glob("*/syslog"))) if job_id else 0

    for wanted, step in enumerate(("Starting the application masters", "Starting the tasks"), 1):
        progress(step)
        while containers() < wanted:
            if not run.running:
                raise failure(run.console, "the demo's first job ended before it ran a task")
            time.sleep(_POLL)
