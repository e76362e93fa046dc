"""One running JVM: a container that runs one attempt after another, or the master."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from hmtop.engines.follower import Follower, LogEvent
from hmtop.engines.tez import conf_file, ids, keys
from hmtop.engines.tez.launch import container_behind
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Jvm, Problem
from hmtop.formats.jobxml import Configuration
from hmtop.jvm.command import JavaCommand
from hmtop.system.procfs import Process

_PATIENCE = 30.0
_LOOK_BACK = 1
"""Earlier attempts whose logs are read at the first look, for a table that they may have cached."""
_NO_LOG = "Its syslog cannot be read, so its attempts and buffers are unknown", "`hmtop doctor` says why"


class ContainerFollower(Follower):
    def __init__(self, command: JavaCommand, process: Process | None, env: Mapping[str, str]) -> None:
        super().__init__(command, process, env)
        self._master = ids.ROLES.get(command.main_class) == "master"
        self._seen: set[str] = set()
        self._current: list[str] = []
        self._jvm: Jvm | None = None
        self._introduced = False

    @cached_property
    def _session(self) -> dict[str, str]:
        configuration = Configuration()
        with contextlib.suppress(OSError):
            configuration.add(conf_file.parse(self.process.read(conf_file.NAME, conf_file.MAX_BYTES)) or {})
        return configuration.resolve(keys.KEYS).settings()

    def introduce(self, jvm: Jvm) -> tuple[Jvm, Attempt | None]:
        named = "" if self._master else "".join(self.command.arguments[2:3])
        if not jvm.container_id and ids.application_of(named):
            jvm = replace(jvm, container_id=named)
        return jvm, None

    def log_paths(self) -> Sequence[str]:
        if not self.log_dir:
            return self.process.outputs()
        folder = self.process.path(self.log_dir)
        names = ["syslog", *self._attempt_logs(folder), "stderr", "stdout"]
        return [f"{folder}/{name}" for name in names]

    def _attempt_logs(self, folder: str) -> list[str]:
        """Those that are new since the last poll, oldest first. A master starts one for each DAG."""
        prefix, self._current = "syslog_dag_" if self._master else "syslog_attempt_", self._current[-1:]
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            new = [
                entry for entry in entries if entry.name.startswith(prefix) and entry.name not in self._seen
            ]
            names = [
                entry.name for entry in sorted(new, key=lambda entry: (entry.stat().st_mtime_ns, entry.name))
            ]
            self._current += names if self._seen else names[-1 - _LOOK_BACK :]
            self._seen.update(names)
        return self._current

    def describe(self, t: float, uptime: float, jvm: Jvm) -> Jvm:
        if not self._jvm and not jvm.container:
            container = container_behind(self._session, jvm.role, tuple(self.command.options))
            jvm = replace(jvm, container=container) if container else jvm
        self._jvm = jvm
        return jvm

    def tell(self, t: float, threads: Mapping[str, str], logged: Sequence[LogEvent]) -> Sequence[Event]:
        told: list[Event] = [
            replace(event, settings=self._session) if isinstance(event, Attempt) else event
            for event in logged
        ]
        if self._jvm and not self._introduced:
            self._introduced, application = True, ids.application_of(self._jvm.container_id)
            first = Attempt(
                min(t, logged[0].t) if logged else t,
                self._jvm.jvm,
                "",
                settings=self._session,
                job_id=application,
            )
            told.insert(0, replace(first, kind="master", job_name=application) if self._master else first)
        return told

    def problems(self, t: float, uptime: float, has_log: bool) -> Sequence[Problem]:
        missing = not (has_log or self._master) and uptime > _PATIENCE
        return [Problem(t, self._jvm.jvm, "log", *(_NO_LOG if missing else ()))] if self._jvm else ()
