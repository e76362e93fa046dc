"""One file of a Tez JVM's log. A container starts a new one for each attempt."""

import re
from collections.abc import Sequence

from hmtop.engines.operators import log_lines
from hmtop.engines.operators.allowances import frontend_of
from hmtop.engines.tez import ids
from hmtop.engines.tez.distributor import PORT_CLASSES
from hmtop.engines.tez.master_log import LOGGERS, DagLog
from hmtop.events.jvm import Counters, LogFact
from hmtop.formats.tasklog.parser import LogReader, Said

COUNTERS = {
    "INPUT_RECORDS_PROCESSED": "inputRecs",
    "REDUCE_INPUT_GROUPS": "inputKeys",
    "REDUCE_INPUT_RECORDS": "shuffledRecs",
    "SHUFFLE_BYTES_DECOMPRESSED": "shuffledBytes",
    "OUTPUT_RECORDS": "outputRecs",
    "OUTPUT_BYTES": "outputBytes",
}
PPM = 1_000_000
"""A fact's values are whole numbers, so a share is given in millionths."""
_N = r"\d{1,18}"
_SHARE = r"\d\.\d{1,20}"
_SORTER = {"spill": r"Spilling to |Finished spill ", "flush": r"Starting flush of map output"}
_FETCHER = {
    "fetched": r"^Completed fetch for .* to (?:(?P<in_memory>MEMORY)|\w+),"
    rf".*? (?:dsize|DecompressedSize)=(?P<bytes>{_N})"
}
_RUNNER = {
    "running": r"^Running task, ",
    "closing": r"^Closing task, ",
    "done": r"^Task completed, .*(?:askedToStop|fatalErrorOccurred)=false",
}
_PATTERNS = {
    "MemoryDistributor": {
        "max_heap": rf"\(isEnabled=(?:true|(?P<unscaled>false))\).*?JVM\.maxFree=(?P<bytes>{_N})"
    },
    "WeightedScalingMemoryDistributor": {"reserve": rf"^InitialReservationFraction=(?P<share>{_SHARE})"},
    "PipelinedSorter": _SORTER | {"sort_block": rf"^Newly allocated block size=(?P<bytes>{_N})"},
    "DefaultSorter": _SORTER | {"sort_block": rf"bufstart=0, bufvoid=(?P<bytes>{_N})"},
    "UnorderedPartitionedKVWriter": {"spill": _SORTER["spill"]},
    "MergeManager": {
        "shuffle": rf"memoryLimit=(?P<limit>{_N}), maxSingleShuffleLimit=(?P<single>{_N}),"
        rf" mergeThreshold={_N}, ioSortFactor=(?P<factor>{_N}), postMergeMem=(?P<kept>{_N})",
        "memory_merge": r"Starting inMemoryMerger's merge",
        "memory_merged": r"files in-memory complete\.",
        "final_merge": rf"^finalMerge (?:called )?with .*?(?:size=(?P<bytes>{_N}) )?"
        rf"and (?:#onDiskOutputs=)?(?P<on_disk>{_N})",
    },
    "Shuffle": {"shuffled": r"^merge complete for input"},
    "SimpleFetchedInputAllocator": {"unordered_input": rf"AssignedMemory=(?P<bytes>{_N})"},
    "ShuffleManager": _FETCHER | {"unordered_fetched": r"^All inputs fetched "},
    **dict.fromkeys(("fetch", "ShuffleUtils", "ShuffleScheduler"), _FETCHER),
    "ObjectCache": {"cached_table": r"^Found \S*HASH_MAP_\S* in cache"},
    **dict.fromkeys(("TaskRunner2Callable", "TezTaskRunner"), _RUNNER),
    "TezTaskRunner2": {
        "failed": r"^TaskRunnerResult for .*endReason=TASK_ERROR",
        "stopped": r"^TaskRunnerResult for .*endReason=(?!SUCCESS)",
    },
}
_ALLOCATION = re.compile(rf"\.(\w+):(?:INPUT|OUTPUT|PROCESSOR):({_N}):({_N})\]", re.ASCII)
_REQUEST = re.compile(rf":(?:INPUT|OUTPUT|PROCESSOR):({_N}):[\w.$]*\.([\w$]+)\]", re.ASCII)
_SPEC = re.compile(
    rf", VertexName: (.{{1,400}}?), VertexParallelism: -?\d+, TaskAttemptID:({ids.ATTEMPT}),"
    r" processorName=([\w.$]+)",
    re.ASCII,
)
_COUNTER = re.compile(rf"\b({'|'.join(COUNTERS)})=(\d{{1,16}})\b", re.ASCII)
_OWN_LOGGERS = frozenset(
    {"TezChild", "LogicalIOProcessorRuntimeTask", "MemoryDistributor", "ContainerReporter"}
)


class TezLogReader(LogReader):
    """`attempt` stays empty: the files of one JVM name different ones."""

    def __init__(self, jvm: str, name: str = "") -> None:
        super().__init__(jvm, name)
        self.dags = DagLog()
        self.attempts: set[str] = set()
        self.own = False
        """Whether Tez wrote it."""
        named = ids.ATTEMPT_LOG.search(name)
        self._unannounced = named[1] if named else ""
        self._spec = ""
        self._unscaled = False

    def entry(self, logger: str, message: str, stamp: str) -> Sequence[Said]:
        said: list[Said] = []
        if self._unannounced:  # even if its level hides all that Tez says at INFO
            self.own, said, self._unannounced = True, self._begin(self._unannounced), ""
        if logger in _OWN_LOGGERS:
            self.own, self.hadoop = True, 2
        elif logger in LOGGERS and self.dags.feed(logger, message, stamp):
            self.own, self.role = True, "master"
        return [*said, *self._read(logger, message)] if self.own else ()

    def more(self, logger: str, line: str) -> None:
        if self._spec and len(self._spec) < 100_000:  # a query's line breaks are in its DAG's name
            self._spec += f" {line}"
        elif line.startswith("java.version: ") and logger in ("TezChild", "DAGAppMaster"):
            self.java = "".join(re.findall(r"^java\.version: (\d[\d._]{0,15})", line, re.ASCII))

    def flush(self) -> Sequence[Said]:
        spec, self._spec = self._spec, ""
        if not (match := _SPEC.search(spec)):
            return ()
        frontend = frontend_of([match[3]]) or ""
        return [
            *self._begin(match[2], match[1], spec[: match.start()]),
            self._fact("processor", {}, frontend),
        ]

    def _begin(self, attempt: str, vertex: str = "", dag: str = "") -> list[Said]:
        self.attempts.add(attempt)
        return [ids.attempt_event(self.jvm, attempt, vertex, dag)]

    def _fact(self, code: str, values: dict[str, int], text: str = "") -> LogFact:
        return LogFact(0, self.jvm, code, values, text)

    def _read(self, logger: str, message: str) -> Sequence[Said]:
        if logger == "LogicalIOProcessorRuntimeTask":
            self._spec = message.partition(" with TaskSpec: DAGName : ")[2]
            if message.startswith("Final Counters for "):
                return [
                    Counters(0, self.jvm, {name: int(value) for name, value in _COUNTER.findall(message)})
                ]
        elif logger == "MemoryDistributor" and (grants := self._grants(message)):
            return grants
        for code, pattern in _PATTERNS.get(logger, {}).items():
            if match := re.search(pattern, message, re.ASCII):
                return [
                    self._fact(code, {name: _value(text) for name, text in match.groupdict().items() if text})
                ]
        found = log_lines.read(logger, message)
        return [self._fact(*found)] if found else ()

    def _grants(self, message: str) -> list[LogFact]:
        """With scaling off, each gets what it asks for, and only the requests are logged."""
        found = _ALLOCATION.findall(message) if message.startswith("Allocations=") else []
        if message.startswith("InitialMemoryDistributor"):
            self._unscaled = "isEnabled=false" in message
        elif self._unscaled and message.startswith("InitialRequests="):
            found = [(name, asked, asked) for asked, name in _REQUEST.findall(message)]
        # An unordered output with one partition, such as a broadcast, has no buffer and asks for nothing.
        return [
            self._fact(
                "grant",
                {"requested": int(asked), "granted": int(given)},
                PORT_CLASSES.get(name, "other") if int(asked) else "other",
            )
            for name, asked, given in found
        ]


def _value(text: str) -> int:
    """A word that is there counts as 1."""
    if "." in text:
        return round(float(text) * PPM)
    return int(text) if text.isdigit() else 1
