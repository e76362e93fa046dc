"""Samples one job's tasks as `hmtop record` does, once a second."""

import contextlib
from collections import defaultdict

from hmtop.events.jvm import Attempt, Jvm
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from tests.benchmarks import truth
from tests.benchmarks.neutral import neutral

_HALFWAY = 6
"""Checkpoints: one after setup(), and five of ten."""


def sample_job(run, late, probe_folder):
    """The tasks' events. Those of a `late` task come from a sampler that starts when it is half done."""
    seen, latecomers = defaultdict(list), {}
    with contextlib.ExitStack() as nodes:
        for events in nodes.enter_context(Node(Watch())).ticks():
            for event in events:
                seen[getattr(event, "jvm", None)].append(event)
            tasks = _tasks_of(run.job_id, seen)
            for task in (_halfway(late, probe_folder) & tasks.keys()) - latecomers.keys():
                pid = next(event.pid for event in tasks[task] if isinstance(event, Jvm))
                latecomers[task] = nodes.enter_context(Node(Watch(pids=(pid,)))), []
            for node, own in latecomers.values():
                own += [event for event in node.poll() if hasattr(event, "jvm")]
            if not run.running:
                break
    tasks |= {task: own for task, (_, own) in latecomers.items()}
    return neutral(event for events in tasks.values() for event in events)


def _tasks_of(job_id, seen):
    return {
        truth.task_name(event.attempt): events
        for events in seen.values()
        for event in events
        if job_id
        and isinstance(event, Attempt)
        and event.attempt.startswith(job_id.replace("job", "attempt"))
    }


def _halfway(tasks, probe_folder):
    passed = truth.read_checkpoints(probe_folder) if tasks else {}
    return {task for task in tasks if len(passed.get(task, ())) >= _HALFWAY}
