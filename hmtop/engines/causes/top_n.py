from hmtop.diagnosis.cures import Lower
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.engines.operators import keys


class TopN(Rule):
    """For ORDER BY with LIMIT, each of Hive's tasks keeps its best rows in the heap.

    Evidence: A stack in `TopNHash`.
    Cures: Lower `hive.limit.pushdown.memory.usage`, or raise the heap.
    """

    summary, frames = "The rows kept for ORDER BY with LIMIT did not fit.", (Frame(r"TopNHash\."),)
    cures = (Lower(keys.HIVE_TOP_PERCENT, "Keeps fewer."), MORE_HEAP)
