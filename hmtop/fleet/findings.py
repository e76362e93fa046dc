"""The diagnoses that only many runs can give, and the changes that the sizer makes of them."""

from collections.abc import Sequence

from msgspec.structs import replace

from hmtop.diagnosis import sizer
from hmtop.diagnosis.resizing import as_changes, resize
from hmtop.diagnosis.sizer import Need, Sizes
from hmtop.fleet.deaths import Death, amount_in, in_effect, standing
from hmtop.fleet.needs import ahead, without_spare_garbage
from hmtop.fleet.sizing import Sizing
from hmtop.model.diagnosis import Change, Diagnosis
from hmtop.text import count, size

_MEASURE = {"spark": "To measure its peak, add the flags of `hmtop plugin`."}
_GIVEN_UP = (
    "Its settings were changed {} times in vain, so nothing is raised any further. To try more, put your"
    " own value after the flags of `hmtop advise`."
)


def dying(kind: Sizing, deaths: Sequence[Death]) -> Diagnosis:
    """The latest death, with the cures of all. Of two values for a setting, the one that goes further."""
    seen, best, latest = kind.seen, dict[str, Change](), deaths[-1].diagnosis
    tried = {shortage: kind.cured_in_vain(shortage) for shortage in {death.shortage for death in deaths}}
    hopeless = {death.shortage for death in deaths if _hopeless(death, tried[death.shortage])}
    spent = {each.key for shortage in hopeless for death in tried[shortage] for each in death.diagnosis.first}
    proposed = [
        each
        for death in deaths[::-1]
        for each in death.diagnosis.first
        if not (death.shortage in hopeless and (each.direction == "raise" or each.key in spent))
        and not (each.direction == "raise" and _half_taken(death, tried[death.shortage]))
    ]
    for each in (*proposed, *_size_that_served(kind)):
        known = best.setdefault(each.key, each)
        further = amount_in(seen, each, each.value) - amount_in(seen, known, known.value)
        if each.value and (not known.value or (further < 0 if each.direction == "lower" else further > 0)):
            best[each.key] = each

    def passed(cure: Change) -> bool:
        return bool(cure.value and cure.direction != "set" and in_effect(seen, replace(cure, was=cure.value)))

    changes, notes = tuple(each for each in best.values() if not passed(each)), latest.advice
    if deaths[-1].shortage in hopeless:
        notes += (_GIVEN_UP.format(len(tried[deaths[-1].shortage])),)
    return replace(latest, changes=changes, advice=notes)


def _hopeless(death: Death, tried: Sequence[Death]) -> bool:
    most = sizer.MOST_STOPGAPS if death.diagnosis.needs_code_change else sizer.MOST_RAISES
    return len(tried) >= most and not _half_taken(death, tried)


def _half_taken(death: Death, tried: Sequence[Death]) -> bool:
    """The room for a higher limit was given, but the limit, which must be set by hand, was not."""
    before = [each for earlier in tried[-1:] for each in earlier.diagnosis.first]
    return any(each.direction == "set" and each.value and each in before for each in death.diagnosis.first)


def _size_that_served(kind: Sizing) -> list[Change]:
    """A death does not show its need, and a larger size with a good record is the surest next try."""
    served = (run for run in kind.recent if run.outcome == "succeeded" and not run.deaths)
    largest = max(served, key=lambda run: run.usage[kind.role].reserved, default=None)
    if not (largest and kind.settable) or (sizes := kind.sizes_in(largest)).heap < kind.now.heap:
        return []
    sizes = Sizes(sizes.heap, max(sizes.overhead, kind.now.overhead))
    return as_changes(kind.seen, sizes, "It has run well at this size.") if sizes != kind.now else []


def growing(kind: Sizing) -> Diagnosis | None:
    if not (risk := kind.risk):
        return None
    forecast, now, coming = risk.forecast, kind.now, ahead(risk)
    # The first warning comes with a step, however far off the death is.
    sizes = {run.usage[kind.role].reserved for run in kind.runs[-risk.growth.runs :]}
    step = sizer.NEXT_RUN if len(sizes) == 1 else 0
    if forecast.fills == "heap" or not kind.latest.demand.used:
        least = max(step * now.heap, sizer.FIXED_OLD * coming)
        need = Need("estimated", coming * (not forecast.estimated), 0, least, now.overhead)
    else:
        need = Need("estimated", least_outside=max(step * now.overhead, sizer.HEADROOM * coming))
    changes = resize(kind.seen, need, f"This leaves room for {size(coming)}.") if kind.settable else []
    limit = size(now.heap if forecast.fills == "heap" else kind.latest.reserved)
    span = f" ({forecast.low} to {forecast.high})" * (forecast.low < forecast.high)
    held = "What it holds" if forecast.fills == "heap" else "Its memory outside the heap"
    cause = "its input" if forecast.grows_with == "input" else "time"
    summary = (
        f"will fill its {limit} {forecast.fills} in about {count(forecast.runs, 'run')}{span}."
        f" {'What it uses' if forecast.estimated else held} is {size(forecast.need)}, and grows"
        f" {size(forecast.growth)} a run with {cause}."
    )
    summary += " That is an estimate, from readings that count garbage." * forecast.estimated
    return _diagnosis(kind, "growing", summary, changes)


def undersized(kind: Sizing) -> Diagnosis | None:
    """Gives back what was taken from it, if the smaller size does not suit it."""
    role, heap, demand = kind.role, kind.now.heap, kind.latest.demand
    usages = (run.usage[role] for run in kind.recent if run.outcome == "succeeded")
    served = [each for each in usages if each.heap > heap]
    if not kind.settable or all(each.demand.doubt for each in served):  # then this advice took nothing
        return None
    ended = [run for run in kind.unproven if run.outcome != "unfinished" or role == "driver"]
    troubled = any(run.usage[role].heap >= heap for run in ended)
    spills = bool(demand.obstacle and not all(each.demand.obstacle for each in served))
    lives = [run.usage[role].demand.live for run in kind.runs if run.usage[role].heap <= heap]
    peaks = zip(kind.runs, without_spare_garbage(kind.runs, role), strict=True)
    used = max((peak for run, peak in peaks if not run.usage[role].demand.doubt), default=0)
    wanted, reason = max(
        (min(each.heap for each in served) * troubled, "It has not ended well at this size."),
        (demand.least_heap * spills, "It spills at this size, and did not before."),
        (max(sizer.HEADROOM * max(lives, default=0), used), "What it has held leaves it too little room."),
    )
    least = min(wanted, max(each.heap for each in served))
    need = Need("estimated", least_heap=least, least_outside=kind.now.overhead)
    changes = resize(kind.seen, need, reason) if least > heap else []
    return (
        _diagnosis(kind, "undersized", "has too little of the heap that it once had.", changes)
        if changes
        else None
    )


def oversized(kind: Sizing) -> Diagnosis | None:
    if not kind.latest.seconds or not kind.enough or kind.enough.container >= kind.now.container:
        return None
    demands = [run.usage[kind.role].demand for run in kind.runs]
    used, live = max(each.used for each in demands), max(each.live for each in demands)
    peak = used or max(each.resident for each in demands)
    given, what = (kind.now.heap, "heap") if used else (kind.now.container, "container")
    start, runs = f"has a {what} of {size(given)}, and", count(len(demands), "run")
    if doubt := kind.doubt:
        summary = (
            f"{start} was seen to use {size(peak)} in {runs}. It may need far less, but no smaller size is"
            f" safe to give: {doubt}. {_MEASURE.get(kind.seen.engine, sizer.MEASURE)}"
        )
        return _diagnosis(kind, "oversized", summary, []) if 2 * peak <= given else None
    summary = f"{start} {f'held {size(live)} and ' * bool(live)}used {size(used)} at most in {runs}."
    changes = resize(kind.seen, kind.least, "It covers the worst of its runs, and their spread.")
    return _diagnosis(kind, "oversized", summary, changes) if changes else None


def kept(kind: Sizing) -> list[Change]:
    """The latest run's sizes and cures, which the job would lose if the advice left them out."""
    seen, jvm = kind.seen, kind.seen.jvm
    measured = kind.latest.seconds and any(not run.usage[kind.role].demand.doubt for run in kind.recent)
    deaths = (*kind.deaths, *kind.dangers)
    keys = (jvm.heap, jvm.overhead, jvm.container) if (measured or deaths) and kind.settable else ()
    sizes = (standing(seen, key) for key in keys if key)
    cures = (in_effect(seen, each) for death in deaths for each in death.diagnosis.changes)
    return list({each.key: each for each in (*sizes, *cures) if each}.values())


def _diagnosis(kind: Sizing, cause: str, predicate: str, changes: Sequence[Change]) -> Diagnosis:
    title = kind.seen.jvm.title
    summary = f"{title[0].upper()}{title[1:]} {predicate}"
    return Diagnosis(cause, summary, None, tuple(changes), (), kind.seen.engine, kind.role, title)
