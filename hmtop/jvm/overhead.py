"""The resident memory that a JVM takes beside its heap. `make overhead` measures it.

The term for classes is a rough figure, read from real tasks' RSS. On Java 8 at 8 GiB the model is 15% too low
under Parallel. Under CMS it can be far too high: only the elements that lie below their array are pushed on
the mark stack, and it allows for all.

ZGC without generations, the default up to Java 22, maps each page three times. RSS counts all three, so such
a task needs a container of three times its heap.
"""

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
_STACK_ENTRIES = 4 << 20
"""MarkStackSize. Each is a word."""
_OBJECT = 128
"""Bytes, in a heap of small records."""
_SAVED_HEADER = 16
"""Java 8 turns biased locking on after 4 s. A full collection then saves the header and the address of every
older object outside the heap, unless it is Parallel's, and malloc keeps those pages."""


def overhead(
    heap: Heap,
    java: int,
    threads: int = TASK_THREADS,
    metaspace: int = TASK_METASPACE,
    flags: Container[str] = (),
    filled: float = 1.0,
    early: int = 0,
) -> int:
    """Once all of the heap has been touched. `filled` is the share of it that collections have found live.

    `early` counts the live objects from the JVM's first 4 s. A task is still starting then, and has few.
    """
    idle = next(size for release, size in _IDLE.items() if java >= release)
    own = idle + threads * _THREAD + int(metaspace * _PER_METASPACE)
    if java <= 8 and heap.collector != "parallel":
        own += early * _SAVED_HEADER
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
            return int(heap.xmx * (_CARDS + _BIT)) + _MARK_STACK + _stack_growth(heap, filled)
        case "g1" if java <= 8:  # its remembered sets were much larger
            return int(heap.xmx * (2 * _CARDS + 3 * _BIT)) + _MARK_STACK
        case "g1":
            return int(heap.xmx * (2 * _CARDS + (2 if java < 20 else 1) * _BIT))
        case "shenandoah":
            return int(heap.xmx * 2 * _BIT * (filled if java < 25 else 1)) + 2 * MIB
    return int(heap.xmx * (2.5 if java < 23 else 3) * _BIT) + 5 * MIB  # ZGC


def _stack_growth(heap: Heap, filled: float) -> int:
    """CMS pushes all of an array's elements at once. Its stack doubles until they fit, and frees no old one.

    This allows for one list or table whose small objects take up to half of the heap.
    """
    elements, entries = heap.xmx * min(filled, 0.5) / _OBJECT, _STACK_ENTRIES
    while entries < elements:
        entries *= 2
    return 2 * 8 * (entries - _STACK_ENTRIES)
