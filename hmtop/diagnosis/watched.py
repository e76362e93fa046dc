"""The likely cause of a flagged task's trouble, and what to do next."""

import re
from itertools import pairwise

from msgspec.structs import replace

from hmtop.engines.engine import Engine
from hmtop.engines.operators.allowances import COME_AND_GO
from hmtop.jvm.errors import space_of
from hmtop.model.culprit import FIND_THE_HOLDER
from hmtop.model.symptoms import Symptoms
from hmtop.model.views import Diagnosis
from hmtop.text import duration, size

CAUSES = {
    "setup-data": "User code loaded data early on, and holds it.",
    "accumulation": "Unmodelled user memory built up as records were processed.",
    "user-objects": "User objects take more of the heap than the model explains.",
    "heap-full": "The heap ran out, and nothing shows what filled it.",
    "off-heap": "The container is too small for the heap and what lies outside it.",
}
"""Those that any engine's tasks can have."""
_NEARLY = 0.85
"""Of an excess. What collections leave wavers by the rest."""
_FEW = 4
"""Steps of a rise. With no more than this, its shape says little."""


def diagnose(engine: Engine, symptoms: Symptoms) -> Diagnosis:
    fatal, inputs = symptoms.fatal, symptoms.plan.inputs
    if fatal and fatal.values.get("guard"):
        from hmtop.diagnosis.deaths import stopped_by

        if told := stopped_by(engine.name, inputs.kind if inputs else "", fatal.text):
            return told
    failure = _failure(symptoms)
    on_heap = symptoms.alerts.keys() - {"container-limit", "killed"}
    if failure in ("direct", "metaspace", "threads") or not on_heap:
        measured = engine.blame_outside(symptoms) or _off_heap(engine, symptoms)
    else:
        measured = engine.blame(symptoms) or _user_objects(engine, symptoms)
    return replace(_beside_the_stack(measured, engine, symptoms), failure=failure)


def _beside_the_stack(measured: Diagnosis, engine: Engine, symptoms: Symptoms) -> Diagnosis:
    """Readings outrank a stack that shows only the last straw. With none, it is what `explain` would say."""
    fatal, inputs = symptoms.fatal, symptoms.plan.inputs
    if not fatal or fatal.code != "out_of_memory":
        return measured
    from hmtop.diagnosis.deaths import as_diagnosis, explain_death

    told = explain_death(engine.name, inputs.kind if inputs else "", fatal.text, tuple(fatal.frames))
    figures = (
        told.failure in ("heap", "direct") if symptoms.course else told.failure == "heap" and told.certain
    )
    if told.cause == measured.cause and figures:
        return measured  # the same, with figures
    # If most of the heap was still free, what had built up is not what it died of.
    sudden = measured.cause == "accumulation" and 2 * _most_held(symptoms) < (symptoms.plan.max_heap or 0)
    shapeless = not symptoms.course or measured.cause == "user-objects" or sudden
    vague = told.cause == "heap-full" or (told.cause == "user-objects" and measured.cause != told.cause)
    telling = not vague or (not symptoms.course and measured.cause == "user-objects")
    return as_diagnosis(told) if told.certain or (shapeless and telling) else measured


def _failure(symptoms: Symptoms) -> str | None:
    alerts = symptoms.alerts
    if alerts.keys() & {"out-of-memory", "heap-exhaustion"}:
        fatal = symptoms.fatal
        return space_of(fatal.text, "".join(fatal.frames[:1])) if fatal else "heap"
    passed = alerts.get("killed") or alerts.get("container-limit")
    return passed.limit if passed else None


def _off_heap(engine: Engine, symptoms: Symptoms) -> Diagnosis:
    row, parts, container = symptoms.last, symptoms.outside, engine.container_setting(symptoms.plan.inputs)
    heap = max(row.new_committed, 0) + max(row.old_committed, 0)
    named = "".join(
        f", {size(held)} in {name}" for name, held in parts.items() if held and held > symptoms.plan.tolerance
    )
    in_heap = f", at most {size(heap)} of it heap" if heap < row.rss else ""
    figures = f": {size(row.rss)} resident{in_heap}{named}" if row.rss > 0 and heap else ""
    if row.rss > 0 and heap > 0.75 * row.rss and not (named or symptoms.fatal or symptoms.grows_outside):
        return Diagnosis(
            "off-heap",
            f"The heap leaves too little of the container for the JVM itself{figures}.",
            f"Lower -Xmx or raise the container's {container}; `hmtop advise` gives values.",
        )
    return Diagnosis(
        "off-heap",
        f"The memory is outside the heap{figures}.",
        f"Bound the child process or native buffers, or raise the container's {container}."
        " A larger -Xmx will not help.",
    )


def _user_objects(engine: Engine, symptoms: Symptoms) -> Diagnosis:
    plan, rows, frames = symptoms.plan, symptoms.course, symptoms.frames
    expected = plan.standard.resident if plan.standard else rows[0].after_gc if rows else 0
    excess = [max(min(row.after_gc, row.live_high) - expected, 0) for row in rows]
    top = max(excess, default=0)
    amount = f"{size(top)} of unmodelled user memory" if plan.standard else f"{size(top)} of objects"
    look = FIND_THE_HOLDER
    if engine.loading_frames and re.search(engine.loading_frames, frames):
        return _setup_data("The task ran out of memory while it loaded data in set-up.")
    if top < plan.tolerance and (as_predicted := _as_predicted(symptoms)):
        return as_predicted
    if not top:
        return Diagnosis(
            "user-objects",
            "User code filled the heap faster than it was sampled.",
            f"Raise -Xmx, or keep less. {look}",
        )
    began = next(
        row.t
        for row, held in zip(rows, excess, strict=True)
        if held >= min(0.1 * top, _NEARLY * plan.tolerance)
    )
    mostly = next(row.t for row, held in zip(rows, excess, strict=True) if held >= _NEARLY * top)
    start, end = rows[0].t, rows[-1].t
    steps = _rises(excess, 0.05 * top)
    # Usage shows only at collections, which may be far apart.
    at_once = sum(bool(row.collection) for row in rows if row.t <= mostly) <= 3 and steps <= 2
    early = mostly - start <= 0.3 * (end - start) or (at_once and plan.phase not in engine.grouping)
    crowded = rows[-1].after_gc > _NEARLY * (plan.max_heap or float("inf"))  # then it had to level off
    since = [row for row in rows if row.t > mostly]
    level = excess[-1] > 0.7 * top and 4 * len(since) >= len(rows) and any(row.collection for row in since)
    if early and level and not crowded and not frames:
        return _setup_data(f"{amount} was there early on and has stayed level for {duration(end - mostly)}.")
    if particular := engine.blame_growth(symptoms, amount, began - start):
        return particular
    # A rise that is new, beside the JVM's age, may yet turn out to be a dictionary.
    may_be_loading = symptoms.running and end - began < began - symptoms.started and steps <= _FEW
    if (steps < 2 or may_be_loading) and not frames:
        return Diagnosis("user-objects", f"{amount}, not yet watched long enough to say if it grows.", look)
    if (
        frames
        and steps <= _FEW
        and any(now < _NEARLY * was for was, now in pairwise(excess) if 2 * was > top)
    ):
        # An array that doubles leaves its earlier copies as garbage. The stack may tell whose it is.
        return Diagnosis("user-objects", f"{amount} came in a few large steps.", f"Raise -Xmx. {look}")
    return Diagnosis(
        "accumulation",
        f"{amount} built up over {duration(max(mostly - began, 1))} as records were processed.",
        f"Emit or drop results as you go; a larger heap only buys time. {look}",
    )


def _most_held(symptoms: Symptoms) -> float:
    return max((min(row.after_gc, row.live_high) for row in symptoms.course), default=0)


def _as_predicted(symptoms: Symptoms) -> Diagnosis | None:
    """Where what it may hold, and did, is most of the heap."""
    plan, held = symptoms.plan, _most_held(symptoms)
    if not (plan.standard and plan.standard.objects and plan.max_heap) or 2 * held < plan.max_heap:
        return None
    parts = plan.standard.objects
    summary = (
        f"It held {size(held)}, no more than predicted, which is too much for the {size(plan.max_heap)} heap."
    )
    step = "Raise -Xmx, or lower that part's share; `hmtop advise` gives values."
    filled = held - (plan.standard.resident - plan.standard.allowance)
    if plan.standard.allowance and 4 * filled > held and (filling := parts.keys() & COME_AND_GO):
        largest = max(sorted(filling), key=parts.__getitem__)
        summary += f" {size(filled)} of it built up as records were processed, most likely in: {largest}."
        return Diagnosis("accumulation", summary, step)
    largest = max(parts, key=parts.__getitem__).replace("_", " ")
    return Diagnosis("user-objects", f"{summary} The largest part that it may hold: {largest}.", step)


def _rises(levels: list[float], step: float) -> int:
    """Small rises add up to a step, as they do in a task that collects often."""
    rises, mark = 0, levels[0]
    for level in levels:
        rises += level > mark + step
        if not mark <= level <= mark + step:
            mark = level
    return rises


def _setup_data(summary: str) -> Diagnosis:
    return Diagnosis(
        "setup-data",
        summary,
        "If it is meant (a dictionary, a map join), size the heap for it;"
        " `hmtop fit` makes a profile that expects it.",
    )
