"""From the text of an error to what died, of what, and what to change."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from hmtop.diagnosis.causes import Reason, blame_frames, reason_for
from hmtop.diagnosis.cures import Move, Prescriber
from hmtop.diagnosis.figures import Figures, Stated, measure, settle
from hmtop.diagnosis.passage import Passage
from hmtop.diagnosis.ranking import Incident, rank
from hmtop.diagnosis.sieve import Excerpt, sift
from hmtop.diagnosis.sightings import Sighting, sightings_in
from hmtop.diagnosis.spelling import typed
from hmtop.diagnosis.suspects import Identity, Suspect, identify, known
from hmtop.diagnosis.tables import tables_of
from hmtop.engines.knowledge import Cure, Direction, Proof, Shortage, Tactic

MAX_STEPS = 4
_MAX_STACKS = 40
"""Of one failure, how many are compared."""
_RECORDABLE = ("user-objects", "heap-full", "hot-key", "setup-data", "off-heap")


class Adjustment(Struct, frozen=True):
    key: str
    """Its name in current releases."""
    direction: Direction
    value: str | None
    """None where the present value is unknown."""
    reason: str
    step: int
    """From 1. Changes with the same step go together."""
    was: str | None
    supposed: str | None
    """With no `value`, the one that follows if the unknown settings are at their defaults."""
    typed: str
    scope: str
    only_for: str | None
    """Where the text does not say which JVM died, the one that this change is for."""


class Explanation(Struct, frozen=True):
    engine: str
    role: str
    failure: Shortage
    cause: str
    evidence: str
    changes: tuple[Adjustment, ...]
    subject: str
    """The JVM, in words."""
    summary: str
    frame: str | None
    count: int
    attempt: str | None
    """The first of those counted."""
    advice: tuple[str, ...]
    certain: bool
    """False: it rests on the last allocation, or on a message that other troubles cause too."""
    recordable: bool
    """Whether a recording would tell more."""


def explain(texts: Iterable[Iterable[bytes]], settings: Mapping[str, str] = {}) -> list[Explanation]:
    """Each text comes in blocks. `settings` may hold secrets: only those of a known setting come out."""
    sifted = [sift(blocks) for blocks in texts]
    excerpts = [excerpt for found, _ in sifted for excerpt in found]
    passages = [Passage(excerpt.before + excerpt.text) for excerpt in excerpts]
    given = [name for name in settings if len(settings) < 50]  # a whole job.xml names every engine
    whole = Passage("\n".join([*(head for _, head in sifted), *(each.text for each in passages), *given]))
    reports = (each for pair in zip(excerpts, passages, strict=True) for each in _reports(*pair, whole))
    stated = Stated(settings, whole)
    return _reconciled([_explanation(incident, passages, stated) for incident in rank(reports)])


def explain_thrown(text: str, engine: str, kind: str) -> Explanation:
    """`text` is one OutOfMemoryError with its stack, from a task whose engine and kind are known."""
    passage = Passage(text)
    sightings = [each for each in sightings_in(passage, passage, None) if each.sign.shortage != "none"]
    identity = known(engine, kind, passage) or identify(sightings[0], passage)
    return _explanation(Incident(identity, sightings), [], Stated({}, passage))


def _reports(excerpt: Excerpt, passage: Passage, whole: Passage) -> Iterator[Incident]:
    focus = len(Passage(excerpt.before).text) if excerpt.text else None
    sightings = sorted(sightings_in(passage, whole, focus), key=lambda each: each.start)
    for sighting in _without_wrappers(sightings):
        identity = identify(sighting, whole)
        yield Incident(identity, [sighting], excerpt.attempts or _attempt(sighting, identity.engine))


def _without_wrappers(sightings: list[Sighting]) -> list[Sighting]:
    """Of plain exceptions it keeps the innermost of the first chain, unless that only says "failed"."""
    worded = [each for each in sightings if each.sign.proof != Proof.THROWN]
    if any(each.sign.proof < Proof.THROWN for each in worded):
        return [each for each in worded if each.sign.proof < Proof.SILENT]
    starts = {each.start // 8 for each in worded}
    thrown = [
        each
        for each in sightings
        if each.sign.proof == Proof.THROWN and starts.isdisjoint(range(each.end // 8, each.end // 8 + 3))
    ]
    return [each for each in thrown if each.lead <= thrown[0].start][-1:] + worded


def _attempt(sighting: Sighting, engine: str) -> set[str]:
    passage = sighting.passage
    for table in tables_of(engine):
        for start, end in passage.around(table.attempts, sighting.start) if table.attempts else ():
            if min(sighting.lead, sighting.start - 400) < end and start < sighting.tail:
                return {passage.text[start:end]}
    return set()


def _explanation(incident: Incident, passages: Sequence[Passage], stated: Stated) -> Explanation:
    identity, best = incident.identity, incident.best
    sign, victim = best.sign, identity.suspects[0].victim
    seen = measure([best, *incident.sightings], identity, passages, stated.whole)
    alone = len(identity.suspects) == 1
    reason = reason_for(sign, _blamed(incident), settle(seen, victim, stated) if alone else seen, victim)
    changes = tuple(_changes(identity, sign.shortage, reason.cures, seen, stated))
    # One death may be reported under the ID of its attempt and under that of its container.
    kinds = Counter(attempt[:4].lower() for attempt in incident.attempts)
    kind, count = kinds.most_common(1)[0] if kinds else ("", 1)
    return Explanation(
        identity.engine,
        identity.role,
        sign.shortage,
        reason.cause,
        best.quote,
        changes,
        victim.title if alone else "an application master" if identity.role == "master" else "a JVM",
        reason.summary,
        reason.frame or None,
        count,
        min((attempt for attempt in incident.attempts if attempt.lower().startswith(kind)), default=None),
        tuple(filter(None, (reason.advice, victim.advice if alone and changes else ""))),
        reason.certain,
        reason.cause in _RECORDABLE and sign.shortage in ("heap", "physical", "direct"),
    )


def _blamed(incident: Incident) -> Reason | None:
    """What most of its stacks show. The stack of an allocation outranks that of an exception around it."""
    engine, victim = incident.identity.suspects[0]
    found = []
    for each in sorted(incident.sightings, key=lambda each: not each.stack)[:_MAX_STACKS]:
        frames = [frame.name for frame in each.stack]
        words = each.passage.low[max(min(each.lead, each.start - 300), 0) : each.tail]
        if reason := blame_frames(frames, each.sign.shortage, engine, victim.name, words):
            found.append((bool(reason.frame) and not each.wrapped, reason))
    votes = Counter((direct, reason.cause) for direct, reason in found)
    return max(found, key=lambda each: (each[0], votes[each[0], each[1].cause]))[1] if found else None


def _changes(
    identity: Identity, shortage: Shortage, cures: Sequence[Cure | Tactic], seen: Figures, stated: Stated
) -> Iterator[Adjustment]:
    """Where several JVMs may be meant, their changes take turns."""
    several = len(identity.suspects) > 1
    if several:  # what holds whichever it was comes first, and finer points would only be noise
        cures = sorted((cure for cure in cures if cure != "less-work"), key=_is_the_jobs)
    plans = []
    for suspect in identity.suspects:
        steps = Prescriber(suspect, shortage, settle(seen, suspect.victim, stated), stated).steps(cures)
        plans.append([[(suspect, move) for move in step] for step in steps if step])
    keys: set[str] = set()
    number = 0
    for steps_alike in zip_longest(*plans, fillvalue=()):
        pairs = [pair for turn in zip_longest(*steps_alike) for pair in turn if pair]
        fresh = {move.knob.key: (suspect, move) for suspect, move in pairs if move.knob.key not in keys}
        number += bool(fresh)
        keys |= fresh.keys()
        for key, (suspect, move) in fresh.items() if number <= MAX_STEPS else ():
            for_all = sum(other.knob.key == key and other.value == move.value for _, other in pairs) == len(
                plans
            )
            yield _adjustment(move, number, suspect, stated.whole, for_all)


def _is_the_jobs(cure: Cure | Tactic) -> bool:
    return not isinstance(cure, Cure) or cure.knob.scope == "job"


def _adjustment(move: Move, step: int, suspect: Suspect, whole: Passage, for_all: bool) -> Adjustment:
    knob, reason = move.knob, move.reason
    if (
        knob.older
        and not suspect.victim.legacy
        and whole.holds(knob.older[0])
        and knob.older[0] not in knob.key
    ):
        reason += f" Older releases call it {knob.older[0]}."
    return Adjustment(
        knob.key,
        move.direction,
        move.value if move.sure else None,
        reason,
        step,
        move.was,
        None if move.sure else move.value,
        typed(knob, move.value or "...", suspect, whole),
        knob.scope,
        None if for_all or knob.scope != "job" else f"{suspect.victim.title.rstrip(',')} ({suspect.engine})",
    )


def _reconciled(explanations: list[Explanation]) -> list[Explanation]:
    """No failure's cure may take away what another one ran out of."""
    raised = {change.key for each in explanations for change in each.changes if change.direction == "raise"}
    return [
        replace(each, changes=tuple(c for c in each.changes if c.direction != "lower" or c.key not in raised))
        for each in explanations
    ]
