from hmtop.diagnosis.cures import Lower
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.engines.operators import keys


class TopN(Rule):
    """For ORDER BY with LIMIT, each of Hive's tasks keeps its best rows in a share of the heap."""

    summary, frames = "The rows kept for ORDER BY with LIMIT did not fit.", (Frame(r"TopNHash\."),)
    cures = (Lower(keys.HIVE_TOP_PERCENT, "Keeps fewer."), MORE_HEAP)
