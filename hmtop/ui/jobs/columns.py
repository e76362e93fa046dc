"""The tables of jobs and of one job's runs, and their orders."""

import time
from collections.abc import Callable
from typing import Any

from hmtop.fleet.jobs import Job
from hmtop.report.fleet import LABELS, Fleet, Point, amount, cause_of, money
from hmtop.text import printable, size
from hmtop.ui.table import Column

INKS = {"failing": "bad bold", "at-risk": "warn bold", "oversized": "accent", "ok": "good", "unknown": "dim"}
_OUTCOME_INKS = {"died": "bad bold", "failed": "bad", "succeeded": "good"}

ORDERS: dict[str, Callable[[Job], Any]] = {
    "STATE": lambda job: 0,
    "WASTED": lambda job: -(job.wasted_gb_hours or 0),
    "GB-HOURS": lambda job: -(job.gb_hours or 0),
    "RUNS": lambda job: -len(job.runs),
    "DEATHS": lambda job: -job.deaths,
    "JOB": lambda job: job.name.casefold(),
}
"""By heading. The jobs come worst first, and stay so among equals."""


def job_columns(fleet: Fleet) -> list[Column[Job]]:
    return [
        Column("JOB", lambda job: (printable(job.name), "bold"), squeeze=20),
        Column("STATE", lambda job: (LABELS[job.state], INKS[job.state])),
        Column("RUNS", lambda job: (f"{len(job.runs):,}", ""), right=True, need=2),
        Column("DEATHS", lambda job: (f"{job.deaths or '-'}", "bad" * bool(job.deaths)), right=True, need=4),
        Column("GB-HOURS", lambda job: (amount(job.gb_hours), ""), right=True, need=1),
        Column("WASTED", lambda job: (amount(job.wasted_gb_hours, job.estimated), ""), right=True),
        Column("WASTED COST", lambda job: (money(fleet, job.wasted_gb_hours, job.estimated), ""), True, 3),
        Column("USER", lambda job: (printable(job.runs[-1].user), "dim"), need=5),
        Column("CAUSE", lambda job: (cause_of(job), ""), squeeze=16),
    ]


def moment(t: float, form: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(form, time.localtime(t))


RUN_COLUMNS: list[Column[Point]] = [
    Column("STARTED", lambda run: (moment(run.start), "")),
    Column("OUTCOME", lambda run: (run.outcome, _OUTCOME_INKS.get(run.outcome, "dim"))),
    Column("SIZE", lambda run: (size(run.size), ""), right=True),
    Column("NEED", lambda run: (size(run.need), "live"), right=True),
    Column("USED", lambda run: (size(run.used), ""), right=True, need=1),
    Column("INPUT", lambda run: (size(run.input_bytes), ""), right=True, need=2),
    Column("GB-HOURS", lambda run: (amount(run.gb_hours), ""), right=True, need=4),
    Column("RUN", lambda run: (printable(run.id), "dim"), need=3, squeeze=14),
]
