"""What is wrong or risky in an application's settings, each with the change that mends it."""

import difflib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hmtop.engines.spark import keys
from hmtop.engines.spark.keys import KEYS, SparkSettings
from hmtop.engines.spark.names import DRIVER, EXECUTOR
from hmtop.engines.spark.sizes import RESERVED, SMALLEST_HEAP, Sizes
from hmtop.jvm.flags import numbers
from hmtop.model import containers
from hmtop.model.finding import Finding, Severity
from hmtop.model.key import Key
from hmtop.text import GIB, MIB, size

_SMALL_SHARE = 128 * MIB
"""Less than the largest split of a file."""
_LEGACY = (
    *("spark.storage.memoryFraction", "spark.shuffle.memoryFraction", "spark.storage.unrollFraction"),
    *("spark.storage.safetyFraction", "spark.shuffle.safetyFraction", "spark.memory.useLegacyMode"),
)
_LOOKALIKES = (
    "spark.driver.cores",
    "spark.yarn.am.memory",
    "spark.yarn.am.memoryOverhead",
    "spark.task.gpus",
)


class Pitfall(NamedTuple):
    finding: Finding
    key: Key | None = None
    value: str = ""


def _pitfall(code: str, severity: Severity, message: str, key: Key | None = None, value: str = "") -> Pitfall:
    return Pitfall(Finding(code, severity, message), key, value)


def spelt(amount: int) -> str:
    """As Spark takes a size."""
    return f"{amount // GIB}g" if amount % GIB == 0 else f"{amount // MIB}m"


def name_findings(names: Iterable[str]) -> Iterator[Finding]:
    """Spark ignores a name that it does not know, in silence."""
    known = {name.lower(): name for name in KEYS.newest if name.startswith("spark.")}
    for name in names:
        if name in _LEGACY:
            message = (
                f"{name} has no effect since Spark 3, or without legacy mode. See spark.memory.fraction."
            )
            yield Finding("no-effect", "warning", message)
        elif (
            name not in KEYS.newest
            and name not in _LOOKALIKES
            and name[:5].lower() == "spark"
            and len(name) < 60
        ):
            for near in difflib.get_close_matches(name.lower(), known, 1, 0.94):
                yield Finding("unknown-key", "warning", f"Spark ignores {name}. Did you mean {known[near]}?")


def pitfalls(settings: SparkSettings, sizes: dict[str, Sizes]) -> Iterator[Pitfall]:
    yield from _values(settings)
    local = settings.stated(keys.MASTER) == "local"
    for side in (DRIVER,) if local else keys.SIDES:
        yield from _heap(settings, side, sizes[side])
        yield from _container(settings, side, sizes[side])
    if local and settings.stated(keys.MEMORY[EXECUTOR]):
        message = "In local mode tasks run in the driver, so spark.executor.memory has no effect."
        yield _pitfall("no-effect", "warning", f"{message} Set spark.driver.memory.")
    yield from _pool(settings, sizes[EXECUTOR])
    yield from _driver(settings, sizes[DRIVER], sizes[EXECUTOR])


def _values(settings: SparkSettings) -> Iterator[Pitfall]:
    for key in KEYS.values():
        if (text := settings.stated(key)) and (objection := KEYS.objection(key, text)):
            yield _pitfall(
                "invalid-value", "error", f"Spark refuses {key.name}: {objection}.", key, key.default or ""
            )
    memory = keys.MEMORY[EXECUTOR]
    if (text := settings.stated(memory) or "").isdecimal() and len(text) < 9:
        message = f"{memory.name}={text} has no unit. Spark's check of the heap reads it as bytes, and fails."
        yield _pitfall("invalid-value", "error", message, memory, f"{text}m")
    on, amount = settings.switch(keys.OFF_HEAP_ON), settings.size(keys.OFF_HEAP) or 0
    if on and amount < MIB:
        message = (
            f"Off-heap memory is on, and {keys.OFF_HEAP.name} gives it {size(amount)}, so Spark"
            " will not start."
        )
        yield _pitfall("off-heap-unsized", "error", message, keys.OFF_HEAP_ON, "false")
    elif amount and not on:
        yield _pitfall(
            "no-effect", "warning", f"{keys.OFF_HEAP.name} counts only with {keys.OFF_HEAP_ON.name}=true."
        )


def _heap(settings: SparkSettings, side: str, sizes: Sizes) -> Iterator[Pitfall]:
    memory = keys.MEMORY[side]
    if sizes.max_heap < SMALLEST_HEAP:
        message = (
            f"The {side}'s heap gives {size(sizes.max_heap)}, and Spark does not start below"
            f" {size(SMALLEST_HEAP)}."
        )
        yield _pitfall("heap-too-small", "error", message, memory, "512m")
    elif 32 * GIB <= sizes.xmx < 48 * GIB:
        message = (
            f"From 32G references take twice the space, so the {side}'s {size(sizes.xmx)} may"
            " hold less than 31G."
        )
        yield _pitfall("uncompressed-references", "info", message)
    for key in (keys.DEFAULT_OPTIONS[side], keys.OPTIONS[side]):
        flags = (settings.stated(key) or "").split()
        if any(flag.startswith("-Xmx") for flag in flags):
            yield _pitfall(
                "xmx-in-options", "error", f"Spark refuses -Xmx in {key.name}. Set {memory.name} instead."
            )
        elif (initial := numbers(flags).get("InitialHeapSize", 0)) > sizes.xmx:
            message = f"-Xms in {key.name} is larger than {memory.name}, so the JVM will not start."
            yield _pitfall("xms-over-xmx", "error", message, memory, spelt(initial))
        elif (direct := numbers(flags).get("MaxDirectMemorySize", 0)) > sizes.overhead + sizes.off_heap:
            message = (
                f"The {side}'s direct buffers may take {size(direct)}, and its overhead is"
                f" {size(sizes.overhead)}."
            )
            yield _pitfall(
                "overhead-too-small", "warning", message, keys.OVERHEAD[side], spelt(direct + 384 * MIB)
            )


def _container(settings: SparkSettings, side: str, sizes: Sizes) -> Iterator[Pitfall]:
    if settings.stated(keys.MASTER) in ("standalone", "local"):
        return
    if sizes.overhead < max(256 * MIB, sizes.xmx // 25):
        message = (
            f"An overhead of {size(sizes.overhead)} is less than the {side}'s JVM needs beside a full heap."
        )
        enough = spelt(max(sizes.xmx // 10 // MIB, 384) * MIB)
        yield _pitfall("overhead-too-small", "warning", message, keys.OVERHEAD[side], enough)
    contained = side == EXECUTOR or settings.stated(keys.DEPLOY_MODE) == "cluster"
    if contained and settings.stated(containers.MAXIMUM_MB):
        largest = settings.integer(containers.MAXIMUM_MB) * MIB
        if sizes.container > largest:
            message = f"The {side} asks for {size(sizes.container)}, and YARN grants at most {size(largest)}."
            fitting = largest - (sizes.container - sizes.xmx)
            yield _pitfall(
                "container-too-large",
                "error",
                message,
                keys.MEMORY[side],
                spelt(fitting) * (fitting >= 512 * MIB),
            )
    if sizes.granted and sizes.granted - sizes.container > sizes.granted / 4:
        message = (
            f"YARN rounds the {side}'s {size(sizes.container)} up to {size(sizes.granted)}, which the"
            " heap could use."
        )
        yield _pitfall("container-rounded", "info", message)


def _pool(settings: SparkSettings, sizes: Sizes) -> Iterator[Pitfall]:
    if sizes.slots == 0:
        yield _pitfall(
            "no-slots",
            "error",
            f"{keys.TASK_CPUS.name} is more than an executor's cores, so no task can run.",
        )
    elif (
        sizes.slots
        and sizes.slots > 1
        and (share := (sizes.unified + sizes.off_heap) // sizes.slots) < _SMALL_SHARE
    ):
        message = (
            f"{sizes.slots} tasks at once have {size(share)} each for sorts and joins, so they spill or fail."
        )
        cores = max(sizes.unified // _SMALL_SHARE, 1) * settings.number(keys.TASK_CPUS)
        yield _pitfall("too-many-cores", "warning", message, keys.CORES, str(max(int(cores), 1)))
    if settings.number(keys.FRACTION) > 0.85 and sizes.user + RESERVED < sizes.max_heap / 5:
        message = (
            f"{keys.FRACTION.name} leaves {size(sizes.user)} for user objects and for errors in"
            " Spark's estimates."
        )
        yield _pitfall("little-user-memory", "warning", message, keys.FRACTION, "0.6")
    if settings.number(keys.STORAGE_FRACTION) > 0.85:
        message = (
            f"A full cache would leave the tasks {size(sizes.unified - sizes.storage)}, since they"
            " cannot evict it."
        )
        yield _pitfall("little-execution-memory", "warning", message, keys.STORAGE_FRACTION, "0.5")
    python = settings.switch(keys.IS_PYTHON) or settings.stated(keys.PYTHON_WORKER)
    workers = (
        (sizes.slots or 1) * (settings.size(keys.PYTHON_WORKER) or 0) if python and not sizes.pyspark else 0
    )
    if workers > sizes.overhead and settings.stated(keys.MASTER) not in ("standalone", "local"):
        message = (
            f"Python workers spill at {size(workers)} together, and the overhead is {size(sizes.overhead)}."
        )
        yield _pitfall(
            "python-workers", "warning" if settings.stated(keys.PYTHON_WORKER) else "info", message
        )


def _driver(settings: SparkSettings, driver: Sizes, executor: Sizes) -> Iterator[Pitfall]:
    limit = settings.size(keys.MAX_RESULT) or 0
    if settings.stated(keys.MAX_RESULT) and not 0 < limit < driver.max_heap:
        allowed = size(limit) if limit > 0 else "any amount"
        message = (
            f"{keys.MAX_RESULT.name} lets {allowed} of results into the driver's"
            f" {size(driver.max_heap)} heap."
        )
        yield _pitfall(
            "results-unbounded", "warning", message, keys.MAX_RESULT, spelt(driver.xmx // 2 // MIB * MIB)
        )
    smallest, threshold = min(driver.max_heap, executor.max_heap), settings.size(keys.BROADCAST) or 0
    if threshold > smallest / 8:
        message = (
            f"A table of {size(threshold)} on disk may be broadcast, and take many times that of a"
            f" {size(smallest)} heap."
        )
        yield _pitfall(
            "broadcast-too-large",
            "warning",
            message,
            keys.BROADCAST,
            spelt(max(smallest // 32 // MIB, 1) * MIB),
        )
