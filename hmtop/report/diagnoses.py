"""Diagnoses as text."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from hmtop.diagnosis.glossary import Entry
from hmtop.model.diagnosis import Change, Diagnosis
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
_ADD_PLUGIN = (
    "To learn how much it needs, retry with `spark-submit $(hmtop plugin) JOB`, and give its event log to"
    " `hmtop advise`."
)
_LABEL = 10
_SHOWN = 5


def explained(diagnoses: Sequence[Diagnosis], width: int) -> str:
    blocks = ["\n".join(_one(each, width, bool(index))) for index, each in enumerate(diagnoses[:_SHOWN])]
    more = len(diagnoses) - _SHOWN
    return "\n\n".join([*blocks, *([f"And {more} more, which --json lists."] if more > 0 else [])])


def described(entry: Entry, width: int) -> str:
    title = f"{entry.cause} ({entry.engine})" if entry.engine else entry.cause
    parts = {"means": entry.meaning, "evidence": entry.evidence, "cures": entry.cures}
    return "\n".join([title, *(_labelled(label, text, width) for label, text in parts.items())])


def headline(diagnosis: Diagnosis) -> str:
    unproven = diagnosis.failure == "none" and not diagnosis.certain
    failure = (
        "failed, and nothing here proves a lack of memory"
        if unproven
        else _FAILURES.get(diagnosis.failure or "", "is at risk")
    )
    failure = failure if diagnosis.evidence else failure.replace("ran out", "was running out")
    times = f", {diagnosis.count:,} times" if diagnosis.count > 1 else ""
    engine = "" if diagnosis.engine == "unknown" else f" ({diagnosis.engine})"
    return f"{diagnosis.subject[0].upper()}{diagnosis.subject[1:]} {failure}{times}{engine}"


def _which(diagnosis: Diagnosis) -> str | None:
    application, slash, executor = (diagnosis.attempt or "").rpartition("/")
    if diagnosis.engine != "spark" or not slash:
        return diagnosis.attempt
    return f"executor {executor} of {application}" if application else f"executor {executor}"


def _one(diagnosis: Diagnosis, width: int, later: bool) -> Iterator[str]:
    title = headline(diagnosis)
    yield f"Also: {title[0].lower()}{title[1:]}" if later else title
    yield _labelled("cause", diagnosis.summary, width)
    if diagnosis.evidence:
        yield _labelled("evidence", diagnosis.evidence, width)
    for detail in filter(None, (diagnosis.frame and f"at {diagnosis.frame}", _which(diagnosis))):
        yield _labelled("", detail, width)
    yield from code_lines(diagnosis, width)
    steps = groupby(diagnosis.changes, lambda change: change.step)
    for number, (_, changes) in enumerate(steps, 1):
        yield from _step(
            "or" if number > 1 else "meanwhile" if diagnosis.example else "change", list(changes), width
        )
    for label, text in _remarks(diagnosis):
        yield _labelled(label, text, width)


def code_lines(diagnosis: Diagnosis, width: int) -> Iterator[str]:
    """Where it is in the user's code, and what to change there."""
    if diagnosis.code:
        yield _labelled("where", diagnosis.code.sentence, width)
    if diagnosis.code_change:
        yield _labelled("change", diagnosis.code_change, width)
        yield from (" " * (_LABEL + 4) + printable(line) for line in diagnosis.example)


def _step(label: str, changes: list[Change], width: int) -> Iterator[str]:
    for change in (change for change in changes if not change.only_for):
        yield from _change(label, change, width)
        label = "and"
    if changes := [change for change in changes if change.only_for]:
        yield _labelled(label, changes[0].reason, width)
    for jvm in dict.fromkeys(change.only_for for change in changes):
        yield _labelled("", f"If it was {jvm}:", width)
        yield from (f"{'':<{_LABEL + 4}}{line_of(change)}" for change in changes if change.only_for == jvm)


def line_of(change: Change, text: str = "") -> str:
    if change.value is None:
        return printable(f"{change.direction.replace('set', 'edit')} {change.key}")
    return printable(
        (text or change.typed) + (f"  (was {change.was})" if change.was not in (None, "", "-1") else "")
    )


def _change(label: str, change: Change, width: int) -> Iterator[str]:
    yield f"  {label:<{_LABEL}}{line_of(change)}"
    yield _labelled("", _SCOPES.get(change.scope, "") + change.reason, width, 2)


def _remarks(diagnosis: Diagnosis) -> Iterator[tuple[str, str]]:
    for advice in diagnosis.advice[bool(diagnosis.example) :]:
        yield "next" if diagnosis.failure == "none" else "note", advice
    unsettled = [change for change in diagnosis.changes if change.value is None and change.step == 1]
    if any(change.only_for for change in diagnosis.changes):
        yield "unknown", "Which JVM it was. The lines just before the error, or its whole stack, would say."
    elif unsettled and unsettled[0].scope in ("job", "site", "shell"):
        key = unsettled[0].key
        yield "unknown", f"The present {key}. For exact values, add -D {key}=VALUE or --conf FILE."
    if diagnosis.recordable and diagnosis.engine == "spark":
        yield "record", _ADD_PLUGIN
    elif diagnosis.recordable:
        yield "record", _RECORD + (_HOLDERS if diagnosis.failure == "heap" else "")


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
