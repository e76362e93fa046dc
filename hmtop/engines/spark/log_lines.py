"""What an executor's or a driver's log says of its memory. Only numbers and IDs come out."""

import re
from collections import deque
from collections.abc import Sequence

from msgspec.structs import replace

from hmtop.diagnosis.tracebacks import tells_of_call
from hmtop.engines.spark.call_sites import call_site
from hmtop.engines.spark.names import DRIVER, EXECUTOR
from hmtop.events.jvm import LogFact
from hmtop.formats.tasklog.parser import LogReader
from hmtop.sizes import parse_size

RELAYS = (
    "TaskSetManager",
    "DAGScheduler",
    "YarnAllocator",
    "TaskSchedulerImpl",
    "YarnScheduler",
    "YarnClusterScheduler",
)
_PROGRESS_STEPS = 50
"""Kept of a stage, which may have a million tasks."""
_TRACEBACK_LINES, _TRACEBACK_WIDTH = 500, 1000
_THROWN_LINES, _MOST_THROWN = 200, 100
"""Of one task's exception, and how many of those are read."""
_SIZES = ("bytes", "free", "limit")
_SIZE = r"-?\d{1,12}(?:[.,]\d)? (?:[KMGT]i?)?B"
_TASK = r"task \d+\.\d+ in stage (?P<stage>\d{1,9})\.\d+ \(TID (?P<task>\d{1,15})\)"
_BLOCK = r"(?P<text>[\w.-]{1,80})"
_STORED = r"stored as (?:values|(?P<serialized>bytes)) in memory \(estimated size <bytes>, free <free>"
_PIECES = r"(?: with \d+ pieces \(estimated total size <bytes>)?"
_SPILL = (
    "spilled",
    r"(?:Task \d+ on )?Thread \d+ (?:force )?spilling (?:in-memory map|sort data) of <bytes>",
)
_LINES = {
    "Executor": (
        ("task_started", f"Running {_TASK}"),
        ("task_finished", rf"Finished {_TASK}\.(?: (?P<result>\d{{1,15}}) bytes result)?"),
        ("task_finished", f"Executor (?:interrupted and )?killed {_TASK}"),
        ("task_failed", f"Exception in {_TASK}"),
        ("executor_id", r"Starting executor ID (?P<text>\w{1,20}) "),
    ),
    "MemoryStore": (
        ("block_stored", f"Block {_BLOCK} {_STORED}"),
        ("store_opened", "MemoryStore started with capacity <bytes>"),
        ("block_refused", f"Not enough space to cache {_BLOCK} in memory! \\(computed <bytes>"),
        ("store_cleared", "MemoryStore cleared"),
    ),
    "BlockManager": (
        ("block_evicted", f"Dropping block {_BLOCK} from memory"),
        ("rdd_removed", r"Removing RDD (?P<rdd>\d{1,9})"),
    ),
    "TorrentBroadcast": (
        ("broadcast_reading", r"Started reading broadcast variable (?P<id>\d{1,15})" + _PIECES),
    ),
    "ShuffleBlockFetcherIterator": (("shuffle_read", r"Getting \d+ (?:\(<bytes>\) )?non-empty blocks"),),
    **dict.fromkeys(
        ("ExternalSorter", "ExternalAppendOnlyMap", "UnsafeExternalSorter", "ShuffleExternalSorter"),
        (_SPILL,),
    ),
    "HDFSBackedStateStoreProvider": (("state_stored", "Committed version"),),
    "WriteToDataSourceV2Exec": (("memory_sink", r"Start processing .{1,200}sources\.MemoryStream"),),
    "SparkContext": (
        ("application_name", "Submitted application: (?P<text>.{1,200})"),
        ("stopped", "Successfully stopped SparkContext"),
        ("hooked", r"Invoking stop\(\) from shutdown hook"),
        ("job_started", r"Starting job: (?P<text>[\w$]{1,60}) at (?P<site>.{1,400}:\d+)?"),
    ),
    "StandaloneSchedulerBackend": (
        ("application_id", r"Connected to Spark cluster with app ID (?P<text>[\w-]{1,100})"),
    ),
    "YarnClientImpl": (("application_id", r"Submitted application (?P<text>application_[\d_]{1,40})"),),
    "DAGScheduler": (
        ("unsound", r"Job \d+ (?:failed|cancelled)|Executor lost: "),
        ("stage_started", r"Submitting \d+ missing tasks from \w+Stage (?P<stage>\d{1,9})"),
        ("stage_ended", r"\w+Stage (?P<stage>\d{1,9}) \(.{0,300}\) (?:finished|failed) in"),
    ),
    "BlockManagerMasterEndpoint": (("registered", r"Registering block manager .{0,300}BlockManagerId\(\d"),),
    "TaskSetManager": (
        ("result_limit", r"Total size of serialized results of \d+ tasks \(<bytes>\) is bigger than"),
        ("stage_progress", rf"Finished {_TASK} in .{{1,400}} \((?P<done>\d{{1,9}})/(?P<tasks>\d{{1,9}})\)"),
    ),
}
_OF_THE_RUN = {"stopped": {"stopped": 1}, "hooked": {"hooked": 1}, "unsound": {"succeeded": 0}}
_OF_THE_RUN["registered"] = {"executors": 1}


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(
        re.sub(rf"(?<!\?P)<({'|'.join(_SIZES)})>", lambda name: f"(?P<{name[1]}>{_SIZE})", pattern), re.ASCII
    )


_RULES = {logger: [(code, _compiled(pattern)) for code, pattern in lines] for logger, lines in _LINES.items()}


def fact_of(jvm: str, logger: str, message: str) -> LogFact | None:
    for code, pattern in _RULES.get(logger, ()):
        if match := pattern.match(message):
            found = {name: value for name, value in match.groupdict().items() if value}
            text = found.pop("text", "")
            action, site = call_site(f"{text} at {found.pop('site')}") if "site" in found else ("", "")
            values = {
                name: (parse_size(value) or 0) if name in _SIZES else int(value) if value.isdigit() else 1
                for name, value in found.items()
            }
            return LogFact(0, jvm, code, values, action or text, (site,) if site else ())
    return None


class SparkLogReader(LogReader):
    application = application_name = executor = ""

    def __init__(self, jvm: str, name: str = "") -> None:
        super().__init__(jvm, name)
        self.tracebacks: deque[str] = deque(maxlen=_TRACEBACK_LINES)
        self._thrown: list[str] | None = None
        self._failures = 0

    def flush(self) -> Sequence[LogFact]:
        """A task can lack memory without the JVM's own error, as when Spark or Python refuses it some."""
        if not self._thrown:
            return ()
        from hmtop.diagnosis.facts import memory_failure

        failure, self._thrown = memory_failure("\n".join(self._thrown), "spark"), None
        return (replace(failure.fact, jvm=self.jvm),) if failure else ()

    def more(self, logger: str, line: str) -> None:
        if self._thrown is not None and len(self._thrown) < _THROWN_LINES:
            self._thrown.append(line[:_TRACEBACK_WIDTH])
        if (self.tracebacks or line.startswith("Traceback")) and tells_of_call(
            head := line[:_TRACEBACK_WIDTH]
        ):
            self.tracebacks.append(head)

    def entry(self, logger: str, message: str, stamp: str) -> Sequence[LogFact]:
        fact, self._thrown = fact_of(self.jvm, logger, message), None
        if fact is None:
            return ()
        if fact.code == "task_failed" and self._failures < _MOST_THROWN:
            self._thrown, self._failures = [], self._failures + 1
        elif fact.code == "executor_id":
            self.executor, self.kind = fact.text, EXECUTOR
        elif fact.code == "application_name":
            self.application_name, self.executor, self.kind = fact.text, DRIVER, DRIVER
        elif fact.code == "application_id":
            self.application = fact.text
        elif fact.code in _OF_THE_RUN:
            return (LogFact(0, self.jvm, "run_ended", _OF_THE_RUN[fact.code]),)
        elif fact.code == "stage_progress":
            done, tasks = fact.values["done"], fact.values["tasks"]
            return (fact,) if done % (tasks // _PROGRESS_STEPS + 1) == 0 else ()
        elif fact.code == "result_limit":
            return (LogFact(0, self.jvm, "out_of_memory", fact.values, RESULT_LIMIT),)
        return (fact,)


RESULT_LIMIT = "The tasks' results are bigger than spark.driver.maxResultSize"
