"""From the text of an error to what died, of what, and what to change.

It decides in four steps:

- A message tells of a failure. It says what ran out.
- The clues around it say in which JVM. A heading such as `Lost task` outranks the frames of the stack, since
  drivers and clients repeat the errors of their tasks.
- The innermost frame that means something gives the cause. The framework is not blamed for an allocation in
  the job's own code. For a kill, the heap's share of the container and the list of its processes give it.
- The cause lists its cures, and the JVM supplies the settings.

A watched task's error is read by the same rules. There, readings of the heap outrank a frame that may be only
the last allocation.

In a large text, up to 48 different stacks are compared for each message, and up to 100,000 attempts are
counted.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from msgspec.structs import replace

from hmtop.diagnosis.catalogue import tables
from hmtop.diagnosis.conclusion import Cause, blame_stack, conclude, refined
from hmtop.diagnosis.cures import less_work
from hmtop.diagnosis.evidence import Evidence, PresentSettings
from hmtop.diagnosis.figures import evidence_in
from hmtop.diagnosis.identify import identify
from hmtop.diagnosis.log_filter import Excerpt, excerpts_of
from hmtop.diagnosis.log_text import LogText
from hmtop.diagnosis.matches import ErrorMatch, matches_in
from hmtop.diagnosis.ranking import Incident, rank
from hmtop.diagnosis.rule import FailureKind
from hmtop.model.diagnosis import Change, Diagnosis

_MAX_STACKS = 40
"""Of one failure, how many are compared."""


def explain(texts: Iterable[Iterable[bytes]], settings: Mapping[str, str] = {}) -> list[Diagnosis]:
    """Each text comes in blocks. `settings` may hold secrets: only those of a known setting come out."""
    filtered = [excerpts_of(blocks) for blocks in texts]
    excerpts = [excerpt for found, _ in filtered for excerpt in found]
    logs = [LogText(excerpt.before + excerpt.text) for excerpt in excerpts]
    hadoops = sum(name.startswith(("mapreduce.", "yarn.", "hive.")) for name in settings)
    given = [
        f"{name}={value[:40]}" for name, value in settings.items() if hadoops < 50
    ]  # not a whole job.xml
    whole = LogText("\n".join([*(head for _, head in filtered), *(each.text for each in logs), *given]))
    reports = (each for pair in zip(excerpts, logs, strict=True) for each in _reports(*pair, whole))
    present = PresentSettings(settings, (), whole)
    found = [_diagnosis(incident, logs, present) for incident in rank(reports)]
    # No failure's cure may take away what another one ran out of.
    raised = {change.key for each in found for change in each.changes if change.direction == "raise"}
    return [
        replace(each, changes=tuple(c for c in each.changes if c.direction != "lower" or c.key not in raised))
        for each in found
    ]


def _reports(excerpt: Excerpt, log: LogText, whole: LogText) -> Iterator[Incident]:
    focus = len(LogText(excerpt.before).text) if excerpt.text else None
    for match in _without_wrappers(matches_in(log, whole, focus)):
        identity = identify(match, whole)
        yield Incident(identity, [match], excerpt.attempts or _attempt(match, identity.engine))


def _without_wrappers(matches: list[ErrorMatch]) -> list[ErrorMatch]:
    """Of plain exceptions it keeps the innermost of the first chain, unless that only says "failed"."""
    worded = [each for each in matches if each.proof != FailureKind.THROWN]
    if any(each.proof < FailureKind.THROWN for each in worded):
        return [each for each in worded if each.proof < FailureKind.SILENT]
    starts = {each.start // 8 for each in worded}
    thrown = [
        each
        for each in matches
        if each.proof == FailureKind.THROWN and starts.isdisjoint(range(each.end // 8, each.end // 8 + 3))
    ]
    return [each for each in thrown if each.lead <= thrown[0].start][-1:] + worded


def _attempt(match: ErrorMatch, engine: str) -> set[str]:
    for table in tables(engine):
        for start, end in match.log.around(table.attempts, match.start) if table.attempts else ():
            if min(match.lead, match.start - 400) < end and start < match.tail:
                return {match.log.text[start:end]}
    return set()


def _diagnosis(incident: Incident, logs: Sequence[LogText], settings: PresentSettings) -> Diagnosis:
    identity, best = incident.identity, incident.best
    each_jvm = [evidence_in(incident, suspect, logs, settings) for suspect in identity.suspects]
    each_jvm[0].frames = next(([f.name for f in each.stack] for each in incident.matches if each.stack), ())
    cause = refined(best.rule, best.message, _by_stacks(incident, each_jvm[0]))
    # One death may be reported under the ID of its attempt and under that of its container.
    kinds = Counter(attempt[:4].lower() for attempt in incident.attempts)
    kind, count = kinds.most_common(1)[0] if kinds else ("", 1)
    attempt = min(
        (attempt for attempt in incident.attempts if attempt.lower().startswith(kind)), default=None
    )
    found = replace(conclude(cause, each_jvm[0]), evidence=best.quote, count=count, attempt=attempt)
    if not each_jvm[1:]:
        return found
    return replace(
        found,
        engine=identity.engine,
        role=identity.role,
        subject="an application master" if identity.role == "master" else "a JVM",
        changes=tuple(_in_turns(cause, each_jvm)),
        advice=found.advice[: bool(cause.advice or found.example)],
    )


def _by_stacks(incident: Incident, seen: Evidence) -> Cause | None:
    """What most of its stacks show. The stack of an allocation outranks that of an exception around it."""
    found = []
    for each in sorted(incident.matches, key=lambda each: not each.stack)[:_MAX_STACKS]:
        words = each.log.low[max(min(each.lead, each.start - 300), 0) : max(each.tail, each.end + 200)]
        if cause := blame_stack([frame.name for frame in each.stack], seen, words):
            found.append((bool(cause.frame) and not each.wrapped, cause))
    votes = Counter((direct, cause.rule) for direct, cause in found)
    return max(found, key=lambda each: (each[0], votes[each[0], each[1].rule]))[1] if found else None


def _in_turns(cause: Cause, each_jvm: Sequence[Evidence]) -> Iterator[Change]:
    """Where several JVMs may be meant. Finer cures than its sizes would then only be noise."""
    cause = cause._replace(cures=[cure for cure in cause.cures if cure is not less_work])
    plans = [[(seen, change) for change in conclude(cause, seen).changes] for seen in each_jvm]
    pairs = [pair for turn in zip_longest(*plans) for pair in turn if pair]
    if {(1, "job"), (2, "site")} <= {(change.step, change.scope) for _, change in pairs}:  # it holds for all
        pairs = [
            (seen, replace(change, step={1: 2, 2: 1}.get(change.step, change.step))) for seen, change in pairs
        ]
    pairs.sort(key=lambda pair: pair[1].step)
    for key in dict.fromkeys(change.key for _, change in pairs):
        alike = [(seen, change) for seen, change in pairs if change.key == key]
        seen, change = alike[0]
        general = len(alike) == len(plans) or change.scope in ("site", "system")
        yield change if general else replace(change, only_for=f"{seen.jvm.title.rstrip(',')} ({seen.engine})")
