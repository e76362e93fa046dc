"""Tez, with Hive or without. Its containers run one attempt after another."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from hmtop.engines.engine import HADOOP_WORDING, Engine, Label
from hmtop.engines.tez import arrays, conf_file, ids, keys
from hmtop.engines.tez.bookkeeping import VertexLedger
from hmtop.engines.tez.footprint import PHASES, VertexInputs, predict_vertex
from hmtop.engines.tez.master_log import RELAYS
from hmtop.engines.tez.task_log import COUNTERS, TezLogReader
from hmtop.events.jvm import Attempt, Role
from hmtop.jvm.command import JavaCommand
from hmtop.model.assumptions import Assumptions
from hmtop.model.key import Key

if TYPE_CHECKING:
    from hmtop.diagnosis.evidence import Evidence
    from hmtop.engines.advisor import Advisor, Request
    from hmtop.engines.follower import Follower
    from hmtop.engines.saved import SavedAttempt, SavedJvm
    from hmtop.formats.jobxml import Configuration
    from hmtop.model.finding import Finding
    from hmtop.system.procfs import Process


class Tez(Engine):
    name = "tez"
    wording = HADOOP_WORDING
    looked_for = "TezChild and DAGAppMaster JVMs"
    phases, counter_labels, relays = PHASES, COUNTERS, RELAYS
    telltale_classes = arrays.OWNER_CLASSES
    log_reader, ledger = TezLogReader, VertexLedger
    claim, circumstances = staticmethod(arrays.claim), staticmethod(arrays.circumstances)
    predict = staticmethod(predict_vertex)
    keys = keys.KEYS

    def role_of(self, command: JavaCommand, threads: Iterable[str]) -> Role | None:
        return ids.ROLES.get(command.main_class)

    def follow(self, command: JavaCommand, process: Process | None, env: Mapping[str, str]) -> Follower:
        from hmtop.engines.tez.container import ContainerFollower

        return ContainerFollower(command, process, env)

    def accounts(self, saved: Sequence[SavedJvm]) -> list[SavedAttempt]:
        from hmtop.engines.tez.accounts import accounts

        return accounts(saved)

    def label(self, attempt: Attempt) -> Label:
        if named := ids.parse_attempt(attempt.attempt):
            return Label(named.short(attempt.kind), named.dag_id)
        return Label("Tez master" if attempt.kind == "master" else "Tez container", attempt.job_id or None)

    def parse_conf(self, data: bytes, name: str) -> Mapping[str, str] | None:
        return conf_file.parse(data) if ".pb" in name[-8:] else None

    def risks(self, inputs: VertexInputs, assumptions: Assumptions) -> Iterable[Finding]:
        from hmtop.engines.tez.advice.conflicts import buffer_conflicts
        from hmtop.engines.tez.advice.prediction import DagSettings

        found = () if inputs.role == "master" else buffer_conflicts(DagSettings.of(inputs, assumptions))
        return [risk.finding for risk in found]

    def short_name(self, name: str, narrow: bool) -> str:
        return re.sub(r"^tez\.(runtime\.|task\.)?" if narrow else r"^tez\.(?=runtime|task)", "", name)

    def knobs(self, inputs: VertexInputs) -> dict[str, Key]:
        container, options = inputs.sizing
        buffers = (keys.SORT_MB, keys.FETCH_PERCENT, keys.UNORDERED_MB)
        return {key.name: key for key in buffers} | {"-Xmx": options, "container": container}

    def claims(self, configuration: Configuration) -> bool:
        """A MapReduce job's job.xml has Tez's settings too, where the site has Hive."""
        if configuration.value("mapreduce.job.name"):
            return False
        stated = self.settings(configuration)
        engine = stated.get(keys.HIVE_ENGINE.name, "").lower()
        return engine == "tez" if engine else any(map(keys.is_own, stated))

    def evidence(self, inputs: VertexInputs, assumptions: Assumptions) -> Evidence:
        from hmtop.engines.tez.evidence import evidence_of

        return evidence_of(inputs, assumptions)

    def advisor(self, request: Request) -> Advisor:
        from hmtop.engines.tez.advice.advisor import DagAdvisor

        return DagAdvisor(request)


ENGINE = Tez()
