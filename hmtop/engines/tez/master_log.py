"""What an application master's log says of its tasks, which their own logs cannot."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from hmtop.engines.tez.ids import ATTEMPT, MAX_NAME
from hmtop.events.jvm import LogFact
from hmtop.formats.tasklog.log4j import epoch
from hmtop.formats.yarnlogs import CONTAINER
from hmtop.text import MIB

_HISTORY = ("criticalEvents", "HistoryEventHandler")
_SCHEDULERS = ("DagAwareYarnTaskScheduler", "YarnTaskSchedulerService")
LOGGERS = frozenset({"DAGAppMaster", *_HISTORY, *_SCHEDULERS})
RELAYS = (
    *_HISTORY,
    *("TaskAttemptImpl", "TaskImpl", "VertexImpl", "DAGImpl", "AMContainerImpl", "TezTaskCommunicatorImpl"),
    *("TaskCommunicatorManager", "TaskAttemptListenerImpTezDag", "DAGClientImpl"),
)
_EVENT = re.compile(
    rf"\[Event:TASK_ATTEMPT_(STARTED|FINISHED)\]: vertexName=(.{{1,400}}?), taskAttemptId=({ATTEMPT}),",
    re.ASCII,
)
_MAX_ATTEMPTS = 200_000


class TaskPlacement(NamedTuple):
    vertex: str
    container: str


class DagLog:
    def __init__(self) -> None:
        self.placed: dict[str, TaskPlacement] = {}
        self.deaths: dict[str, LogFact] = {}
        """By attempt, those of memory. They are dated by the log's clock as if it were UTC."""
        self.sizes: dict[str, int] = {}
        """By container, as asked for or as granted."""
        self.names: dict[str, str] = {}
        """By DAG."""
        self.hive = False
        self._running = ""

    def feed(self, logger: str, message: str, stamp: str) -> bool:
        """Whether the entry shows the log to be a Tez master's."""
        if logger in _SCHEDULERS:
            match = re.match(
                rf"Assigning container .*?({CONTAINER}).*?<memory:(\d{{1,9}})", message, re.ASCII
            )
            if match and len(self.sizes) < _MAX_ATTEMPTS:
                self.sizes[match[1]] = int(match[2]) * MIB
        elif message.startswith("Running DAG: "):
            self.hive |= "callerContext={ context=HIVE" in message
            self._running = message[13:].partition(", callerContext=")[0][:MAX_NAME]
        elif match := re.match(r"\[HISTORY\]\[DAG:(dag_[\d_]{1,50})\]", message, re.ASCII):
            self.names.setdefault(match[1], self._running)
            self._attempt_event(message, stamp)
        return logger not in _HISTORY or message.startswith("[HISTORY]")

    def _attempt_event(self, message: str, stamp: str) -> None:
        if not (event := _EVENT.search(message)) or len(self.placed) >= _MAX_ATTEMPTS:
            return
        container = re.search(CONTAINER, message, re.ASCII)
        self.placed.setdefault(event[3], TaskPlacement(event[2], container[0] if container else ""))
        if event[1] == "FINISHED" and "status=SUCCEEDED" not in message and (t := epoch(stamp, 0)):
            from hmtop.diagnosis.facts import memory_failure  # every command loads this file

            if failure := memory_failure(message, "tez"):
                self.deaths[event[3]] = replace(failure.fact, t=t)
