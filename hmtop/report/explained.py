"""What `hmtop explain` prints."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from hmtop.diagnosis.explanation import Adjustment, Explanation
from hmtop.model.change import Advice, Change
from hmtop.redaction import REDACTED
from hmtop.text import printable

WIDTH = 110
_FAILURES = {
    "heap": "ran out of heap",
    "physical": "ran out of physical memory",
    "virtual": "passed a limit on virtual memory",
    "direct": "ran out of direct memory",
    "metaspace": "ran out of room for classes",
    "threads": "could not start a thread",
    "limit": "was stopped by a limit",
    "none": "failed, and not for lack of memory",
}
_SCOPES = {"site": "This one is the administrator's to set. ", "shell": "Set it where that JVM is started. "}
_RECORD = (
    "To learn how much it needs, run `hmtop record -o run.jsonl.gz` on its node during a retry, and"
    " `hmtop advise` on that."
)
_HOLDERS = " Meanwhile `hmtop heap PID --holders` names what fills the heap."
_LABEL = 10
_SHOWN = 5


def explained(explanations: Sequence[Explanation], width: int) -> str:
    blocks = ["\n".join(_one(each, width, bool(index))) for index, each in enumerate(explanations[:_SHOWN])]
    more = len(explanations) - _SHOWN
    return "\n\n".join([*blocks, *([f"And {more} more, which --json lists."] if more > 0 else [])])


def headline(explanation: Explanation) -> str:
    unproven = explanation.failure == "none" and not explanation.certain
    failure = (
        "failed, and nothing here proves a lack of memory" if unproven else _FAILURES[explanation.failure]
    )
    times = f", {explanation.count:,} times" if explanation.count > 1 else ""
    engine = "" if explanation.engine == "unknown" else f" ({explanation.engine})"
    return f"{explanation.subject[0].upper()}{explanation.subject[1:]} {failure}{times}{engine}"


def pointer(explanation: Explanation) -> str:
    return f"{headline(explanation)}. {explanation.summary} `hmtop explain` is the command for such a text."


def flags_of(explanation: Explanation) -> str:
    keys = {change.key for change in as_advice(explanation).changes}
    return " ".join(change.typed for change in explanation.changes if change.key in keys)


def as_advice(explanation: Explanation) -> Advice:
    """Its first step, if the text gives all of that step's values."""
    first = [change for change in explanation.changes if change.step == 1 and change.scope == "job"]
    sure = all(change.value is not None and not change.only_for for change in first)
    changes = [
        Change(each.key, each.value or "", each.was, each.reason, verified=False) for each in first if sure
    ]
    notes = [pointer(explanation), *(f"{each.direction.title()} {each.key}." for each in first if not sure)]
    return Advice(None, None, None, tuple(changes), tuple(notes), failed=True)


def _one(explanation: Explanation, width: int, later: bool) -> Iterator[str]:
    title = headline(explanation)
    yield f"Also: {title[0].lower()}{title[1:]}" if later else title
    yield _labelled("cause", explanation.summary, width)
    yield _labelled("evidence", explanation.evidence, width)
    for detail in filter(None, (explanation.frame and f"at {explanation.frame}", explanation.attempt)):
        yield _labelled("", detail, width)
    steps = groupby(explanation.changes, lambda change: change.step)
    for number, (_, changes) in enumerate(steps, 1):
        yield from _step("or" if number > 1 else "change", list(changes), width)
    for label, text in _remarks(explanation):
        yield _labelled(label, text, width)


def _step(label: str, changes: list[Adjustment], width: int) -> Iterator[str]:
    for change in (change for change in changes if not change.only_for):
        yield from _change(label, change, width)
        label = "and"
    if changes := [change for change in changes if change.only_for]:
        yield _labelled(label, changes[0].reason, width)
    for jvm in dict.fromkeys(change.only_for for change in changes):
        yield _labelled("", f"If it was {jvm}:", width)
        yield from (f"{'':<{_LABEL + 4}}{_line(change)}" for change in changes if change.only_for == jvm)


def _line(change: Adjustment) -> str:
    if change.value is not None:
        return printable(change.typed + (f"  (was {change.was})" if change.was else ""))
    return printable(
        f"{change.typed}  ({change.direction} it{', here from the default' if change.supposed else ''})"
    )


def _change(label: str, change: Adjustment, width: int) -> Iterator[str]:
    yield f"  {label:<{_LABEL}}{_line(change)}"
    yield _labelled("", _SCOPES.get(change.scope, "") + change.reason, width, 2)


def _remarks(explanation: Explanation) -> Iterator[tuple[str, str]]:
    for advice in explanation.advice:
        yield "next" if explanation.failure == "none" else "note", advice
    if any(REDACTED in change.typed for change in explanation.changes):
        yield "note", f"{REDACTED} stands for a value that may be a secret. Put yours back."
    unsettled = [change for change in explanation.changes if change.value is None and change.step == 1]
    if any(change.only_for for change in explanation.changes):
        yield "unknown", "Which JVM it was. The lines just before the error, or its whole stack, would say."
    elif unsettled and unsettled[0].scope in ("job", "site", "shell"):
        key = unsettled[0].key
        yield "unknown", f"The present {key}. For exact values, add -D {key}=VALUE or --conf FILE."
    if explanation.recordable:
        yield "record", _RECORD + (_HOLDERS if explanation.failure == "heap" else "")


def _labelled(label: str, text: str, width: int, indent: int = 0) -> str:
    """At spaces only, so that a key or a frame can be copied."""
    return textwrap.fill(
        printable(text),
        max(width, 50),
        initial_indent=f"  {label:<{_LABEL + indent}}",
        subsequent_indent=" " * (_LABEL + 2 + indent),
        break_long_words=False,
        break_on_hyphens=False,
    )
