from hmtop.diagnosis.cures import Lower, Raise, either, together
from hmtop.diagnosis.evidence import Cure, Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Message, Rule
from hmtop.engines.flink.jvms import FEWER_SLOTS, PROCESS, size_key
from hmtop.model.diagnosis import Change
from hmtop.model.key import Key

_FLINK = r"apache\.flink|(?:task|job)manager|flink-"


def _more(*parts: str) -> Cure:
    """Each part is taken from the process, so that must grow too."""

    def cure(seen: Evidence) -> list[Change]:
        side = "jobmanager" if seen.jvm.role == "master" else "taskmanager"
        own = [
            part for part in parts if side == "taskmanager" or not part.startswith(("task.", "framework."))
        ]
        keys = [
            Key(f"{side}.memory.{part}", "float") if "fraction" in part else size_key(f"{side}.memory.{part}")
            for part in own
        ]
        raised = [
            Raise(key, "Flink sets the JVM's limit from this.")
            for key in keys or [size_key(f"{side}.memory.off-heap.size")]
        ]
        return either(
            together(raised[0], Raise(PROCESS[side], "The heap is what the other parts leave of this.")),
            *raised[1:],
        )(seen)

    return cure


_SMALLER_NETWORK = Lower(
    size_key("taskmanager.memory.network.max"), "The pool is allocated whole at the start."
)


class ProcessPart(Rule):
    """One of the parts that Flink keeps beside the heap ran out.

    Evidence: `Insufficient number of network buffers`, or an error of direct memory, Metaspace or the
    container.
    Cures: Raise Flink's setting for that part, and the process's size with it.
    """

    summary, rank, cues = "A part of Flink's process outside the heap ran out.", 10, "out-of-memory error has"
    messages = (
        Message(
            r"Could not allocate enough memory segments for NetworkBufferPool",
            *("direct", "The pool of network buffers is larger than the JVM's limit on direct memory."),
            (_SMALLER_NETWORK, _more("framework.off-heap.size")),
        ),
        Message(
            r"Insufficient number of network buffers",
            *("limit", "The job needs more network buffers than Flink has set aside."),
            (_more("network.fraction", "network.max", "network.min"), FEWER_SLOTS),
            jvm="task",
        ),
        Message(
            r"MemoryAllocationException|Too few memory segments|No memory left for"
            r"|exceeds the maximum size of a sort buffer|Hash ?join exceeded|managed memory (?:is not enough"
            r"|fraction of 0)",
            *("limit", "Flink's managed memory is too small for a sort, a join or RocksDB."),
            (_more("managed.size", "managed.fraction"), FEWER_SLOTS),
            jvm="task",
            when=_FLINK,
        ),
        Message(
            r"Direct buffer memory|OutOfMemoryError\W{1,4}Cannot reserve \d+ bytes|OutOfDirectMemoryError"
            r"|The direct out-of-memory error",
            *("direct", "Direct buffers reached the limit that Flink set."),
            (_more("task.off-heap.size", "framework.off-heap.size"), FEWER_SLOTS),
            when=_FLINK,
        ),
        Message(
            r"OutOfMemoryError\W{1,4}(?:Metaspace|Compressed class space)|The metaspace out-of-memory error",
            *("metaspace", "Loaded classes filled Metaspace.", (_more("jvm-metaspace.size"),)),
            "If it fills again after restarts, something keeps an old job's class loader, such as a JDBC"
            " driver.",
            when=_FLINK,
        ),
        Message(
            r"beyond (?:the )?\W?phys(?:ical)?|OOM ?Killed(?!\W{1,4}false)",
            *(
                "physical",
                "The process passed its container's limit, as RocksDB and other native code can make it.",
            ),
            (_more("jvm-overhead.fraction", "jvm-overhead.max"),),
            when=_FLINK,
        ),
        Message(
            r"Sum of configured (?:Framework Heap|JVM Metaspace|JVM Heap)|Derived (?:JVM Overhead"
            r"|Network Memory) size",
            *("limit", "The parts that are set do not fit the process.", (MORE_HEAP,)),
        ),
    )
