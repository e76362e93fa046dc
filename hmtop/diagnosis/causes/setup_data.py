import re

from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Rule
from hmtop.diagnosis.shape import shape_of
from hmtop.model.readings import Readings
from hmtop.text import duration

_LOADING = r"\.(setup|configure|initializeOp|loadHashTable|\w*Processor\.initialize)\("


class SetupData(Rule):
    """Each task loads data, such as a dictionary, before its first record.

    Evidence: A stack in set-up, or memory that came early and stayed level.
    Cures: Raise the heap, since smaller inputs do not help. `hmtop fit` makes a profile that expects it.
    """

    summary, cures, general, rank = (
        "The heap ran out while data was loaded in set-up.",
        (MORE_HEAP,),
        True,
        70,
    )
    recordable = True
    advice = (
        "Every task holds this data whole, so smaller inputs will not help. If it is meant, `hmtop fit` makes"
        " a profile that expects it."
    )
    frames = (
        Frame(
            r"(?<!hadoop\.mapred\.)(?<!ExecMapper)(?<!ExecReducer)\.(?:setup|configure)$",
            only=("map", "reduce"),
            encloses=True,
            certain=True,
        ),
        Frame(
            r"POFRJoin\w*\.setUpHashMap|POFRJoin\w*\$TuplesToSchemaTupleList",
            "The small side of a replicated join, which is held in memory whole, is too large.",
            advice="Drop USING 'replicated', or put the largest relation first.",
            encloses=True,
        ),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        if seen.engine in ("mapreduce", "tez") and re.search(_LOADING, readings.frames):
            return self.summary
        shape = shape_of(readings)
        level = f"{shape.amount} was there early on and has stayed level for {duration(shape.seconds)}."
        return level if shape.kind == "level" else None
