"""A JVM's samples and collections, on its own time axis."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from hmtop.events.jvm import Collection, Sample
from hmtop.trace.importing.grouping import Group
from hmtop.trace.importing.hints import Hints
from hmtop.trace.importing.scan import Scan


def collections_of(group: Group, jvm: str, started: float) -> list[Collection]:
    found: list[Collection] = []
    for scan in sorted(group.scans, key=lambda scan: -len(scan.collections)):
        shift = started if scan.gc.clock == "date" else 0
        uptimes = (max(c.uptime - shift, 0) for c in scan.collections)  # the clock may have been set back
        own = [
            replace(c, jvm=jvm, t=started + uptime, uptime=uptime)
            for c, uptime in zip(scan.collections, uptimes, strict=True)
        ]
        # The same log may have gone to stdout and to a file.
        seen = {(c.kind, round(c.uptime, 1)) for c in found}
        found += [c for c in own if (c.kind, round(c.uptime, 1)) not in seen]
    return sorted(found, key=lambda collection: collection.t)


def samples_of(
    group: Group, jvm: str, started: float, collections: Sequence[Collection], hints: Hints
) -> list[Sample]:
    found = []
    for scan in group.scans:
        uptimes = [sample.uptime for sample in scan.samples]
        if hints.interval and any(map(math.isnan, uptimes)):
            first = _first_uptime(scan, group, started, collections, hints)
            uptimes = [first + row * hints.interval for row in range(len(uptimes))]
        pairs = zip(scan.samples, uptimes, strict=True)
        found += [replace(sample, jvm=jvm, t=started + uptime, uptime=uptime) for sample, uptime in pairs]
    return found


def _first_uptime(
    scan: Scan, group: Group, started: float, collections: Sequence[Collection], hints: Hints
) -> float:
    """When rows without timestamps began."""
    young = [collection.uptime for collection in collections if collection.kind in ("young", "mixed")]
    counts = [sample.young_count or 0 for sample in scan.samples]
    # A row that counts n collections was taken after the log's nth.
    bounds = [
        young[n - 1] - row * (hints.interval or 0) for row, n in enumerate(counts) if 0 < n <= len(young)
    ]
    if bounds:
        return max(0, *bounds)
    if scan.jstat_began:
        return max(0, scan.jstat_began - started)
    if any(other.span for other in group.scans):
        hints.warn(f"{scan.name}: jstat ran without -t, so its first row is taken to be at the JVM's start")
    return 0.0
