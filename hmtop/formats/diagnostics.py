"""YARN's explanation of why a container ended, as a fact about its JVM."""

from hmtop.events.jvm import LogFact
from hmtop.model.record import Failure


def kill_fact(t: float, jvm: str, failure: Failure | None) -> LogFact | None:
    """None unless it was killed for its memory. YARN ends even successful tasks with a signal."""
    if not failure or failure.code not in ("physical", "virtual"):
        return None
    sizes = {"used": failure.used, "limit": failure.limit}
    return LogFact(t, jvm, "killed", {name: size for name, size in sizes.items() if size}, failure.code)
