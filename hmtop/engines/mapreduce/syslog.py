"""One file of a MapReduce JVM's log."""

import re
from collections import deque
from collections.abc import Sequence

from hmtop.engines.mapreduce import log_lines
from hmtop.engines.mapreduce.formulas.terms import Kind
from hmtop.engines.mapreduce.ids import ATTEMPT, kind_of
from hmtop.engines.mapreduce.saved.counter_names import counter_name
from hmtop.engines.mapreduce.saved.masterlog import LOGGERS, MasterLog
from hmtop.engines.operators import log_lines as operator_lines
from hmtop.events.jvm import Counters, LogFact
from hmtop.formats.tasklog.parser import LogReader, Said

MAX_UBER_TASKS = 1000
# Signs of a major version. 3.x differs from 2.x only in slight rewordings, so 2 means "2 or later".
_VERSIONS = {
    "Child": [("", 1)],
    "TaskLogsTruncater": [("", 1)],
    "Task": [("Using ResourceCalculatorPlugin", 1), ("Using ResourceCalculatorProcessTree", 2)],
    "MapTask": [("io.sort.mb =", 1), ("mapreduce.task.io.sort.mb", 2)],
    "ReduceTask": [("ShuffleRamManager", 1)],
    "MergeManagerImpl": [("", 2)],
    "YarnChild": [("", 2), ("Executing with tokens: [", 3)],
    "MetricsConfig": [("Loaded properties", 3)],
}
_KINDS: dict[str, Kind] = {"MapTask": "map", "ReduceTask": "reduce", "MergeManagerImpl": "reduce"}
_OWN_ATTEMPT = rf"(?:Task:? ?'?|Parent died\.  Exiting |Final Counters for )?({ATTEMPT})"


class SyslogReader(LogReader):
    def __init__(self, jvm: str, name: str = "") -> None:
        super().__init__(jvm, name)
        self.master = MasterLog()
        self._in_task = False
        self._pig_split = 0
        self._counters: dict[str, int] | None = None
        self._uber_queue: deque[str] = deque(maxlen=MAX_UBER_TASKS)

    def entry(self, logger: str, message: str, stamp: str) -> Sequence[Said]:
        self._identify(logger, message)
        if logger in LOGGERS:
            self.role = "master"
            self.master.feed(message, stamp)
        elif logger == "LocalJobRunner":
            self.role = "local"
        if logger not in log_lines.RULES:
            return self._operator(logger, message)
        if message.startswith("Final Counters for "):
            self._counters = {}
        elif logger == "LocalContainerLauncher" and "CONTAINER_REMOTE_LAUNCH" in message:
            # An uber task is named when it is queued, and not again when its turn comes.
            self._uber_queue.extend(re.findall(ATTEMPT, message, re.ASCII)[:1])
        elif found := log_lines.read(logger, message):
            code, values, text = found
            if code == "attempt":
                text = text or (self._uber_queue.popleft() if self._uber_queue else "")
            return [LogFact(0, self.jvm, code, values, text)]
        return ()

    def _operator(self, logger: str, message: str) -> Sequence[Said]:
        """Only in a MapReduce task's log: any other engine tells of the operators that it runs."""
        found = operator_lines.read(logger, message) if self._in_task else None
        return [LogFact(0, self.jvm, *found)] if found else ()

    def more(self, logger: str, line: str) -> None:
        if self._counters is not None:
            label, _, value = line.partition("=")
            if value.isascii() and value.isdigit() and len(value) < 17 and (name := counter_name(label)):
                self._counters.setdefault(name, int(value))
        elif logger == "MapTask" and (total := re.fullmatch(r"Total Length = (\d{1,15})", line, re.ASCII)):
            self._pig_split = int(total[1])
        elif line.startswith("java.version: ") and logger in ("YarnChild", "MRAppMaster"):
            self.java = "".join(re.findall(r"^java\.version: (\d[\d._]{0,15})", line, re.ASCII))

    def flush(self) -> Sequence[Said]:
        if split := self._pig_split:  # Pig's split prints on several lines
            self._pig_split = 0
            return [LogFact(0, self.jvm, "split", {"bytes": split})]
        counters, self._counters = self._counters, None
        return [Counters(0, self.jvm, counters, progress=1.0)] if counters else ()

    def _identify(self, logger: str, message: str) -> None:
        for prefix, version in _VERSIONS.get(logger, ()):
            if message.startswith(prefix):
                self.hadoop = max(version, self.hadoop or 0)
        self.kind = self.kind or _KINDS.get(logger)
        self._in_task |= logger in ("MapTask", "ReduceTask", "Child", "YarnChild", "MergeManagerImpl")
        names_itself = not self.attempt and logger in ("Task", "ReduceTask", "EventFetcher")
        if names_itself and (own := re.match(_OWN_ATTEMPT, message, re.ASCII)):
            self.attempt = own[1]
            self.kind = kind_of(own[1])
