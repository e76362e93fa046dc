"""The resident memory that a JVM takes beside its heap. `make overhead` measures it."""

from collections.abc import Container

from hmtop.jvm.layout import Heap
from hmtop.text import KIB, MIB

TASK_THREADS = 15
TASK_METASPACE = 24 * MIB
"""A plain Hadoop task's."""

_IDLE = {25: 47 * MIB, 21: 44 * MIB, 17: 43 * MIB, 9: 38 * MIB, 0: 34 * MIB}
"""From each release on: the JVM's own code, the JDK's classes and the compilers."""
_THREAD = 100 * KIB
"""The part of a stack that is touched."""
_PER_METASPACE = 2.5
"""A class also has symbols, compiled code, and a jar's index and buffers."""
_CARDS = 1 / 300
"""A card table for the heap, and an offset table for Old."""
_BIT = 1 / 64
"""A bitmap with one bit for each word of the heap."""
_MARK_STACK = 28 * MIB


def overhead(
    heap: Heap,
    java: int,
    threads: int = TASK_THREADS,
    metaspace: int = TASK_METASPACE,
    flags: Container[str] = (),
    filled: float = 1.0,
    early: int = 0,
) -> int:
    """Once all of the heap has been touched. `filled` is the share of it that collections have found live."""
    idle = next(size for release, size in _IDLE.items() if java >= release)
    own = idle + threads * _THREAD + int(metaspace * _PER_METASPACE)
    # Without generations ZGC maps each page three times. RSS counts all three, and so does YARN.
    mapped_thrice = heap.collector == "zgc" and java < 23 and "-XX:+ZGenerational" not in flags
    return own + _tables(heap, java, filled) + (2 * heap.xmx if mapped_thrice else 0)


def _tables(heap: Heap, java: int, filled: float) -> int:
    """A collector's. Some are touched whole, and others only for the part of the heap that is in use."""
    match heap.collector:
        case "serial":
            return int(heap.xmx * _CARDS)
        case "parallel":
            return int(heap.xmx * (_CARDS + (2 if java < 23 else 1) * _BIT * filled))
        case "cms":
            return int(heap.xmx * (_CARDS + _BIT)) + _MARK_STACK
        case "g1" if java <= 8:  # its remembered sets were much larger
            return int(heap.xmx * (2 * _CARDS + 3 * _BIT)) + _MARK_STACK
        case "g1":
            return int(heap.xmx * (2 * _CARDS + (2 if java < 20 else 1) * _BIT))
        case "shenandoah":
            return int(heap.xmx * 2 * _BIT * (filled if java < 25 else 1)) + 2 * MIB
    return int(heap.xmx * (2.5 if java < 23 else 3) * _BIT) + 5 * MIB  # ZGC
