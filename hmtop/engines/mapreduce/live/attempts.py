"""Which attempt a JVM is running, and with what settings."""

import posixpath
from collections.abc import Mapping

from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.ids import CHILD_1X, ROLES, attempt_in, job_of, kind_of
from hmtop.engines.mapreduce.live.job_file import find_local_job, read_job_conf
from hmtop.errors import HmtopError
from hmtop.events.jvm import Attempt, Jvm, Problem
from hmtop.jvm.command import JavaCommand
from hmtop.system.procfs import Process

PATIENCE = 8.0  # seconds of uptime in which job.xml may be missing or half written
_RETRY = 10.0


class Attempts:
    def __init__(self, process: Process, command: JavaCommand, env: Mapping[str, str], jvm: Jvm) -> None:
        self._process, self._command, self._env, self._jvm = process, command, env, jvm
        self.current = Attempt(jvm.t, jvm.jvm, attempt_in(command), kind_of(attempt_in(command)))
        self.hadoop: int | None = None
        self.problem = Problem(jvm.t, jvm.jvm, "settings")
        self._read = False
        self._next_try = 0.0
        self._spiller = ""
        self._logged = False

    def logged(self, t: float, attempt: str) -> Attempt:
        """The log names each attempt, so the threads need not be interpreted."""
        self._logged = True
        job_id = job_of(attempt)
        if self.current.job_id not in ("", job_id):
            self._forget_job()
        self.current = replace(
            self.current, t=t, attempt=attempt, kind=kind_of(attempt), job_id=job_id, serial=0
        )
        self.read_settings(t, self._jvm.started + PATIENCE > t)
        return self.current

    def follow(self, t: float, roles: tuple[str, ...], spiller: str) -> None:
        """Uber and local JVMs run one attempt after another. Each map has a new `spiller`."""
        if self._logged:
            return
        current = self.current
        kind = current.kind
        if "shuffle" in roles or "local_reduce" in roles:
            kind = "reduce"
        elif "spill" in roles or "local_map" in roles:
            kind = "map"
        elif current.kind == "map" and "uber" not in roles:
            kind = "reduce" if current.settings.get(keys.REDUCES.name) != "0" else None
        another_map = self._spiller and spiller not in ("", self._spiller)
        if kind != current.kind or another_map:
            if kind == "map" and current.kind == "reduce" and "uber" not in roles:
                self._forget_job()
            self.current = replace(self.current, t=t, kind=kind, serial=current.serial + 1)
            self._spiller = ""
        self._spiller = spiller or self._spiller

    def _forget_job(self) -> None:
        self._read, self._next_try = False, 0.0
        self.current = replace(self.current, job_id="", job_name="", settings={})

    def read_settings(self, t: float, starting: bool) -> None:
        if self._read or t < self._next_try:
            return
        try:
            path = self._path()
            conf = read_job_conf(self._process, path, self._command, self._env)
        except HmtopError as error:
            if not starting:
                reason = f"Its settings are assumed, as {error.where} cannot be read: {error.cause}"
                self.problem = Problem(t, self._jvm.jvm, "settings", reason, "Give them with --conf or -D")
                self._next_try = t + (_RETRY if self._command.main_class in ROLES else 0)
            return
        self._read, self.hadoop = True, conf.hadoop
        self.problem = Problem(t, self._jvm.jvm, "settings")
        name = posixpath.basename(path).removesuffix(".xml")
        job_id = name if name.startswith("job_") else self.current.job_id
        self.current = replace(
            self.current, t=t, job_name=conf.job_name, settings=conf.settings, job_id=job_id
        )

    def _path(self) -> str:
        command, jvm = self._command, self._jvm
        if command.main_class in ROLES:
            return "../job.xml" if command.main_class == CHILD_1X else "job.xml"
        path = find_local_job(self._process, command, jvm.user, jvm.started, self.current.job_id)
        if path is None:
            raise HmtopError("the local job's XML", "it is not in Hadoop's usual folder", "Use --conf")
        return path
