"""Too many files open for writing: the guard that tells of it, and the cure."""

from hmtop.engines.operators import keys
from hmtop.engines.operators.state import Operators
from hmtop.model.key import Key

TOO_MANY_WRITERS = r"New Memory allocation \d+ bytes is smaller than the minimum allocation"
FEWER_WRITERS = (
    "Each partition has a file open. To keep one open at a time, set"
    " hive.optimize.sort.dynamic.partition.threshold=1, or before Hive 4"
    " hive.optimize.sort.dynamic.partition=true."
)


def sorted_partitions(state: Operators) -> tuple[Key, str]:
    """The setting that keeps one file open at a time, in this release of Hive."""
    if state.listed and not state.modern:
        return keys.HIVE_OLD_SORTED_PARTITIONS, "true"
    return keys.HIVE_SORTED_PARTITIONS, "1"
