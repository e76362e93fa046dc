"""Flink's JVMs. It works each one's heap and other parts out from the size of its process."""

from hmtop.diagnosis.catalogue import HintWeight, JvmHint, JvmTable
from hmtop.diagnosis.cures import Lower, Raise
from hmtop.diagnosis.evidence import JvmKind
from hmtop.model.key import Key


def size_key(name: str, default: str | None = None) -> Key:
    return Key(name, "size", default, unit=1)


PROCESS = {side: size_key(f"{side}.memory.process.size") for side in ("taskmanager", "jobmanager")}
_TASK_HEAP = Raise(
    size_key("taskmanager.memory.task.heap.size"), "If it is set, only this gives the tasks more heap."
)
_MANAGED = Lower(
    Key("taskmanager.memory.managed.fraction", "float", "0.4"), "Only RocksDB, batch jobs and Python use it."
)
FEWER_SLOTS = Lower(
    Key("taskmanager.numberOfTaskSlots", "int"), "The slots share the memory.", only=("task",)
)
_MASTER_HEAP = Raise(size_key("jobmanager.memory.heap.size"), "If it is set, only this gives it more heap.")
_MASTER = JvmKind("master", "master", "the JobManager", PROCESS["jobmanager"], relief=(_MASTER_HEAP,))
TABLE = JvmTable(
    "flink",
    1,
    r"apache[./]flink\b|\b(?:task|job)manager[.-]|flink-|(?:Task|Job)Manager\b|switched from \w+ to FAILED",
    (
        JvmKind(
            "task",
            "task",
            "a TaskManager",
            PROCESS["taskmanager"],
            relief=(_TASK_HEAP, _MANAGED, FEWER_SLOTS),
            usual=True,
        ),
        _MASTER,
    ),
    (
        JvmHint(
            "task",
            HintWeight.HEADING,
            r"switched from (?:RUNNING|INITIALIZING|DEPLOYING) to FAILED|TaskManager with id",
        ),
        JvmHint(
            "task",
            HintWeight.BASE,
            r"flink\.(?:runtime\.task(?:manager|executor)|streaming\.runtime)\.|-taskmanager-\d",
        ),
        JvmHint(
            "master",
            HintWeight.BASE,
            r"at org\.apache\.flink\.runtime\.(?:jobmaster|dispatcher|source\.coordinator|rest)\.",
        ),
        JvmHint(
            "master",
            HintWeight.LIKELY,
            r"flink\.runtime\.(?:checkpoint\.CheckpointCoordinator|entrypoint)|flink\.client\.",
        ),
    ),
    ("taskmanager.", "jobmanager.", "state.", "pekko."),
    (("", "-D{key}={quoted}"),),
    packages=r"org\.apache\.(?:flink|pekko|paimon)",
)
