"""What a finished job reserved and never used."""

from msgspec import Struct

from hmtop.model.context import settle
from hmtop.model.inputs import Assumptions, TaskInputs
from hmtop.model.job import KINDS
from hmtop.model.record import JobRecord, State
from hmtop.text import GIB


class SideWaste(Struct, frozen=True):
    container: int | None
    peak_rss: int | None
    """Of the worst attempt."""
    hours: float


class Waste(Struct, frozen=True):
    job_id: str
    job_name: str
    user: str
    state: State
    wasted_gb_hours: float | None
    """None: the job's containers or its RSS were not recorded."""
    memory_failures: int
    map: SideWaste | None
    reduce: SideWaste | None
    file: str = ""


def waste_of(job: JobRecord, assumptions: Assumptions, file: str) -> Waste:
    sides = {}
    for kind in KINDS:
        if attempts := job.attempts_of(kind):
            task = TaskInputs(kind, settings=job.settings, hadoop=str(job.hadoop or ""))
            known = (job.settings or assumptions.properties) and not job.uber
            sides[kind] = SideWaste(
                settle(task, assumptions).container if known else None,
                max(attempt.peak_rss or 0 for attempt in attempts) or None,
                sum(max(each.finish - each.start, 0) for each in attempts if each.start and each.finish)
                / 3600,
            )
    idle = [
        max(side.container - side.peak_rss, 0) / GIB * side.hours
        for side in sides.values()
        if side.container and side.peak_rss
    ]
    failures = sum(attempt.failure is not None for attempt in job.attempts)
    wasted = sum(idle) if idle else None
    return Waste(
        job.job_id,
        job.name,
        job.user,
        job.state,
        wasted,
        failures,
        sides.get("map"),
        sides.get("reduce"),
        file,
    )
