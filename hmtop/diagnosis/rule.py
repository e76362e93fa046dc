"""What a cause's file is made of.

Patterns are matched without regard to case, in text whose white space is single spaces.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from hmtop.diagnosis.evidence import Cure, Evidence
from hmtop.model.diagnosis import Shortage
from hmtop.model.readings import Readings

SIZE = r"\d{1,18}(?:[.,]\d{1,3})? ?(?:[kmgtp]i?b?|bytes|b)?\b"
EXIT = r"(?:exit ?(?:code|status)|exited with(?: code| status)?|with code|status of)(?: is| of)?\W{0,3}"
WHOLE_LOG = "`yarn logs -applicationId ID | hmtop explain` reads every container's log."


class FailureKind(IntEnum):
    """What a message shows. Failures are listed in this order."""

    STATED = 0
    """Memory ran out, and it says which."""
    IMPLIED = 1
    """Memory ran out. A message that says which outranks it."""
    OTHER = 2
    """Something else went wrong."""
    SEQUEL = 3
    """What the others see when a JVM has died."""
    THROWN = 4
    """Some exception, which counts only where nothing above was found."""
    SILENT = 5
    """That something failed, and no more."""


class Message(NamedTuple):
    """Words that tell of a failure. What it leaves empty is its rule's."""

    pattern: str
    """Its groups `used`, `limit`, `need`, `heap` and `overhead` are bytes, or MiB as `need_mb` and the like.
    With `used`, it counts only where that reaches `limit`."""
    shortage: Shortage = "none"
    summary: str = ""
    cures: Sequence[Cure] | None = None
    advice: str = ""
    proof: FailureKind | None = None
    """STATED for memory, and else OTHER."""
    jvm: str = ""
    """Where only one kind of JVM can be meant, its name, perhaps after its engine's: `spark driver`."""
    when: str = ""
    """A pattern that the text or the settings must hold somewhere."""
    contained: bool = False
    """Only a JVM in a container dies of it."""
    vague: bool = False
    """A stack or readings may name a more exact cause."""


class Frame(NamedTuple):
    """Methods in a stack that say what was being allocated. What it leaves empty is its rule's."""

    pattern: str
    summary: str = ""
    cures: Sequence[Cure] | None = None
    advice: str = ""
    words: str = ""
    """What shows the same where the stack is missing."""
    only: tuple[str, ...] = ()
    """The engines or kinds of JVM that it is for."""
    encloses: bool = False
    """It holds even where the user's code is above it on the stack."""
    certain: bool = False
    """The allocation is itself the trouble, and not just the last one that a full heap refused."""
    shortages: tuple[Shortage, ...] = ("heap",)


class Rewrite(NamedTuple):
    """A cure in the user's code, with a line or two of example in each language."""

    text: str
    python: str
    jvm: str = ""
    """Valid in Scala and in Java. Empty: the same as in Python."""
    sql: str = ""


class Rule:
    """One cause, named after its file in a `causes` folder.

    Its docstring is its entry in the manual and in `hmtop explain --cause`: what it means, then a sentence
    after `Evidence:` and one after `Cures:`. A rule that changes no setting may leave the last to `advice`.
    """

    summary = ""
    cures: Sequence[Cure] = ()
    """Best first. One that does not apply gives no change, and the next takes its place."""
    advice = ""
    """What no setting does."""
    messages: Sequence[Message] = ()
    frames: Sequence[Frame] = ()
    cues = ""
    """A large file is read only around cues, which have 15 exact characters or more. A message's longest
    plain stretch is one. Those that have none so long need one here, with `|` between them."""
    rank = 50
    """Of two rules that fit, the lower counts."""
    outside = False
    """Its readings are those of a container that fills, and not of a heap."""
    general = False
    """It goes by the shape of the readings alone, so a stack may know better."""
    in_code = False
    """A setting only buys time."""
    recordable = False
    """A recording would tell more than its error does."""
    may_be_memory = False
    """It proves no lack of memory but leaves one open, so it is placed in the code too."""
    blames_running_operator = False
    """The operator on the stack took the memory, even if it is one that can spill."""
    operators: tuple[str, ...] = ()
    """The roles of the operators that can have caused it, likeliest first. Empty: any that holds memory."""

    def __init__(self, name: str, engine: str) -> None:
        self.name, self.engine = name, engine

    def name_for(self, seen: Evidence) -> str:
        return self.name

    def describe(self, summary: str, seen: Evidence) -> str:
        """Its sentence, with any figures that it can add however it was recognised."""
        return summary

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        """Its sentence, if it explains why this task was flagged."""
        return None

    def from_suspicion(self, seen: Evidence) -> str | None:
        """Its sentence, if it is the likely reason for a death that nothing explains."""
        return None

    def from_run(self, seen: Evidence) -> str | None:
        """Its sentence, if it holds for `seen.tasks`, which are of one kind and did not fail."""
        return None

    def advice_for(self, advice: str, seen: Evidence) -> str:
        return advice

    def kind_of(self, seen: Evidence) -> str | None:
        """Where the cause has several kinds, each with its own cure."""
        return None

    def python_site(self, seen: Evidence) -> str | None:
        """See `Code.python`."""
        return None

    def rewrite(self, seen: Evidence) -> Rewrite | None:
        """Where no setting cures it. It takes the place of `advice`, and may use `seen.code`."""
        return None

    def in_stack(self, readings: Readings) -> bool:
        names = re.sub(r"\(.*", "", readings.frames)
        return any(re.search(frame.pattern, names, re.M) for frame in self.frames)
