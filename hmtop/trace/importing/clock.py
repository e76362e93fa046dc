"""One time axis for three kinds of clock: uptimes, dates with a zone, and a task log's dates without one.

The first source that applies is used. For the JVM's start they are, in order:

- `--started`
- a GC log with both dates and uptimes
- a line of `date +%s` above the rows of `jstat -t`
- the time of launch_container.sh
- an exit or an OutOfMemoryError that both logs record
- 0.8 s before the log's first line

For the task log's zone they are `--tz`, a GC log's dates, the distance between the log's first line and a
known start, the other containers' zone, the time at which the latest log was written or uploaded, and this
machine's zone.

With the last of the starts, a JVM that launched slowly has its readings drawn a few seconds early. Without
any task log or date, the last reading is placed at the file's own time. Rows without timestamps are placed by
their GC counts where there is a GC log, and otherwise at the task's start, with a warning.
"""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from hmtop.errors import HmtopError
from hmtop.events.jvm import LogFact
from hmtop.trace.importing.grouping import Group
from hmtop.trace.importing.hints import Hints
from hmtop.trace.importing.scan import EARLIEST_DATE

LAUNCH = 0.8
"""Seconds from a task JVM's start to its first log line, where nothing better is known."""
_SLOW_LAUNCH = 10
_SLOWEST_LAUNCH = _SLOWEST_UPLOAD = 120
_QUARTER_HOUR = 900  # every zone is a whole number of them from UTC
_FURTHEST_ZONE = 14 * 3600


def to_utc(wall: float, zone: tzinfo | None) -> float:
    """`wall` is a log's time read as if it were UTC. A zone of None is this machine's."""
    return datetime.fromtimestamp(wall, UTC).replace(tzinfo=zone).timestamp()


def log_span(group: Group) -> tuple[float, float] | None:
    spans = [scan.span for scan in group.scans if scan.span]
    return (min(span[0] for span in spans), max(span[1] for span in spans)) if spans else None


def infer_zones(groups: Sequence[Group]) -> list[tzinfo | None]:
    """For each, by comparing its task log with some moment that is also known in UTC."""
    own = [next(_zones(group), None) for group in groups]
    # A cluster's nodes share a zone, so one container that gives it away speaks for the rest.
    usual = next((zone for zone, _ in Counter(filter(None, own)).most_common(1)), None)
    usual = usual or _zone_from_last_write(groups)
    return [zone or usual for zone in own]


def _zones(group: Group) -> Iterator[tzinfo]:
    yield from (scan.gc.zone for scan in group.scans if scan.gc.zone and scan.gc.zone != UTC)
    if span := log_span(group):
        for moment in (_stated_start(group), *(scan.jstat_began for scan in group.scans)):
            if moment is not None:
                yield from _zone_between(span[0], moment, _SLOWEST_LAUNCH)
    # Only now UTC, which a GC log can be told to use whatever the JVM's zone.
    yield from (scan.gc.zone for scan in group.scans if scan.gc.zone)


def _zone_from_last_write(groups: Sequence[Group]) -> tzinfo | None:
    """A copy has lost its time, and then rarely fits. YARN uploads logs a little after the last line."""
    dated = [(scan.span[1], scan) for group in groups for scan in group.scans if scan.span]
    wall, scan = max(dated, key=lambda pair: pair[0], default=(0, None))
    if not scan or not scan.modified:
        return None
    return next(_zone_between(wall, scan.modified, _SLOWEST_UPLOAD if scan.uploaded else 3), None)


def _zone_between(wall: float, utc: float, slack: float) -> Iterator[tzinfo]:
    offset = round((wall - utc) / _QUARTER_HOUR) * _QUARTER_HOUR
    if abs(offset) <= _FURTHEST_ZONE and abs(wall - utc - offset) <= slack:
        yield timezone(timedelta(seconds=offset))


def _stated_start(group: Group) -> float | None:
    for scan in group.scans:
        if scan.gc.logged_start is not None:
            return scan.gc.logged_start
    for scan in group.scans:
        if scan.jstat_began and scan.samples and not math.isnan(scan.samples[0].uptime):
            return scan.jstat_began - scan.samples[0].uptime
    return None


def jvm_start(group: Group, zone: tzinfo | None, hints: Hints) -> float:
    span = log_span(group)
    stated = _stated_start(group) if hints.started is None else hints.started
    if not span:
        return _start_without_log(group) if stated is None else stated
    first, last = (to_utc(wall, zone) for wall in span)
    if stated is None:
        return _start_from_log(group, zone, first, last)
    life = max(scan.last_uptime() for scan in group.scans)  # a rotated log may begin late in it
    if not -5 < first - stated < life + _QUARTER_HOUR:
        cause = f"the JVM's log begins at {_text(first)}, but the JVM started at {_text(stated)}"
        raise HmtopError(group.label, cause, "Check --tz, and that the files come from one JVM")
    return min(stated, first)


def _start_from_log(group: Group, zone: tzinfo | None, first: float, last: float) -> float:
    # Copying a file, a heap dump or a slow shutdown breaks a tie, and it then gives an unlikely launch.
    plausible = (start for start in _ties(group, zone, last) if 0 < first - start < _SLOW_LAUNCH)
    return min([next(plausible, first - LAUNCH), *_first_dates(group)])


def _ties(group: Group, zone: tzinfo | None, last: float) -> Iterator[float]:
    """Starts implied by YARN's copy of the launch script, or by a moment that both logs record."""
    yield from (scan.modified for scan in group.scans if scan.launcher.main_class and scan.modified)
    yield from (last - scan.gc.exit_uptime for scan in group.scans if scan.gc.exit_uptime is not None)
    facts = (fact for scan in group.scans for fact in scan.facts if isinstance(fact, LogFact))
    errors = [fact.t for fact in facts if fact.code == "out_of_memory" and math.isfinite(fact.t)]
    dated = [t for t in errors if t >= EARLIEST_DATE]
    if dated and min(errors) < EARLIEST_DATE:
        yield to_utc(min(dated), zone) - min(errors)


def _start_without_log(group: Group) -> float:
    """Failing any date, the last reading is taken to have been written when the file last was."""
    if dates := _first_dates(group) or [scan.jstat_began for scan in group.scans if scan.jstat_began]:
        return min(dates)
    scan = max(group.scans, key=lambda scan: scan.size())
    return (scan.modified or time.time()) - scan.last_uptime()


def _first_dates(group: Group) -> list[float]:
    return [scan.collections[0].t for scan in group.scans if scan.collections and scan.gc.clock == "date"]


def _text(t: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(min(max(t, 0), 1e10)))
