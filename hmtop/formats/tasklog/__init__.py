"""What a task writes to syslog, stdout and stderr, reduced to facts. No free text is kept."""

from hmtop.formats.tasklog.parser import TaskLogParser

__all__ = ["TaskLogParser"]
