"""Following a task's log files as they grow, rotate or are cut."""

import contextlib
import os
from collections.abc import Sequence

from msgspec.structs import replace

from hmtop.engines import registry
from hmtop.engines.follower import LogEvent
from hmtop.formats.gclog import GcLogParser
from hmtop.formats.tasklog.parser import TaskLogParser
from hmtop.jvm.command import JavaCommand
from hmtop.system.procfs import Process

_GC_LOG_SEARCHES = 20  # polls. A JVM opens its log as it starts.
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

    def __init__(self, process: Process, jvm: str, command: JavaCommand | None) -> None:
        self.engine = registry.GENERIC
        self.found = False
        """Whether the main log could be opened."""
        self._process, self._jvm = process, jvm
        self._files: dict[str, tuple[Tail, TaskLogParser]] = {}
        self._reading = self.engine
        self._gc_parser: GcLogParser | None = None
        self._command, gc_log = command, command and command.gc_log(process.nspid)
        self._gc_log = Tail(process, process.path(gc_log)) if gc_log else None
        self._searches = _GC_LOG_SEARCHES
        self._started = self._read_until = 0.0
        self._pending: set[TaskLogParser] = set()

    def _open(self, path: str) -> None:
        reader = self.engine.log_reader(self._jvm, os.path.basename(path))  # noqa: PTH119
        tail = self._files[path][0] if path in self._files else Tail(self._process, path)
        self._files[path] = tail, TaskLogParser(self._jvm, [reader], registry.RELAYS, None, registry.guard_in)

    def poll(self, now: float, paths: Sequence[str] | None, started: float) -> list[LogEvent]:
        """A file that is no longer among `paths` is read once more. None: the JVM has exited."""
        if self._gc_parser is None:
            self._gc_parser, self._started, self._read_until = (
                GcLogParser(self._jvm, started),
                started,
                started,
            )
        for path in paths or ():
            if path not in self._files or self._reading is not self.engine:
                self._open(path)
        self._reading = self.engine
        events: list[LogEvent] = []
        gc_lines = self._gc_lines()
        for path, (tail, parser) in list(self._files.items()):
            lines, last = tail.lines(), path not in (paths or ())
            for line in lines:
                events += parser.feed(line, now)
            if last or (not lines and parser in self._pending):
                events += parser.flush()
                self._pending.discard(parser)
            elif lines:
                self._pending.add(parser)
            if not self._gc_log and path.endswith(("/stdout", "/fd/1")):
                gc_lines = lines
            if last and not tail.behind:
                self._files.pop(path)[0].close()
        for line in gc_lines:
            events += self._gc_parser.feed(line, now)
        self.found = bool(paths and self._files[paths[0]][0].found)
        events = self._in_order(events, now) if events else events
        if not any(tail.behind for tail, _ in self._files.values()):
            self._read_until = now
        return events

    def _gc_lines(self) -> list[str]:
        if not (self._gc_log and self._command):
            return []
        lines = self._gc_log.lines()
        if not self._gc_log.found and self._searches:
            self._searches -= 1
            with contextlib.suppress(OSError):
                if path := next(filter(self._command.is_gc_log, self._process.open_files()), None):
                    self._gc_log = Tail(self._process, self._process.path(path))
                    return self._gc_log.lines()
        return lines

    def _in_order(self, events: list[LogEvent], now: float) -> list[LogEvent]:
        """A log's time zone is the task's, but a line was surely written since the last poll."""
        placed = []
        for event in events:
            zone = 0 if self._started - 60 <= event.t <= now + 60 else round((event.t - now) / 900) * 900
            placed.append(replace(event, t=event.t - zone))
        placed.sort(key=lambda event: event.t)
        return [replace(event, t=round(min(max(event.t, self._read_until), now), 3)) for event in placed]

    def close(self) -> None:
        for tail, _ in self._files.values():
            tail.close()
        if self._gc_log:
            self._gc_log.close()
