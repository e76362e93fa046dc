"""Whether a run's readings bound its peak. Nothing is made smaller unless they do.

A recording is of one node, so it must show that nothing ran elsewhere, and that the run succeeded:

- MapReduce: As many tasks of that kind finished as the job has. Its maps and its reducers are judged apart.
- Spark: Exit code 0 under `hmtop record -- COMMAND`, or the driver's own `stop()` in its log; and every
  executor that the driver registered.
- Tez: Exit code 0 under `hmtop record -- COMMAND`, with one DAG. Its tasks are not counted, so record every
  node.

Between two jobs, only the plugin shows that a signal stopped the driver, and before Spark 4 no event shows
that the program threw an exception. Do not size from a polled log of such a run.
"""

import re

from hmtop.diagnosis.evidence import Evidence
from hmtop.engines.mapreduce.keys import MAPS, REDUCES
from hmtop.engines.spark.keys import INSTANCES, POLLING
from hmtop.model.views import FAILED


def _polled(seen: Evidence) -> bool:
    """Spark's own readings of heap used are a peak only if it takes them each second or faster."""
    interval = re.fullmatch(r"0*([1-9]\d{0,3}) ?(ms|s)?", (seen.settings.value(POLLING) or "").lower())
    return bool(interval and int(interval[1]) * (1000 if interval[2] == "s" else 1) <= 1000)


def doubt_of(seen: Evidence) -> str:
    """Why they do not, or nothing."""
    ended = [task.run_ended["succeeded"] for task in seen.run if "succeeded" in task.run_ended]
    if not all(ended) or any(task.view.ending in FAILED for task in seen.run):
        return "the run did not end well, lost an executor, or is only partly in its log"
    sampled = {task.view.jvm for task in seen.run if task.peaks.whole}  # in a reused JVM the peaks carry over
    for task in seen.tasks:
        logged = seen.engine == "spark" and task.view.source in ("event-log", None)
        if logged and not _polled(seen):
            return "an event log reads the heap only every 10 s, and misses what lies between"
        if not (task.max_heap_used if logged else task.view.jvm in sampled):
            return "some of its JVMs were not read from start to end"
    done = sum(task.view.ending == "done" for task in seen.tasks)
    if seen.engine == "mapreduce":
        expected = seen.settings.amount(MAPS if seen.jvm.name == "map" else REDUCES)
        return "" if expected and done >= expected else "not all of its tasks were seen to succeed"
    # A timeout ends a driver through its shutdown hook, and so does a program that never calls stop().
    stopped = any("stopped" in task.run_ended and "hooked" not in task.run_ended for task in seen.run)
    if not (ended or stopped) or (seen.engine == "tez" and done < len(seen.tasks)):
        return "nothing shows that the run succeeded"
    expected = max(task.run_ended.get("executors", 0) for task in seen.run) or seen.settings.amount(INSTANCES)
    missing = len(seen.tasks) < (expected or 0) and seen.jvm.role != "driver"
    return "some of its executors ran on other nodes" if missing else ""
