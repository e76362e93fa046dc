"""An engine's eye on one running JVM. It runs on the sampling thread, and must not block."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from hmtop.events import Event
from hmtop.events.jvm import Attempt, Collection, Jvm, Problem
from hmtop.formats.tasklog.parser import Said
from hmtop.jvm.command import JavaCommand

if TYPE_CHECKING:
    from hmtop.system.procfs import Process

LogEvent = Said | Collection


class Follower:
    """Each poll calls these methods in their order here."""

    settled = True
    """False while it waits for a first answer that a single reading, as of `ps`, should have."""

    reads_one_input = False
    """So what its process has read tells its progress."""

    def __init__(self, command: JavaCommand, process: Process | None, env: Mapping[str, str]) -> None:
        """A JVM behind a remote JMX agent has no `process`, and only `introduce` and `roles` are asked."""
        self.command, self.env, self._process = command, env, process
        self.log_dir = command.log_dir

    @property
    def process(self) -> Process:
        assert self._process
        return self._process

    def introduce(self, jvm: Jvm) -> tuple[Jvm, Attempt | None]:
        """What the command line alone says."""
        return jvm, None

    def roles(self, threads: Iterable[str]) -> tuple[str, ...]:
        """For a Threads event."""
        return ()

    def shows(self, jvm: Jvm, threads: Mapping[str, str]) -> bool:
        """Whether it is listed unasked. `threads` are names by ID, and a new mapping when they change."""
        return jvm.role != "other"

    def log_paths(self) -> Sequence[str]:
        """As we reach them, and its main log first. They may change from poll to poll."""
        if folder := self.log_dir:
            return [self.process.path(f"{folder}/{name}") for name in ("syslog", "stderr", "stdout")]
        return self.process.outputs() if self.command.gc_log(0) else ()

    def describe(self, t: float, uptime: float, jvm: Jvm) -> Jvm:
        """The same object, unless more has become known."""
        return jvm

    def tell(self, t: float, threads: Mapping[str, str], logged: Sequence[LogEvent]) -> Sequence[Event]:
        """`logged`, with what else has changed. An Attempt goes before its facts."""
        return logged

    def problems(self, t: float, uptime: float, has_log: bool) -> Sequence[Problem]:
        return ()

    def close(self) -> None:
        pass
