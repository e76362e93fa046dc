from hmtop.diagnosis.cures import together
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.engines.spark.cures import FEWER_CORES, more_partitions


class SpillMerge(Rule):
    """To merge its spills, a task opens them all, each with a buffer.

    Evidence: A stack in `UnsafeSorterSpillReader`.
    Cures: Raise the heap and use more partitions, or use fewer cores.
    """

    summary = "A task spilled so often that the buffers for reading its spills back filled the heap."
    cures, rank = (together(MORE_HEAP, more_partitions), FEWER_CORES), 40
    frames = (Frame(r"UnsafeSorterSpillReader|ExternalSorter\$SpillReader|DiskMapIterator"),)
