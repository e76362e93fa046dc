"""A memory failure, as diagnostics tell it."""

from msgspec import Struct


class Failure(Struct, frozen=True):
    code: str
    """physical or virtual for a kill, heap, off-heap, or what an engine was allocating on the heap."""
    used: int | None = None
    """Of a killed container, what it had reached."""
    limit: int | None = None
