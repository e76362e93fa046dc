"""The fleet as a table, JSON and CSV."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from hmtop.fleet.jobs import STATES, Job, State
from hmtop.fleet.reading import ReadLogs
from hmtop.model.diagnosis import Diagnosis
from hmtop.model.runs import Run
from hmtop.report.advice import to_plain_flags
from hmtop.report.data import inert
from hmtop.report.diagnoses import headline, line_of
from hmtop.text import cells, count, printable, size, table, wrap

LABELS: dict[State, str] = {
    "failing": "▲ failing",
    "at-risk": "◆ at-risk",
    "oversized": "▽ oversized",
    "ok": "● ok",
    "unknown": "○ unknown",
}
ESTIMATE = "~ marks an estimate, from readings that bound no peak. It gives no smaller size."
_SHOWN_PROBLEMS = 20


class Price(NamedTuple):
    amount: float
    """Of a GB-hour."""
    currency: str = ""


class Fleet(NamedTuple):
    title: str
    jobs: list[Job]
    reading: ReadLogs
    price: Price | None = None


class Point(NamedTuple):
    """One run on a job's chart. Its fields are JSON keys."""

    id: str
    start: float
    outcome: str
    size: int | None
    need: int | None
    """What was live, or else the highest reading."""
    used: int | None
    input_bytes: int | None
    gb_hours: float
    log: str


def point_of(job: Job, run: Run) -> Point:
    """Of the JVMs that its state is about: their heap, or their container where that is what fills."""
    given = need = used = 0
    if usage := run.usage.get(job.role):
        demand = usage.demand
        outside = job.diagnosis and job.diagnosis.failure == "physical"
        if (
            outside
            or (job.forecast and job.forecast.fills == "container")
            or (demand.resident and not demand.used)
        ):
            given, need = usage.reserved, demand.resident or demand.used + demand.outside
        else:
            given, need, used = usage.heap, demand.live or demand.used, demand.used
    outcome = "died" if run.deaths else run.outcome
    figures = (given or None, need or None, used or None, run.input_bytes or None)
    return Point(run.id, run.start, outcome, *figures, round(run.gb_hours, 6), run.log)


def amount(value: float | None, estimated: bool = False, currency: str = "") -> str:
    if value is None:
        return "-"
    digits = 0 if value >= 100 or not value else 2 if currency or value < 1 else 1
    return f"{'~' * (estimated and value > 0)}{currency}{value:,.{digits + (0 < value < 0.1)}f}"


def money(fleet: Fleet, gb_hours: float | None, estimated: bool = False) -> str:
    price = fleet.price
    return (
        amount(gb_hours * price.amount, estimated, price.currency) if price and gb_hours is not None else "-"
    )


def cause_of(job: Job) -> str:
    if forecast := job.forecast:
        span = f" ({forecast.low}-{forecast.high})" * (forecast.low < forecast.high)
        return f"dies in {'~' * forecast.estimated}{count(forecast.runs, 'run')}{span}"
    if job.state == "oversized":
        saved = max((each.saves for each in job.advice.changes), default=0)
        return f"{size(saved)} too much" if saved else "not measured"
    return job.diagnosis.cause + ", fix the code" * bool(job.diagnosis.code_change) if job.diagnosis else ""


def sentences(job: Job) -> Iterator[tuple[str, str]]:
    """Its cause and its changes, each with a label. A line of example code has an empty one."""
    found = job.advice.diagnoses
    for each in found:
        yield "cause", _how_often(job, each) + each.summary
        if each.code:
            yield "where", each.code.sentence
        if each.code_change:
            yield "change", each.code_change
            yield from (("", f"  {line}") for line in each.example)
    stopgaps = {change.key for each in found if each.code_change for change in each.changes}
    for change in job.advice.changes:
        yield "meanwhile" if change.key in stopgaps else "change", line_of(change)
    told = {text for each in found for text in (each.summary, each.code_change)}
    yield from (("note", note) for note in job.advice.notes if note not in told)


def _how_often(job: Job, diagnosis: Diagnosis) -> str:
    """Nothing, unless runs have died of that shortage."""
    shortage = diagnosis.role, diagnosis.failure
    runs = sum(any((each.role, each.failure) == shortage for each in run.deaths) for run in job.runs)
    return f"{headline(diagnosis)}, in {runs:,} of {count(len(job.runs), 'run')}. " * bool(runs)


def totals(fleet: Fleet) -> str:
    jobs, states = fleet.jobs, Counter(job.state for job in fleet.jobs)
    reserved, wasted = sum(job.gb_hours or 0 for job in jobs), sum(job.wasted_gb_hours or 0 for job in jobs)
    estimated = any(job.estimated and job.wasted_gb_hours for job in jobs)
    cost, loss = (
        f" ({money(fleet, *each)})" * bool(fleet.price) for each in ((reserved,), (wasted, estimated))
    )
    return (
        f"{count(len(jobs), 'job')} in {count(len(fleet.reading.runs), 'run')}:"
        f" {', '.join(f'{states[state]:,} {state}' for state in STATES if states[state])}."
        f" {amount(reserved)} GB-hours{cost}, of which {amount(wasted, estimated)}{loss} wasted."
    )


def problem_lines(reading: ReadLogs) -> Iterator[str]:
    if problems := reading.problems:
        yield f"Damaged or unfinished: {len(problems):,} of {count(reading.logs, 'log')}."
        yield from (f"  {each.log}: {each.problem}." for each in problems[:_SHOWN_PROBLEMS])
        if problems[_SHOWN_PROBLEMS:]:
            yield f"  And {len(problems) - _SHOWN_PROBLEMS:,} more, which --json and --html list."
    if ignored := reading.ignored:
        yield f"Passed over {count(len(ignored), 'file')} with no run, such as {ignored[0]}."


def rows_of(fleet: Fleet) -> tuple[list[str], list[list[str]]]:
    header = ["JOB", "STATE", "RUNS", "GB-HOURS", "WASTED", *["COST", "WASTED COST"] * bool(fleet.price)]
    rows = []
    for job in fleet.jobs:
        hours = amount(job.gb_hours), amount(job.wasted_gb_hours, job.estimated)
        costs = money(fleet, job.gb_hours), money(fleet, job.wasted_gb_hours, job.estimated)
        rows.append([job.name, LABELS[job.state], f"{len(job.runs):,}", *hours, *costs * bool(fleet.price)])
    return [*header, "CAUSE"], [[*row, cause_of(job)] for row, job in zip(rows, fleet.jobs, strict=True)]


def to_text(fleet: Fleet, width: int) -> str:
    """The table comes last, so that it stays in sight."""
    header, rows = rows_of(fleet)
    room = max(width - sum(max(map(cells, each)) + 2 for each in [*zip(header, *rows, strict=True)][1:]), 24)
    rows = [[_shortened(row[0], room), *row[1:]] for row in rows]
    told = [(job, [*sentences(job)]) for job in fleet.jobs if job.advice.changes or job.state in STATES[:2]]
    indent = 4 + max((len(label) for _, said in told for label, _ in said), default=0)
    blocks = [
        "\n".join([printable(job.name), *(wrap(f"  {label}", text, indent, width) for label, text in said)])
        for job, said in told
    ]
    blocks.append("\n".join(map(printable, problem_lines(fleet.reading))))
    blocks.append(table(header, rows, right=header[2:-1]))
    ending = [totals(fleet), *[ESTIMATE] * any(job.estimated for job in fleet.jobs)]
    blocks.append("\n".join(wrap("", line, 0, width) for line in ending))
    return "\n\n".join(filter(None, blocks))


def _shortened(name: str, room: int) -> str:
    """Names differ at either end."""
    return name if len(name) <= room else f"{name[: room // 2]}…{name[-(room - 1 - room // 2) :]}"


def _record(fleet: Fleet, job: Job) -> dict[str, Any]:
    price, wasted, diagnosis, last = fleet.price, job.wasted_gb_hours, job.diagnosis, job.runs[-1]
    return {
        "name": job.name,
        "runs": len(job.runs),
        "state": job.state,
        "gb_hours": job.gb_hours,
        "wasted_gb_hours": wasted,
        "estimated": job.estimated,
        "cost": None if job.gb_hours is None else price and job.gb_hours * price.amount,
        "wasted_cost": None if wasted is None else price and wasted * price.amount,
        "deaths": job.deaths,
        "cause": diagnosis and diagnosis.cause,
        "summary": diagnosis and diagnosis.summary,
        "where": diagnosis and diagnosis.code and diagnosis.code.sentence,
        "code_change": diagnosis and diagnosis.code_change,
        "flags": to_plain_flags(job.advice)[0],
        "engine": last.engine,
        "user": last.user or None,
        "role": job.role or None,
        "last_run": last.start,
    }


def to_json(fleet: Fleet) -> str:
    jobs = [
        _record(fleet, job)
        | {"code": job.diagnosis and job.diagnosis.code}
        | {"example": job.diagnosis.example if job.diagnosis else ()}
        | {"forecast": job.forecast, "changes": job.advice.changes, "notes": job.advice.notes}
        | {"history": [point_of(job, run)._asdict() for run in job.runs]}
        for job in fleet.jobs
    ]
    names = ("logs", "cached", "problems", "ignored")
    return msgspec.json.encode(
        {"jobs": jobs} | {name: getattr(fleet.reading, name) for name in names}
    ).decode()


def to_csv(fleet: Fleet) -> str:
    text = io.StringIO()
    rows = [
        _record(fleet, job)
        | {f"forecast_{name}": getattr(job.forecast, name, None) for name in ("runs", "low", "high")}
        for job in fleet.jobs
    ]
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: inert(value) for name, value in row.items()} for row in rows)
    return text.getvalue()
