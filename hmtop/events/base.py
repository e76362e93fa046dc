"""What all events share."""

from msgspec import Struct


class Record(Struct, frozen=True, omit_defaults=True, gc=False, tag_field="event"):
    t: float


class JvmRecord(Record, frozen=True):
    jvm: str
    """See `jvm_key`."""


def jvm_key(host: str, pid: int | None, started: float) -> str:
    """A JVM is its host, PID and start time, since PIDs are reused."""
    return f"{host}/{pid or 0}/{started:.2f}"
