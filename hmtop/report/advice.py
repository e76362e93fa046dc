"""Advice as text and as XML."""

import re
from html import escape

from msgspec.structs import replace

from hmtop.engines import registry
from hmtop.model.diagnosis import Advice, Change, Diagnosis
from hmtop.report.diagnoses import WIDTH, code_lines, headline, line_of
from hmtop.text import printable, size, wrap


def pasteable(advice: Advice) -> list[Change]:
    """A larger heap is left out where the size of the container that must hold it is unknown."""
    partial = (each.first for each in advice.diagnoses if not all(change.value for change in each.first))
    unsafe = {change.key for first in partial for change in first if "-Xmx" in (change.value or "")}
    return [
        c for c in advice.changes if c.value and c.scope == "job" and not c.only_for and c.key not in unsafe
    ]


def to_flags(advice: Advice) -> str:
    typed = [printable(change.typed) for change in pasteable(advice)]
    return ("\n" if any(each.endswith(";") for each in typed) else " ").join(typed)


def to_plain_flags(advice: Advice) -> tuple[str, list[Change]]:
    """For `$(...)`, which takes no quotes; and what that leaves out. Half a step down would harm."""
    changes = pasteable(advice)
    quoted = [each for each in changes if re.search(r"['*?\[]", each.typed) and not each.typed.endswith(";")]
    if any(each.verified or "-Xmx" in each.typed for each in quoted):
        quoted += [
            each for each in changes if each not in quoted and (each.verified or each.direction == "set")
        ]
    return to_flags(replace(advice, changes=tuple(each for each in changes if each not in quoted))), quoted


def left_out(advice: Advice) -> list[str]:
    """What flags cannot say."""
    rest = [
        f"Also: {line_of(each)}. {each.reason}" for each in advice.changes if each not in pasteable(advice)
    ]
    lines = []
    for each in _troubles(advice):
        lines += [_cause(each), *([each.code.sentence] if each.code else [])]
        if each.code_change:
            lines += [f"Change the code. {each.code_change}", *(f"  {line}" for line in each.example)]
            lines += ["The settings only buy time."] * any(change.value for change in each.first)
    return [*lines, *rest, *_notes(advice)]


def _notes(advice: Advice) -> list[str]:
    told = {text for each in _troubles(advice) for text in (each.summary, each.code_change)}
    return [note for note in advice.notes if note not in told]


def to_xml(advice: Advice) -> str:
    lines = ['<?xml version="1.0"?>', "<configuration>"]
    for change in pasteable(advice):
        fields = {"name": change.key, "value": change.value or "", "description": _why(change, advice)}
        lines += [
            "  <property>",
            *(f"    <{tag}>{escape(printable(text), False)}</{tag}>" for tag, text in fields.items()),
        ]
        lines.append("  </property>")
    return "\n".join([*lines, "</configuration>"])


def to_text(advice: Advice) -> str:
    title = printable("  ".join(filter(None, (advice.job_id, advice.job_name))))
    causes = "\n".join(
        line for each in _troubles(advice) for line in (wrap("", _cause(each), 0), *code_lines(each, WIDTH))
    )
    in_code = any(each.code_change for each in _troubles(advice))
    notes = [wrap("note", note, 6) for note in _notes(advice)]
    if not all(change.value for change in advice.changes):
        notes.append(wrap("note", "For exact values, add the job's present settings with --conf or -D.", 6))
    blocks = (
        title,
        causes,
        "Meanwhile, to buy time:" * bool(in_code and advice.changes),
        changes_text(advice) or _nothing(advice),
        "\n".join(notes),
        to_flags(advice),
    )
    return "\n\n".join(filter(None, blocks))


def changes_text(advice: Advice) -> str:
    return "\n".join(
        f"{line_of(each, f'{each.key}={each.value}')}\n{wrap('', _why(each, advice), 4)}"
        for each in advice.changes
    )


def _troubles(advice: Advice) -> list[Diagnosis]:
    return [each for each in advice.diagnoses if each.failure or each.changes]


def _cause(diagnosis: Diagnosis) -> str:
    return f"{headline(diagnosis)}. {diagnosis.summary}" if diagnosis.failure else diagnosis.summary


def _nothing(advice: Advice) -> str:
    if advice.needs_code_change:
        return "No setting will help."
    if advice.failed:
        return (
            "It failed, and this input gives no value to change to."
            + " Give its error to `hmtop explain`." * (not advice.diagnoses)
        )
    return (
        "This evidence supports no change of a setting."
        if advice.diagnoses or advice.notes
        else "No setting needs to change."
    )


def _why(change: Change, advice: Advice) -> str:
    noun = registry.wording_of(each.engine for each in advice.diagnoses).row
    effect = (
        f" {'Saves' if change.saves > 0 else 'Costs'} {size(abs(change.saves))} a {noun}."
        if change.saves
        else ""
    )
    return f"{f'If it was {change.only_for}. ' * bool(change.only_for)}{change.reason}{effect}"
