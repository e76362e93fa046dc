"""Advice as text and as XML."""

from xml.sax.saxutils import escape

from hmtop.model.change import Advice, Change
from hmtop.text import printable, size, wrap

_FAILED = "It failed, and this input gives no value to change to. Give its error to `hmtop explain`."


def to_xml(advice: Advice) -> str:
    lines = ['<?xml version="1.0"?>', "<configuration>"]
    for change in advice.changes:
        fields = {"name": change.key, "value": change.value, "description": _why(change)}
        lines += [
            "  <property>",
            *(f"    <{tag}>{escape(printable(text))}</{tag}>" for tag, text in fields.items()),
        ]
        lines.append("  </property>")
    return "\n".join([*lines, "</configuration>"])


def to_text(advice: Advice, flags: str) -> str:
    title = printable("  ".join(filter(None, (advice.job_id, advice.job_name))))
    changes = [
        printable(
            f"{change.key}={change.value}"
            + (f"  (was {change.was})" if change.was not in (None, "", "-1") else "")
        )
        + f"\n{wrap('', _why(change), 4)}"
        for change in advice.changes
    ]
    notes = [wrap("note", note, 6) for note in advice.notes]
    if not all(change.verified for change in advice.changes):
        notes.append(wrap("note", "To verify, run the job under `hmtop record` and pass the trace here.", 6))
    nothing = _FAILED if advice.failed else "No setting needs to change."
    nothing = "No setting will help." if advice.needs_code_change else nothing
    blocks = (title, "\n".join(changes) or nothing, "\n".join(notes), flags)
    return "\n\n".join(filter(None, blocks))


def _why(change: Change) -> str:
    effect = (
        f" {'Saves' if change.saves > 0 else 'Costs'} {size(abs(change.saves))} a task."
        if change.saves
        else ""
    )
    return f"{'' if change.verified else 'Unverified. '}{change.reason}{effect}"
