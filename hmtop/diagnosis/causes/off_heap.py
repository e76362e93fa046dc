from hmtop.diagnosis.cures import Raise, Set, less_work
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_DIRECT, held_outside, more_room, more_space
from hmtop.diagnosis.rule import EXIT, SIZE, FailureKind, Message, Rule
from hmtop.jvm import errors
from hmtop.model.containers import CROWDED, VIRTUAL_CHECK, VIRTUAL_RATIO
from hmtop.model.key import Key
from hmtop.model.readings import Readings
from hmtop.text import GIB, MIB, size

_OOM = r"OutOfMemoryError\W{1,4}"
_NO_HEAP = "That lies outside the heap, so a larger heap will not help."
_RESERVED = "The container passed the limit on address space. A JVM reserves far more of that than it uses."
_VIRTUAL = (
    more_room,
    Set(
        VIRTUAL_CHECK,
        "Most clusters turn this check off: address space that is only reserved is free.",
        "false",
    ),
    Raise(VIRTUAL_RATIO, "Keeps the check, with more room."),
)
_THREADS = Key("ulimit -u", "int", "4096", flags=("max user processes (-u)", "nproc"), scope="system")
_MORE_THREADS = (
    Raise(
        _THREADS, "Threads count as processes. Raise nproc in /etc/security/limits.d on each node.", factor=8
    ),
    Raise(Key("kernel.pid_max", "int", "32768", scope="site"), "The machine's limit. A cgroup has pids.max."),
    less_work,
)
_MORE_MAPPINGS = Raise(Key("vm.max_map_count", "int", "65530", scope="site"), "Set it with sysctl.")
_CLASSES = "If it fills again, something keeps making class loaders or generating classes."


def _classes(pattern: str, flag: str, most: int = 1 << 50) -> Message:
    cures = (more_space(flag, 512 * MIB, most),)
    return Message(pattern, "metaspace", f"Loaded classes filled their space. {_NO_HEAP}", cures, _CLASSES)


class OffHeap(Rule):
    """Memory outside the heap ran out: the container's, or that for direct buffers, classes or threads.

    Evidence: `beyond physical memory limits`, `OOMKilled`, `OutOfMemoryError: Metaspace`, or a process that
    nears its container's size.
    Cures: Raise the overhead, the container or the limit that is named. A larger heap makes it worse.
    """

    summary, cures = "The container's processes together passed its limit.", (more_room, less_work)
    outside, general, rank = True, True, 90
    recordable = True
    cues = (
        "running beyond |B beyond the 'PHYS|B beyond the 'VIRT|with  exitCode: -10|with exitCode: -10|xit"
        " status: -104|xit status: -103|eason: OOMKilled|      OOMKilled|Error: Metaspace|: PermGen"
        " space|unable to create |Cannot create GC|byte(s) of direct"
    )
    messages = (
        Message(
            rf"Direct buffer memory(?: \(allocated: \d+, limit: (?P<limit>\d+))?"
            rf"|{_OOM}Cannot reserve \d+ bytes"
            r"|OutOfDirectMemoryError|retries due to Netty OOM",
            *("direct", "Direct buffers reached their limit, which by default is the heap's size."),
            (MORE_DIRECT, less_work),
            vague=True,
        ),
        Message(
            r"failed to allocate \d+ byte\(s\) of direct memory(?: \(used: \d+, max: (?P<limit>\d+))?",
            *("direct", "Netty's buffers reached the limit on direct memory.", (MORE_DIRECT, less_work)),
            vague=True,
        ),
        Message(
            rf"{_OOM}{errors.MAPPING}",
            *(
                "direct",
                "A file could not be mapped: the process has too many mappings, or too little address space.",
            ),
            *((_MORE_MAPPINGS, more_room), "Check that `ulimit -v` is unlimited."),
        ),
        _classes(rf"(?:{_OOM}|\bError: |Exception: |Reason: )Metaspace", "MaxMetaspaceSize"),
        _classes(r"(?:Error|Exception|Reason): Compressed class space", "CompressedClassSpaceSize", 3 * GIB),
        _classes(rf"{errors.PERMGEN}|{_OOM}PermGen", "MaxPermSize"),
        Message(
            rf"{errors.THREADS}|{_OOM}unable to create|Cannot create (?:worker )?(?:GC|VM) thread"
            r"|pthread_create failed \(EAGAIN\)|fork: (?:retry: )?Resource temporarily unavailable",
            *("threads", f"The system refused another thread. {_NO_HEAP}", _MORE_THREADS),
            "If the number of threads keeps rising, the code opens pools or clients and never closes them.",
        ),
        Message(
            r"beyond (?:the )?\W?virt(?:ual)?|exceeding virtual memory limits|running beyond memory-limits"
            rf"|exceeding memory limits\W{{1,3}}{SIZE} of {SIZE} virtual",
            *("virtual", _RESERVED, _VIRTUAL),
            contained=True,
        ),
        Message(
            r"beyond (?:the )?\W?phys(?:ical)?|exceeding physical memory limits|exceeding memory limits"
            r"|OOM ?Killed(?!\W{1,4}false)|Memory cgroup out of memory|killed by elastic cgroups OOM handler"
            r"|CONSTRAINT_MEMCG|oom[-_]kill events?(?:\(s\))? in|Container killed due to memory usage"
            r"|memory usage exceeded configured memory",
            "physical",
            contained=True,
        ),
        Message(
            r"(?:exceeds its request of|request is) [1-9]",
            "physical",
            when="resource: \\[?memory",
            contained=True,
        ),
        Message(
            rf"{EXIT}-104\b|physical memory used\. Consider boosting|beyond memory limits"
            rf"|usage: (?P<used>{SIZE}) of (?P<limit>{SIZE}) physical",
            "physical",
            proof=FailureKind.IMPLIED,
            contained=True,
        ),
        Message(
            rf"{EXIT}-103\b|virtual memory used\. Consider boosting"
            rf"|; (?P<used>{SIZE}) of (?P<limit>{SIZE}) virtual memory used\. Killing",
            *("virtual", _RESERVED, _VIRTUAL),
            proof=FailureKind.IMPLIED,
            contained=True,
        ),
        Message(
            r"IOException: (?:Out of memory|Cannot allocate memory)|error=12, (?:Cannot allocate|Not enough)",
            *("physical", f"The system refused it memory. {_NO_HEAP}"),
        ),
    )

    def describe(self, summary: str, seen: Evidence) -> str:
        heap, container = seen.heap, seen.container
        if seen.failure != "physical" or summary != self.summary or not container:
            return summary
        if seen.child and seen.child[1] > container // 5:
            return f"{summary} Beside the JVM, {seen.child[0]} held {size(seen.child[1])}."
        if heap and not seen.jvm.overhead and (heap > CROWDED * container or container - heap < 150 * MIB):
            room = "is no smaller than" if heap >= container else "leaves the JVM itself too little of"
            return f"A heap of {size(heap)} {room} its container of {size(container)}."
        held = held_outside(seen)
        return (
            f"{summary} At least {size(held)} lay outside the heap of {size(heap)}."
            if held and heap
            else summary
        )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        rss, heap = readings.last.rss, readings.committed
        if rss <= 0 or not heap or seen.failure in ("metaspace", "threads"):
            return None if seen.by_stack else self.summary
        parts = {"child processes": readings.children, "direct buffers": readings.direct}
        named = "".join(
            f", {size(held)} in {name}" for name, held in parts.items() if held > readings.plan.tolerance
        )
        figures = f"{size(rss)} resident{f', at most {size(heap)} of it heap' * (heap < rss)}{named}."
        if heap > 0.75 * rss and not (named or readings.fatal or readings.grows_outside):
            return f"The heap leaves too little of the container for the JVM itself: {figures}"
        return f"The memory is outside the heap: {figures}"
