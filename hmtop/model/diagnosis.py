"""What went wrong and what to change. Every command prints these types, and their fields are JSON keys."""

from typing import Literal

from msgspec import Struct

from hmtop.model.code import Code

Shortage = Literal["heap", "physical", "virtual", "direct", "metaspace", "threads", "limit", "none"]
Direction = Literal["raise", "lower", "set"]


class Change(Struct, frozen=True):
    key: str
    direction: Direction
    value: str | None
    """None where the present one is unknown."""
    was: str | None
    reason: str
    typed: str = ""
    """As the user types it. Empty without a value."""
    step: int = 1
    """Changes with the same step go together, and each later step is another cure."""
    supposed: str | None = None
    """With no `value`, the one that would follow from the defaults. It is never printed."""
    scope: str = "job"
    only_for: str | None = None
    """Where the evidence does not say which JVM died, the one that this change is for."""
    saves: int = 0
    """Bytes for each JVM. Negative if it costs."""
    verified: bool = False
    """The evidence bounds the need. A JVM that died shows only that it needed more."""


class Diagnosis(Struct, frozen=True):
    cause: str
    summary: str
    """The cause in words, with its figures."""
    failure: Shortage | None = None
    """What ran out, or plainly was about to. `none` is a failure that is not shown to be of memory."""
    changes: tuple[Change, ...] = ()
    advice: tuple[str, ...] = ()
    """What no setting does."""
    engine: str = "unknown"
    role: str = "unknown"
    subject: str = "a JVM"
    evidence: str = ""
    """The message."""
    frame: str | None = None
    count: int = 1
    attempt: str | None = None
    certain: bool = False
    """False: it rests on the last allocation, or on a message that other troubles cause too."""
    recordable: bool = False
    """Whether a recording would tell more."""
    needs_code_change: bool = False
    holder: str = ""
    """The sentence of `summary` that names who holds the memory, once somebody has looked."""
    code: Code | None = None
    example: tuple[str, ...] = ()
    """Lines of code that show the first `advice`. That is then the cure, and `changes` only buy time."""
    cause_kind: str | None = None

    @property
    def first(self) -> tuple[Change, ...]:
        """The best cure."""
        return tuple(change for change in self.changes if change.step == 1)

    @property
    def code_change(self) -> str | None:
        """The cure, where no setting is one."""
        return self.advice[0] if self.example else None

    @property
    def next_step(self) -> str:
        words = " and ".join(change.typed or f"{change.direction} {change.key}" for change in self.first)
        words = words.rstrip(";")
        if self.code_change:
            return " ".join([self.code_change, *[f"To buy time: {words}."][: bool(words)], *self.advice[1:]])
        return " ".join([*[f"Change: {words}."][: bool(words)], *self.advice])


class Advice(Struct, frozen=True):
    """The diagnoses of one job, and the changes that they come to."""

    job_id: str | None
    job_name: str | None
    hadoop: int | None
    changes: tuple[Change, ...]
    notes: tuple[str, ...]
    needs_code_change: bool
    failed: bool
    """The job or one of its tasks did, so a lack of changes is no all-clear."""
    diagnoses: tuple[Diagnosis, ...]
