"""Groups of files to events."""

import math
from collections.abc import Sequence
from datetime import tzinfo

from msgspec.structs import replace

from hmtop.events import Event
from hmtop.events.jvm import Counters, Exit, LogFact
from hmtop.formats.masterlog import MasterLog
from hmtop.trace.importing import clock
from hmtop.trace.importing.grouping import Group
from hmtop.trace.importing.hints import Hints
from hmtop.trace.importing.identity import describe
from hmtop.trace.importing.readings import collections_of, samples_of
from hmtop.trace.importing.scan import EARLIEST_DATE, Scan


def events_of(groups: Sequence[Group], hints: Hints) -> list[Event]:
    master = _all_masters(groups)
    groups = [*groups, *_killed_without_logs(groups, master)]
    events: list[Event] = []
    for group, zone in zip(groups, clock.infer_zones(groups), strict=True):
        if len(groups) == 1 or not _idle_master(group):
            events += _jvm_events(group, hints.zone or zone, master, hints)
    return sorted(events, key=lambda event: event.t)


def _jvm_events(group: Group, zone: tzinfo | None, master: MasterLog, hints: Hints) -> list[Event]:
    started = clock.jvm_start(group, zone, hints)
    jvm, attempt = describe(group, started, master, hints)
    collections = collections_of(group, jvm.jvm, started)
    body: list[Event] = [*collections, *samples_of(group, jvm.jvm, started, collections, hints)]
    span = clock.log_span(group)
    last = max([started, clock.to_utc(span[1], zone) if span else started, *(event.t for event in body)])
    facts = [fact for scan in group.scans for fact in scan.facts]
    if kill := master.kills.get(attempt.attempt):
        facts.append(kill)
        jvm = replace(jvm, container=kill.values.get("limit") if kill.text == "physical" else None)
    if attempt.kind == "map" and master.reduces.get("_".join(attempt.attempt.split("_")[1:3])) == 0:
        facts.insert(0, LogFact(0, "", "reduces", {"count": 0}))
    body += [replace(fact, jvm=jvm.jvm, t=max(started, _time(fact, started, last, zone))) for fact in facts]
    return [jvm, attempt, *body, Exit(max([last, *(event.t for event in body)]), jvm.jvm)]


def _time(fact: LogFact | Counters, started: float, last: float, zone: tzinfo | None) -> float:
    if math.isinf(fact.t):
        return last
    return started + fact.t if fact.t < EARLIEST_DATE else clock.to_utc(fact.t, zone)


def _all_masters(groups: Sequence[Group]) -> MasterLog:
    merged = MasterLog()
    for group in groups:
        for scan in group.scans:
            merged.attempts |= scan.master.attempts
            merged.kills |= scan.master.kills
            merged.reduces |= scan.master.reduces
    return merged


def _killed_without_logs(groups: Sequence[Group], master: MasterLog) -> list[Group]:
    """The master's log alone still says that they were killed, and when."""
    present = {master.attempts.get(group.label, group.label) for group in groups}
    present.update(scan.launcher.attempt or scan.log.attempt for group in groups for scan in group.scans)
    found = []
    for attempt, kill in master.kills.items():
        if attempt not in present:
            scan = Scan(attempt, None)
            scan.span = kill.t, kill.t
            found.append(Group(attempt, [scan], None))
    return found


def _idle_master(group: Group) -> bool:
    """One that ran no task itself, did not fail and was not measured."""
    return any(scan.role == "master" for scan in group.scans) and not any(scan.size() for scan in group.scans)
