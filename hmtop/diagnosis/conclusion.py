"""From a message and a stack to the rule that they show, and from a rule to its diagnosis."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from hmtop.diagnosis import catalogue
from hmtop.diagnosis.cures import either
from hmtop.diagnosis.evidence import Cure, Evidence
from hmtop.diagnosis.language import example_of
from hmtop.diagnosis.log_text import lowered
from hmtop.diagnosis.rule import FailureKind, Frame, Message, Rule
from hmtop.model.code import Code
from hmtop.model.diagnosis import Diagnosis

_MAX_STEPS = 4


class Cause(NamedTuple):
    """A rule, as one sign of it words it."""

    rule: Rule
    summary: str
    cures: Sequence[Cure]
    advice: str
    frame: str = ""
    certain: bool = False


def cause_of(rule: Rule, sign: Message | Frame | None = None, frame: str = "", summary: str = "") -> Cause:
    cures = rule.cures if sign is None or sign.cures is None else sign.cures
    if isinstance(sign, Message):
        certain = not sign.vague and (sign.proof or FailureKind.OTHER) not in (
            FailureKind.SEQUEL,
            FailureKind.SILENT,
        )
    else:
        certain = bool(sign and sign.certain)
    summary = summary or (sign and sign.summary) or rule.summary
    return Cause(rule, summary, cures, (sign and sign.advice) or rule.advice, frame, certain)


def is_users(frame: str) -> bool:
    """Of a lambda's name, a log's reader leaves only its number."""
    known = "|".join(table.packages for table in catalogue.tables() if table.packages)
    return not lowered(rf"(?:{known})\.|\d").match(frame.lower()) or ".examples." in frame


def blame_stack(frames: Sequence[str], seen: Evidence, words: str = "") -> Cause | None:
    """The innermost frame that means something. The framework is not blamed for what user code allocates."""
    signs = [
        (rule, sign)
        for rule in catalogue.rules(seen.engine)
        for sign in rule.frames
        if seen.failure in sign.shortages and seen.is_one_of(sign.only)
    ]
    users = ""
    for frame in frames:
        name, users = frame.partition("(")[0].lower(), users or (frame if is_users(frame) else "")
        for rule, sign in signs:
            if (sign.encloses or not users) and lowered(sign.pattern).search(name):
                return cause_of(rule, sign, frame)
    worded = (
        cause_of(rule, sign) for rule, sign in signs if sign.words and lowered(sign.words).search(words)
    )
    if users and seen.failure == "heap" and (own := catalogue.rule_named("user-objects")):
        return cause_of(own, None, users)
    return next(worded, None)


def refined(rule: Rule, message: Message, by_stack: Cause | None) -> Cause:
    usable = by_stack and message.vague and (rule.general or not by_stack.rule.general)
    return by_stack if by_stack and usable else cause_of(rule, message)


def _located(rule: Rule, seen: Evidence) -> Code:
    if seen.tasks or (seen.failure == "none" and not (rule.may_be_memory and seen.work.stages)):
        return Code()
    code = next((table.locate(seen, rule) for table in catalogue.tables(seen.engine) if table.locate), Code())
    return structs.replace(code, python=rule.python_site(seen))


def conclude(cause: Cause, seen: Evidence) -> Diagnosis:
    seen = replace(seen, code=_located(cause.rule, seen))
    rewrite = cause.rule.rewrite(seen)
    advice = rewrite.text if rewrite else cause.rule.advice_for(cause.advice, seen)
    changes = tuple(each for each in either(*cause.cures)(seen) if each.step <= _MAX_STEPS)
    lacked, name = seen.failure not in (None, "none"), cause.rule.name_for(seen)
    recordable = (catalogue.rule_named(name) or cause.rule).recordable
    sized = not seen.jvm.heap or any(each.key == seen.jvm.heap.name for each in changes)
    return Diagnosis(
        name,
        cause.rule.describe(cause.summary, seen),
        seen.failure,
        changes,
        tuple(filter(None, (advice, seen.jvm.advice * (sized and seen.failure != "none")))),
        seen.engine,
        seen.jvm.role,
        seen.jvm.title,
        frame=cause.frame or None,
        certain=cause.certain,
        recordable=not seen.inputs and recordable and seen.failure in ("heap", "physical", "direct"),
        needs_code_change=bool(rewrite or (cause.rule.in_code and changes))
        or (lacked and (cause.rule.in_code or not changes)),
        code=seen.code if seen.code.sentence else None,
        cause_kind=cause.rule.kind_of(seen),
        example=example_of(rewrite, seen) if rewrite else (),
    )
