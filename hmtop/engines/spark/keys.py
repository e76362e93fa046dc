"""The settings that bear on Spark's memory. No other is ever kept, since any other may be a secret."""

import re
from collections.abc import Mapping

from hmtop.errors import HmtopError
from hmtop.jvm.flags import heap_flags
from hmtop.model.containers import YARN_KEYS
from hmtop.model.key import Key, Keys, complaint, readable
from hmtop.model.settings import Settings
from hmtop.sizes import parse_size
from hmtop.text import MIB

_SIZE = re.compile(r"(-?)(\d{1,18}(?:[kmgtp]i?b?|b)?)", re.ASCII)
_LARGEST = 2**50
_MANAGERS = {"yarn": "yarn", "k8s": "k8s", "local-cluster": "standalone", "local": "local"}
_KEPT = 40
"""Characters of a value that is no list of flags."""


class SparkKeys(Keys):
    """Spark writes sizes its own way, and each setting has a unit for a bare number."""

    def __init__(self, *shared: Keys) -> None:
        super().__init__(*shared)
        self.units: dict[str, int] = {}

    def size(self, name: str, unit: int, default: str | None = None, *old: str) -> Key:
        self.units[name] = unit
        return self.add(name, "name", default, *old)

    def allowed(self, properties: Mapping[str, str]) -> dict[str, str]:
        """A setting's newest name outranks its older ones, whatever their order."""
        kept = {}
        for name in sorted(properties.keys() & self.newest.keys(), key=lambda name: (name in self, name)):
            key, value = self[self.newest[name]], properties[name].strip()
            if key.type == "opts":
                kept[key.name] = " ".join(heap_flags(word.strip("\"'") for word in value.split()))
            elif value:
                kept[key.name] = manager_of(value) if key is MASTER else value[:_KEPT]
        return kept

    def objection(self, key: Key, text: str) -> str | None:
        """Why Spark would not take this value."""
        if key.name not in self.units:
            return complaint(key, text)
        amount = size_of(key, text)
        if amount is None:
            return f"{text[:_KEPT]!r} is not a whole number with a unit, such as 1536m or 4g"
        return f"{text} is negative" if amount < 0 and key not in (BROADCAST, MAX_RESULT) else None

    def require_readable(self, name: str, text: str) -> None:
        key = self.get(self.newest.get(name, ""))
        if (
            key
            and text
            and (size_of(key, text) is None if key.name in self.units else not readable(key, text))
        ):
            cause = self.objection(key, text) or ""
            raise HmtopError(name, cause, "Spark would not take it either; correct the value")


def manager_of(master: str) -> str:
    """The kind of cluster. Its address may hold a password."""
    return next((kind for start, kind in _MANAGERS.items() if master.startswith(start)), "standalone")


def size_of(key: Key, text: str) -> int | None:
    """In bytes, cut to whole units of the setting, as JavaUtils.byteStringAs does."""
    match = _SIZE.fullmatch(text.strip().lower())
    if not match:
        return None
    unit = KEYS.units[key.name]
    amount = (parse_size(match[2], unit) or 0) * (-1 if match[1] else 1)
    return amount // unit * unit if abs(amount) <= _LARGEST else None


class SparkSettings(Settings):
    ALWAYS_WRITTEN = ("spark.submit.deployMode",)

    def size(self, key: Key) -> int | None:
        """None where there is neither a usable value nor a default."""
        text = self.text(key) or ""
        return size_of(key, (key.default or "") if KEYS.objection(key, text) else text)


KEYS = SparkKeys(YARN_KEYS)
MASTER = KEYS.add("spark.master", "name")
DEPLOY_MODE = KEYS.add("spark.submit.deployMode", "name", "client")
SIDES = ("executor", "driver")
MEMORY = {side: KEYS.size(f"spark.{side}.memory", MIB, "1g") for side in SIDES}
OVERHEAD = {
    side: KEYS.size(f"spark.{side}.memoryOverhead", MIB, None, f"spark.yarn.{side}.memoryOverhead")
    for side in SIDES
}
OVERHEAD_FACTOR = {
    side: KEYS.add(f"spark.{side}.memoryOverheadFactor", "float", "0.1", low=1e-9) for side in SIDES
}
LEAST_OVERHEAD = {side: KEYS.size(f"spark.{side}.minMemoryOverhead", MIB, "384m") for side in SIDES}
DEFAULT_OPTIONS = {side: KEYS.add(f"spark.{side}.defaultJavaOptions", "opts") for side in SIDES}
OPTIONS = {side: KEYS.add(f"spark.{side}.extraJavaOptions", "opts") for side in SIDES}
POD_FACTOR = KEYS.add("spark.kubernetes.memoryOverheadFactor", "float", low=0)
POD_LANGUAGE = KEYS.add("spark.kubernetes.resource.type", "name")
IS_PYTHON = KEYS.add("spark.yarn.isPython", "bool")
PYSPARK = KEYS.size("spark.executor.pyspark.memory", MIB)
PYTHON_WORKER = KEYS.size("spark.python.worker.memory", MIB, "512m")
FRACTION = KEYS.add("spark.memory.fraction", "float", "0.6", low=0, high=1)
STORAGE_FRACTION = KEYS.add("spark.memory.storageFraction", "float", "0.5", low=0, high=1)
OFF_HEAP_ON = KEYS.add("spark.memory.offHeap.enabled", "bool", "false", "spark.unsafe.offHeap")
OFF_HEAP = KEYS.size("spark.memory.offHeap.size", 1, "0")
CORES = KEYS.add("spark.executor.cores", "int", low=1, high=100_000)
TASK_CPUS = KEYS.add("spark.task.cpus", "float", "1", low=0.001)
INSTANCES = KEYS.add("spark.executor.instances", "int", low=0)
MAX_RESULT = KEYS.size("spark.driver.maxResultSize", 1, "1g")
BROADCAST = KEYS.size("spark.sql.autoBroadcastJoinThreshold", 1, "10m")
SHUFFLE_PARTITIONS = KEYS.add("spark.sql.shuffle.partitions", "int", "200", low=1)
PARALLELISM = KEYS.add("spark.default.parallelism", "int", low=1)
FILE_PARTITION = KEYS.size("spark.sql.files.maxPartitionBytes", 1, "128m")
ADAPTIVE = KEYS.add("spark.sql.adaptive.enabled", "bool")

WHOLE = {DEPLOY_MODE.name: "client"}
"""Goes under an application's whole settings, to mark that a missing one has its default."""
