"""How HotSpot lays out a heap from its flags and its host."""

from msgspec import Struct

from hmtop.events.jvm import Collector, Geometry
from hmtop.jvm.arithmetic import round_down, round_up
from hmtop.jvm.flags import numbers, percentages
from hmtop.text import GIB, KIB, MIB

ARRAY_HEADER = 16
ASSUMED_HOST_MEMORY = 16 * GIB
ASSUMED_CPUS = 8
ASSUMED_JAVA = {1: 6, 2: 8, 3: 11}
"""By Hadoop version."""
_SMALL_HEAP = 96 * MIB * 13 // 10
"""HotSpot's own default for MaxHeapSize."""
FIXED_GENERATIONS = ("serial", "parallel", "cms")


class Host(Struct, frozen=True):
    java: int
    memory: int
    cpus: int


class Heap(Struct, frozen=True):
    collector: Collector
    xmx: int
    xms: int
    new_max: int
    """Where the generations have no fixed boundary, the most that the young one may take."""
    old_max: int
    eden_initial: int
    eden_max: int
    max_heap: int
    """Runtime.maxMemory(), which the paper calls maxHeapSize. It leaves out one survivor space."""
    region: int = 0

    @property
    def fixed_generations(self) -> bool:
        return self.collector in FIXED_GENERATIONS

    @property
    def generational(self) -> bool:
        return self.fixed_generations or self.collector == "g1"

    @property
    def largest_space(self) -> int:
        """No array can be larger, since none spans two generations."""
        return max(self.old_max, self.eden_max) if self.fixed_generations else self.max_heap

    def footprint(self, array: int) -> int:
        """The heap that an array takes. A large one gets whole regions to itself."""
        if self.region and array + ARRAY_HEADER > self.region // 2:
            return round_up(array + ARRAY_HEADER, self.region)
        return array

    def takes_in_eden(self, array: int) -> bool:
        """Whether an array may cause a young collection. A larger one goes straight to Old instead."""
        if self.fixed_generations:
            return array < (self.eden_initial // 2 if self.collector == "parallel" else self.eden_initial)
        return self.footprint(array) == array

    def geometry(self) -> Geometry:
        return Geometry(
            self.collector,
            self.xmx,
            self.xms,
            self.new_max if self.fixed_generations else self.xmx,
            self.old_max,
            self.region if self.collector == "g1" else None,
        )


def java_major(version: str) -> int | None:
    """8 for `1.8.0_472`, 17 for `17.0.9`."""
    digits = version.removeprefix("1.").replace("-", ".").replace("+", ".").partition(".")[0]
    return int(digits) if digits.isdecimal() and len(digits) < 4 else None


def default_collector(host: Host) -> Collector:
    if host.cpus < 2 or host.memory < 1792 * MIB:
        return "serial"
    return "g1" if host.java >= 9 else "parallel"


def complete(known: Geometry, flags: tuple[str, ...], host: Host) -> Heap:
    """Fills the gaps in `known` as the JVM's ergonomics would."""
    stated = numbers(flags)
    collector = known.collector or default_collector(host)
    largest, initial = _default_sizes(stated, percentages(flags), host)
    xmx = round_up(known.xmx or max(largest, known.xms or 0, 8 * MIB), 2 * MIB)
    xms = min(round_up(known.xms or max(initial, 8 * MIB), 2 * MIB), xmx)
    if collector in FIXED_GENERATIONS:
        return _with_generations(collector, xmx, xms, known.new_max, stated, host)
    if collector != "g1":
        region = 2 * MIB if collector == "zgc" else min(max(_power_below(xmx // 2048), 256 * KIB), 32 * MIB)
        return Heap(collector, xmx, xms, xmx, xmx, xms, xmx, xmx, region)
    region = _power_below(known.region or stated.get("G1HeapRegionSize") or _g1_region(xmx, xms, host))
    xmx = round_up(xmx, region)
    young = min(stated.get("MaxNewSize") or xmx * stated.get("G1MaxNewSizePercent", 60) // 100, xmx)
    return Heap(collector, xmx, xms, young, xmx, stated.get("NewSize", xms // 20), young, xmx, region)


def _default_sizes(stated: dict[str, int], shares: dict[str, float], host: Host) -> tuple[int, int]:
    """What stands for -Xmx and -Xms. In a cgroup, the host's memory is that cgroup's limit."""
    percent = stated.get("MaxRAM", host.memory) / 100
    small = percent * shares.get("MinRAMPercentage", 50)
    usual = percent * shares.get("MaxRAMPercentage", 100 / stated.get("MaxRAMFraction", 4))
    largest = small if small < _SMALL_HEAP else max(usual, _SMALL_HEAP)
    return int(largest), int(percent * shares.get("InitialRAMPercentage", 100 / 64))


def _power_below(value: int) -> int:
    return 1 << max(value.bit_length() - 1, 0)


def _g1_region(xmx: int, xms: int, host: Host) -> int:
    # G1 aims at 2048 regions. Before JDK 15 it went by the mean of both sizes and rounded down.
    target = _power_below(xmx // 1024 - 1) if host.java >= 15 else _power_below((xmx + xms) // 4096)
    return min(max(target, MIB), 32 * MIB)


def _with_generations(
    collector: Collector, xmx: int, xms: int, new_max: int | None, stated: dict[str, int], host: Host
) -> Heap:
    step = 512 * KIB if collector == "parallel" and host.java >= 7 else 64 * KIB
    parts = stated.get("NewRatio", 2) + 1
    if not new_max or new_max >= xmx:
        new_max = max(round_down(xmx // parts, step), stated.get("NewSize", 0))
        if collector == "cms" and not stated.keys() & {"NewRatio", "NewSize"}:
            new_max = min(new_max, round_down(64 * MIB * _gc_threads(stated, host) * 13 // 10, step))
        new_max = min(new_max, xmx - step)
    elif new_max % step:
        step = 64 * KIB
    new_initial = (
        new_max if xms == xmx else min(stated.get("NewSize") or round_down(xms // parts, step), new_max)
    )
    spaces = stated.get("SurvivorRatio", 8) + 2
    survivor = round_down(new_max // spaces, step)
    first, max_heap, eden_max = spaces, xmx - survivor, new_max - 2 * survivor
    if collector == "parallel":
        # Survivors resize, from an eighth of the generation up to a third. The JVM reports the larger of
        # what is left at worst and what is usable now.
        first, largest = (spaces, spaces) if "SurvivorRatio" in stated else (8, 3)
        max_heap = max(
            xmx - round_down(new_max // largest, step), xms - round_down(new_initial // first, step)
        )
        eden_max = new_max - 2 * round_down(new_initial // first, step)
    eden_initial = new_initial - 2 * round_down(new_initial // first, step)
    return Heap(collector, xmx, xms, new_max, xmx - new_max, eden_initial, eden_max, max_heap)


def _gc_threads(stated: dict[str, int], host: Host) -> int:
    return stated.get("ParallelGCThreads") or min(host.cpus, 8 + (host.cpus - 8) * 5 // 8)
