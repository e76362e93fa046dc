"""What a finished job reserved and never used."""

from collections.abc import Sequence

from msgspec import Struct

from hmtop.engines.mapreduce.formulas.context import settle
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.engines.mapreduce.formulas.whole_job import KINDS
from hmtop.engines.mapreduce.records import JobRecord, State
from hmtop.engines.mapreduce.saved.jhist import histories_in, read_history
from hmtop.errors import HmtopError
from hmtop.inputs.location import Place
from hmtop.model.assumptions import Assumptions
from hmtop.text import GIB, count, size, table, warn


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
            task = AttemptInputs(kind, settings=job.settings, hadoop=str(job.hadoop or ""))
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


MAX_RANKED = 20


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


def rank(folder: Place, assumptions: Assumptions) -> list[Waste]:
    jobs = []
    for file in histories_in(folder):
        try:
            jobs.append(waste_of(read_history(file), assumptions, file.name))
        except HmtopError as error:
            warn(f"Skipping {error}")
    if not jobs:
        raise HmtopError(folder, "no readable .jhist file is in it", "Copy the history server's done folder")
    return sorted(jobs, key=lambda job: (-(job.wasted_gb_hours or 0), -job.memory_failures))
