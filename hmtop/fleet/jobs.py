"""A job's state, waste and advice, from its history."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from hmtop.diagnosis.from_run import advice_from
from hmtop.fleet import findings
from hmtop.fleet.forecast import Forecast
from hmtop.fleet.grouping import History, alike
from hmtop.fleet.sizing import Sizing
from hmtop.model.assumptions import Assumptions
from hmtop.model.diagnosis import Advice, Change, Diagnosis
from hmtop.model.runs import Run
from hmtop.text import count

State = Literal["failing", "at-risk", "oversized", "ok", "unknown"]
STATES: tuple[State, ...] = get_args(State)
"""The worst first."""
_RECENT_SECONDS, _RECENT_RUNS = 62 * 86400, 30
"""Two ends of a month, or this many runs if that is longer."""
_LATELY = 7
"""Runs. With a death among them a job is failing, and with an earlier one at the same size it is at risk."""
_FAILED = Diagnosis("failed", "Its latest run failed, and nothing in its log shows a lack of memory.")


class Job(Struct):
    name: str
    runs: list[Run]
    state: State
    role: str
    """Of the JVMs that the state is about."""
    wasted_gb_hours: float | None
    estimated: bool
    """The waste or the forecast is."""
    forecast: Forecast | None
    advice: Advice
    kept: tuple[Change, ...]
    """What must go with the advice's changes, if they are to be its only sizes."""

    @property
    def gb_hours(self) -> float | None:
        known = any(usage.reserved for run in self.runs for usage in run.usage.values())
        return sum(run.gb_hours for run in self.runs) if known else None

    @property
    def deaths(self) -> int:
        return sum(bool(run.deaths) for run in self.runs)

    @property
    def diagnosis(self) -> Diagnosis | None:
        return next(iter(self.advice.diagnoses), None)

    @property
    def standing_advice(self) -> Advice:
        return replace(self.advice, changes=(*self.advice.changes, *self.kept))


class _Finding(NamedTuple):
    state: State
    diagnosis: Diagnosis
    kind: Sizing | None


def ranked(jobs: Iterable[Job]) -> list[Job]:
    def urgency(job: Job) -> tuple[float | str, ...]:
        dying = sum(bool(run.deaths) for run in job.runs[-_LATELY:]) if job.state == "failing" else 0
        soon = job.forecast.runs if job.forecast else float("inf")
        costs = -(job.wasted_gb_hours or 0), -(job.gb_hours or 0)
        return STATES.index(job.state), -dying, soon, *costs, job.name

    return sorted(jobs, key=urgency)


def judge(history: History, assumptions: Assumptions) -> Job:
    runs = history.runs
    recent = min(runs[-1].start - _RECENT_SECONDS, runs[-_RECENT_RUNS:][0].start)
    planned = _plan_began(runs)
    roles = dict.fromkeys(
        role for run in runs[::-1] if run.start >= max(planned, recent) for role in run.usage
    )
    kinds = [Sizing(role, runs, recent, planned, assumptions) for role in roles]
    kinds.sort(key=lambda kind: -kind.latest.gb_hours)
    finished = [run for run in runs if run.outcome != "unfinished" or run.deaths]
    found = _findings(kinds, finished) if finished else []
    # It need not have finished: a stream's one run may last for months.
    if runs[-1].danger and not any(each.state == "failing" for each in found):
        found = _with_danger(found, kinds, runs[-1])
    sized = [kind for kind in kinds if finished and kind.enough and kind.latest.seconds]
    state: State = found[0].state if found else "ok" if sized else "unknown"
    worst = (found and found[0].kind) or next(iter(kinds), None)
    risk = worst.risk if worst and state == "at-risk" else None
    advice = advice_from([each.diagnosis for each in found], _notes(runs, planned, state), state == "failing")
    changed = {each.key for each in advice.changes if each.value}
    kept = {each.key: each for kind in kinds for each in findings.kept(kind)}
    return Job(
        history.name,
        runs,
        state,
        worst.role if worst else "",
        sum(kind.waste for kind in sized) if sized else None,
        risk.forecast.estimated if risk else any(kind.waste and kind.doubt for kind in sized),
        risk.forecast if risk else None,
        replace(advice, job_id=runs[-1].id or None, job_name=history.name),
        tuple(each for key, each in kept.items() if key not in changed),
    )


def _findings(kinds: Sequence[Sizing], finished: Sequence[Run]) -> list[_Finding]:
    """The gravest first. Nothing is made smaller while anything is wrong."""
    found, last = list[_Finding](), finished[-1]
    for kind in kinds:
        if deaths := kind.unanswered:
            lately = deaths[-1].run.start >= finished[-_LATELY:][0].start
            found.append(_Finding("failing" if lately else "at-risk", findings.dying(kind, deaths), kind))
        elif growing := findings.growing(kind):
            found.append(_Finding("at-risk", growing, kind))
        elif undersized := findings.undersized(kind):
            found.append(_Finding("ok", undersized, kind))
    explained = any(death.run is last for kind in kinds for death in kind.deaths)
    if (last.deaths or last.outcome == "failed") and not explained:
        cause = next(iter(last.deaths or last.failures), _FAILED)
        found.append(_Finding("failing", replace(cause, changes=cause.first if last.deaths else ()), None))
    found = found or [
        _Finding("oversized", each, kind) for kind in kinds if (each := findings.oversized(kind))
    ]
    return sorted(found, key=lambda each: (STATES.index(each.state), not each.diagnosis.changes))


def _with_danger(found: list[_Finding], kinds: Sequence[Sizing], latest: Run) -> list[_Finding]:
    """It comes first, and nothing is made smaller."""
    dangers = [
        _Finding("at-risk", findings.dying(kind, kind.dangers[-1:]), kind)
        for kind in kinds
        if kind.dangers and kind.dangers[-1].run is latest
    ]
    return [*dangers, *(each for each in found if each.state != "oversized")]


def _plan_began(runs: Sequence[Run]) -> float:
    """Just after its last run of an older plan, or 0. One that takes turns with the latest is no older."""
    whole = [run for run in runs if run.outcome == "succeeded"]
    first = next((at for at, run in enumerate(whole) if alike(run.plan, whole[-1].plan)), 0)
    return whole[first - 1].start + 1e-3 if first else 0


def _notes(runs: Sequence[Run], planned: float, state: State) -> Iterator[str]:
    if planned:
        since = count(sum(run.start >= planned for run in runs), "run")
        yield f"Its plan changed {since} ago, so the runs before count less."
    if state == "ok":
        yield from filter(None, (usage.demand.obstacle for usage in runs[-1].usage.values()))
    if runs[-1].close_call and state not in STATES[:2]:
        yield f"Its latest run came close to a limit, and lived. {runs[-1].close_call}"
    if len(runs) > 1 and runs[-1].outcome == runs[-2].outcome == "unfinished":
        yield "Its latest runs have no end. Unless they still run, their drivers were killed."
    if runs[-1].lost and not runs[-1].failures:
        yield "Its latest run lost a JVM, and nothing says why. `hmtop explain` on that JVM's log may."
    if not any(usage.heap or usage.reserved for usage in runs[-1].usage.values()):
        yield "Its sizes are not in its latest log. A history needs its _conf.xml beside it."
