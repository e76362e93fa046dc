"""Why memory ran out, by the stack and the sizes."""

from collections.abc import Sequence
from typing import NamedTuple

from hmtop.diagnosis.figures import Figures
from hmtop.diagnosis.tables import PACKAGES, lowered, tables_of
from hmtop.engines.knowledge import Culprit, Cure, Proof, Shortage, Sign, Tactic, Victim
from hmtop.model.containers import CROWDED
from hmtop.text import MIB, size

_JVM_ITSELF = 150 * MIB
_USUAL: dict[Shortage, tuple[Cure | Tactic, ...]] = {
    "heap": ("more-heap", "less-work"),
    "physical": ("more-container", "less-work"),
    "direct": ("more-direct", "less-work"),
    "metaspace": ("more-metaspace",),
}


class Reason(NamedTuple):
    cause: str
    summary: str
    cures: tuple[Cure | Tactic, ...]
    advice: str = ""
    frame: str = ""
    """The one that shows it."""
    certain: bool = False


def is_users(frame: str) -> bool:
    return not frame.lower().startswith(PACKAGES) or ".examples." in frame


def blame_frames(
    frames: Sequence[str], shortage: Shortage, engine: str, victim: str, words: str = ""
) -> Reason | None:
    """The innermost frame that means something. The framework is not blamed for what user code allocates."""
    culprits = [
        culprit
        for table in tables_of(engine)
        for culprit in table.culprits
        if shortage in culprit.shortages and (not culprit.only or {engine, victim} & {*culprit.only})
    ]
    users = ""
    for frame in frames:
        name = frame.partition("(")[0].lower()
        users = users or (frame if is_users(frame) else "")
        for culprit in culprits:
            if (culprit.encloses or not users) and lowered(culprit.frames).search(name):
                return _reason(culprit, frame)
    if users and shortage == "heap":
        advice = "If it keeps what it reads, a larger heap only buys time: emit or drop results as you go."
        return Reason(
            "user-objects", "The heap ran out in the job's own code.", _USUAL["heap"], advice, users
        )
    worded = (each for each in culprits if each.words and lowered(each.words).search(words))
    return next((_reason(culprit, "") for culprit in worded), None)


def _reason(culprit: Culprit, frame: str) -> Reason:
    return Reason(culprit.cause, culprit.meaning, culprit.cures, culprit.advice, frame, culprit.certain)


def reason_for(sign: Sign, blamed: Reason | None, figures: Figures, victim: Victim) -> Reason:
    own = Reason(
        sign.cause or "heap-full", sign.meaning, sign.cures or _USUAL.get(sign.shortage, ()), sign.advice
    )
    own = own._replace(certain=bool(sign.cause) and sign.proof not in (Proof.SEQUEL, Proof.SILENT))
    if blamed and sign.any_heap:
        cures = (*(cure for cure in blamed.cures if cure != "more-heap"), *sign.cures)
        return own._replace(cures=cures, frame=blamed.frame)
    if blamed and not sign.cures:
        return blamed
    if sign.shortage == "physical" and not sign.cures:
        return _killed(own, figures, victim)
    return own


def crowds(heap: int | None, container: int | None) -> bool:
    return bool(heap and container and (heap > CROWDED * container or container - heap < _JVM_ITSELF))


def _killed(reason: Reason, figures: Figures, victim: Victim) -> Reason:
    heap, container = figures.heap, figures.container
    if figures.child and container and figures.child[1] > container // 5:
        name, held = figures.child
        summary = f"{reason.summary} Beside the JVM, {name} held {size(held)}."
        return reason._replace(
            summary=summary, advice="A larger heap will not help. Make the script hold less."
        )
    # Where the container is worked out from the heap, a smaller heap would only shrink it.
    if heap and container and crowds(heap, container) and not victim.overhead:
        room = "is no smaller than" if heap >= container else "leaves the JVM itself too little of"
        summary = f"A heap of {size(heap)} {room} its container of {size(container)}."
        return reason._replace(summary=summary, cures=("more-container", "less-heap"))
    if heap and figures.used and figures.used > heap:
        summary = (
            f"{reason.summary} At least {size(figures.used - heap)} lay outside the heap of {size(heap)}."
        )
        reason = reason._replace(summary=summary)
    return reason._replace(advice="A larger heap in the same container makes this worse.")
