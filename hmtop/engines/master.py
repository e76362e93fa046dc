"""What an engine's application master says of its attempts, through YARN."""

from typing import Protocol

from hmtop.events.jvm import LogFact

PERIOD = 6.0
"""Seconds between looks at a task of a small job. Tasks report no more often."""


class Master(Protocol):
    """Its methods block, and raise HmtopError."""

    def job_of(self, attempt: str) -> str | None:
        """None for an attempt that it cannot be asked about."""

    def job(self, job_id: str, now: float) -> tuple[float, dict[str, int]]:
        """The seconds that must pass between looks at each of its tasks, and its counters."""

    def progress(self, attempt: str) -> tuple[dict[str, int], float | None] | None:
        """The counters and the progress of one that runs."""

    def outcome(self, attempt: str) -> tuple[bool, LogFact | None]:
        """Whether it has ended, and the lack of memory that ended it."""
