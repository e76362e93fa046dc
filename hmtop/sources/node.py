"""Everything that can be observed on this machine, as one stream of events."""

from __future__ import annotations

import contextlib
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Protocol, Self

import psutil

from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Exit, Jvm, Notice, Problem, Sample
from hmtop.sources.discovery import ProcessTable, since_boot
from hmtop.sources.jdk import find_jdk
from hmtop.sources.watch import Watch
from hmtop.sources.watched import WatchedJvm
from hmtop.system.procfs import Process, read_stat

if TYPE_CHECKING:
    from hmtop.engines.remote import Remote
    from hmtop.sources.jmx import JmxSource

MIN_INTERVAL = 0.02
_JMX_SILENCE = 3  # polls without a reading, after which the counters stand in


class ExtraSource(Protocol):
    """A source that adds to what the node sees, such as YARN's view of the same tasks."""

    def observe(self, events: Sequence[Event]) -> None: ...

    def poll(self) -> list[Event]: ...

    def close(self) -> None: ...


class Node:
    def __init__(self, watch: Watch, extra: ExtraSource | None = None, remote: Remote | None = None) -> None:
        """With `remote`, that application is watched and this machine is not."""
        if sys.platform != "linux" and not remote:
            raise HmtopError(
                sys.platform,
                "watching live JVMs needs Linux",
                "Record on the node and replay here: ssh NODE hmtop record -o - | hmtop replay -",
            )
        if watch.interval < MIN_INTERVAL:
            raise HmtopError("--interval", f"{watch.interval} s is too short", f"Use {MIN_INTERVAL} or more")
        for pid in watch.pids:
            _require_jvm(pid)
        if watch.source in ("jstat", "jmx"):
            find_jdk()
        self.watch, self.application = watch, remote
        self._extra = extra
        self._table = ProcessTable()
        self._watched: dict[int, WatchedJvm] = {}
        self._unseen_pids = set(watch.pids)
        self._followed: set[int] = set()
        self._jmx: JmxSource | None = None
        self._jmx_read: dict[str, int] = {}
        self._remote: dict[str, list[Event]] = {}
        self._notices: dict[str, Notice] = {}
        self._polls = 0
        self._clock = 0.0, time.monotonic()
        for address in watch.jmx:
            self.jmx.connect(address, watch.jmx_credentials)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def jmx(self) -> JmxSource:
        if self._jmx is None:
            from hmtop.sources.jmx import JmxSource

            self._jmx = JmxSource()
        return self._jmx

    @property
    def jmx_attached(self) -> frozenset[str]:
        return frozenset(self._jmx.attached if self._jmx else ())

    @property
    def errors(self) -> list[HmtopError]:
        """Why a source that was asked for gives nothing."""
        return [HmtopError(*notice.error) for notice in self._notices.values() if notice.error]

    def find(self, key: str) -> Jvm | None:
        """A JVM that is running now."""
        remote = (event for event in self._remote.get(key, ()) if isinstance(event, Jvm))
        return next((w.jvm for w in list(self._watched.values()) if w.jvm.jvm == key), next(remote, None))

    def follow(self, pid: int) -> None:
        """Also shows the JVMs that are this process or descend from it."""
        self._followed.add(pid)

    def ticks(self, stop: threading.Event | None = None) -> Iterator[list[Event]]:
        """Each interval's events, until one poll after `stop` is set. A slow poll skips beats."""
        stop = stop or threading.Event()
        due = time.monotonic()
        while True:
            last = stop.is_set()
            yield self.poll()
            if last or (self.application and self.application.ended):
                return
            now = time.monotonic()
            due += self.watch.interval * (1 + (now - due) // self.watch.interval)
            stop.wait(due - now)

    def first_reading(self, timeout: float) -> list[Event]:
        """Polls until every JVM has a reading or a reason for having none."""
        events = self.poll()
        deadline = time.monotonic() + timeout
        waiting = [watched for watched in self._watched.values() if watched.shown]
        while time.monotonic() < deadline and not self._has_read(waiting):
            time.sleep(0.1)
            events += self.poll()
        return events

    def _has_read(self, waiting: list[WatchedJvm]) -> bool:
        answered = len(self._remote.keys() & self._jmx_read.keys()) + sum(
            bool(n.text) for n in self._notices.values()
        )
        running = [watched for watched in waiting if watched in self._watched.values()]
        if self.watch.source == "jmx" and any(watched.jvm.jvm not in self._jmx_read for watched in running):
            return False
        return answered >= len(self.watch.jmx) and all(watched.settled for watched in running)

    def poll(self) -> list[Event]:
        if self.application:
            return self.application.poll()
        self._polls += 1
        t = self._now()
        readings, events = self._poll_jmx()
        self._discover(t)
        for pid, watched in list(self._watched.items()):
            key = watched.jvm.jvm
            if memory := watched.memory():
                jmx_on = (
                    key in self.jmx_attached
                    and self._polls - self._jmx_read.get(key, -_JMX_SILENCE) < _JMX_SILENCE
                )
                announced = bool(watched.told)
                events += watched.poll(t, memory, readings.get(key), jmx_on)
                if self.watch.source == "jmx" and watched.told and not announced:
                    self.jmx.attach(watched.jvm)
            else:
                events += watched.finish(t)
                self._release(pid)
        if self._extra:
            self._extra.observe(events)
            events += self._extra.poll()
        self._notices.update((event.topic, event) for event in events if type(event) is Notice)
        return events

    def _now(self) -> float:
        """UTC, except that after the clock is set back it runs at half speed until the clock catches up."""
        last, then = self._clock
        steady = time.monotonic()
        self._clock = round(max(time.time(), last + (steady - then) / 2), 3), steady
        return self._clock[0]

    def _poll_jmx(self) -> tuple[dict[str, Sample], list[Event]]:
        """The readings of local JVMs, which still need their RSS, and all else that JMX has to say."""
        readings: dict[str, Sample] = {}
        events: list[Event] = []
        for event in self._jmx.poll() if self._jmx else ():
            key = getattr(event, "jvm", "")
            if isinstance(event, Sample):
                self._jmx_read[key] = self._polls
            elif isinstance(event, Problem) and event.reason:
                self._jmx_read[key] = -_JMX_SILENCE
            if isinstance(event, Jvm) or key in self._remote:
                self._note_remote(key, event)
            elif isinstance(event, Sample):
                readings[key] = event
                continue
            events.append(event)
        return readings, events

    def _note_remote(self, key: str, event: Event) -> None:
        if isinstance(event, Exit):
            del self._remote[key]
            self._jmx_read.pop(key, None)
        elif isinstance(event, Jvm | Attempt):
            self._remote.setdefault(key, []).append(event)

    def _discover(self, t: float) -> None:
        table, watch = self._table, self.watch
        if watch.jmx and not (watch.pids or watch.everything):
            return
        table.scan()
        candidates = set(self._unseen_pids) if watch.pids else set(table.jvms)
        self._unseen_pids.clear()
        followed = (
            {pid for pid in table.jvms if table.descends_from(pid, self._followed)}
            if self._followed
            else set()
        )
        for pid in (candidates | followed) - self._watched.keys():
            with contextlib.suppress(OSError, psutil.Error, KeyError):
                asked_for = watch.everything or pid in watch.pids or pid in followed
                self._watched[pid] = WatchedJvm(t, pid, table, watch, asked_for)

    def _release(self, pid: int) -> None:
        watched = self._watched.pop(pid)
        watched.close()
        self._jmx_read.pop(watched.jvm.jvm, None)
        if self._jmx:
            self._jmx.detach(watched.jvm.jvm)
        self._table.look_again(pid, since_boot())  # the PID may be another process's already

    def preamble(self) -> list[Event]:
        """The events so far that a recording which starts now cannot do without."""
        if self.application:
            return self.application.preamble()
        told = [watched.told for watched in self._watched.values()]
        return [
            *self._notices.values(),
            *(event for events in (*told, *self._remote.values()) for event in events),
        ]

    def close(self) -> None:
        while self._watched:
            self._watched.popitem()[1].close()
        for source in (self._jmx, self._extra, self.application):
            if source:
                source.close()


def _require_jvm(pid: int) -> None:
    try:
        is_jvm = Process(pid).is_jvm() or read_stat(pid).name == "java"
    except PermissionError:
        return  # its row will say so
    except OSError:
        raise HmtopError(f"--pid {pid}", "no such process", "`hmtop ps --all` lists the JVMs") from None
    if not is_jvm:
        raise HmtopError(f"--pid {pid}", "that process is not a JVM", "`hmtop ps --all` lists the JVMs")
