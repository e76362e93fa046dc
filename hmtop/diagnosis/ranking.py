"""Many messages as a few failures, the root first."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from hmtop.diagnosis.sightings import Sighting
from hmtop.diagnosis.suspects import Identity
from hmtop.diagnosis.tables import UNKNOWN
from hmtop.engines.knowledge import Proof


@dataclass
class Incident:
    """One way in which one kind of JVM failed, however often."""

    identity: Identity
    sightings: list[Sighting] = field(default_factory=list)
    attempts: set[str] = field(default_factory=set)

    @property
    def best(self) -> Sighting:
        return min(self.sightings, key=lambda each: (each.sign.proof, not each.sign.cures))

    @property
    def kind(self) -> tuple[str, str]:
        sign = self.sightings[0].sign
        return sign.shortage, sign.cause if sign.shortage in ("limit", "none") else ""


def rank(reports: Iterable[Incident]) -> list[Incident]:
    """`reports` are in the order of the text, which decides between equals."""
    incidents = sorted(_merged(reports), key=lambda incident: incident.best.sign.proof)
    kept: list[Incident] = []
    for incident in incidents:
        if not any(_explains(earlier, incident) for earlier in kept):
            kept.append(incident)
    return kept


def _merged(reports: Iterable[Incident]) -> list[Incident]:
    merged: dict[object, Incident] = {}
    for report in reports:
        identity = report.identity
        _join(merged.setdefault((report.kind, identity.role, identity.heaps), Incident(identity)), report)
    named = [incident for incident in merged.values() if incident.identity.role != UNKNOWN]
    kept = []
    for incident in merged.values():
        same = (each for each in named if each.kind == incident.kind and incident.identity.role == UNKNOWN)
        if twin := next(same, None):
            _join(twin, incident)
        else:
            kept.append(incident)
    return kept


def _join(incident: Incident, other: Incident) -> None:
    incident.sightings += other.sightings
    incident.attempts |= other.attempts


def _explains(earlier: Incident, later: Incident) -> bool:
    """Whether the later one only says, less exactly, what the earlier one has."""
    sign = later.best.sign
    if sign.proof == Proof.IMPLIED:
        return UNKNOWN in (earlier.identity.role, later.identity.role) or earlier.identity == later.identity
    return (
        sign.proof >= Proof.THROWN
        or sign.cause == "unproven"
        or earlier.kind == later.kind == ("none", sign.cause)
    )
