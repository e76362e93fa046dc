"""One running executor or driver: who it is, where it logs, and what its driver says of it."""

import contextlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from hmtop.engines.follower import Follower, LogEvent
from hmtop.engines.spark import keys, names
from hmtop.engines.spark.live.poller import POLLER, UI_VARIABLE, Subscription
from hmtop.engines.spark.live.rest import Report
from hmtop.engines.spark.names import DRIVER, EXECUTOR
from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Counters, Jvm, LogFact, Problem
from hmtop.formats.jobxml import MAX_BYTES, Configuration
from hmtop.formats.settings import parse_properties
from hmtop.inputs.source import decoded
from hmtop.jvm.command import JavaCommand
from hmtop.model.containers import YARN_KEYS
from hmtop.system.procfs import Process

_SHIPPED = ("__spark_conf__/__spark_conf__.properties", "/opt/spark/conf/spark.properties")
"""Where YARN and Kubernetes put an application's settings."""
_SHIPPED_HADOOP = "__spark_conf__/__spark_hadoop_conf__.xml"
_PATIENCE = 20.0


class SparkFollower(Follower):
    def __init__(self, command: JavaCommand, process: Process | None, env: Mapping[str, str]) -> None:
        super().__init__(command, process, env)
        flags = dict(names.flags_of(command)) if names.role_of(command, ()) == "task" else {}
        self._executor = names.identifier(flags.get("--executor-id")) or DRIVER
        self._application = names.identifier(flags.get("--app-id")) or names.application_of(
            env.get("CONTAINER_ID", "")
        )
        port = re.search(r":(\d{1,5})$", flags.get("--driver-url", ""))
        self._driver_port = (int(port[1]) if port else 0) if flags else None
        self.log_dir = command.properties.get("spark.yarn.app.container.log.dir")
        self._attempt = self._sent = Attempt(0, "", "")
        self._subscription: Subscription | None = None
        self._report: Report | None = None
        self._stages: tuple[int, ...] = ()
        self._heard = False

    def introduce(self, jvm: Jvm) -> tuple[Jvm, Attempt | None]:
        stated = names.stated_by(self.command)
        self._attempt = Attempt(
            jvm.t,
            jvm.jvm,
            names.attempt_name(self._application, self._executor),
            DRIVER if jvm.role == "master" else EXECUTOR,
            job_id=self._application,
        )
        # Without the rest of the settings, the mode would pass for a sign that they are all there.
        stated.pop(keys.DEPLOY_MODE.name, None)
        self.learn(self._shipped() | stated)
        return jvm, self._attempt

    def learn(self, stated: Mapping[str, str]) -> None:
        name = stated.get("spark.app.name", self._attempt.job_name)[:200]
        self._attempt = replace(
            self._attempt, job_name=name, settings=self._attempt.settings | keys.KEYS.allowed(stated)
        )

    def _shipped(self) -> dict[str, str]:
        for path in _SHIPPED if self._process else ():
            # On a plain host, /opt/spark is nobody's application in particular.
            if not path.startswith("/") or "KUBERNETES_SERVICE_HOST" in self.env:
                with contextlib.suppress(OSError, HmtopError):
                    if found := parse_properties(decoded(self.process.read(path, MAX_BYTES)), path):
                        return self._scheduler() | keys.WHOLE | found
        return {}

    def _scheduler(self) -> dict[str, str]:
        """YARN's settings as the client had them, which say how a container is rounded up."""
        configuration = Configuration()
        with contextlib.suppress(OSError, HmtopError):
            configuration.load(self.process.read(_SHIPPED_HADOOP, MAX_BYTES), _SHIPPED_HADOOP)
        return configuration.resolve(YARN_KEYS).settings()

    def log_paths(self) -> Sequence[str]:
        if self.log_dir:  # a cluster's own log4j settings often name spark.log
            return [self.process.path(f"{self.log_dir}/{name}") for name in ("stderr", "spark.log", "stdout")]
        if "--worker-url" in self.command.arguments:  # the worker copies its output to these
            return [self.process.path(name) for name in ("stderr", "stdout")]
        return self.process.outputs()

    def tell(self, t: float, threads: Mapping[str, str], logged: Sequence[LogEvent]) -> Sequence[Event]:
        if self._process and not self._subscription and os.environ.get(UI_VARIABLE) != "off":
            self._subscription = Subscription(
                self.process.pid, self.process.uid, self._application, self._driver_port
            )
            POLLER.add(self._subscription)
        reported: list[Event] = []
        if inquiry := self._subscription:
            self.settled = inquiry.asked
            if inquiry.name and not self._attempt.job_name:
                self._attempt = replace(self._attempt, job_name=inquiry.name)
            reported = self.hear(t, inquiry.report)
        self._read(threads.values(), [fact for fact in logged if isinstance(fact, LogFact)])
        if self._attempt == self._sent:
            return [*logged, *reported]
        self._sent = self._attempt
        return [replace(self._attempt, t=min(t, logged[0].t) if logged else t), *logged, *reported]

    def _read(self, threads: Iterable[str], facts: Sequence[LogFact]) -> None:
        self._heard |= bool(facts)
        if self._attempt.kind == DRIVER and names.TASK_THREAD in threads:
            self._attempt = replace(self._attempt, kind=EXECUTOR)
        for fact in facts:
            if fact.code == "executor_id":
                self._attempt = replace(self._attempt, kind=EXECUTOR)
            elif fact.code == "application_name":
                self._attempt = replace(self._attempt, job_name=fact.text)
            elif fact.code == "application_id":
                self._attempt = replace(self._attempt, job_id=fact.text)

    def hear(self, t: float, report: Report | None) -> list[Event]:
        """The events of a report that is new."""
        if report is None or report is self._report:
            return []
        self._report, application, jvm = report, report.application, self._attempt.jvm
        settings = application.settings | self._attempt.settings
        self._attempt = replace(
            self._attempt, job_id=application.id, job_name=application.name, settings=settings
        )
        events: list[Event] = []
        if report.stages != self._stages:
            self._stages = report.stages
            events.append(
                LogFact(t, jvm, "stages", {str(place): stage for place, stage in enumerate(report.stages)})
            )
        if values := report.executors.get(self._executor):
            events.append(Counters(t, jvm, values))
        return events

    def problems(self, t: float, uptime: float, has_log: bool) -> Sequence[Problem]:
        if self._heard or self._report or uptime < _PATIENCE or not self.settled:
            return [Problem(t, self._attempt.jvm, "log")]
        reason = "neither its log nor its driver says what Spark holds, so the line is only a bound"
        remedy = (
            f"Log to a file at INFO, set {UI_VARIABLE} to the driver's UI, or give the settings with --conf"
        )
        return [Problem(t, self._attempt.jvm, "log", reason, remedy)]

    def close(self) -> None:
        if self._subscription:
            POLLER.remove(self._subscription)
            self._subscription = None
