from hmtop.diagnosis.cures import together
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Message, Rule
from hmtop.diagnosis.sizer import BUFFER_SHARE
from hmtop.engines.buffers import crowding, scale_buffers
from hmtop.engines.mapreduce.jvms import SMALLER_BUFFER
from hmtop.engines.tez.jvms import SMALLER_SORT
from hmtop.model.diagnosis import Change
from hmtop.model.readings import Readings
from hmtop.text import MIB, size

_STOCK = 100 * MIB


def smaller_buffer(seen: Evidence) -> list[Change]:
    """A heap with no room for the stock buffer has none for the task either."""
    present = seen.settings.amount((SMALLER_SORT if seen.engine == "tez" else SMALLER_BUFFER).key)
    tiny = present and seen.heap and BUFFER_SHARE * seen.heap < present <= _STOCK
    return [] if tiny and seen.jvm.heap else together(SMALLER_BUFFER, SMALLER_SORT, scale_buffers)(seen)


class SortBuffer(Rule):
    """A task allocates its whole sort buffer at the start, however small its input.

    Evidence: A stack in that allocation, or a buffer that fits no generation.
    Cures: Lower `mapreduce.task.io.sort.mb` or `tez.runtime.io.sort.mb`, or raise the heap.
    """

    summary, cures, rank = "The sort buffer does not fit the heap.", (smaller_buffer, MORE_HEAP), 30
    cues = 'Invalid "mapreduce.task.io|Invalid "io.sort'
    messages = (
        Message(
            r"Invalid \W?(?:mapreduce\.task\.)?io\.sort\.mb",
            *("limit", "The sort buffer is one array, so it may not pass 2047M.", (SMALLER_BUFFER,)),
            jvm="mapreduce map",
        ),
        Message(
            r"io\.sort\.mb \d+ should be larger than 0 and should be less than"
            r"(?: the available task memory \(MB\): ?(?P<heap_mb>\d+))?",
            *("limit", "The sort buffer is set larger than the task's heap, so Tez refused to start it."),
            jvm="tez task",
        ),
    )
    frames = (
        Frame(r"MapOutputBuffer\.<?init", certain=True),
        Frame(r"(?:Pipelined|Default)Sorter\.(?:<init>|allocateSpace)|PipelinedSorter\$SortSpan\.<init>"),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        (name, held), prediction = crowding(seen, readings), readings.last_plan.prediction
        buffer = f"{size(held)} " if held and prediction and not prediction.guessed else ""
        return (
            f"The {buffer}sort buffer is too large for the {seen.heap_words}." if name == self.name else None
        )
