"""What an application master's log says of its tasks, which their own logs cannot."""

import re

from msgspec.structs import replace

from hmtop.diagnosis.facts import kill_in
from hmtop.engines.mapreduce.ids import ATTEMPT
from hmtop.events.jvm import LogFact
from hmtop.formats.tasklog.log4j import epoch
from hmtop.formats.yarnlogs import CONTAINER

LOGGERS = frozenset({"MRAppMaster", "RMContainerAllocator", "TaskAttemptImpl", "JobImpl"})


class MasterLog:
    def __init__(self) -> None:
        self.attempts: dict[str, str] = {}
        """By container."""
        self.kills: dict[str, LogFact] = {}
        """By attempt, and dated by the log's clock as if it were UTC."""
        self.reduces: dict[str, int] = {}
        """By job. A map does not log that it has none."""

    def feed(self, line: str, stamp: str) -> None:
        """A line from one of `LOGGERS`, and the time of its entry."""
        if match := re.search(rf"Assigned container ({CONTAINER}) to ({ATTEMPT})", line, re.ASCII):
            self.attempts[match[1]] = match[2]
        if match := re.search(r"Number of reduces for job (job_\d+_\d+) = (\d{1,9})\b", line, re.ASCII):
            self.reduces[match[1]] = int(match[2])
        report = re.search(rf"Diagnostics report from ({ATTEMPT}): ", line, re.ASCII)
        if report and (t := epoch(stamp, 0)) and (kill := kill_in(line)):
            self.kills.setdefault(report[1], replace(kill, t=t))
