"""Spark's executors and drivers, from 2.4 to 4."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from hmtop.engines.engine import Engine, Label
from hmtop.engines.spark import counters, expected, keys, log_lines, names, shares
from hmtop.engines.spark.eventlog.files import find_logs, log_name
from hmtop.engines.spark.holdings import SparkLedger
from hmtop.engines.spark.names import DRIVER, EXECUTOR
from hmtop.events.jvm import Attempt
from hmtop.model.assumptions import Assumptions
from hmtop.model.key import Key, Keys
from hmtop.model.parts import SnapshotContext
from hmtop.text import size

if TYPE_CHECKING:
    from hmtop.diagnosis.evidence import Evidence
    from hmtop.engines.advisor import Advisor, Request
    from hmtop.engines.follower import Follower
    from hmtop.engines.remote import Remote
    from hmtop.engines.runs import LoggedRun
    from hmtop.engines.saved import SavedAttempt, SavedJvm
    from hmtop.events import Event
    from hmtop.formats.jobxml import Configuration
    from hmtop.inputs.source import Source
    from hmtop.jvm.command import JavaCommand
    from hmtop.model.finding import Finding
    from hmtop.system.procfs import Process
    from hmtop.system.yarn.client import Client

_KEYS = keys.KEYS
_KNOBS = (keys.FRACTION, keys.CORES)
_SIZED = {side: {"-Xmx": keys.MEMORY[side], "container": keys.OVERHEAD[side]} for side in keys.SIDES}


class Spark(Engine):
    name = "spark"
    looked_for = "Spark's executors and drivers"
    phases = {phase: phase for phase in expected.PHASES.values()}
    kinds, spilling = (EXECUTOR, DRIVER), (EXECUTOR,)
    counter_labels = counters.LABELS
    relays, launchers = log_lines.RELAYS, ("org.apache.spark.launcher.Main",)
    log_reader, ledger = log_lines.SparkLogReader, SparkLedger
    role_of = staticmethod(names.role_of)
    log_name = staticmethod(log_name)
    claim = staticmethod(shares.claim)
    predict = staticmethod(expected.predict)
    keys = _KEYS

    def follow(self, command: JavaCommand, process: Process | None, env: Mapping[str, str]) -> Follower:
        from hmtop.engines.spark.live.spark_jvm import SparkFollower

        return SparkFollower(command, process, env)

    def accounts(self, saved: Sequence[SavedJvm]) -> list[SavedAttempt]:
        from hmtop.engines.spark.saved_logs import accounts

        return accounts(saved)

    def read_recording(self, files: Sequence[Source], warn: Callable[[str], None]) -> Iterable[Event] | None:
        if logs := find_logs(files):
            from hmtop.engines.spark.eventlog.as_recording import recording

            return recording(logs, warn)
        return None

    def read_runs(self, files: Sequence[Source], warn: Callable[[str], None]) -> Iterable[LoggedRun]:
        from hmtop.engines.spark.eventlog.as_run import run_of

        return [run_of(log, warn) for log in find_logs(files)]

    def remote(self, address: str, client: Client, awaited: bool, once: bool) -> Remote:
        from hmtop.engines.spark.plugin.live import LiveApplication

        return LiveApplication(address, client, awaited, once)

    def label(self, attempt: Attempt) -> Label:
        executor = names.executor_of(attempt.attempt)
        return Label(
            executor if executor == DRIVER else f"exec-{executor}", attempt.job_id or None, executor or None
        )

    def kind_of(self, attempt: str) -> str:
        return DRIVER if attempt == DRIVER else EXECUTOR

    def circumstances(self, classes: Iterable[str], assumptions: Assumptions) -> SnapshotContext | None:
        known = {name.rpartition(".")[2] for name in classes if name.startswith("org.apache.spark.")}
        if not known & {"Executor", "SparkContext"}:
            return None
        kind = EXECUTOR if "Executor" in known else DRIVER
        prediction = self.predict(expected.SparkInputs(kind, drives="SparkContext" in known), assumptions)
        return SnapshotContext(
            prediction.phases[expected.PHASES[kind]], prediction.baseline, engine=self.name
        )

    def settings(self, configuration: Configuration) -> dict[str, str]:
        return _KEYS.allowed(configuration.resolve(Keys()).values)

    def dataflow_text(self, name: str, value: int) -> str:
        return size(value)

    def risks(self, inputs: expected.SparkInputs, assumptions: Assumptions) -> Iterable[Finding]:
        return self.remarks(inputs)

    def remarks(self, inputs: expected.SparkInputs) -> Iterable[Finding]:
        from hmtop.engines.spark.advice.remarks import remarks

        return remarks(inputs)

    def short_name(self, name: str, narrow: bool) -> str:
        return name.removeprefix("spark.")

    def knobs(self, inputs: expected.SparkInputs) -> dict[str, Key]:
        return {key.name: key for key in _KNOBS} | _SIZED[DRIVER if inputs.drives else EXECUTOR]

    def claims(self, configuration: Configuration) -> bool:
        """A job.xml of Hive's also names a few of Spark's settings."""
        stated = configuration.resolve(Keys()).values
        hadoops = any(name.startswith(("mapreduce.", "mapred.", "tez.")) for name in stated)
        return not hadoops and any(name.startswith("spark.") for name in stated)

    def evidence(self, inputs: expected.SparkInputs, assumptions: Assumptions) -> Evidence:
        from hmtop.engines.spark.evidence import evidence_of

        return evidence_of(inputs, assumptions)

    def advisor(self, request: Request) -> Advisor:
        from hmtop.engines.spark.advice.advisor import SparkAdvisor

        return SparkAdvisor(request)


ENGINE = Spark()
