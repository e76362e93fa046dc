"""A recorded case, folded through today's monitor and set beside its truth."""

from bisect import bisect_left

from msgspec import Struct

from hmtop.events.jvm import Jvm, Sample
from hmtop.model.views import TaskView
from hmtop.monitor.monitor import Monitor
from hmtop.trace.reader import read_events
from tests.benchmarks.scorecard import store
from tests.benchmarks.truth import task_name


class Moment(Struct, frozen=True):
    """A sample, and the task's row on the screen just after it."""

    t: float
    collections: int
    view: TaskView


class Judged(Struct, frozen=True):
    name: str
    truth: store.Truth
    started: float
    moments: list[Moment]
    final: TaskView | None
    """None if hmtop never saw the task."""

    @property
    def checkpoints(self):
        """Each checkpoint passed under the sampler's eye, with the index of the first sample after it."""
        times = [moment.t for moment in self.moments]
        found = ((point, bisect_left(times, point.t)) for point in self.truth.checkpoints)
        return [(point, index) for point, index in found if 0 < index < len(times)]


def judge(root, case_name):
    events = list(read_events(store.trace_path(root, case_name)))
    monitor = Monitor()
    monitor.feed_all(events)
    views = monitor.snapshot().tasks
    started = {event.jvm: event.started for event in events if isinstance(event, Jvm)}
    judged = []
    for task, truth in store.read_truths(root, case_name).items():
        name, own = f"{case_name} {task} {truth.role}", [view for view in views if _is_of(view, task, truth)]
        if own:
            flagged = [view for view in own if view.alerts]
            final = min(flagged, key=lambda view: view.alerts[0].t) if flagged else _latest(own)
            judged.append(Judged(name, truth, started[final.jvm], _moments(monitor, own, events), final))
        else:
            judged.append(Judged(name, truth, 0, [], None))
    return judged


def _is_of(view, task, truth):
    if truth.jvm:
        return view.jvm == truth.jvm and truth.attempt in (None, view.attempt)
    return bool(view.attempt) and task_name(view.attempt) == task


def _latest(views):
    return max(views, key=lambda view: view.first_seen)


def _moments(monitor, own, events):
    moments, keys = [], {view.key for view in own}
    for sample in events:
        if isinstance(sample, Sample) and sample.jvm == own[0].jvm:
            views = [view for view in monitor.snapshot(sample.t).tasks if view.jvm == sample.jvm]
            if views and _latest(views).key in keys:
                moments.append(Moment(sample.t, _collections(sample), _latest(views)))
    return moments


def _collections(sample):
    return (sample.young_count or 0) + (sample.full_count or 0) or sample.concurrent_count or 0
