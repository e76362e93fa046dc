from hmtop.diagnosis.cures import Lower, together
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.diagnosis.sizer import BUFFER_SHARE
from hmtop.engines.buffers import crowding, scale_buffers
from hmtop.engines.tez import keys
from hmtop.model.readings import Readings
from hmtop.text import size

SMALLER = Lower(keys.UNORDERED_MB, "A smaller buffer costs only more spills.", heap_share=BUFFER_SHARE / 2)


class OutputBuffer(Rule):
    """An unsorted output, such as a broadcast edge, takes its buffers from the heap whole.

    Evidence: A stack in that allocation, or buffers that crowd the heap.
    Cures: Lower `tez.runtime.unordered.output.buffer.size-mb`, or raise the heap.
    """

    summary = "The buffers for unsorted output do not fit the heap beside what the task already holds."
    cures, rank = (together(SMALLER, scale_buffers), MORE_HEAP), 30
    frames = (Frame(r"UnorderedPartitionedKVWriter(?:\$WrappedBuffer\.<init>|\.<init>|\.getNextBuffer)"),)

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        name, held = crowding(seen, readings)
        return f"{size(held)} of unordered buffers are too much for the heap." if name == self.name else None
