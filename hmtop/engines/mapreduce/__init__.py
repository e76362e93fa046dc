"""MapReduce, from Hadoop 1 to 3, by the paper's model."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from hmtop.engines.engine import HADOOP_WORDING, Engine, Label
from hmtop.engines.mapreduce import arrays, ids, keys
from hmtop.engines.mapreduce.bookkeeping import AttemptLedger
from hmtop.engines.mapreduce.formulas.context import settle
from hmtop.engines.mapreduce.formulas.one_task import predict_task
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.engines.mapreduce.syslog import SyslogReader
from hmtop.events.jvm import Attempt, Role
from hmtop.jvm.command import JavaCommand
from hmtop.model.assumptions import Assumptions
from hmtop.model.key import Key
from hmtop.text import size

if TYPE_CHECKING:
    from hmtop.diagnosis.evidence import Evidence
    from hmtop.engines.advisor import Advisor, Flag, Request
    from hmtop.engines.follower import Follower
    from hmtop.engines.master import Master
    from hmtop.engines.runs import LoggedRun
    from hmtop.engines.saved import SavedAttempt, SavedJvm
    from hmtop.formats.jobxml import Configuration
    from hmtop.inputs.source import Source
    from hmtop.model.finding import Finding
    from hmtop.system.procfs import Process
    from hmtop.system.yarn.service import Yarn


class MapReduce(Engine):
    name = "mapreduce"
    wording = HADOOP_WORDING
    looked_for = "YarnChild and Child JVMs, uber tasks inside an MRAppMaster, and local-mode jobs"
    phases = {
        "setup": "setup",
        "map_spill": "map+spill",
        "merge": "merge",
        "shuffle_sort": "shuffle",
        "reduce": "reduce",
    }
    kinds, spilling = ("map", "reduce"), ("map",)
    counter_labels = {
        "MAP_INPUT_RECORDS": "mapInRecs",
        "MAP_OUTPUT_RECORDS": "mapOutRecs",
        "REDUCE_SHUFFLE_BYTES": "shuffledBytes",
        "COMBINE_INPUT_RECORDS": "combineInRecs",
        "COMBINE_OUTPUT_RECORDS": "combineOutRecs",
        "REDUCE_INPUT_GROUPS": "reduceInKeys",
        "REDUCE_INPUT_RECORDS": "reduceInRecs",
        "REDUCE_OUTPUT_RECORDS": "reduceOutRecs",
    }
    relays = (
        *("TaskAttemptImpl", "TaskAttemptListenerImpl", "TaskImpl", "JobImpl", "JobHistoryEventHandler"),
        *("RMContainerAllocator", "MRAppMaster", "Job", "JobClient"),
    )
    folder_pattern = ids.ATTEMPT
    telltale_classes = arrays.SEGMENT_CLASSES
    log_reader, ledger = SyslogReader, AttemptLedger
    claim, circumstances = staticmethod(arrays.claim), staticmethod(arrays.circumstances)
    predict = staticmethod(predict_task)
    keys = keys.KEYS

    def role_of(self, command: JavaCommand, threads: Iterable[str]) -> Role | None:
        local = any(role.startswith("local") for role in ids.thread_roles(threads))
        return ids.ROLES.get(command.main_class, "local" if local else None)

    def follow(self, command: JavaCommand, process: Process | None, env: Mapping[str, str]) -> Follower:
        from hmtop.engines.mapreduce.live.task_jvm import TaskFollower

        return TaskFollower(command, process, env)

    def accounts(self, saved: Sequence[SavedJvm]) -> list[SavedAttempt]:
        from hmtop.engines.mapreduce.saved.accounts import accounts

        return accounts(saved)

    def log_name(self, file: Source) -> str | None:
        job = re.fullmatch(r"(job_\w+?_\d+)(?:.*\.jhist|_conf\.xml|\.summary).*", file.basename)
        return job and file.name.removesuffix(file.basename) + job[1]

    def read_runs(self, files: Sequence[Source], warn: Callable[[str], None]) -> Iterable[LoggedRun]:
        from hmtop.engines.mapreduce.saved.as_run import run_of

        histories = (file for file in files if ".jhist" in file.basename or file.head.startswith(b"Avro-"))
        return [run_of(file, warn) for file in histories]

    def master(self, yarn: Yarn) -> Master:
        from hmtop.engines.mapreduce.live.rest import JobPages

        return JobPages(yarn)

    def label(self, attempt: Attempt) -> Label:
        named = ids.parse_attempt(attempt.attempt)
        return Label(named.short, named.job) if named else super().label(attempt)

    def kind_of(self, attempt: str) -> str:
        return ids.kind_of(attempt) or "map"

    def settings(self, configuration: Configuration) -> dict[str, str]:
        from hmtop.engines.mapreduce.jobconf import job_conf

        return job_conf(configuration).settings

    def dataflow_text(self, name: str, value: int) -> str:
        return size(value) if "Segment" in name else f"{value:,}"

    def risks(self, inputs: AttemptInputs, assumptions: Assumptions) -> Iterable[Finding]:
        from hmtop.engines.mapreduce.advice.risks import heap_risks
        from hmtop.engines.mapreduce.formulas.whole_job import Forecast

        side = Forecast(settle(inputs, assumptions), predict_task(inputs, assumptions))
        return [risk.finding for risk in heap_risks(side)]

    def short_name(self, name: str, narrow: bool) -> str:
        more = r"(reduce\.)?(map\.)?(task\.)?(job\.)?|^Segment\((?P<queue>.*)\)$" if narrow else ""
        return re.sub(
            rf"^(?!Segment)(mapreduce\.)?(yarn\.)?(nodemanager\.)?{more}",
            r"\g<queue>" if narrow else "",
            name,
        )

    def knobs(self, inputs: AttemptInputs) -> dict[str, Key]:
        master = inputs.role == "master"
        return {key.name: key for key in (keys.SORT_MB, keys.SHUFFLE_PERCENT, keys.REDUCE_PERCENT)} | {
            "-Xmx": keys.MASTER_OPTS if master else keys.OPTS[inputs.kind],
            "container": keys.MASTER_MB if master else keys.MEMORY_MB[inputs.kind],
        }

    def flags(self) -> Sequence[Flag]:
        from hmtop.engines.mapreduce.advice.arguments import FLAGS

        return FLAGS

    def evidence(self, inputs: AttemptInputs, assumptions: Assumptions) -> Evidence:
        from hmtop.engines.mapreduce.evidence import evidence_of

        return evidence_of(inputs, assumptions)

    def advisor(self, request: Request) -> Advisor:
        from hmtop.engines.mapreduce.advice.advisor import JobAdvisor

        return JobAdvisor(request)


ENGINE = MapReduce()
