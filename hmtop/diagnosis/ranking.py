"""Many messages as a few failures, the root first."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from hmtop.diagnosis.evidence import UNKNOWN
from hmtop.diagnosis.identify import JvmIdentity
from hmtop.diagnosis.matches import ErrorMatch, best_of
from hmtop.diagnosis.rule import FailureKind


@dataclass
class Incident:
    """One way in which one kind of JVM failed, however often."""

    identity: JvmIdentity
    matches: list[ErrorMatch] = field(default_factory=list)
    attempts: set[str] = field(default_factory=set)

    @property
    def best(self) -> ErrorMatch:
        return best_of(self.matches)

    @property
    def kind(self) -> tuple[str, str]:
        shortage = self.matches[0].message.shortage
        return shortage, self.matches[0].rule.name if shortage in ("limit", "none") else ""


def rank(reports: Iterable[Incident]) -> list[Incident]:
    """`reports` are in the order of the text, which decides between equals."""
    incidents = sorted(_merged(reports), key=lambda incident: incident.best.proof)
    kept: list[Incident] = []
    for incident in incidents:
        if not any(_explains(earlier, incident) for earlier in kept):
            kept.append(incident)
    return kept


def _merged(reports: Iterable[Incident]) -> list[Incident]:
    merged: dict[object, Incident] = {}
    for report in reports:
        identity = report.identity
        key = report.kind, identity.role, identity.heaps, identity.sure
        _join(merged.setdefault(key, Incident(identity)), report)
    named = [each for each in merged.values() if each.identity.role != UNKNOWN]
    kept = []
    for incident in merged.values():
        own = incident.identity
        same = [
            each
            for each in named
            if each.kind == incident.kind and (each.identity.sure > own.sure or own.role == UNKNOWN)
        ]
        if same:
            _join(
                min(same, key=lambda each: (not each.identity.sure, each.identity.heaps != own.heaps)),
                incident,
            )
        else:
            kept.append(incident)
    return kept


def _join(incident: Incident, other: Incident) -> None:
    incident.matches += other.matches
    incident.attempts |= other.attempts


def _explains(earlier: Incident, later: Incident) -> bool:
    """Whether the later one only says, less exactly, what the earlier one has."""
    proof, same = later.best.proof, earlier.kind == later.kind and later.kind[0] == "none"
    if proof == FailureKind.IMPLIED:
        return (
            UNKNOWN in (earlier.identity.role, later.identity.role)
            or earlier.identity[:3] == later.identity[:3]
        )
    return proof >= FailureKind.THROWN or later.best.rule.name == "unproven" or same
