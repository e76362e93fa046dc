from hmtop.diagnosis.cures import Lower, together
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Message, Rule
from hmtop.diagnosis.shape import shape_of
from hmtop.engines.spark import keys
from hmtop.engines.spark.cures import FEWER_CORES, SMALLER_INPUTS
from hmtop.engines.spark.growth import by_operators
from hmtop.model.readings import Readings

_BATCHES = together(
    *(
        Lower(
            keys.READER_BATCH[name],
            "Reads fewer rows at once.",
            factor=8,
            when=when,
        )
        for name, when in (("parquet", r"^(?!.*datasources\.orc)"), ("orc", r"datasources\.orc"))
    )
)
_ONE_BATCH = 60
"""Seconds. What took longer to build up is something else."""
_JDBC = "A JDBC driver read its whole result into the heap."
_FETCH = "Set the reader's fetchsize (for MySQL, with useCursorFetch=true), and split the query into parts."


class FileReaders(Rule):
    """A reader takes a batch, a row group or a database's whole result in one piece.

    Evidence: A stack in a Parquet, ORC or JDBC reader.
    Cures: Raise the heap, and lower `spark.sql.parquet.columnarReaderBatchSize` or set JDBC's fetch size.
    """

    summary = "A batch of rows from a columnar file did not fit. Its values may be very large."
    cures = (together(MORE_HEAP, _BATCHES), FEWER_CORES)
    operators = ("scan",)
    messages = (
        Message(r"Ran out of memory retrieving query results", "heap", _JDBC, (MORE_HEAP,), _FETCH),
        Message(
            r"Cannot reserve additional contiguous bytes(?=.{0,60}integer overflow)",
            "limit",
            "",
            (_BATCHES,),
            jvm="spark executor",
        ),
        Message(
            r"Cannot reserve additional contiguous bytes",
            "heap",
            "",
            (_BATCHES, MORE_HEAP),
            jvm="spark executor",
        ),
    )
    frames = (
        Frame(r"(?:OnHeap|Writable)ColumnVector|Vectorized(?:Parquet\w+|Column|Plain\w+)Reader"),
        Frame(
            r"ParquetFileReader\S*\.read(?:All|Next)|orc\.(?:impl\.)?RecordReader\w*\.read",
            *(
                "The heap ran out while a row group or a stripe was read.",
                (MORE_HEAP, FEWER_CORES, SMALLER_INPUTS),
            ),
            "Select fewer columns, or write the files with smaller groups.",
        ),
        Frame(
            r"^(?:org\.postgresql|com\.mysql|oracle\.jdbc|com\.microsoft\.sqlserver)\.",
            *(_JDBC, (MORE_HEAP,)),
            _FETCH,
        ),
        Frame(
            r"beeline\.BufferedRows",
            "Beeline holds the whole result.",
            (MORE_HEAP,),
            "Run it with --incremental=true.",
        ),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        slow = (shape := shape_of(readings)).kind == "rising" and shape.seconds > _ONE_BATCH
        return (
            self.summary if seen.by_stack == self.name and by_operators(seen, readings) and not slow else None
        )
