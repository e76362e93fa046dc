from hmtop.diagnosis.cures import Raise, Set
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Message, Rule
from hmtop.engines.mapreduce.jvms import LARGER_SPLITS
from hmtop.engines.tez.jvms import LARGER_SPLITS as LARGER_GROUPS
from hmtop.model.key import Key

_GUARD = Key("mapreduce.job.split.metainfo.maxsize", "int", "10000000", unit=1, flags=("size exceeded",))
_NO_FOOTERS = Set(
    Key("hive.exec.orc.split.strategy", "name"), "Plans splits without ORC's footers.", "BI", when=r"\.orc\."
)
_PLANNERS = ("client", "driver", "master", "launcher")


class ManySplits(Rule):
    """The client, the master or the driver lists every input file, and keeps a record of every task."""

    summary = "The list of input files, splits and tasks filled the heap."
    cures = (MORE_HEAP, _NO_FOOTERS, LARGER_SPLITS, LARGER_GROUPS)
    advice = "Read fewer or larger files, and use no more partitions than the data needs."
    messages = (
        Message(
            r"Split metadata size exceeded",
            *("limit", "The job has more splits than the master agrees to load."),
            (
                Raise(_GUARD, "Lifts the guard. The master then needs the heap for them.", factor=10),
                LARGER_SPLITS,
                MORE_HEAP,
            ),
            jvm="mapreduce master",
        ),
    )
    frames = (
        Frame(
            r"\.(?:getSplits|listStatus|listLocatedStatus|globStatus|writeSplits|readSplitMetaInfo|createMapTasks)$"
            r"|HiveSplitGenerator\.|MRInputAMSplitGenerator\.|TezSplitGrouper\.|OrcInputFormat\$\w*Split"
            r"|InMemoryFileIndex|HadoopFSUtils|PartitioningAwareFileIndex|\.getPartitions$|MapOutputTracker|MapStatus",
            words=r"ROOT_INPUT_INIT_FAILURE",
            only=_PLANNERS,
            encloses=True,
        ),
    )
