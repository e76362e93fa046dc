"""YARN as a live source. Requests run on a thread of their own, so a slow service never delays a sample."""

import queue
import threading
import time
from collections import deque
from collections.abc import Iterable

from msgspec.structs import replace

from hmtop.events import Event
from hmtop.events.jvm import Attempt, Exit, Jvm, LogFact
from hmtop.sources.yarn.poller import YarnPoller
from hmtop.system.yarn.service import Yarn

PAUSE = 0.2
"""Seconds between inquiries, which caps what one node asks however many tasks it runs."""


class YarnSource:
    def __init__(self, yarn: Yarn) -> None:
        self._yarn = yarn
        self._inquiries = YarnPoller(yarn)
        self._observed: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._found: deque[Event] = deque()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="yarn", daemon=True)
        self._thread.start()

    def observe(self, events: Iterable[Event]) -> None:
        """The node's events, from which it learns what runs here."""
        for event in events:
            if isinstance(event, Jvm | Attempt | Exit | LogFact):
                self._observed.put(event)

    def poll(self) -> list[Event]:
        """Never blocks. A `killed` fact comes after its JVM's exit."""
        now = time.time()
        return [replace(self._found.popleft(), t=now) for _ in range(len(self._found))]

    def close(self) -> None:
        """Does not wait for a request that hangs."""
        self._closed.set()
        self._thread.join(2 * PAUSE)

    def _run(self) -> None:
        try:
            while not self._closed.is_set():
                while not self._observed.empty():
                    self._found += self._inquiries.observe(self._observed.get(), time.monotonic())
                self._found += self._inquiries.step(time.monotonic())
                self._closed.wait(PAUSE)
        finally:
            self._yarn.close()
