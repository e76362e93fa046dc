"""One running JVM: a task's, a master that may run uber tasks, or a client in local mode."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from hmtop.engines.follower import Follower, LogEvent
from hmtop.engines.mapreduce.ids import CHILD_1X, ROLES, attempt_in, kind_of, thread_roles
from hmtop.engines.mapreduce.live.attempts import PATIENCE, Attempts
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Jvm, LogFact, Problem, Threads
from hmtop.jvm.command import JavaCommand
from hmtop.system.procfs import Process

_HADOOP_JAR = re.compile(
    r"hadoop-(?:core|common|client-api|mapreduce-client-(?:core|app))-(\d{1,2}\.\d{1,3}\.\d{1,3})[^/:]*\.jar"
)
_NO_LOG = "Its syslog cannot be read, so the phase comes from thread names", "`hmtop doctor` says why"

_HELD_BACK = (
    "Its syslog stays empty until it ends, so the phase comes from thread names",
    "Set mapreduce.task.userlog.limit.kb to 0, or yarn.app.mapreduce.task.container.log.backups above 0",
)
_QUIET = (
    "It logs nothing at INFO, so the phase comes from thread names",
    "Set mapreduce.map.log.level and mapreduce.reduce.log.level to INFO",
)


class TaskFollower(Follower):
    def __init__(self, command: JavaCommand, process: Process | None, env: Mapping[str, str]) -> None:
        super().__init__(command, process, env)
        if command.main_class == CHILD_1X:
            self.log_dir = command.arguments[3] if len(command.arguments) > 3 else None
        self._attempts: Attempts | None = None
        self._sent: Attempt | None = None
        self._threads: Mapping[str, str] = {}
        self._roles = self._sent_roles = self.roles(())
        self._own_jvm = ROLES.get(command.main_class) == "task"
        self.reads_one_input = self._own_jvm and "_m_" in (attempt_in(command) or "")

    def introduce(self, jvm: Jvm) -> tuple[Jvm, Attempt | None]:
        attempt = attempt_in(self.command)
        jvm = replace(jvm, hadoop="1") if self.command.main_class == CHILD_1X else jvm
        return jvm, Attempt(jvm.t, jvm.jvm, attempt, kind_of(attempt)) if attempt else None

    def roles(self, threads: Iterable[str]) -> tuple[str, ...]:
        return thread_roles(threads)

    def shows(self, jvm: Jvm, threads: Mapping[str, str]) -> bool:
        if threads is not self._threads:
            self._threads, self._roles = threads, thread_roles(threads.values())
        return jvm.role != "master" or "uber" in self._roles

    def log_paths(self) -> Sequence[str]:
        return self._paths

    @cached_property
    def _paths(self) -> Sequence[str]:
        if not self.log_dir:
            return self.process.outputs()
        return [
            self.process.path(f"{self.log_dir}/{name}")
            for name in ("syslog", "syslog.shuffle", "stderr", "stdout")
        ]

    def describe(self, t: float, uptime: float, jvm: Jvm) -> Jvm:
        if self._attempts is None and self.shows(jvm, self._threads):
            self._attempts = Attempts(self.process, self.command, self.env, replace(jvm, t=t))
        if not self._attempts:
            return jvm
        self._attempts.read_settings(t, uptime < PATIENCE)
        if "." in jvm.hadoop or (uptime >= 2 * PATIENCE and self._sent):
            return jvm
        # Its jars give the release, once it has opened them. Until then, the settings hint at it.
        version = self._release() or jvm.hadoop or str(self._attempts.hadoop or "")
        return jvm if version == jvm.hadoop else replace(jvm, hadoop=version)

    def _release(self) -> str:
        with contextlib.suppress(OSError):
            for match in filter(None, map(_HADOOP_JAR.search, self.process.open_files())):
                return match[1]
        return ""

    def tell(self, t: float, threads: Mapping[str, str], logged: Sequence[LogEvent]) -> Sequence[Event]:
        if not (attempts := self._attempts):
            return logged
        told: list[Event] = []
        if attempts.current.attempt and attempts.current is not self._sent:
            self._sent = attempts.current
            told.append(replace(self._sent, t=min(t, logged[0].t) if logged else t))
        for event in logged:
            if isinstance(event, LogFact) and event.code == "attempt":
                self._sent = attempts.logged(event.t, event.text)
                told.append(self._sent)
            else:
                told.append(event)
        if not self._own_jvm:
            spiller = min((thread for thread, name in threads.items() if name == "SpillThread"), default="")
            attempts.follow(t, self._roles, spiller)
        if began := attempts.current is not self._sent:
            self._sent = attempts.current
            told.append(self._sent)
        if began or self._roles != self._sent_roles:
            self._sent_roles = self._roles
            told.append(Threads(t, attempts.current.jvm, self._roles))
        return told

    def problems(self, t: float, uptime: float, has_log: bool) -> Sequence[Problem]:
        if not self._attempts:
            return ()
        settings, missing = self._attempts.problem, self._own_jvm and not has_log and uptime > PATIENCE
        reason = self._silence or (_NO_LOG if missing else ())
        return Problem(t, settings.jvm, "log", *reason), settings

    @cached_property
    def _silence(self) -> tuple[str, ...]:
        """Why a syslog that can be read will say nothing."""
        properties = self.command.properties
        level, _, appender = properties.get("hadoop.root.logger", "INFO,CLA").partition(",")
        if appender == "CLA" and properties.get("yarn.app.container.log.filesize", "0") not in ("0", ""):
            return _HELD_BACK
        return _QUIET if level.upper() in ("WARN", "ERROR", "FATAL", "OFF") else ()
