"""Advice as text, as flags and as XML."""

import shlex
from collections.abc import Sequence
from xml.sax.saxutils import escape

from hmtop.cli.predict_text import wrap
from hmtop.model.advice import Advice
from hmtop.model.draft import Change
from hmtop.model.waste import SideWaste, Waste
from hmtop.text import count, printable, size, table

MAX_RANKED = 20


def to_flags(advice: Advice) -> str:
    return " ".join(f"-D{change.key}={shlex.quote(change.value)}" for change in advice.changes)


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


def to_text(advice: Advice) -> str:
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
    nothing = "No setting will help." if advice.needs_code_change else "No setting needs to change."
    blocks = (title, "\n".join(changes) or nothing, "\n".join(notes), to_flags(advice))
    return "\n\n".join(filter(None, blocks))


def _why(change: Change) -> str:
    effect = (
        f" {'Saves' if change.saves > 0 else 'Costs'} {size(abs(change.saves))} a task."
        if change.saves
        else ""
    )
    return f"{'' if change.verified else 'Unverified. '}{change.reason}{effect}"


def ranking(jobs: Sequence[Waste]) -> str:
    known = [job for job in jobs if job.wasted_gb_hours is not None]
    failing = sorted((job for job in jobs if job.memory_failures), key=lambda job: -job.memory_failures)
    total = sum(job.wasted_gb_hours or 0 for job in known)
    wasted = f" {total:,.3f} GB-hours of containers lay above the worst attempt's peak RSS." if known else ""
    blocks = [f"{count(len(jobs), 'job')}.{wasted}"]
    blocks += [f"Most wasted\n{_table(known)}"] if known else []
    blocks += [f"Most memory failures\n{_table(failing)}"] if failing else ["No attempt failed for memory."]
    if unknown := len(jobs) - len(known):
        blocks.append(
            f"Waste is unknown for {count(unknown, 'job')} with no _conf.xml or no recorded RSS.\n"
            "Where a _conf.xml is missing, --conf or -D can give the containers."
        )
    return "\n\n".join([*blocks, "For one job's settings: hmtop advise --history FILE.jhist"])


def _table(jobs: Sequence[Waste]) -> str:
    numbers = ("GB-HOURS", "FAILURES", "MAP RSS", "REDUCE RSS")
    rows = [
        (
            job.job_id,
            job.job_name[:24],
            job.user[:12],
            "-" if job.wasted_gb_hours is None else f"{job.wasted_gb_hours:,.3f}",
            str(job.memory_failures),
            _used(job.map),
            _used(job.reduce),
        )
        for job in jobs[:MAX_RANKED]
    ]
    more = f"\nand {len(jobs) - MAX_RANKED:,} more, which --json lists" if jobs[MAX_RANKED:] else ""
    return table(("JOB", "NAME", "USER", *numbers), rows, right=numbers) + more


def _used(side: SideWaste | None) -> str:
    return f"{size(side.peak_rss)}/{size(side.container)}" if side else "-"
