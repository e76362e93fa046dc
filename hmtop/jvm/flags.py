"""The JVM flags that shape a heap. Other flags may hold secrets and are never kept."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hmtop.events.jvm import Collector, Geometry
from hmtop.sizes import LARGEST, parse_size
from hmtop.text import MIB, size

COLLECTOR_FLAGS: dict[str, Collector] = {
    "UseSerialGC": "serial",
    "UseParallelGC": "parallel",
    "UseParallelOldGC": "parallel",
    "UseConcMarkSweepGC": "cms",
    "UseG1GC": "g1",
    "UseZGC": "zgc",
    "UseShenandoahGC": "shenandoah",
}
_SWITCHES = (
    *COLLECTOR_FLAGS,
    *("UseParNewGC", "ZGenerational", "UseAdaptiveSizePolicy", "UseCompressedOops", "AlwaysPreTouch"),
    *("DisableExplicitGC", "ExplicitGCInvokesConcurrent", "UsePerfData", "PerfDisableSharedMem"),
    *("DisableAttachMechanism", "UseContainerSupport"),
)
_NUMBERS = (
    *("MaxHeapSize", "InitialHeapSize", "NewSize", "MaxNewSize", "NewRatio", "SurvivorRatio", "MaxRAM"),
    *("MaxRAMPercentage", "MinRAMPercentage", "InitialRAMPercentage", "MaxRAMFraction"),
    *("G1HeapRegionSize", "G1MaxNewSizePercent", "InitiatingHeapOccupancyPercent"),
    *("ParallelGCThreads", "ActiveProcessorCount", "MarkSweepDeadRatio", "MaxTenuringThreshold"),
    *("MaxMetaspaceSize", "CompressedClassSpaceSize", "ReservedCodeCacheSize", "MaxDirectMemorySize"),
)
_AMOUNT = r"\d{1,18}(?:\.\d{1,6})?[kKmMgGtT]?"
_KEPT = re.compile(
    # -Xmx2gb and -Xmx1.5g are kept too, so that the JVM's refusal of them can be foretold.
    rf"-X(?:mx|ms|mn|ss){_AMOUNT}[bB]?|-Xrs|-XX:[+-](?:{'|'.join(_SWITCHES)})"
    rf"|-XX:(?:{'|'.join(_NUMBERS)})={_AMOUNT}",
    re.ASCII,
)
_LONG_FORMS = {"-Xmx": ("MaxHeapSize",), "-Xms": ("InitialHeapSize",), "-Xmn": ("NewSize", "MaxNewSize")}
_UNKNOWN_FROM = {"UseParNewGC": 11, "UseConcMarkSweepGC": 17, "UseParallelOldGC": 17}
"""The first long-term release that refuses each."""


def heap_flags(words: Iterable[str]) -> tuple[str, ...]:
    """Of a command line's words, the heap and collector flags, in order."""
    return tuple(word for word in words if word.startswith("-X") and _KEPT.fullmatch(word))


def amount(text: str) -> int | None:
    """`512m` in bytes, or None where the JVM would refuse it."""
    size = parse_size(text) if re.fullmatch(r"\d+[kmgtKMGT]?", text) else None
    return None if size == LARGEST else size


def numbers(flags: Iterable[str]) -> dict[str, int]:
    """The whole-number flags by their -XX names. The last of each counts."""
    found = {}
    for flag in flags:
        if flag[:4] in _LONG_FORMS:
            names, value = _LONG_FORMS[flag[:4]], amount(flag[4:])
        else:
            name, _, text = flag.removeprefix("-XX:").partition("=")
            names, value = (name,), amount(text)
        if value:
            found.update(dict.fromkeys(names, value))
    return found


def percentages(flags: Iterable[str]) -> dict[str, float]:
    """MaxRAMPercentage and its like, which may have decimals."""
    found = (re.fullmatch(r"-XX:(\w+RAMPercentage)=(\d{1,3}(?:\.\d+)?)", flag, re.ASCII) for flag in flags)
    return {match[1]: float(match[2]) for match in found if match and float(match[2]) <= 100}


def geometry_of(flags: Iterable[str]) -> Geometry:
    """What the flags state outright. `heap.complete` works out the rest."""
    flags = tuple(flags)
    chosen = [COLLECTOR_FLAGS[flag[5:]] for flag in flags if flag[4:5] == "+" and flag[5:] in COLLECTOR_FLAGS]
    stated = numbers(flags)
    return Geometry(
        collector=chosen[-1] if chosen else None,
        xmx=stated.get("MaxHeapSize"),
        xms=stated.get("InitialHeapSize"),
        new_max=stated.get("MaxNewSize"),
        region=stated.get("G1HeapRegionSize"),
    )


def refusals(flags: Sequence[str], java: int | None = None) -> Iterator[str]:
    """Why a JVM would not start with these heap and collector flags."""
    for flag in flags:
        if flag[:4] in _LONG_FORMS and amount(flag[4:]) is None:
            yield f"{flag} is not a whole number followed by k, m or g"
        elif java and java >= _UNKNOWN_FROM.get(flag[5:], java + 1):
            yield f"Java {java} has no {flag}"
    stated = geometry_of(flags)
    if stated.xmx and stated.xmx < 2 * MIB:
        yield f"-Xmx is {stated.xmx} bytes. Add the unit, as in -Xmx{stated.xmx}m"
    elif stated.xmx and stated.xms and stated.xms > stated.xmx:
        yield f"-Xms ({size(stated.xms)}) is above -Xmx ({size(stated.xmx)})"
    switches = {flag[5:]: flag[4] == "+" for flag in flags if flag[5:] in COLLECTOR_FLAGS}
    if len(chosen := {COLLECTOR_FLAGS[name] for name, on in switches.items() if on}) > 1:
        yield f"it is given several collectors ({', '.join(sorted(chosen))})"
