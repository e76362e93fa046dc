"""What Hadoop recorded of a job, in a history file, a console or a REST reply."""

from typing import Literal

from msgspec import Struct

from hmtop.diagnosis.facts import Failure, memory_failure
from hmtop.engines.mapreduce.formulas.terms import Kind

State = Literal["running", "succeeded", "failed", "killed"]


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
    """Only one of memory."""
    sampled_rss: int | None = None
    """The highest of the history's progress buckets."""

    @property
    def peak_rss(self) -> int | None:
        """A lower bound: Hadoop samples every few seconds, and before 3.x keeps only the last sample."""
        return max(self._memory("physical"), self.sampled_rss or 0) or None

    @property
    def peak_virtual(self) -> int | None:
        return self._memory("virtual") or None

    def _memory(self, which: str) -> int:
        names = (f"{which}_MEMORY_BYTES".upper(), f"{self.kind}_{which}_MEMORY_BYTES_MAX".upper())
        killed_at = (
            self.failure.fact.values.get("used", 0) if self.failure and self.failure.shortage == which else 0
        )
        return max(killed_at, *(self.counters.get(name, 0) for name in names))


def attempt_failure(diagnostics: str) -> Failure | None:
    return memory_failure(diagnostics, "mapreduce")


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
    options: dict[str, str] = {}
    """See `JobConf.options`."""
    missing_conf: str = ""
    """The file that should have been beside its history."""

    def attempts_of(self, kind: Kind) -> list[AttemptRecord]:
        return [attempt for attempt in self.attempts if attempt.kind == kind]
