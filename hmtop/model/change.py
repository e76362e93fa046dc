"""What to change, and why."""

from msgspec import Struct


class Change(Struct, frozen=True):
    key: str
    """As the job's version of Hadoop calls it."""
    value: str
    was: str | None
    reason: str
    saves: int = 0
    """Bytes of container, or in Hadoop 1 of heap, for each task. Negative if it costs."""
    verified: bool = True
    """False: it rests on a guess at the live set, which only a recording shows."""


class Advice(Struct, frozen=True):
    job_id: str | None
    job_name: str | None
    hadoop: int | None
    changes: tuple[Change, ...]
    notes: tuple[str, ...]
    needs_code_change: bool = False
    """Or less input for each task: no heap or container that can be had is enough."""
    failed: bool = False
    """The job or one of its tasks did, so a lack of changes is no all-clear."""
