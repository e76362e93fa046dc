"""What all events share."""

from typing import Annotated

from msgspec import Meta, Struct

# Checked only when a trace is read, where a line outside these bounds counts as damaged.
Time = Annotated[float, Meta(ge=0, le=1e10)]
Seconds = Time
Amount = Annotated[int, Meta(ge=0, le=2**56)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Record(Struct, frozen=True, omit_defaults=True, gc=False, tag_field="event"):
    t: Time


class JvmRecord(Record, frozen=True):
    jvm: str
    """See `jvm_key`."""


def jvm_key(host: str, pid: int | None, started: float) -> str:
    """A JVM is its host, PID and start time, since PIDs are reused."""
    return f"{host}/{pid or 0}/{started:.2f}"
