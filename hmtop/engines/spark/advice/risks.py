"""What is wrong or risky in an application's settings, each with the change that mends it."""

import re
from collections.abc import Collection, Iterable, Iterator

from hmtop.diagnosis.cures import Lower, Raise, Set
from hmtop.diagnosis.resizing import hold, within
from hmtop.diagnosis.validity import Risk, doubts
from hmtop.engines.spark import keys
from hmtop.engines.spark.keys import KEYS, SparkSettings
from hmtop.engines.spark.names import DRIVER, EXECUTOR
from hmtop.engines.spark.sizes import RESERVED, SMALLEST_HEAP, Sizes
from hmtop.jvm.flags import numbers
from hmtop.model import containers
from hmtop.model.key import spell
from hmtop.text import GIB, MIB, size

_SMALL_SHARE = 128 * MIB
"""Less than the largest split of a file."""
_LEGACY = (
    *("spark.storage.memoryFraction", "spark.shuffle.memoryFraction", "spark.storage.unrollFraction"),
    *("spark.storage.safetyFraction", "spark.shuffle.safetyFraction", "spark.memory.useLegacyMode"),
)


def names(defined: Collection[str], in_files: Iterable[str]) -> Iterator[Risk]:
    every = [name for name in dict.fromkeys([*defined, *in_files]) if name.lower().startswith("spa")]
    yield from doubts(KEYS, {}, every)
    for name in filter(_LEGACY.__contains__, every):
        yield Risk(
            "no-effect",
            "warning",
            f"{name} has no effect since Spark 3, or without legacy mode. See spark.memory.fraction.",
        )


def risks(settings: SparkSettings, sizes: dict[str, Sizes]) -> Iterator[Risk]:
    yield from _values(settings)
    local = settings.stated(keys.MASTER) == "local"
    for side in (DRIVER,) if local else keys.SIDES:
        own = (*_heap(settings, side, sizes[side]), *_container(settings, side, sizes[side]))
        yield from (risk._replace(jvm=side) for risk in own)
    if local and settings.stated(keys.MEMORY[EXECUTOR]):
        message = "In local mode tasks run in the driver, so spark.executor.memory has no effect."
        yield Risk("no-effect", "warning", f"{message} Set spark.driver.memory.")
    yield from _pool(settings, sizes[EXECUTOR])
    yield from _driver(settings, sizes[DRIVER], sizes[EXECUTOR])


def _values(settings: SparkSettings) -> Iterator[Risk]:
    yield from doubts(
        KEYS, {name: value for name, value in settings.values.items() if name.startswith("spark.")}
    )
    client = settings.stated(keys.DEPLOY_MODE) != "cluster"
    for side, key in keys.MEMORY.items():
        text, mended = (
            settings.stated(key) or "",
            Set(key, "Spark takes this.", spell(key, settings.size(key) or 0)),
        )
        if side == EXECUTOR and text.isdecimal() and len(text) < 9:
            yield Risk(
                "invalid-value",
                "error",
                f"{key.name}={text} has no unit. Spark's check of the heap reads it as bytes, and fails.",
                mended,
            )
        elif side == DRIVER and client and re.fullmatch(r"\d{1,6}|\d+[kmgt]b", text, re.I):
            yield Risk(
                "invalid-value",
                "error",
                f"In client mode {key.name} goes to the JVM as typed, and it refuses -Xmx{text}.",
                mended,
            )
    on, amount = settings.switch(keys.OFF_HEAP_ON), settings.size(keys.OFF_HEAP) or 0
    if on and amount < MIB:
        message = (
            f"Off-heap memory is on, and {keys.OFF_HEAP.name} gives it {size(amount)}, so Spark"
            " will not start."
        )
        yield Risk("off-heap-unsized", "error", message, Set(keys.OFF_HEAP_ON, "Or give it a size.", "false"))
    elif amount and not on:
        yield Risk(
            "no-effect", "warning", f"{keys.OFF_HEAP.name} counts only with {keys.OFF_HEAP_ON.name}=true."
        )


def _heap(settings: SparkSettings, side: str, sizes: Sizes) -> Iterator[Risk]:
    memory = keys.MEMORY[side]
    if sizes.max_heap < SMALLEST_HEAP:
        message = (
            f"The {side}'s heap gives {size(sizes.max_heap)}, and Spark does not start below"
            f" {size(SMALLEST_HEAP)}."
        )
        yield Risk("heap-too-small", "error", message, Raise(memory, "Spark then starts.", "512m"))
    elif 32 * GIB <= sizes.xmx < 48 * GIB:
        message = (
            f"From 32G references take twice the space, so the {side}'s {size(sizes.xmx)} may"
            " hold less than 31G."
        )
        yield Risk("uncompressed-references", "info", message)
    for key in (keys.DEFAULT_OPTIONS[side], keys.OPTIONS[side]):
        flags = (settings.stated(key) or "").split()
        if any(flag.startswith("-Xmx") for flag in flags):
            yield Risk(
                "xmx-in-options", "error", f"Spark refuses -Xmx in {key.name}. Set {memory.name} instead."
            )
        elif (initial := numbers(flags).get("InitialHeapSize", 0)) > sizes.xmx:
            message = f"-Xms in {key.name} is larger than {memory.name}, so the JVM will not start."
            yield Risk(
                "xms-over-xmx",
                "error",
                message,
                Raise(memory, "The JVM then starts.", spell(memory, initial)),
            )
        elif (
            direct := numbers(flags).get("MaxDirectMemorySize", 0)
        ) > sizes.overhead + sizes.off_heap and settings.contained:
            message = (
                f"The {side}'s direct buffers may take {size(direct)}, and its overhead is"
                f" {size(sizes.overhead)}."
            )
            yield Risk("overhead-too-small", "warning", message, hold(outside=direct + 384 * MIB))


def _container(settings: SparkSettings, side: str, sizes: Sizes) -> Iterator[Risk]:
    if not settings.contained:
        if settings.stated(keys.OVERHEAD[side]):
            yield Risk(
                "no-effect",
                "info",
                f"{keys.OVERHEAD[side].name} has no effect where nothing limits a container.",
            )
        return
    if sizes.overhead < max(256 * MIB, sizes.xmx // 25):
        message = (
            f"An overhead of {size(sizes.overhead)} is less than the {side}'s JVM needs beside a full heap."
        )
        yield Risk("overhead-too-small", "warning", message, hold(outside=max(sizes.xmx // 10, 384 * MIB)))
    contained = side == EXECUTOR or settings.stated(keys.DEPLOY_MODE) == "cluster"
    if contained and settings.stated(containers.MAXIMUM_MB):
        largest = settings.integer(containers.MAXIMUM_MB) * MIB
        if sizes.container > largest:
            message = f"The {side} asks for {size(sizes.container)}, and YARN grants at most {size(largest)}."
            yield Risk("container-too-large", "error", message, within(largest))
    if sizes.granted and sizes.granted - sizes.container > sizes.granted / 4:
        message = (
            f"YARN rounds the {side}'s {size(sizes.container)} up to {size(sizes.granted)}, which the"
            " heap could use."
        )
        yield Risk("container-rounded", "info", message)


def _pool(settings: SparkSettings, sizes: Sizes) -> Iterator[Risk]:
    if sizes.slots == 0:
        yield Risk(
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
        yield Risk(
            "too-many-cores",
            "warning",
            message,
            Lower(keys.CORES, "Each then has room.", str(max(int(cores), 1))),
        )
    if settings.number(keys.FRACTION) > 0.85 and sizes.user + RESERVED < sizes.max_heap / 5:
        message = (
            f"{keys.FRACTION.name} leaves {size(sizes.user)} for user objects and for errors in"
            " Spark's estimates."
        )
        yield Risk(
            "little-user-memory", "warning", message, Lower(keys.FRACTION, "This is the default.", "0.6")
        )
    if settings.number(keys.STORAGE_FRACTION) > 0.85:
        message = (
            f"A full cache would leave the tasks {size(sizes.unified - sizes.storage)}, since they"
            " cannot evict it."
        )
        yield Risk(
            "little-execution-memory",
            "warning",
            message,
            Lower(keys.STORAGE_FRACTION, "This is the default.", "0.5"),
        )
    python = settings.switch(keys.IS_PYTHON) or settings.stated(keys.PYTHON_WORKER)
    workers = (
        (sizes.slots or 1) * (settings.size(keys.PYTHON_WORKER) or 0) if python and not sizes.pyspark else 0
    )
    if workers > sizes.overhead and settings.contained:
        message = (
            f"Python workers spill at {size(workers)} together, and the overhead is {size(sizes.overhead)}."
        )
        yield Risk("python-workers", "warning" if settings.stated(keys.PYTHON_WORKER) else "info", message)


def _driver(settings: SparkSettings, driver: Sizes, executor: Sizes) -> Iterator[Risk]:
    limit = settings.size(keys.MAX_RESULT) or 0
    if settings.stated(keys.MAX_RESULT) and not 0 < limit < driver.max_heap:
        allowed = size(limit) if limit > 0 else "any amount"
        message = (
            f"{keys.MAX_RESULT.name} lets {allowed} of results into the driver's"
            f" {size(driver.max_heap)} heap."
        )
        yield Risk("results-unbounded", "warning", message)
    smallest, threshold = min(driver.max_heap, executor.max_heap), settings.size(keys.BROADCAST) or 0
    if threshold > smallest / 8:
        message = (
            f"A table of {size(threshold)} on disk may be broadcast, and take many times that of a"
            f" {size(smallest)} heap."
        )
        yield Risk(
            "broadcast-too-large",
            "warning",
            message,
            Lower(keys.BROADCAST, "Larger tables are then shuffled.", f"{max(smallest // 32 // MIB, 1)}m"),
        )
