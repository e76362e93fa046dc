"""What a task's process takes beyond its heap. YARN counts it all."""

from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.context import Context
from hmtop.engines.mapreduce.formulas.objects import native_output
from hmtop.engines.mapreduce.formulas.query import frontend, runs_child
from hmtop.jvm.flags import numbers
from hmtop.jvm.overhead import TASK_METASPACE, overhead
from hmtop.model.containers import CROWDED
from hmtop.model.sorter import SORTER_CLASS, SORTER_MEMORY
from hmtop.text import GIB, MIB

HIVE_METASPACE = 42 * MIB
CHILD = 32 * MIB
"""An interpreter that passes records on. What its script keeps is known only from a run."""
RESERVED = 700 * MIB
"""Address space for code, stacks and the four malloc arenas that Hadoop's scripts allow."""


def off_heap(context: Context, xmx: int) -> int:
    """Resident memory outside a heap of `xmx`. The collector's tables grow with the heap."""
    metaspace = HIVE_METASPACE if frontend(context) == "Hive" else TASK_METASPACE
    held = overhead(
        replace(context.heap, xmx=xmx), context.host.java, metaspace=metaspace, flags=context.flags
    )
    if runs_child(context):
        held += CHILD
    if context.task.kind == "map" and native_output(context):
        held += context.settings.integer(keys.SORT_MB) * MIB
    elif context.task.kind == "map" and context.settings.stated(keys.SORTER) == SORTER_CLASS:
        held += SORTER_MEMORY
    return held


def initial_heap(context: Context, xmx: int) -> int:
    return min(numbers(context.flags).get("InitialHeapSize", 0), xmx)


def room(context: Context, xmx: int) -> int:
    """What a container should leave beside a heap. One that -Xms commits has no untouched part to spare."""
    committed = int(initial_heap(context, xmx) / CROWDED)
    return max(off_heap(context, xmx), committed - xmx)


def virtual_size(context: Context, xmx: int) -> int:
    """From JDK 8 a JVM also reserves a gigabyte for classes, however few it loads."""
    classes = numbers(context.flags).get("CompressedClassSpaceSize", GIB) if context.host.java >= 8 else 0
    return xmx + xmx // 20 + RESERVED + classes
