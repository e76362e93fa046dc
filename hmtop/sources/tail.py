"""Following a task's log files as they grow, rotate or are cut."""

import os

from msgspec.structs import replace

from hmtop.events.jvm import Collection, Counters, LogFact
from hmtop.formats.gclog import GcLogParser
from hmtop.formats.tasklog import TaskLogParser
from hmtop.sources.procfs import Process

LogEvent = LogFact | Counters | Collection

MAX_LINE = 64 << 10
"""The rest of a longer line is dropped."""
MAX_READ = 2 << 20
"""From one file in one poll, so that a task that floods its log cannot hold up the others."""
_QUIET_POLLS = 3  # before checking whether the name now leads to another file


class Tail:
    def __init__(self, process: Process, path: str) -> None:
        """`path` is as we reach it, not as the task does."""
        self._process = process
        self._path = path
        self._fd: int | None = None
        self._offset = 0
        self._partial = b""
        self._quiet = 0
        self.behind = False

    @property
    def found(self) -> bool:
        return self._fd is not None

    def lines(self) -> list[str]:
        try:
            data = self._read()
            self._quiet = 0 if data else self._quiet + 1
            if self._fd is None or self._quiet >= _QUIET_POLLS:
                self._reopen()
                data = self._read()
        except OSError:
            return []
        if not data:
            return []
        *whole, partial = (self._partial + data).split(b"\n")
        self._partial = partial[:MAX_LINE]
        return [line[:MAX_LINE].decode("utf-8", "replace") for line in whole]

    def _read(self) -> bytes:
        if self._fd is None:
            return b""
        unread = os.fstat(self._fd).st_size - self._offset
        if unread < 0:  # cut in place
            self._offset, self._partial = 0, b""
            return self._read()
        data = os.pread(self._fd, min(unread, MAX_READ), self._offset) if unread else b""
        self._offset += len(data)
        self.behind = len(data) == MAX_READ
        return data

    def _reopen(self) -> None:
        self._quiet = 0
        fd = self._process.open_own(self._path)
        if self._fd is not None and os.path.sameopenfile(fd, self._fd):
            os.close(fd)
            return
        self.close()
        self._fd, self._offset, self._partial = fd, 0, b""

    def close(self) -> None:
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None


class Logs:
    """The logs of one JVM. They stay readable after it exits, when they say how it ended."""

    def __init__(
        self, process: Process, jvm: str, started: float, folder: str | None, gc_log: str | None
    ) -> None:
        names = ("syslog", "syslog.shuffle", "stderr", "stdout")
        paths = [process.path(f"{folder}/{name}") for name in names] if folder else []
        if not folder:  # a local job logs to its own output, which may be a file
            output = {
                os.path.realpath(link): link for link in (f"/proc/{process.pid}/fd/{fd}" for fd in (2, 1))
            }
            paths = list(output.values())
        self._tasks = [(Tail(process, path), TaskLogParser(jvm)) for path in paths]
        self._gc_parser = GcLogParser(jvm, started)
        self._gc_log = Tail(process, process.path(gc_log)) if gc_log else None
        self._started = self._read_until = started
        self._pending: set[TaskLogParser] = set()

    @property
    def found(self) -> bool:
        return self._tasks[0][0].found

    @property
    def behind(self) -> bool:
        return any(tail.behind for tail, _ in self._tasks)

    def poll(self, now: float, last: bool = False) -> list[LogEvent]:
        events: list[LogEvent] = []
        lines: list[str] = []
        for tail, parser in self._tasks:
            lines = tail.lines()
            for line in lines:
                events += parser.feed(line, now)
            if last or (not lines and parser in self._pending):
                events += parser.flush()
                self._pending.discard(parser)
            elif lines:
                self._pending.add(parser)
        for line in self._gc_log.lines() if self._gc_log else lines:  # the last of the files is stdout
            events += self._gc_parser.feed(line, now)
        events = self._in_order(events, now) if events else events
        if not self.behind:
            self._read_until = now
        return events

    def _in_order(self, events: list[LogEvent], now: float) -> list[LogEvent]:
        """A log's time zone is the task's, but a line was surely written since the last poll."""
        placed = []
        for event in events:
            zone = 0 if self._started - 60 <= event.t <= now + 60 else round((event.t - now) / 900) * 900
            placed.append(replace(event, t=event.t - zone))
        placed.sort(key=lambda event: event.t)
        return [replace(event, t=round(min(max(event.t, self._read_until), now), 3)) for event in placed]

    def close(self) -> None:
        for tail, _ in self._tasks:
            tail.close()
        if self._gc_log:
            self._gc_log.close()
