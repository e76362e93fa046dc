"""One file of a task's log, a line at a time."""

import re
import time
from collections import deque

from msgspec.structs import replace

from hmtop.events.jvm import Counters, Kind, LogFact
from hmtop.formats.counter_names import counter_name
from hmtop.formats.tasklog import errors, messages
from hmtop.formats.tasklog.entry import ENTRY, epoch

MAX_LINE = 64 * 1024
"""Characters read of one line. The longest that matter list the files of a combined split."""
MAX_FRAMES = 40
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
_OWN_ATTEMPT = rf"(?:Task:? ?'?|Parent died\.  Exiting |Final Counters for )?({messages.ATTEMPT})"


class TaskLogParser:
    """Use one parser a file. A stack trace or a block of counters comes out when the next line ends it."""

    def __init__(self, jvm: str, utc_offset: float | None = None) -> None:
        self.hadoop: int | None = None
        self.kind: Kind | None = None
        self.attempt = ""
        """The first attempt that the log names as its own."""
        self.stamp = ""
        """Of the latest entry, as written."""
        self.logger = ""
        """The simple name of the class that wrote it."""
        self._jvm = jvm
        self._utc_offset = utc_offset
        self._now: float | None = None
        self._quoting = False
        self._error: LogFact | None = None
        self._last_error: tuple[str, tuple[str, ...]] | None = None
        self._counters: dict[str, int] | None = None
        self._uber_queue: deque[str] = deque(maxlen=MAX_UBER_TASKS)

    def feed(self, line: str, now: float | None = None) -> list[LogFact | Counters]:
        """`now` dates what a file without timestamps says. It defaults to the present."""
        self._now = now
        line = line[:MAX_LINE].strip()
        if not line:
            return []
        entry = ENTRY.match(line)
        if not entry:
            return self._continue(line)
        found = self.flush()
        self.stamp = entry["stamp"]
        logger, message = entry["logger"].rpartition(".")[2], line[entry.end() :]
        self.logger, self._quoting = logger, False
        self._identify(logger, message)
        if logger in messages.RULES:
            found += self._read(logger, message)
        if errors.NAME in message and not self._relaying and errors.in_message(entry["level"], message):
            self._open_error(message)
        return found

    def flush(self) -> list[LogFact | Counters]:
        """What is held back in case more of it follows."""
        found: list[LogFact | Counters] = []
        if self._error and (self._error.text, self._error.frames) != self._last_error:
            self._last_error = self._error.text, self._error.frames
            found.append(self._error)
        if self._counters:
            found.append(Counters(self._time(), self._jvm, self._counters, progress=1.0))
        self._error = self._counters = None
        return found

    @property
    def _relaying(self) -> bool:
        return self.logger in errors.RELAYS

    def _time(self) -> float:
        stamped = epoch(self.stamp, self._utc_offset) if self.stamp else None
        if stamped is not None:
            return stamped
        return time.time() if self._now is None else self._now

    def _identify(self, logger: str, message: str) -> None:
        for prefix, version in _VERSIONS.get(logger, ()):
            if message.startswith(prefix):
                self.hadoop = max(version, self.hadoop or 0)
        self.kind = self.kind or _KINDS.get(logger)
        names_itself = not self.attempt and logger in ("Task", "ReduceTask", "EventFetcher")
        if names_itself and (own := re.match(_OWN_ATTEMPT, message, re.ASCII)):
            self.attempt = own[1]
            self.kind = "map" if "_m_" in own[1] else "reduce"

    def _read(self, logger: str, message: str) -> list[LogFact]:
        if message.startswith("Final Counters for "):
            self._counters = {}
        elif logger == "LocalContainerLauncher" and "CONTAINER_REMOTE_LAUNCH" in message:
            # An uber task is named when it is queued, and not again when its turn comes.
            self._uber_queue.extend(re.findall(messages.ATTEMPT, message, re.ASCII)[:1])
        elif found := messages.read(logger, message):
            code, values, text = found
            if code == "attempt":
                text = text or (self._uber_queue.popleft() if self._uber_queue else "")
                self._last_error = None
            return [LogFact(self._time(), self._jvm, code, values, text)]
        return []

    def _continue(self, line: str) -> list[LogFact | Counters]:
        """A line without a log4j head: the rest of an entry, or plain output."""
        self._quoting = self._quoting or line.startswith(errors.QUOTING)
        if not self._quoting and (errors.announced(line) or (not self._relaying and errors.in_trace(line))):
            found = self.flush()
            self._open_error(line)
            return found
        if self._counters is not None:
            label, _, value = line.partition("=")
            if value.isascii() and value.isdigit() and len(value) < 17 and (name := counter_name(label)):
                self._counters.setdefault(name, int(value))
        elif self._error:
            frame = errors.frame_of(line)
            if not frame or len(self._error.frames) == MAX_FRAMES:
                return self.flush()
            self._error = replace(self._error, frames=(*self._error.frames, frame))
        return []

    def _open_error(self, line: str) -> None:
        self._error = LogFact(self._time(), self._jvm, "out_of_memory", text=errors.message_of(line))
