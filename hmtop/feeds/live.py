"""This node or one application, as it is now: a thread samples it and folds the events."""

import socket
import threading
import time
from pathlib import Path
from typing import Self

import psutil
from msgspec.structs import replace

from hmtop.analyzer.arrangement import has_room_for_agent
from hmtop.engines import registry
from hmtop.engines.remote import Remote
from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.events.bench import SortEvent
from hmtop.events.jvm import Jvm, Notice
from hmtop.feeds.feed import Status
from hmtop.feeds.monitored import MonitorFeed
from hmtop.model.assumptions import Assumptions
from hmtop.model.views import Snapshot, TaskView
from hmtop.sources.node import ExtraSource, Node
from hmtop.sources.watch import Watch
from hmtop.trace.writer import TraceWriter

LINGER = 300.0
"""Seconds that an ended task stays listed. A flagged one stays until there are too many."""
MAX_ENDED = 100

EMPTY = (
    "No job is running on this machine.\n\n"
    f"Looked for: {'; '.join(engine.looked_for for engine in registry.NAMED.values())}.\n\n"
    "`hmtop --spark URL` watches a Spark application that runs elsewhere. "
    "`hmtop demo` starts some jobs. `hmtop --all` shows every JVM. `hmtop doctor` says why one is missing."
)


class LiveFeed(MonitorFeed):
    def __init__(
        self,
        watch: Watch,
        assumptions: Assumptions,
        extra: ExtraSource | None = None,
        remote: Remote | None = None,
    ) -> None:
        super().__init__(assumptions)
        self.node = Node(watch, extra, remote)
        self.empty = "The plugin has sent nothing yet." if remote else EMPTY
        self._host = remote.address if remote else socket.gethostname()
        self._stop = threading.Event()
        self._sampled = threading.Event()
        self._thread = threading.Thread(target=self._sample, name="sampler", daemon=True)
        self._output = threading.RLock()
        """Keeps the monitor and the recording in step."""
        self._preamble: list[Event] = []
        self._writer: TraceWriter | None = None
        self._recording: Path | None = None
        self._now = time.time()
        self._failure: BaseException | None = None
        self._searching = threading.Lock()
        """Held while a task has a recording of ours, which must be stopped before we leave."""

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        with self._searching:
            self.record(None)

    def _sample(self) -> None:
        try:
            with self.node:
                for events in self.node.ticks(self._stop):
                    with self._output:
                        self._take(events)
                        self._preamble = self.node.preamble()
                    with self.lock:
                        self.monitor.prune(time.time() - LINGER, MAX_ENDED)
                        self._runs = dict(list(self._runs.items())[-1:])
                    self._sampled.set()
        except Exception as error:
            self._failure = error  # a screen that froze quietly would pass for healthy tasks
            self._sampled.set()

    def _take(self, events: list[Event]) -> None:
        with self._output:
            with self.lock:
                self.monitor.feed_all(events)
                self.keep_runs(events)
                self._now = max(time.time(), self.monitor.last or 0)
            try:
                if self._writer:
                    self._writer.write(events)
            except HmtopError as error:
                self._stop_recording(f"Recording stopped. {error}")

    def _stop_recording(self, notice: str) -> None:
        writer, self._writer, self._recording = self._writer, None, None
        try:
            if writer:
                writer.close()
        except HmtopError as error:
            notice = notice or str(error)
        with self.lock:
            self.monitor.feed(Notice(self._now, "recording", notice))

    def status(self) -> Status:
        self._sampled.wait(0.5)  # so that the first frame does not say that there are no tasks
        if self._failure:
            raise self._failure
        return Status(
            "live",
            self._host,
            self.node.watch.interval,
            self.monitor.first or self._now,
            self._now,
            recording=self._recording,
            jmx=self.node.jmx_attached,
            empty=self.empty,
        )

    def snapshot(self, at: float | None) -> Snapshot:
        return super().snapshot(self._now if at is None else at)

    def _running(self, key: str) -> Jvm:
        if self.node.application:
            raise HmtopError("This JVM", "it is watched through its driver", "Run hmtop on its node for this")
        jvm = self.node.find(key)
        if jvm is None:
            raise HmtopError("This JVM", "it has exited", "Select a running JVM")
        return jvm

    def _tasks_in(self, jvm: str) -> list[TaskView]:
        return [task for task in self.snapshot(None).tasks if task.jvm == jvm and task.state == "running"]

    def set_jmx(self, jvm: str, on: bool) -> None:
        if on:
            self.node.jmx.attach(self._running(jvm))
        else:
            self.node.jmx.detach(jvm)

    def inspect_heap(self, jvm: str, force_gc: bool) -> None:
        room = all(map(has_room_for_agent, self._tasks_in(jvm)))
        self._take([self.node.jmx.inspect(self._running(jvm), force_gc, room)])

    def dump_heap(self, jvm: str, path: Path) -> None:
        self.node.jmx.dump(self._running(jvm), path)

    def find_holders(self, jvm: str) -> None:
        from hmtop.sources import holder_search

        with self._searching:
            for task in self._tasks_in(jvm):
                holder_search.check_room(task)
            self._take([holder_search.find_holders(self._running(jvm), stop=self._stop)])

    def read_dump(self, jvm: str, path: Path) -> None:
        from hmtop.analyzer.dump.findings import read_dump

        if path.is_file() and path.stat().st_size > psutil.virtual_memory().available / 2:
            cause = "it was written, but reading it could take the memory that this node's jobs need"
            raise HmtopError(path, cause, "Run `hmtop heap --file` on it elsewhere")
        self._take([replace(read_dump(path).survey, t=time.time(), jvm=jvm)])

    def record(self, path: Path | None) -> None:
        with self._output:
            self._stop_recording("")
            if path:
                self._writer, self._recording = TraceWriter(path), path
                try:
                    self._writer.write(self._preamble)
                except HmtopError:
                    self._stop_recording("")
                    raise

    def announce(self, text: str) -> None:
        self._take([Notice(time.time(), "announcement", text)])

    def publish(self, event: SortEvent) -> None:
        self._take([event])
