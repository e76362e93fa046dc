"""What is known of one JVM, and of the settings that size it. A paste fills few fields, a recording many."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hmtop.diagnosis.log_text import LogText, lowered
from hmtop.jvm.flags import numbers
from hmtop.jvm.options import words_of
from hmtop.model.code import Code, Work
from hmtop.model.diagnosis import Change, Shortage
from hmtop.model.inputs import TaskInputs
from hmtop.model.key import WHOLE, Key, Keys
from hmtop.model.readings import ProjectedNeed, Readings
from hmtop.model.settings import Settings
from hmtop.model.views import TaskSummary
from hmtop.redaction import REDACTED, redact
from hmtop.sizes import parse_size
from hmtop.text import MIB, size

Cure = Callable[["Evidence"], list[Change]]
UNKNOWN = "unknown"
_OPTIONS = r"""(?<=")-[^"]{1,2000}(?=")|(?<=')-[^']{1,2000}(?=')|-x[\w:+=./%-]+(?: -[xd][\w:+=./%-]+)*"""
_VALUE = r"-1\b|true|false|\d{1,18}(?:[.,]\d{1,4})? ?(?:[kmgtp]i?b?|bytes|b)?\b"


class JvmKind(NamedTuple):
    """An executor, a reducer or the like, and the settings that size it."""

    name: str
    role: str
    title: str
    heap: Key | None
    """None where no setting reaches it."""
    container: Key | None = None
    overhead: Key | None = None
    """Where the container is the heap plus this."""
    options: tuple[Key, ...] = ()
    """Where `heap` takes no other flags."""
    relief: Sequence[Cure] = ()
    """What gives it less to hold in its heap."""
    native: Sequence[Cure] = ()
    """The same, outside its heap."""
    buffer: Cure | None = None
    """What lowers a buffer that crowds its heap. It goes with any step up."""
    stock_heap: int = 820 * MIB
    when: str = ""
    """Of several kinds with one name, a text is of the first whose pattern it holds."""
    legacy: bool = False
    """It knows only the older names, and has a container only if someone has set one."""
    follows_container: bool = False
    """Its heap is a share of its container, unless its options say otherwise."""
    usual: bool = False
    """It is suspected where nothing names a JVM."""
    advice: str = ""


@dataclass
class PresentSettings:
    """Those that the job ran with: as given or recorded, or else as a text mentions them."""

    values: Mapping[str, str] = field(default_factory=dict)
    """They may hold secrets."""
    complete: Container[str] = ()
    """The keys that have their default, if they are not among `values`."""
    text: LogText = field(default_factory=lambda: LogText(""))

    @classmethod
    def of(cls, settings: Settings, keys: Keys, given: Mapping[str, str]) -> "PresentSettings":
        """`given` has JVM options whole, and the settings that no recording keeps."""
        known = {keys.newest.get(name, name): value for name, value in given.items()}
        whole = {name: value for name, value in known.items() if name in keys and keys[name].type == "opts"}
        kept = {
            name: value for name, value in settings.values.items() if name.removesuffix(WHOLE) not in whole
        }
        # What a job's settings say of the nodes' own may not be what those have.
        return cls(
            known | kept | whole, [name for name in keys if settings.whole and keys[name].scope != "site"]
        )

    def stated(self, key: Key, pattern: str = _VALUE) -> Iterator[str]:
        names = (key.name, *key.old, *key.flags)
        if name := next((name for name in names if self.values.get(name, "").strip()), None):
            yield self.values.get(name + WHOLE, self.values[name]).strip()
            return
        yield from (self.values[name + WHOLE] for name in names if name + WHOLE in self.values)
        for name in (re.escape(name) for name in names if name.lower() in self.text.low):
            link = r"""(?:</name> ?<value>|[ "':=,(]{1,5})"""
            for match in lowered(rf"(?:(?<![a-z.])(?<!using set )|-d){name}{link}({pattern})").finditer(
                self.text.low
            ):
                yield " ".join(self.text.text[match.start(1) : match.end(1)].split())

    def value(self, key: Key) -> str | None:
        return next(self.stated(key), key.default if key.name in self.complete else None)

    def amount(self, key: Key, least: bool = False) -> float | None:
        """Of several values the largest, so that advice to raise it never lowers it, or else the `least`."""
        texts = [*self.stated(key, _OPTIONS if key.type == "opts" else _VALUE)] or [self.value(key) or ""]
        return (min if least else max)(filter(None, (amount_of(key, text) for text in texts)), default=None)

    def options(self, key: Key) -> str | None:
        """JVM options, whole. None where they are unknown."""
        return next(self.stated(key, _OPTIONS), (key.default or "") if key.name in self.complete else None)


def amount_of(key: Key, text: str | None) -> float | None:
    """Bytes, or a plain number. None where it is unset, unlimited or unreadable."""
    if key.type == "opts":
        return numbers(words_of(text or "")).get("MaxHeapSize")
    if key.unit:
        return parse_size(text or "", key.unit) or None
    return (parse_size(text or "", 10**6) or 0) / 10**6 or None


@dataclass
class Evidence:
    """Sizes are bytes, and None where unknown."""

    engine: str
    jvm: JvmKind
    settings: PresentSettings
    template: str = "-D{key}={quoted}"
    """How its user types a setting, with `key` and `value`, or `quoted` and `pair` for a shell."""
    heap: int | None = None
    container: int | None = None
    overhead: int | None = None
    options: str | None = None
    """The user's own, as its command line showed them."""
    failure: Shortage | None = None
    used: int | None = None
    """Of the container."""
    reserved: int | None = None
    reserved_limit: int | None = None
    need: int | None = None
    limit: int | None = None
    """Of whatever the message is about."""
    child: tuple[str, int] | None = None
    """The name and memory of the processes beside the JVM."""
    inputs: TaskInputs | None = None
    readings: Readings | None = None
    at_end: ProjectedNeed = field(default_factory=ProjectedNeed)
    by_stack: str = ""
    """The cause that its error alone would give."""
    tasks: Sequence[TaskSummary] = ()
    run: Sequence[TaskSummary] = ()
    """Of a run that did not fail: the tasks of this kind, and all of them."""
    frames: Sequence[str] = ()
    """Of its error, innermost first."""
    work: Work = field(default_factory=Work)
    code: Code = field(default_factory=Code)
    """Filled in once the cause is known."""

    @property
    def heap_words(self) -> str:
        """Without a size where that is only assumed."""
        return f"{size(self.readings.plan.max_heap)} heap" if self.heap and self.readings else "heap"

    def holds(self, pattern: str) -> bool:
        return self.settings.text.holds(pattern)

    def is_one_of(self, names: Sequence[str]) -> bool:
        return not names or self.engine in names or self.jvm.name in names

    def whole_options(self, key: Key) -> str | None:
        """None unless all of them are known and may be printed."""
        options = self.settings.options(key)
        options = self.options if options is None else options
        return None if options is None or REDACTED in redact(options) or "${" in options else options
