"""Who holds what a running task allocates.

hmtop has the JVM's own Flight Recorder pick objects as they are allocated. After 10 s it asks which of them
are still held, and by what. A task that keeps little of what it allocates yields few samples, so give it
longer with `--seconds 60`. With fewer than three samples for a field, hmtop blames nobody and suggests a
dump.

Samples tell less than a dump in three ways. A thread-local is named by the class that fills it, not by its
field. An inherited field is named with the subclass. The file in a line of code is guessed from its class.

The recorder reports only objects that have met a collection. If none comes in twice the sampling time, hmtop
runs one full collection, and says so.

hmtop refuses a task whose container has less than 80 MiB and 7% of the heap to spare, or whose heap is within
5% and 16 MiB of full. It stops its recording and removes its files when it ends, even on Ctrl-C. After `kill
-9` the recording ends by itself within a few minutes, and leaves one file, `/tmp/hmtop-PID-*.jfr`. Another
recording in the same JVM runs on unchanged, though it also receives the samples.

It has been tried under G1, Parallel, Serial, CMS and ZGC. Shenandoah gives no samples.
"""

import threading
import time

from hmtop.analyzer.arrangement import recorder_cost
from hmtop.analyzer.holders.ranks import rank_of
from hmtop.analyzer.holders.sampled import count_of, holders_of, is_the_tasks
from hmtop.errors import HmtopError
from hmtop.events.holders import HolderSurvey
from hmtop.events.jvm import Jvm
from hmtop.formats.old_objects import OldObject
from hmtop.model.views import TaskView
from hmtop.sources.flight_recorder import SECONDS, USE_A_DUMP, Recording, recording
from hmtop.text import MIB, size

_IN_HEAP = 16 * MIB
"""What the recorder needs of the heap to start, with a margin."""
_FULL = 0.95


def check_room(task: TaskView) -> None:
    """A task that is about to fail must not be pushed over by the look at it."""
    if task.container and task.rss and task.rss + recorder_cost(task) > task.container:
        left = size(max(task.container - task.rss, 0))
        cause = f"its container has {left} left, and sampling may take {size(recorder_cost(task))}"
        raise HmtopError(f"PID {task.pid}", cause, USE_A_DUMP)
    if task.max_heap and (task.live_low or 0) + _IN_HEAP > _FULL * task.max_heap:
        raise HmtopError(
            f"PID {task.pid}", "its heap is too nearly full for Flight Recorder to start", USE_A_DUMP
        )


def find_holders(jvm: Jvm, seconds: float = SECONDS, stop: threading.Event | None = None) -> HolderSurvey:
    if jvm.heap.collector == "shenandoah":
        raise HmtopError(f"PID {jvm.pid}", "Flight Recorder takes no samples under Shenandoah", USE_A_DUMP)
    with recording(jvm, seconds) as recorder:
        began = time.monotonic()
        forced = not recorder.wait(seconds, stop or threading.Event())
        sampled_for = time.monotonic() - began
        collecting = recorder.collect() if forced else 0
        samples, pause = _sample(recorder)
    figures = count_of(samples), round(sampled_for, 1), round(collecting + pause, 3)
    return HolderSurvey(time.time(), jvm.jvm, holders_of(samples), None, *figures, forced)


def _sample(recorder: Recording) -> tuple[list[OldObject], float]:
    """The recorder gives the shortest way. A task that is caught inside `add` has its list in a variable."""
    first = recorder.sampled_objects()
    samples = list(filter(is_the_tasks, first.samples))
    if 2 * _in_variables(samples) <= len(samples):
        return samples, first.pause
    second = recorder.sampled_objects()
    again = list(filter(is_the_tasks, second.samples))
    return again if 2 * _in_variables(again) < len(again) else samples, first.pause + second.pause


def _in_variables(samples: list[OldObject]) -> int:
    return sum(sample.is_on_stack and not rank_of(sample.root_type) for sample in samples)
