"""The messages in a log that tell of a failure, each with the stack and the lines that belong to it."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from hmtop.diagnosis import catalogue
from hmtop.diagnosis.log_text import LogText, StackFrame, lowered
from hmtop.diagnosis.rule import FailureKind, Message, Rule
from hmtop.jvm.errors import space_of
from hmtop.redaction import redact
from hmtop.sizes import parse_size
from hmtop.text import MIB

_LEAD = 500
"""How far before a message its heading may stand."""
_GAP = 250
"""Between two frames, room for a log's own prefix."""
_NEXT_TRACE = r"caused by|stacktrace|\w(?:exception|error)\b|\.\.\. \d+ more"
_NEW_ENTRY = r"\d\d:\d\d:\d\d|exception in thread"
_CAUSED = r"caused by:[\w.$: ]*$"
_NAMING = (
    r"(?:\d: [\d,.]+ [\d,.]+ (?:\[l)?|\[loaded |class, ?load ?\] |catch ?\( ?|throws )(?:java\.lang\.)?$"
)
"""What stands before an error's class in a histogram, a log of loaded classes or source code."""
COMMAND = (
    r"(?<![\w.-])java[\"']? (?=[\"']?-[\w-])"
    r"(?:(?! \|- | [12]>|container killed|task id :|container \[pid| \d\d:\d\d:\d\d).){0,6000}"
)


class ErrorMatch(NamedTuple):
    log: LogText
    rule: Rule
    message: Message
    sizes: dict[str, int]
    start: int
    end: int
    stack: list[StackFrame]
    lead: int
    """Where the words that introduce it begin."""
    tail: int
    """Where its stack, or the list of its processes, ends."""

    @property
    def proof(self) -> FailureKind:
        usual = FailureKind.OTHER if self.message.shortage == "none" else FailureKind.STATED
        return self.message.proof or usual

    @property
    def words(self) -> str:
        """Only what the pattern matched, since the rest may be the user's data."""
        return redact(" ".join(self.log.text[self.start : self.end].split()))

    @property
    def quote(self) -> str:
        """The message, as far as its line goes."""
        text = self.log.text
        before = text[max(self.start - 120, 0) : self.start].rpartition("\n")[2]
        opening = re.search(
            r"(?:[\w.$]+(?:Error|Exception):? |is running (?:\d+B )?|Container killed by YARN for )?\S*$",
            before,
        )
        end = min(self.end + 600, self.stack[0].start if self.stack else len(text))
        after = redact(text[self.end : end])[:200]  # a secret that was cut first would not be recognised
        rest = re.split(r"\n| Dump of | Consider | To avoid | As a work| \d\d[\d/-]{6}| Killing ", after)[0]
        words = f"{opening[0] if opening else ''}{text[self.start : self.end]}{rest}".split()
        return redact(" ".join(words))

    @property
    def wrapped(self) -> bool:
        """Its stack is that of an exception that quotes it, and not of the allocation."""
        before = self.log.low[max(self.start - 80, 0) : self.start]
        return bool(re.search(r"exception: [\w.]*(?:error: )?$", before))


def matches_in(log: LogText, whole: LogText, focus: int | None = None) -> list[ErrorMatch]:
    """In the order of the text. With a `focus`, only those that lie there."""
    first, last = (0, len(log.low)) if focus is None else (max(focus - 200, 0), focus + 600)
    found: dict[int, ErrorMatch] = {}
    for rule in catalogue.rules():
        for message in rule.messages:
            for match in lowered(message.pattern).finditer(log.low, first, last):
                if focus is not None and not match.start() - 120 <= focus <= match.end() + 120:
                    continue
                sizes = _sizes(match)
                under = sizes.get("used", 1) < sizes.get("limit", 0) and "used" in sizes
                named = lowered(_NAMING).search(log.low, max(match.start() - 60, 0), match.start())
                if not (under or named) and whole.holds(message.when):
                    new = _located(log, rule, message, sizes, *match.span())
                    found[new.start] = min(found.get(new.start, new), new, key=lambda each: each.proof)
    return [found[start] for start in sorted(found)]


def best_of(matches: Iterable[ErrorMatch]) -> ErrorMatch:
    return min(matches, key=lambda each: (each.proof, each.message.vague, each.rule.rank))


def _sizes(match: re.Match[str]) -> dict[str, int]:
    return {
        name.removesuffix("_mb"): parse_size(text, MIB if name.endswith("_mb") else 1) or 0
        for name, text in match.groupdict().items()
        if text
    }


def _located(
    log: LogText, rule: Rule, message: Message, sizes: dict[str, int], start: int, end: int
) -> ErrorMatch:
    stack = _stack(log, end)
    # An error with no message is told by the method that threw it.
    space = space_of("", stack[0].name) if stack and message.proof == FailureKind.IMPLIED else "heap"
    if message.shortage == "heap" and space != "heap" and (outside := catalogue.rule_named("off-heap")):
        rule, message = outside, next(each for each in outside.messages if each.shortage == space)
    tail = stack[-1].end if stack else _end_of_processes(log, end)
    return ErrorMatch(log, rule, message, sizes, start, end, stack, _lead(log, start), tail)


def _stack(log: LogText, position: int) -> list[StackFrame]:
    stack: list[StackFrame] = []
    first = bisect_left(log.frames, (position,))
    for frame in log.frames[first : first + 200]:
        if frame.start - position > (_GAP if stack else 2 * _GAP):
            break
        if lowered(_NEXT_TRACE).search(log.low, position, frame.start):
            break
        stack.append(frame)
        position = frame.end
    return stack


def _end_of_processes(log: LogText, position: int) -> int:
    """YARN lists a killed container's processes after the message."""
    if "|- " not in log.low[position : position + 700]:
        return position
    for start, end in log.spans(COMMAND)[bisect_left(log.spans(COMMAND), (position, 0)) :][:4]:
        if start - position > 1000 or "beyond" in log.low[position:start]:
            break
        position = end
    return position


def _lead(log: LogText, position: int) -> int:
    """A cause is introduced by the exceptions that wrap it, however long their stacks."""
    if lowered(_CAUSED).search(log.low, max(position - 200, 0), position):
        last = bisect_left(log.frames, (position,))
        for frame in reversed(log.frames[max(last - 500, 0) : last]):
            if position - frame.end > 2 * _GAP:
                break
            position = frame.start
    start = max(position - _LEAD, 0)
    entries = [match.start() for match in lowered(_NEW_ENTRY).finditer(log.low, start, position)]
    return entries[-1] if entries else start
