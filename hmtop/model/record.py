"""What Hadoop recorded of a job, in a history file, a console or a REST reply."""

import re
from typing import Literal

from msgspec import Struct

from hmtop.events.jvm import Kind

State = Literal["running", "succeeded", "failed", "killed"]
FailureCode = Literal["sort-buffer", "shuffle", "heap", "off-heap", "physical", "virtual"]
"""The first four are an OutOfMemoryError, by where it struck. The last two are YARN's kills."""


class Failure(Struct, frozen=True):
    code: FailureCode
    used: int | None = None
    """Of a killed container, what it had reached."""
    limit: int | None = None


class AttemptRecord(Struct, frozen=True):
    attempt: str
    kind: Kind
    state: State = "running"
    start: float | None = None
    finish: float | None = None
    counters: dict[str, int] = {}
    progress: float | None = None
    """From 0 to 1, while it runs."""
    failure: Failure | None = None
    """See `memory_failure`."""
    sampled_rss: int | None = None
    """The highest of the history's progress buckets."""

    @property
    def peak_rss(self) -> int | None:
        """A lower bound: Hadoop samples every few seconds, and before 3.x keeps only the last sample."""
        killed_at = self.failure.used if self.failure and self.failure.code == "physical" else None
        return max(self._memory("PHYSICAL"), self.sampled_rss or 0, killed_at or 0) or None

    @property
    def peak_virtual(self) -> int | None:
        killed_at = self.failure.used if self.failure and self.failure.code == "virtual" else None
        return max(self._memory("VIRTUAL"), killed_at or 0) or None

    def _memory(self, which: str) -> int:
        names = (f"{which}_MEMORY_BYTES", f"{self.kind.upper()}_{which}_MEMORY_BYTES_MAX")
        return max(self.counters.get(name, 0) for name in names)


class JobRecord(Struct, frozen=True):
    job_id: str = ""
    name: str = ""
    user: str = ""
    state: State = "running"
    maps: int | None = None
    reduces: int | None = None
    uber: bool = False
    hadoop: int | None = None
    settings: dict[str, str] = {}
    """Allow-listed. Empty where the job's configuration is not at hand."""
    counters: dict[str, int] = {}
    """The job's totals, by Hadoop's names."""
    attempts: tuple[AttemptRecord, ...] = ()
    warnings: tuple[str, ...] = ()
    """What the reader could not get."""

    def attempts_of(self, kind: Kind) -> list[AttemptRecord]:
        return [attempt for attempt in self.attempts if attempt.kind == kind]


_KILL = re.compile(r"beyond (?:the ')?(physical|virtual)'? memory", re.I)
_SIZE = r"(\d{1,9}(?:[.,]\d{1,3})?) ?([KMGT]?)B"
_USAGE = re.compile(rf"{_SIZE} of {_SIZE} (physical|virtual)")
_OFF_HEAP = re.compile(
    r"OutOfMemoryError: (?:Metaspace|PermGen|Direct buffer|Cannot reserve|unable to create)"
)
_HEAP = re.compile(r"OutOfMemoryError|Java heap space|GC overhead limit exceeded")
_SORT_BUFFER = re.compile(r"MapOutputBuffer\.<?init")


def memory_failure(diagnostics: str) -> Failure | None:
    """What an attempt's diagnostics say about memory. The text quotes command lines, and is not kept."""
    if kill := _KILL.search(diagnostics):
        code: FailureCode = "physical" if kill[1].lower() == "physical" else "virtual"
        for used, used_unit, limit, limit_unit, which in _USAGE.findall(diagnostics):
            if which == code:
                return Failure(code, _bytes(used, used_unit), _bytes(limit, limit_unit))
        return Failure(code)
    if _OFF_HEAP.search(diagnostics):
        return Failure("off-heap")
    # The flag that every careful job sets is quoted in the launch command of any failed container.
    if not _HEAP.search(diagnostics.replace("OnOutOfMemoryError", "")):
        return None
    if _SORT_BUFFER.search(diagnostics):
        return Failure("sort-buffer")
    return Failure("shuffle" if "ShuffleError" in diagnostics or "shuffleInMemory" in diagnostics else "heap")


def _bytes(number: str, unit: str) -> int:
    return int(float(number.replace(",", ".")) * (1 << 10 * " KMGT".index(unit or " ")))
