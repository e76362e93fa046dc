"""Groups of files to events."""

import math
from collections.abc import Sequence
from datetime import tzinfo

from msgspec.structs import replace

from hmtop.engines import registry
from hmtop.engines.engine import Engine
from hmtop.engines.saved import SavedAttempt, SavedJvm
from hmtop.events import Event
from hmtop.events.jvm import Exit
from hmtop.formats.tasklog.parser import Said
from hmtop.trace.importing import clock
from hmtop.trace.importing.description import container_of, describe
from hmtop.trace.importing.grouping import Group
from hmtop.trace.importing.hints import Hints
from hmtop.trace.importing.measurements import collections_of, samples_of
from hmtop.trace.importing.scan import EARLIEST_DATE, Scan


def events_of(groups: Sequence[Group], hints: Hints) -> list[Event]:
    claimed = _claims(groups, hints)
    events: list[Event] = []
    for (group, engine, account), zone in zip(
        claimed, clock.infer_zones([claim[0] for claim in claimed]), strict=True
    ):
        if len(claimed) == 1 or not account.idle:
            events += _jvm_events(group, hints.zone or zone, engine, account, hints)
    return sorted(events, key=lambda event: event.t)


def _claims(groups: Sequence[Group], hints: Hints) -> list[tuple[Group, Engine, SavedAttempt]]:
    """Each engine in turn takes the JVMs that are its own."""
    left, claimed = dict(enumerate(groups)), []
    for engine in registry.ENGINES:
        saved = {place: _saved(group, engine, hints) for place, group in left.items()}
        places = {id(each): place for place, each in saved.items()}
        for account in engine.accounts(list(saved.values())):
            place = places.get(id(account.saved), len(groups))
            claimed.append(
                (place, (left.pop(place) if place in left else _without_files(account), engine, account))
            )
    return [claim for _, claim in sorted(claimed, key=lambda pair: pair[0])]


def _saved(group: Group, engine: Engine, hints: Hints) -> SavedJvm:
    readers = [scan.readers[engine] for scan in group.scans]
    commands = [scan.launcher.command for scan in group.scans if scan.launcher.command]
    measured = any(scan.size() for scan in group.scans)
    return SavedJvm(group.label, container_of(group), readers, commands, group.conf, measured, hints.kind)


def _without_files(account: SavedAttempt) -> Group:
    scan = Scan(account.attempt.attempt, None)
    scan.span = (max(fact.t for fact in account.facts),) * 2
    return Group(scan.name, [scan], None)


def _jvm_events(
    group: Group, zone: tzinfo | None, engine: Engine, account: SavedAttempt, hints: Hints
) -> list[Event]:
    started = clock.jvm_start(group, zone, hints)
    jvm, attempt = describe(group, started, engine, account, hints)
    collections = collections_of(group, jvm.jvm, started)
    body: list[Event] = [*collections, *samples_of(group, jvm.jvm, started, collections, hints)]
    span = clock.log_span(group)
    last = max([started, clock.to_utc(span[1], zone) if span else started, *(event.t for event in body)])
    own = [fact for scan in group.scans for fact in scan.facts if fact.jvm in ("", engine.name)]
    facts = [
        *(fact for fact in account.facts if not fact.t),
        *own,
        *(fact for fact in account.facts if fact.t),
    ]
    body += [replace(fact, jvm=jvm.jvm, t=max(started, _time(fact, started, last, zone))) for fact in facts]
    return [jvm, attempt, *body, Exit(max([last, *(event.t for event in body)]), jvm.jvm)]


def _time(fact: Said, started: float, last: float, zone: tzinfo | None) -> float:
    if math.isinf(fact.t):
        return last
    return started + fact.t if fact.t < EARLIEST_DATE else clock.to_utc(fact.t, zone)
