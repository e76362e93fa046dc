"""The fields in which a Spark executor or driver keeps memory."""

from hmtop.model.holder_names import USER, FieldRole, HolderNames

_SPARK = "org.apache.spark."
_SORTED = FieldRole("records being sorted", "execution")
_COMBINED = FieldRole("records being combined by key", "execution")

NAMES = HolderNames(
    packages=(_SPARK,),
    fields={
        f"{_SPARK}storage.memory.MemoryStore.*entries": FieldRole("cached blocks and broadcasts", "storage"),
        f"{_SPARK}storage.memory.DeserializedValuesHolder.*vector": FieldRole(
            "a block being cached", "storage"
        ),
        f"{_SPARK}storage.memory.SerializedValuesHolder.bbos": FieldRole("a block being cached", "storage"),
        f"{_SPARK}memory.TaskMemoryManager.pageTable": FieldRole("a task's memory pages", "execution"),
        f"{_SPARK}unsafe.memory.MemoryLocation.obj": FieldRole("a task's memory pages", "execution"),
        f"{_SPARK}util.collection.ExternalSorter.*buffer": _SORTED,
        f"{_SPARK}util.collection.ExternalSorter.*map": _COMBINED,
        f"{_SPARK}util.collection.ExternalAppendOnlyMap.*currentMap": _COMBINED,
        f"{_SPARK}sql.execution.joins.*HashedRelation.*": FieldRole("a join's hash table", USER),
    },
    values=(
        *(f"{_SPARK}util.collection.{name}" for name in ("CompactBuffer", "OpenHash", "PrimitiveVector")),
        *(f"{_SPARK}unsafe.types.", f"{_SPARK}util.io.ChunkedByteBuffer"),
    ),
    jobs=(f"{_SPARK}examples.",),
    settings=((f"{_SPARK}SparkEnv", "conf", "settings"),),
)
