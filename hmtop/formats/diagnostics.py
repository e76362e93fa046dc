"""YARN's explanation of why a container ended, as a fact about its JVM."""

import re

from hmtop.events.jvm import LogFact
from hmtop.jvm.errors import space_of
from hmtop.model.failure import Failure
from hmtop.sizes import parse_size

_KILL = re.compile(r"beyond (?:the ')?(physical|virtual)'? memory", re.I)
_SIZE = r"(\d{1,9}(?:[.,]\d{1,3})? ?[KMGT]?B)"
_USAGE = re.compile(rf"{_SIZE} of {_SIZE} (physical|virtual)")
_HEAP = re.compile(r"OutOfMemoryError|Java heap space|GC overhead limit exceeded|Requested array size")


def memory_failure(diagnostics: str) -> Failure | None:
    """What an attempt's diagnostics say about memory. The text quotes command lines, and is not kept."""
    if kill := _KILL.search(diagnostics):
        code = "physical" if kill[1].lower() == "physical" else "virtual"
        for used, limit, which in _USAGE.findall(diagnostics):
            if which == code:
                return Failure(code, parse_size(used), parse_size(limit))
        return Failure(code)
    # Hadoop reports an Error by its message alone.
    if any(space_of(rest) != "heap" for rest in re.split(r"Error: |exited : ", diagnostics)[1:]):
        return Failure("off-heap")
    # The flag that every careful job sets is quoted in the launch command of any failed container.
    return Failure("heap") if _HEAP.search(diagnostics.replace("OnOutOfMemoryError", "")) else None


def kill_fact(t: float, jvm: str, failure: Failure | None) -> LogFact | None:
    """None unless it was killed for its memory. YARN ends even successful tasks with a signal."""
    if not failure or failure.code not in ("physical", "virtual"):
        return None
    sizes = {"used": failure.used, "limit": failure.limit}
    return LogFact(t, jvm, "killed", {name: size for name, size in sizes.items() if size}, failure.code)
