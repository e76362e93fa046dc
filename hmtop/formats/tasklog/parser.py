"""One file of a task's log, a line at a time."""

import time
from collections.abc import Callable, Container, Sequence

from msgspec.structs import replace

from hmtop.events.jvm import Attempt, Counters, LogFact, Role
from hmtop.formats.tasklog import structured, thrown
from hmtop.formats.tasklog.log4j import ENTRY, epoch
from hmtop.jvm.errors import NAME, message_of

MAX_LINE = 64 * 1024
"""Characters read of one line. The longest that matter list the files of a combined split."""
MAX_FRAMES = 40
_TOP, _MAX_OTHERS = 12, 100
"""The frames by which another JVM's error is known again, and how many such errors are remembered."""
_SEVERE = ("WARN", "ERROR", "FATAL")


Said = LogFact | Counters | Attempt


class LogReader:
    """An engine's reading of one file. The parser dates what it returns."""

    attempt = ""
    """The first that the log names as its own."""
    kind: str | None = None
    role: Role | None = None
    """Unless it is a task's JVM."""
    hadoop: int | None = None
    java = ""

    def __init__(self, jvm: str, name: str = "") -> None:
        self.jvm, self.name = jvm, name

    def entry(self, logger: str, message: str, stamp: str) -> Sequence[Said]:
        """`logger` is a class's simple name."""
        return ()

    def more(self, logger: str, line: str) -> None:
        """A line with no log4j head, which may follow that logger's entry. `flush` can give what it says."""

    def flush(self) -> Sequence[Said]:
        """What is held back in case more of it follows."""
        return ()


class TaskLogParser:
    """Use one parser a file. A stack trace or a block of counters comes out when the next line ends it."""

    def __init__(
        self,
        jvm: str,
        readers: Sequence[LogReader],
        relays: Container[str],
        utc_offset: float | None = None,
        guard_in: Callable[[str], str] = lambda _: "",
    ) -> None:
        """`guard_in` finds the words with which an engine gives up before its memory runs out."""
        self._readers, self._relays, self._guard_in = readers, relays, guard_in
        self._guard, self._failed = "", False
        self.stamp = ""
        """Of the latest entry, as written."""
        self.logger = ""
        """The simple name of the class that wrote it."""
        self._jvm = jvm
        self._utc_offset = utc_offset
        self._now: float | None = None
        self._quoting = False
        self._reported = False
        """The present entry tells of another JVM's failure."""
        self._error: LogFact | None = None
        self._foreign = False
        self._others: set[tuple[str, ...]] = set()
        """How the stacks of other JVMs' errors begin. A traceback repeats one, perhaps amid other entries."""
        self._last_error: tuple[str, tuple[str, ...]] | None = None

    def feed(self, line: str, now: float | None = None) -> list[Said]:
        """`now` dates what a file without timestamps says. It defaults to the present."""
        self._now = now
        line = line[:MAX_LINE].strip()
        if not line:
            return []
        if line.startswith(structured.START):
            return [said for plain in structured.unfolded(line) for said in self.feed(plain, now)]
        entry = ENTRY.match(line)
        if not entry:
            return self._continue(line)
        found = self.flush()
        self.stamp = entry["stamp"]
        logger, message = entry["logger"].rpartition(".")[2], line[entry.end() :]
        self.logger, self._quoting, self._reported = logger, False, thrown.reports_another(message)
        for reader in self._readers:
            for said in reader.entry(logger, message, self.stamp):
                found.append(replace(said, t=self._time()))
                if isinstance(said, LogFact) and said.code == "attempt":
                    self._last_error, self._guard, self._failed = None, "", False
                self._failed |= isinstance(said, LogFact) and said.code == "failed"
        found += self._stopped_by_guard(message if entry["level"] in _SEVERE else "")
        if NAME in message and self._minded and thrown.in_message(entry["level"], message):
            self._open_error(message, self._reported)
        return found

    def flush(self) -> list[Said]:
        """What is held back in case more of it follows."""
        found: list[Said] = []
        error, self._error = self._error, None
        if error and self._foreign:
            if error.frames and len(self._others) < _MAX_OTHERS:
                self._others.add(error.frames[:_TOP])
        elif (
            error
            and (error.text, error.frames) != self._last_error
            and error.frames[:_TOP] not in self._others
        ):
            self._last_error = error.text, error.frames
            found.append(error)
        return found + [replace(said, t=self._time()) for reader in self._readers for said in reader.flush()]

    @property
    def _relaying(self) -> bool:
        return self.logger in self._relays or self._reported

    @property
    def _minded(self) -> bool:
        """Whether an error here is this JVM's, or one to know again."""
        return self._reported or self.logger not in self._relays

    def _time(self) -> float:
        stamped = epoch(self.stamp, self._utc_offset) if self.stamp else None
        if stamped is not None:
            return stamped
        return time.time() if self._now is None else self._now

    def _continue(self, line: str) -> list[Said]:
        """A line without a log4j head: the rest of an entry, or plain output."""
        self._quoting = self._quoting or line.startswith(thrown.QUOTING)
        if line.startswith(thrown.FROM_PYTHON) and not self._quoting:
            self.logger, self._reported = "", False
        self._reported = self._reported or thrown.reports_another(line)
        if not self._quoting and (thrown.announced(line) or (self._minded and thrown.in_trace(line))):
            found = self.flush()
            self._open_error(line, self._reported and not thrown.announced(line))
            return found
        for reader in self._readers:
            reader.more(self.logger, line)
        if stopped := self._stopped_by_guard("" if self._quoting else line):
            return [*self.flush(), *stopped]
        if self._error:
            frame = thrown.frame_of(line)
            if not frame or len(self._error.frames) == MAX_FRAMES:
                return self.flush()
            self._error = replace(self._error, frames=(*self._error.frames, frame))
        return []

    def _stopped_by_guard(self, text: str) -> list[Said]:
        """A guard's exception can be caught, so it counts only beside the attempt's failure."""
        if ("Exception" in text or "Error" in text) and not (self._relaying or text.startswith("at ")):
            self._guard = self._guard or self._guard_in(text)
        if not (self._guard and self._failed):
            return []
        self._failed = False
        return [LogFact(self._time(), self._jvm, "out_of_memory", {"guard": 1}, self._guard)]

    def _open_error(self, line: str, foreign: bool) -> None:
        self._foreign = foreign
        self._error = LogFact(self._time(), self._jvm, "out_of_memory", text=message_of(line))
