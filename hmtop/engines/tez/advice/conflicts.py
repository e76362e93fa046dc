"""Settings that cannot fit each other, and settings that do not do what they seem to."""

from collections.abc import Iterator

from hmtop.diagnosis.cures import Lower, Set, either
from hmtop.diagnosis.resizing import hold, set_heap, startable, within
from hmtop.diagnosis.validity import Risk
from hmtop.engines.buffers import scale_buffers
from hmtop.engines.causes.shuffle_segments import smaller_segments, smaller_shuffle
from hmtop.engines.causes.sort_buffer import smaller_buffer
from hmtop.engines.operators.keys import HIVE_INFLATION, HIVE_JOIN, HIVE_JOIN_BYTES
from hmtop.engines.tez import keys
from hmtop.engines.tez.advice.prediction import DagSettings
from hmtop.engines.tez.causes.output_buffer import SMALLER
from hmtop.engines.tez.distributor import largest_block, reserve
from hmtop.engines.tez.footprint import BASELINES
from hmtop.engines.tez.launch import Launch, master_launch
from hmtop.jvm.flags import geometry_of, refusals
from hmtop.model.containers import MAXIMUM_MB
from hmtop.model.finding import Severity
from hmtop.text import MIB, size

_SMALL_MARGIN = 100 * MIB


def conflicts(outlook: DagSettings) -> Iterator[Risk]:
    yield from _launch(outlook, outlook.around.launch, "task")
    master = master_launch(outlook.around.settings, outlook.inputs.hive)
    yield from (risk._replace(jvm="master") for risk in _launch(outlook, master, "master"))
    yield from buffer_conflicts(outlook)
    yield from (*_ignored(outlook), *_map_join(outlook)) if outlook.inputs.hive else ()


def _launch(outlook: DagSettings, launch: Launch, who: str) -> Iterator[Risk]:
    settings, stated, container = (
        outlook.around.settings,
        geometry_of(launch.flags),
        launch.container_mb * MIB,
    )
    prefix, sized = "master-" * (who == "master"), f"the {size(container)} container ({launch.size_key.name})"
    heap = f"The {who}'s {size(stated.xmx)} heap"
    if refusal := next(refusals(launch.flags), None):
        yield Risk(f"{prefix}jvm-refuses", "error", f"The {who}'s JVM will not start: {refusal}.", startable)
    elif not stated.xmx:
        message = (
            f"The {who} has no -Xmx: Tez adds none beside -Xms, or with {keys.HEAP_FRACTION.name} outside"
            f" 0 to 1. The heap may grow to a quarter of the node's memory, past {sized}."
        )
        yield Risk(f"{prefix}no-heap-limit", "warning", message, set_heap)
    elif stated.xmx >= container:
        message = f"{heap} does not fit {sized}: YARN kills it once the heap has grown."
        yield Risk(f"{prefix}heap-exceeds-container", "error", message, hold())
    elif container - stated.xmx < max(_SMALL_MARGIN, container // 11):
        message = f"{heap} leaves {size(container - stated.xmx)} of {sized} for the JVM itself."
        yield Risk(f"{prefix}container-tight", "warning", message, hold())
    elif stated.xmx < container // 2 and container - stated.xmx > 1024 * MIB:
        message = f"The {who}'s -Xmx is {size(stated.xmx)}, so most of {sized} goes unused."
        yield Risk(f"{prefix}container-unused", "warning", message)
    if launch.container_mb > settings.integer(MAXIMUM_MB):
        known = settings.stated(MAXIMUM_MB)
        message = f"YARN refuses {sized} while {MAXIMUM_MB.name} is {settings.integer(MAXIMUM_MB)}."
        yield Risk(
            f"{prefix}container-too-large",
            "error" if known else "info",
            message,
            within(settings.integer(MAXIMUM_MB) * MIB),
        )


def buffer_conflicts(outlook: DagSettings) -> Iterator[Risk]:
    settings, heap = outlook.around.settings, outlook.around.heap
    of_heap, room = (
        f"the {size(heap.max_heap)} usable heap",
        heap.max_heap - BASELINES[outlook.inputs.frontend],
    )
    if settings.switch(keys.SCALING) and reserve(settings, 2) >= 1:
        message = f"{keys.RESERVE.name} and the share for each input and output leave the buffers nothing."
        yield Risk(
            "reserve-too-large",
            "error",
            message,
            Set(keys.RESERVE, "The buffers need a share.", keys.RESERVE.default),
        )
        return
    yield from _sort_buffer(outlook, of_heap, room)
    asked, given = outlook.grants("unordered_map")[-1][1:]
    if given > room or asked >= heap.max_heap or given > 0.75 * heap.max_heap:
        severity: Severity = "error" if given > room else "warning"
        message = f"{keys.UNORDERED_MB.name} asks for {size(asked)} of {of_heap}, and gets {size(given)}."
        yield Risk("unordered-buffer-too-large", severity, message, SMALLER)
    reducer = outlook.buffers("reduce")
    if (together := reducer.shuffle_buffer + reducer.sort_buffer) > 0.85 * heap.max_heap:
        message = f"A reducer's shuffle and sort buffers may take {size(together)} of {of_heap}."
        scaling = "" if settings.switch(keys.SCALING) else f" {keys.SCALING.name} is off."
        yield Risk(
            "shuffle-too-large",
            "error" if together > heap.max_heap else "warning",
            message + scaling,
            either(scale_buffers, smaller_shuffle),
        )
    single, merge = outlook.number(keys.SINGLE_PERCENT), outlook.number(keys.MERGE_PERCENT)
    if single >= merge:
        message = (
            f"{outlook.key(keys.SINGLE_PERCENT).name} ({single:g}) must be below"
            f" {outlook.key(keys.MERGE_PERCENT).name} ({merge:g}), or every reducer fails as it starts."
        )
        yield Risk("shuffle-limits", "error", message, smaller_segments)


def _sort_buffer(outlook: DagSettings, of_heap: str, room: int) -> Iterator[Risk]:
    heap, name, grants = outlook.around.heap, outlook.key(keys.SORT_MB).name, outlook.grants("map")
    asked, given, block = (
        grants[-1].requested,
        outlook.buffers("map").sort_buffer,
        largest_block(grants, outlook.around.settings),
    )
    if asked >= heap.max_heap:
        message = f"{name} ({size(asked)}) is not below {of_heap}, so Tez fails every task that sorts."
        yield Risk("sort-buffer-too-large", "error", message, either(smaller_buffer, hold(asked)))
    elif block > heap.largest_space or given > room:
        message = f"The {size(given)} sort buffer ({name}) fits no generation of {of_heap}."
        yield Risk("sort-buffer-too-large", "error", message, either(smaller_buffer, hold(asked)))
    elif given > 0.6 * heap.max_heap:
        message = (
            f"The {size(given)} sort buffer ({name}) leaves little of {of_heap} for the task's operators."
        )
        yield Risk("sort-buffer-crowds", "warning", message, either(smaller_buffer, hold(asked)))
    if given < asked < heap.max_heap:
        yield Risk(
            "sort-buffer-scaled",
            "info",
            f"{name} asks for {size(asked)}, and a task gets at most {size(given)}.",
        )


def _map_join(outlook: DagSettings) -> Iterator[Risk]:
    settings, heap = outlook.around.settings, outlook.around.heap
    if not settings.switch(HIVE_JOIN):
        return
    threshold, room = (
        settings.integer(HIVE_JOIN_BYTES),
        max(heap.max_heap - outlook.buffers("map_join").sort_buffer - BASELINES["Hive"], 0),
    )
    message = (
        f"{HIVE_JOIN_BYTES.name} lets a task load {size(threshold)} of tables, which can grow to"
        f" {size(threshold * settings.number(HIVE_INFLATION))} as hash tables. Beside the sort buffer, the"
        f" {size(heap.max_heap)} heap has room for {size(room)}."
    )
    if settings.stated(HIVE_JOIN_BYTES) and threshold * 1.5 > room:
        hopeless = threshold + outlook.buffers("map_join").sort_buffer > heap.xmx
        yield Risk(
            "map-join-too-large",
            "error" if hopeless else "warning",
            message,
            Lower(HIVE_JOIN_BYTES, "Joins larger tables by shuffling.", str(room // 3)),
        )


def _ignored(outlook: DagSettings) -> Iterator[Risk]:
    settings, governs = outlook.around.settings, outlook.around.launch.size_key
    unused = {keys.TASK_MB: f"under Hive the container is {governs.name}"}
    if governs is keys.MAPPER_MB:
        unused[keys.HIVE_OPTS] = f"while {keys.HIVE_MB.name} is unset, Hive takes the mapper's options"
    if settings.number(keys.HIVE_HEAP_FRACTION) != settings.number(keys.HEAP_FRACTION):
        unused[keys.HIVE_HEAP_FRACTION] = (
            f"Hive only plans by it, and {keys.HEAP_FRACTION.name} sizes the heap"
        )
    for key, why in unused.items():
        stated = settings.stated(key)
        if stated and stated != str(outlook.around.launch.container_mb):
            severity: Severity = "warning" if key is keys.HIVE_OPTS else "info"
            yield Risk("no-effect", severity, f"{key.name} does not size the task: {why}.")
