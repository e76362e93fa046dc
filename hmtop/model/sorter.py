"""What the commands and the model know of adapters/sorter."""

from hmtop.text import MIB

SORTER_CLASS = "hmtop.sorter.SpillSorter"
SORTER_MEMORY = 4 * MIB
"""The most that it takes outside the heap, whatever the size of the sort buffer."""
