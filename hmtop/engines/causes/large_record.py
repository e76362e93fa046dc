from dataclasses import replace

from hmtop.diagnosis.cures import Lower, Raise, Set
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP, more_heap
from hmtop.diagnosis.rule import Frame, Message, Rule
from hmtop.diagnosis.sizer import INDIVISIBLE
from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.engines.spark import keys as spark
from hmtop.engines.spark.cures import FEWER_CORES
from hmtop.model.diagnosis import Change
from hmtop.model.key import Key
from hmtop.model.readings import ProjectedNeed

SKIP_LONG_LINES = Set(
    Key(
        "mapreduce.input.linerecordreader.line.maxlength",
        "int",
        old=("mapred.linerecordreader.maxlength",),
        scope="hadoop",
    ),
    *("Skips lines of over 10M, so use it only if those are damaged data.", "10485760"),
    when="LineReader|LineRecordReader",
)
_NARROWER_MERGE = Lower(
    keys.SORT_FACTOR, "A merge holds a buffer and a record for each file that it reads at once."
)
_ONE_A_LINE = "With multiLine a whole file may be one record. Split it, with one record on each line."
_PER_BYTE = 1.5 + 2 + 1
"""Of a line: the buffer that grew to hold it, its characters as they are decoded, and their string."""


def _hold_the_line(seen: Evidence) -> list[Change]:
    """A line that fills a heap larger than its split is most of that split, and may be all of it."""
    split = seen.inputs.logged.split_bytes if isinstance(seen.inputs, AttemptInputs) else None
    if split and split < (seen.heap or 0) < 8 * split and any("LineReader." in each for each in seen.frames):
        buffer = seen.readings.last_plan.array if seen.readings else 0
        seen = replace(seen, at_end=ProjectedNeed(int(buffer + _PER_BYTE * split)))
    return more_heap(INDIVISIBLE)(seen)


class LargeRecord(Rule):
    """One record, line or file is read or serialized in one piece.

    Evidence: A stack in a line reader, or `Kryo serialization failed`.
    Cures: Check the format and the delimiter. Raise the heap, or `spark.kryoserializer.buffer.max`.
    """

    summary = "The heap ran out while one record, or a whole file, was read in one piece."
    cures, cues = (_hold_the_line, FEWER_CORES, SKIP_LONG_LINES), "Buffer overflow."
    advice = "Check the input's format, compression and record delimiter."
    messages = (
        Message(
            r"Buffer overflow\. Available: \d+, required: (?P<need>\d+)|Kryo serialization failed"
            r"|KRYO_BUFFER_OVERFLOW",
            *("limit", "One object is larger than Kryo's buffer may grow."),
            (
                Raise(
                    spark.KRYO_BUFFER, "The buffer grows only as far as it is needed.", factor=8, to_need=True
                ),
            ),
            "Past 2047m, only smaller objects or partitions will help.",
            jvm="spark ",
            when=r"spark|kryo",
        ),
    )
    frames = (
        Frame(r"hadoop\.util\.LineReader\.read", certain=True),  # it allocates only for its longest line yet
        Frame(  # so does the buffer into which Spark copies each row of a file
            r"datasources\.FileFormat\$\$anon\$\d+\.\$anonfun\$apply", advice=_ONE_A_LINE, certain=True
        ),
        Frame(r"json\.JacksonParser|json\.JsonInferSchema|xml\.\S*StaxXmlParser", advice=_ONE_A_LINE),
        Frame(r"LineRecordReader\.next|SplitLineReader\."),
        Frame(r"WholeTextFileRecordReader|PortableDataStream|BinaryFileFormat|univocity\."),
        Frame(
            r"mapred\.(?:IFile\$Reader\.(?:read|next)|Merger\$)",
            *(
                "The heap ran out in a merge, which holds one whole record of each file.",
                (MORE_HEAP, _NARROWER_MERGE),
            ),
        ),
        Frame(
            r"streaming\.(?:PipeMapRed\$MR\w+Thread|io\.\w+OutputReader)",
            "The heap ran out while one line of the script's output was read.",
            advice="Make the script end its records with a line break, and keep them small.",
        ),
        Frame(
            r"io\.(?:Text|BytesWritable)\.readFields|SequenceFile\$Reader\.next",
            advice="If no record is huge, check that readFields() reads exactly what write() writes.",
        ),
    )
