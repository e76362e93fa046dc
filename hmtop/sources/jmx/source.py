"""JMX as a source of events."""

import threading
import time
from pathlib import Path

from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.events.contents import HeapSnapshot
from hmtop.events.jvm import Jvm
from hmtop.sources.jmx.bridge import Bridges
from hmtop.sources.jmx.dump import dump_heap
from hmtop.sources.jmx.inspection import inspect_heap
from hmtop.sources.jmx.link import Link, LocalLink, RemoteLink
from hmtop.sources.jmx.remote import remote_from

CLOSE_TIMEOUT = 10.0


class JmxSource:
    """Safe to share between threads. Only `inspect`, `dump` and `close` wait for a JVM."""

    def __init__(self) -> None:
        self._bridges = Bridges()
        self._lock = threading.RLock()
        self._links: list[Link] = []
        self._unfinished: list[threading.Event] = []
        """One for each piece of work that may have an agent to stop."""
        self._farewells: list[Event] = []

    @property
    def attached(self) -> set[str]:
        """The JVMs that JMX was asked for."""
        return {link.key for link in self._links if link.key}

    @property
    def delivering(self) -> set[str]:
        """Those of them whose last reading succeeded."""
        return {link.key for link in self._links if link.key and link.delivering}

    def attach(self, jvm: Jvm) -> None:
        """A failure arrives as a Problem."""
        with self._lock:
            if jvm.jvm not in self.attached:
                self._start(LocalLink(self._bridges, jvm))

    def connect(self, address: str, credentials_path: str | Path | None = None) -> None:
        """Raises HmtopError for a bad address or file. An agent that cannot be reached is a Notice."""
        remote = remote_from(address, credentials_path)
        with self._lock:
            if all(link.target != remote for link in self._links):
                self._start(RemoteLink(self._bridges, remote))

    def detach(self, key: str) -> None:
        """Stops the agent, if hmtop started it. A remote agent stays connected: nothing else reads it."""
        with self._lock:
            leaving = [link for link in self._links if link.key == key and isinstance(link, LocalLink)]
            self._links = [link for link in self._links if link not in leaving]
            for link in leaving:
                self._farewells += link.stop()

    def poll(self) -> list[Event]:
        """The readings that the previous call asked for."""
        with self._lock:
            events, self._farewells = self._farewells, []
            return events + [event for link in self._links for event in link.poll()]

    def inspect(self, jvm: Jvm, force_gc: bool, room_for_agent: bool) -> HeapSnapshot:
        link, done = self._remote_link(jvm), threading.Event()
        use_jmx = room_for_agent or link is not None or jvm.jvm in self.delivering
        self._await_on_close(done)
        try:
            return inspect_heap(self._bridges, link.target if link else jvm, jvm.jvm, force_gc, use_jmx)
        finally:
            done.set()

    def dump(self, jvm: Jvm, path: Path) -> int:
        """The size of the file."""
        if self._remote_link(jvm):
            cause = "the dump would land on that machine's disk, whose free space hmtop cannot see"
            raise HmtopError(jvm.host, cause, "Run `hmtop heap PID --dump FILE` there")
        return dump_heap(jvm, path)

    def close(self) -> None:
        with self._lock:
            links, self._links = self._links, []
        for link in links:
            link.stop()
        self._bridges.close()  # which wakes the links that wait for an answer, to stop their agents
        deadline = time.monotonic() + CLOSE_TIMEOUT
        for done in self._unfinished:
            done.wait(max(deadline - time.monotonic(), 0))

    def _start(self, link: Link) -> None:
        self._links = [*self._links, link]
        self._await_on_close(link.done)
        link.start()

    def _await_on_close(self, done: threading.Event) -> None:
        with self._lock:
            self._unfinished = [done, *(other for other in self._unfinished if not other.is_set())]

    def _remote_link(self, jvm: Jvm) -> Link | None:
        return next(
            (link for link in self._links if isinstance(link, RemoteLink) and link.key == jvm.jvm), None
        )
