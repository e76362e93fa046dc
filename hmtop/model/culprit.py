"""The holder that a task's owner should look at first, and the sentence that names it."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from hmtop.events.holders import Holder, HolderSurvey
from hmtop.model.diagnosis import Diagnosis
from hmtop.model.holder_names import USER
from hmtop.text import size

_FEWEST_SAMPLES = 3
"""Any task has an object or two in hand."""
_LEAST_SHARE = 0.05
_LEAST_OF_OTHERS = 0.3
"""An engine's or a library's field is usually just part of the baseline."""
FIND_THE_HOLDER = "`hmtop heap PID --holders` names what holds it."
"""The next step, until it has been taken."""
_PACKAGE = re.compile(r"\b(?:[a-z_][a-z0-9_]*\.)+(?=[A-Z])")


def culprit(survey: HolderSurvey) -> Holder | None:
    """The largest that is not one of the framework's own buffers, if it is large enough to matter."""
    return next((holder for holder in survey.holders if _stands_out(holder, survey.samples)), None)


def _stands_out(holder: Holder, samples: int | None) -> bool:
    if samples is not None and round(holder.share * samples) < _FEWEST_SAMPLES:
        return False
    if holder.part == USER:
        return holder.share >= _LEAST_SHARE
    return not holder.role and holder.share >= _LEAST_OF_OTHERS


def name_holder(survey: HolderSurvey, unexplained: int | None = None) -> str:
    """Empty if there is no culprit. `unexplained` is how much of the heap the model does not account for."""
    holder = culprit(survey)
    if holder is None:
        return ""
    if holder.retained is None:
        amount = f"{holder.share:.0%} of what was kept while sampling"
    elif unexplained:
        share = min(holder.retained / unexplained, 1)
        amount = f"{size(holder.retained)} ({share:.0%} of what the model does not explain)"
    else:
        amount = f"{size(holder.retained)} ({holder.share:.0%} of the live heap)"
    site = f"allocated at {short(holder.allocated_at)}" if holder.allocated_at else ""
    return (
        ", ".join(filter(None, (f"{amount} is held by {short(holder.field)}", contents(holder), site))) + "."
    )


def with_holder(diagnosis: Diagnosis, surveys: Sequence[HolderSurvey]) -> Diagnosis:
    """By the latest survey that names one. What fills the heap does not explain a fault outside it."""
    named = next(filter(None, map(name_holder, reversed(surveys))), "")
    if not named or diagnosis.cause == "off-heap":
        return diagnosis
    advice = tuple(
        each.replace(FIND_THE_HOLDER, "Have the code keep less in that holder.") for each in diagnosis.advice
    )
    return replace(diagnosis, summary=f"{diagnosis.summary} {named}", advice=advice, holder=named)


def short(name: str) -> str:
    """Without packages."""
    return _PACKAGE.sub("", name)


def contents(holder: Holder) -> str:
    """`an ArrayList of 650,000 String[]`, after what an engine uses it for."""
    kind, elements = short(holder.type), ""
    if holder.elements:
        noun = "entries" if holder.element == "entry" else short(holder.element)
        elements = f" {'of' if holder.instances == 1 else 'with'} {holder.elements:,} {noun}"
    if holder.elements and holder.element == holder.type:
        return f"a chain of {holder.elements:,} {kind}"
    number = f"{holder.instances:,}" if holder.instances > 1 else "an" if kind[:1] in tuple("AEIOUi") else "a"
    return ": ".join(filter(None, (holder.role, f"{number} {kind}{elements}" if kind else "")))
