from hmtop.diagnosis.cures import Raise, Set
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Message, Rewrite, Rule
from hmtop.engines.mapreduce.jvms import LARGER_SPLITS
from hmtop.engines.spark import rewrites
from hmtop.engines.tez.jvms import LARGER_SPLITS as LARGER_GROUPS
from hmtop.model.key import Key
from hmtop.model.readings import Readings

_GUARD = Key("mapreduce.job.split.metainfo.maxsize", "int", "10000000", unit=1, flags=("size exceeded",))
_NO_FOOTERS = Set(
    Key("hive.exec.orc.split.strategy", "name"), "Plans splits without ORC's footers.", "BI", when=r"\.orc\."
)
_A_TASK = 10_000
"""Bytes, roughly, that Spark's driver holds for each task of a running stage, with its metrics."""
_PLANNERS = ("client", "driver", "master", "launcher")


class ManySplits(Rule):
    """The driver, master or client keeps a record of every input file and task.

    Evidence: A stack that lists files, or a stage with very many tasks.
    Cures: Read fewer and larger files, coalesce, or raise that JVM's heap.
    """

    summary = "The list of input files, splits and tasks filled the heap."
    cures = (MORE_HEAP, _NO_FOOTERS, LARGER_SPLITS, LARGER_GROUPS)
    advice = "Read fewer or larger files, and use no more partitions than the data needs."
    operators = ("action",)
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

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        tasks = max((stage.tasks for stage in seen.work.stages), default=0)
        many = seen.jvm.name == "driver" and tasks * _A_TASK > (seen.heap or float("inf")) / 2
        return f"One stage has {tasks:,} tasks, whose records fill the {seen.heap_words}." if many else None

    def rewrite(self, seen: Evidence) -> Rewrite | None:
        many = seen.readings and self.from_readings(seen, seen.readings)
        return rewrites.FEWER_TASKS if many else None
