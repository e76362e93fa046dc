"""What an application master's log says of its tasks, which their own logs cannot."""

import re
from typing import NamedTuple

from hmtop.formats.diagnostics import MemoryKill, memory_kill
from hmtop.formats.tasklog.messages import ATTEMPT
from hmtop.formats.yarnlogs import CONTAINER

LOGGERS = frozenset({"MRAppMaster", "RMContainerAllocator", "TaskAttemptImpl", "JobImpl"})


class Kill(NamedTuple):
    stamp: str
    reason: MemoryKill


class MasterLog:
    def __init__(self) -> None:
        self.attempts: dict[str, str] = {}
        """By container."""
        self.kills: dict[str, Kill] = {}
        """By attempt."""

    def feed(self, line: str, stamp: str) -> None:
        """A line from one of `LOGGERS`, and the time of its entry."""
        if match := re.search(rf"Assigned container ({CONTAINER}) to ({ATTEMPT})", line, re.ASCII):
            self.attempts[match[1]] = match[2]
        report = re.search(rf"Diagnostics report from ({ATTEMPT}): ", line, re.ASCII)
        if report and (reason := memory_kill(line)):
            self.kills.setdefault(report[1], Kill(stamp, reason))
