"""A thread that keeps one JVM's readings coming, whatever happens to the connection."""

import collections
import contextlib
import queue
import threading
import time
from abc import ABC, abstractmethod

from hmtop.engines.follower import Follower
from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.events.jvm import Exit, Jvm, Notice, Problem, Threads
from hmtop.sources.attach import Attachment, Refusal
from hmtop.sources.jmx.agent import NoAgent
from hmtop.sources.jmx.bridge import Bridges
from hmtop.sources.jmx.connection import Connection, JmxError, Unanswered, connect
from hmtop.sources.jmx.conversion import collections_of, sample_of
from hmtop.sources.jmx.identity import introduce
from hmtop.sources.jmx.messages import Reading
from hmtop.sources.jmx.remote import Remote

READ_TIMEOUT = 5.0
FIRST_RETRY, LAST_RETRY = 0.5, 30.0


class Link(ABC):
    def __init__(self, bridges: Bridges, target: Jvm | Remote, key: str | None) -> None:
        self.target = target
        self.key = key
        """None until a remote agent has said which JVM it is."""
        self.delivering = False
        self._bridges = bridges
        self._events: collections.deque[Event] = collections.deque()
        self._wanted, self._stopped = threading.Event(), threading.Event()
        self._trouble = ""
        self._retry = FIRST_RETRY
        self.done = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, name="jmx-link", daemon=True).start()

    def poll(self) -> list[Event]:
        """What has come since the last call, which asked for it."""
        events = [self._events.popleft() for _ in range(len(self._events))]
        self._wanted.set()
        return events

    def stop(self) -> list[Event]:
        """With what takes its problem off the screen."""
        self._stopped.set()
        self._wanted.set()
        return [self._trouble_event(None)] if self._trouble else []

    @abstractmethod
    def _announce(self, connection: Connection, reading: Reading, t: float, first: bool) -> str:
        """Emits what must precede this reading's sample, and gives the JVM's key."""

    @abstractmethod
    def _failed(self, error: HmtopError) -> bool:
        """Reports it, and says whether to try again."""

    def _run(self) -> None:
        try:
            self._keep_connected()
        finally:
            self.done.set()

    def _keep_connected(self) -> None:
        while not self._stopped.is_set():
            try:
                with connect(self._bridges, self.target) as connection:
                    self._follow(connection)
            except HmtopError as error:
                self.delivering = False
                if not self._failed(error):
                    return
                self._stopped.wait(self._retry)
                self._retry = min(2 * self._retry, LAST_RETRY)

    def _follow(self, connection: Connection) -> None:
        previous = None
        while not self._stopped.is_set():
            try:
                previous = self._read(connection, previous)
            except Unanswered as error:
                self.delivering = False
                self._report(error)
                self._outwait(error)
            else:
                self._wanted.wait()
                self._wanted.clear()

    def _read(self, connection: Connection, previous: Reading | None) -> Reading:
        reading = connection.ask("read", READ_TIMEOUT).reading
        t = time.time()
        if reading is None or not reading.pools:
            raise JmxError(
                connection.where, "the agent shows no memory pools", "Check that the JVM is HotSpot"
            )
        self._report(None)
        key = self._announce(connection, reading, t, first=previous is None)
        collections = collections_of(reading, previous, t, key) if previous else []
        self._events.extend([*collections, sample_of(reading, t, key)])
        self.delivering, self._retry = True, FIRST_RETRY
        return reading

    def _outwait(self, error: Unanswered) -> None:
        """Asking again would only pile up threads in a JVM that is already in trouble."""
        while not self._stopped.is_set():
            with contextlib.suppress(queue.Empty):
                error.replies.get(timeout=0.5)
                return

    def _report(self, error: HmtopError | None) -> None:
        trouble = error.cause if error else ""
        if trouble != self._trouble:
            self._trouble = trouble
            self._events.append(self._trouble_event(error))

    def _trouble_event(self, error: HmtopError | None) -> Event:
        if isinstance(self.target, Remote) and not self.key:
            parts = (str(self.target.address), error.cause, error.remedy) if error else None
            text = str(HmtopError(*parts)) if parts else ""
            return Notice(time.time(), f"jmx {self.target.address}", text, parts)
        reason, remedy = (f"No JMX: {error.cause}", error.remedy) if error else ("", "")
        return Problem(time.time(), self.key or "", "jmx", reason, remedy)


class LocalLink(Link):
    """To a JVM that the node has found and announced."""

    def __init__(self, bridges: Bridges, jvm: Jvm) -> None:
        super().__init__(bridges, jvm, jvm.jvm)
        self._jvm = jvm

    def _announce(self, connection: Connection, reading: Reading, t: float, first: bool) -> str:
        return self._jvm.jvm

    def _failed(self, error: HmtopError) -> bool:
        # A JVM that exits drops the connection a moment before it is gone, and that is no problem.
        if self._stopped.wait(0.3) or self._has_ended():
            return False
        self._report(error)
        return not (isinstance(error, NoAgent) or (isinstance(error, Refusal) and error.final))

    def _has_ended(self) -> bool:
        try:
            with Attachment(self._jvm):
                return False
        except HmtopError as error:
            return isinstance(error, Refusal) and error.code in ("gone", "reused")


class RemoteLink(Link):
    """To an address, behind which JVMs may come and go."""

    def __init__(self, bridges: Bridges, remote: Remote) -> None:
        super().__init__(bridges, remote, None)
        self._follower: Follower | None = None
        self._roles: object = ()

    def _announce(self, connection: Connection, reading: Reading, t: float, first: bool) -> str:
        if first and (identity := connection.ask("identify", READ_TIMEOUT).identity):
            jvm, attempt, follower = introduce(identity, reading, t)
            if jvm.jvm != self.key:
                self._part(t)
                self.key, self._follower, self._roles = jvm.jvm, follower if attempt else None, ()
                self._events.extend([jvm, attempt] if attempt else [jvm])
        if not self.key:
            raise JmxError(
                connection.where, "the agent does not say which JVM it is", "Check that it is HotSpot"
            )
        if self._follower:
            roles = self._follower.roles(connection.ask("threads", READ_TIMEOUT).names)
            if roles != self._roles:
                self._roles = roles
                self._events.append(Threads(t, self.key, roles))
        return self.key

    def _failed(self, error: HmtopError) -> bool:
        if self.key and isinstance(error, JmxError) and error.kind == "refused":
            self._report(None)
            self._part(time.time())
        self._report(error)
        return True

    def _part(self, t: float) -> None:
        if self.key:
            self._events.append(Exit(t, self.key))
            self.key = None
