"""The settings that bear on Spark's memory. No other is ever kept, since any other may be a secret."""

from collections.abc import Mapping
from typing import Any

from hmtop.model.containers import YARN_KEYS
from hmtop.model.key import Key, Keys
from hmtop.model.settings import Settings
from hmtop.text import MIB

_MANAGERS = {"yarn": "yarn", "k8s": "k8s", "local-cluster": "standalone", "local": "local"}
_KEPT = 40
"""Characters of a value that is no list of flags."""


class SparkKeys(Keys):
    def size(self, name: str, unit: int, default: str | None = None, *old: str, **more: Any) -> Key:
        return self.add(name, "size", default, *old, unit=unit, **{"low": 0} | more)

    def allowed(self, properties: Mapping[str, str]) -> dict[str, str]:
        """A setting's newest name outranks its older ones, whatever their order."""
        ordered = {}
        for name in sorted(properties.keys() & self.newest.keys(), key=lambda name: (name in self, name)):
            key, value = self[self.newest[name]], properties[name].strip()
            if key.type == "opts" or value:
                ordered[key.name] = manager_of(value) if key is MASTER else value
        kept = super().allowed(ordered).items()
        return {name: value if "JavaOptions" in name else value[:_KEPT] for name, value in kept}


def manager_of(master: str) -> str:
    """The kind of cluster. Its address may hold a password."""
    return next((kind for start, kind in _MANAGERS.items() if master.startswith(start)), "standalone")


class SparkSettings(Settings):
    ALWAYS_WRITTEN = ("spark.submit.deployMode",)

    def since(self, major: int, minor: int) -> bool:
        """Whether Spark is that release or a later one, as it is taken to be where nothing says."""
        parts = (self.stated(VERSION) or "").split(".")[:2]
        return not all(map(str.isdecimal, parts)) or tuple(map(int, parts)) >= (major, minor)

    @property
    def contained(self) -> bool:
        """A standalone worker enforces no limit, so there the overhead means nothing."""
        return self.stated(MASTER) not in ("standalone", "local")


KEYS = SparkKeys(YARN_KEYS)
MASTER = KEYS.add("spark.master", "name")
VERSION = KEYS.add("spark.version", "name")
PROFILE = KEYS.add("spark.executor.resourceProfileId", "int", "0")
"""These two are no settings of Spark's. They come from a log or a command line."""
DEPLOY_MODE = KEYS.add("spark.submit.deployMode", "name", "client")
SIDES = ("executor", "driver")
MEMORY = {
    side: KEYS.size(f"spark.{side}.memory", MIB, "1g", flags=(f"--{side}-memory", f"{side} memory"))
    for side in SIDES
}
OVERHEAD = {
    side: KEYS.size(f"spark.{side}.memoryOverhead", MIB, None, f"spark.yarn.{side}.memoryOverhead")
    for side in SIDES
}
OVERHEAD_FACTOR = {
    side: KEYS.add(
        f"spark.{side}.memoryOverheadFactor",
        "float",
        "0.1",
        f"spark.yarn.{side}.memoryOverheadFactor",
        low=1e-9,
    )
    for side in SIDES
}
"""Its second name is EMR's."""
LEAST_OVERHEAD = {side: KEYS.size(f"spark.{side}.minMemoryOverhead", MIB, "384m") for side in SIDES}
DEFAULT_OPTIONS = {side: KEYS.add(f"spark.{side}.defaultJavaOptions", "opts") for side in SIDES}
OPTIONS = {
    side: KEYS.add(f"spark.{side}.extraJavaOptions", "opts", flags=(f"--{side}-java-options",))
    for side in SIDES
}
POD_FACTOR = KEYS.add("spark.kubernetes.memoryOverheadFactor", "float", low=0)
POD_LANGUAGE = KEYS.add("spark.kubernetes.resource.type", "name")
IS_PYTHON = KEYS.add("spark.yarn.isPython", "bool")
PYSPARK = KEYS.size("spark.executor.pyspark.memory", MIB)
PYTHON_WORKER = KEYS.size("spark.python.worker.memory", MIB, "512m")
WORKER_REUSE = KEYS.add("spark.python.worker.reuse", "bool", "true")
FRACTION = KEYS.add("spark.memory.fraction", "float", "0.6", low=0, high=1)
STORAGE_FRACTION = KEYS.add("spark.memory.storageFraction", "float", "0.5", low=0, high=1)
OFF_HEAP_ON = KEYS.add("spark.memory.offHeap.enabled", "bool", "false", "spark.unsafe.offHeap")
OFF_HEAP = KEYS.size("spark.memory.offHeap.size", 1, "0")
CORES = KEYS.add("spark.executor.cores", "int", low=1, high=100_000, flags=("--executor-cores", "--cores"))
TASK_CPUS = KEYS.add("spark.task.cpus", "float", "1", low=0.001)
INSTANCES = KEYS.add("spark.executor.instances", "int", low=0)
MAX_RESULT = KEYS.size("spark.driver.maxResultSize", 1, "1g", low=None)
ADAPTIVE = KEYS.add("spark.sql.adaptive.enabled", "bool")
COALESCING = KEYS.add("spark.sql.adaptive.coalescePartitions.enabled", "bool", "true")
_ADAPTIVE_BROADCAST = KEYS.size(
    "spark.sql.adaptive.autoBroadcastJoinThreshold",
    1,
    None,
    "spark.databricks.adaptive.autoBroadcastJoinThreshold",
    low=None,
)
BROADCAST = KEYS.size(
    "spark.sql.autoBroadcastJoinThreshold", 1, "10m", low=None, overridden_by=_ADAPTIVE_BROADCAST
)
_INITIAL_PARTITIONS = KEYS.add("spark.sql.adaptive.coalescePartitions.initialPartitionNum", "int", low=1)
SHUFFLE_PARTITIONS = KEYS.add(
    "spark.sql.shuffle.partitions", "int", "200", low=1, words=("auto",), overridden_by=_INITIAL_PARTITIONS
)
PARALLELISM = KEYS.add("spark.default.parallelism", "int", low=1)
FILE_PARTITION = KEYS.size("spark.sql.files.maxPartitionBytes", 1, "128m")
READER_BATCH = {
    name: KEYS.add(f"spark.sql.{name}.columnarReaderBatchSize", "int", "4096") for name in ("parquet", "orc")
}
ROW_GROUP = KEYS.add("spark.hadoop.parquet.block.size", "int", "134217728", low=1, unit=1)
CACHED_BATCH = KEYS.add("spark.sql.inMemoryColumnarStorage.batchSize", "int", "10000")
TOP_ROWS = KEYS.add("spark.sql.execution.topKSortFallbackThreshold", "int", "2147483632")
OPEN_WRITERS = KEYS.add("spark.sql.maxConcurrentOutputFileWriters", "int", "0")
POLLING = KEYS.add("spark.executor.metrics.pollingInterval", "name")
KRYO_BUFFER = KEYS.size("spark.kryoserializer.buffer.max", MIB, "64m", high=2047)
MESSAGE_SIZE = KEYS.add(
    "spark.rpc.message.maxSize", "int", "128", "spark.akka.frameSize", unit=MIB, high=2047
)
ARROW_BATCH = KEYS.add("spark.sql.execution.arrow.maxRecordsPerBatch", "int", "10000")

WHOLE = {DEPLOY_MODE.name: "client"}
"""Goes under an application's whole settings, to mark that a missing one has its default."""
