"""JMX's pools and collectors, in the terms of jstat."""

from collections.abc import Iterable
from typing import Literal

from hmtop.events.jvm import Collection, Collector, GcKind, Geometry, Sample
from hmtop.sources.jmx.messages import LastCollection, Pool, Reading, Tally

Space = Literal["eden", "survivor", "old"]

_COLLECTORS: dict[str, Collector] = {
    "ConcurrentMarkSweep": "cms",
    "MarkSweepCompact": "serial",
    "PS ": "parallel",
    "G1 ": "g1",
    "ZGC": "zgc",
    "Shenandoah": "shenandoah",
}
_YOUNG = ("Copy", "ParNew", "PS Scavenge", "G1 Young Generation")
_FULL = ("MarkSweepCompact", "PS MarkSweep", "G1 Old Generation")
# The bean behind each of jstat's counts. CMS and Shenandoah have none for FGC: jstat counts some of their
# pauses there, and JMX only cycles or all pauses.
_YGC = (*_YOUNG, "ZGC Minor Pauses")
_CGC = ("G1 Concurrent GC", "ZGC Pauses", "ZGC Major Pauses")
_KINDS: dict[str, GcKind] = {
    **dict.fromkeys((*_YOUNG, "ZGC Minor Cycles"), "young"),
    **dict.fromkeys(_FULL, "full"),
    **dict.fromkeys(
        ("ConcurrentMarkSweep", "ZGC", "ZGC Cycles", "ZGC Major Cycles", "Shenandoah Cycles"), "cycle"
    ),
    "G1 Concurrent GC": "remark",
}


def collector_of(reading: Reading) -> Collector | None:
    names = reading.collectors
    return next(
        (kind for start, kind in _COLLECTORS.items() if any(n.startswith(start) for n in names)), None
    )


def geometry_of(reading: Reading) -> Geometry:
    collector = collector_of(reading)
    limits = {_space(name): pool.limit for name, pool in _heap(reading.pools).items()}
    old = limits.get("old")
    if collector in ("g1", "zgc", "shenandoah"):
        return Geometry(collector, old, new_max=old if "eden" in limits else None, old_max=old)
    eden, survivor = limits.get("eden"), limits.get("survivor")
    new = eden + 2 * survivor if eden and survivor else None
    return Geometry(collector, new + old if new and old else None, new_max=new, old_max=old)


def sample_of(reading: Reading, t: float, jvm: str) -> Sample:
    eden, survivor, old = (_sum(reading.pools, space) for space in ("eden", "survivor", "old"))
    young, full, concurrent = (_tally(reading, names) for names in (_YGC, _FULL, _CGC))
    survivors = 1 if collector_of(reading) == "g1" else 2  # the pool is only the one in use
    metaspace = reading.pools.get("Metaspace")
    latest = collections_of(reading, None, t, jvm)[-1:]
    return Sample(
        t,
        jvm,
        reading.uptime,
        "jmx",
        eden_used=eden.used if eden else None,
        survivor_used=survivor.used if survivor else None,
        old_used=old.used if old else None,
        eden_committed=eden.committed if eden else None,
        survivor_committed=survivors * survivor.committed if survivor else None,
        old_committed=old.committed if old else None,
        young_count=young.count if young else None,
        young_time=young.seconds if young else None,
        full_count=full.count if full else None,
        full_time=full.seconds if full else None,
        full_at=latest[0].uptime if latest and latest[0].kind == "full" else None,
        concurrent_count=concurrent.count if concurrent else None,
        concurrent_time=concurrent.seconds if concurrent else None,
        metaspace=metaspace.used if metaspace else None,
        direct=reading.direct,
        threads=reading.threads,
    )


def collections_of(reading: Reading, previous: Reading | None, t: float, jvm: str) -> list[Collection]:
    """Those since the previous reading, in order. JMX remembers only the last of each collector."""
    found = []
    for name, tally in reading.collectors.items():
        known = previous.collectors.get(name) if previous else None
        if tally.last and name in _KINDS and not (known and known.last == tally.last):
            ended = t - max(reading.uptime - tally.last.ended, 0)
            found.append(_collection(name, tally.last, ended, jvm))
    # A young collection that turns into a full one ends in the same millisecond.
    return sorted(found, key=lambda collection: (collection.uptime, collection.kind == "full"))


def _collection(name: str, last: LastCollection, t: float, jvm: str) -> Collection:
    kind = _kind(name, last)
    before, after = _heap(last.before).values(), _heap(last.after).values()
    old_before, old_after = _sum(last.before, "old"), _sum(last.after, "old")
    return Collection(
        t,
        jvm,
        last.ended,
        "jmx",
        kind,
        pause=0.0 if kind == "cycle" or name.endswith("Cycles") else last.seconds,
        before=sum(pool.used for pool in before),
        after=sum(pool.used for pool in after),
        committed=sum(pool.committed for pool in after),
        old_before=old_before.used if old_before else None,
        old_after=old_after.used if old_after else None,
        old_committed=old_after.committed if old_after else None,
    )


def _kind(name: str, last: LastCollection) -> GcKind:
    eden = _sum(last.after, "eden")
    if name == "ConcurrentMarkSweep" and eden and not eden.used:
        return "full"  # a concurrent cycle never empties eden
    if "Shenandoah Young Gen" in last.after:
        return "young"  # nothing says whether the cycle reached Old
    return _KINDS[name]


def _tally(reading: Reading, names: Iterable[str]) -> Tally | None:
    return next((reading.collectors[name] for name in names if name in reading.collectors), None)


def _heap(pools: dict[str, Pool]) -> dict[str, Pool]:
    return {name: pool for name, pool in pools.items() if name != "Metaspace"}


def _space(pool: str) -> Space:
    """Shenandoah's generations are both `old`, as in its counters."""
    if "Eden" in pool or pool == "ZGC Young Generation":
        return "eden"
    return "survivor" if "Survivor" in pool else "old"


def _sum(pools: dict[str, Pool], space: str) -> Pool | None:
    parts = [pool for name, pool in _heap(pools).items() if _space(name) == space]
    return Pool(sum(p.used for p in parts), sum(p.committed for p in parts)) if parts else None
