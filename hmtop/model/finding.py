"""Something about a job that its owner should know."""

from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Finding(Struct, frozen=True):
    code: str
    severity: Severity
    """An `error` will fail the job, or has."""
    message: str
