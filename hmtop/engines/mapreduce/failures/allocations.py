"""What MapReduce was allocating, by the frames of a stack."""

from hmtop.engines.knowledge import Culprit, Cure, Knob
from hmtop.engines.mapreduce.causes import BUFFER_FRAME, SEGMENT_FRAME
from hmtop.engines.mapreduce.failures.jvms import (
    LARGER_SPLITS,
    MORE_REDUCERS,
    SMALLER_BUFFER,
    SMALLER_SHUFFLE,
)

_SMALLER_SEGMENTS = Cure(
    Knob("mapreduce.reduce.shuffle.memory.limit.percent", "ratio", "0.25"),
    "lower",
    "Sends large segments straight to disk. Hadoop 1 lacks this setting.",
)
_NARROWER_MERGE = Cure(
    Knob("mapreduce.task.io.sort.factor", "count", "10", ("io.sort.factor",)),
    "lower",
    "A merge holds a buffer and a record for each file that it reads at once.",
)

CULPRITS = (
    Culprit(
        BUFFER_FRAME,
        "sort-buffer",
        "The sort buffer does not fit the heap. It is one array, allocated before the first record.",
        (SMALLER_BUFFER, "more-heap"),
        certain=True,
    ),
    Culprit(
        SEGMENT_FRAME,
        "shuffle-segments",
        "Fetched map output filled the heap during the shuffle, before any of the user's code ran.",
        (SMALLER_SHUFFLE, _SMALLER_SEGMENTS, "more-heap", MORE_REDUCERS),
        words=r"error in shuffle in (?:local)?fetcher|Map output copy failure",
        certain=True,
    ),
    Culprit(
        r"CombinerRunner\.combine|combineAndSpill",
        "user-objects",
        "The combiner's objects did not fit beside the framework's buffers.",
        ("more-heap", SMALLER_BUFFER._replace(only=("map",)), SMALLER_SHUFFLE._replace(only=("reduce",))),
        "Make the combiner keep less.",
        encloses=True,
    ),
    Culprit(
        r"mapred\.(?:IFile\$Reader\.(?:read|next)|Merger\$)",
        "large-record",
        "The heap ran out in a merge, which holds one whole record of each file. Some records may be huge.",
        ("more-heap", _NARROWER_MERGE),
    ),
    Culprit(
        r"streaming\.(?:PipeMapRed\$MR\w+Thread|io\.\w+OutputReader)",
        "large-record",
        "The heap ran out while one line of the script's output was read.",
        ("more-heap",),
        "Make the script end its records with a line break, and keep them small.",
    ),
    Culprit(
        r"io\.(?:Text|BytesWritable)\.readFields|SequenceFile\$Reader\.next",
        "large-record",
        "The heap ran out while one record was read. It is huge, or its length was misread.",
        ("more-heap", "less-work"),
        "Check that readFields() reads exactly what write() writes.",
    ),
    Culprit(
        r"(?<!hadoop\.mapred\.)(?<!ExecMapper)(?<!ExecReducer)\.(?:setup|configure)$",
        "setup-data",
        "The task ran out of heap while it loaded data in set-up.",
        ("more-heap", SMALLER_BUFFER._replace(only=("map",))),
        "Every task loads this data whole, so smaller splits and more reducers will not help.",
        encloses=True,
        only=("map", "reduce"),
        certain=True,
    ),
    Culprit(
        r"\.(?:getSplits|listStatus|listLocatedStatus|globStatus|writeSplits|readSplitMetaInfo|createMapTasks)$",
        "many-splits",
        "The list of input files and splits filled the heap.",
        ("more-heap", LARGER_SPLITS),
        "Read fewer or larger files.",
        encloses=True,
        only=("client", "master", "launcher"),
    ),
)
