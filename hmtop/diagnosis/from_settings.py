"""The diagnoses of a job that only its settings tell of."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from hmtop.diagnosis.cures import either
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.validity import Risk
from hmtop.model.assumptions import Assumptions
from hmtop.model.diagnosis import Change, Diagnosis
from hmtop.model.finding import SEVERITIES
from hmtop.model.key import Keys

_MAX_ROUNDS = 20


def ranked(risks: Iterable[Risk]) -> list[Risk]:
    return sorted(risks, key=lambda risk: SEVERITIES.index(risk.severity))


def diagnose_settings(
    assumptions: Assumptions,
    keys: Keys,
    risks_of: Callable[[Assumptions], Iterable[Risk]],
    evidence_of: Callable[[str, Assumptions], Evidence],
) -> list[Diagnosis]:
    """One cure may mend several risks or bring another, so the job is predicted again after each."""
    found: list[Diagnosis] = []
    last: dict[str, Change] = {}
    for _ in range(_MAX_ROUNDS):
        told = [each.summary for each in found]
        left = [
            risk
            for risk in ranked(risks_of(assumptions))
            if risk.severity != "info" and risk.message not in told
        ]
        if not (risk := next((risk for risk in left if risk.cure), None)) or not risk.cure:
            break
        seen = evidence_of(risk.jvm, assumptions)
        changes = tuple(either(risk.cure)(seen))
        found.append(
            Diagnosis(risk.code, risk.message, None, changes, (), seen.engine, seen.jvm.role, seen.jvm.title)
        )
        last |= {each.key: replace(each, was=last.get(each.key, each).was) for each in found[-1].first}
        made = {each.key: each.value for each in found[-1].first if each.value and each.scope == "job"}
        properties = assumptions.properties | keys.allowed(made)
        assumptions = replace(assumptions, properties=properties, given=assumptions.given | made)
    final = [
        replace(each, changes=tuple(last[c.key] if c.step == 1 else c for c in each.changes))
        for each in found
    ]
    return [*final, *(Diagnosis(risk.code, risk.message) for risk in left if not risk.cure)]
