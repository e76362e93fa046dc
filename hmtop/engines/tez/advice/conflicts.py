"""Settings that cannot fit each other, and settings that do not do what they seem to."""

import difflib
from collections.abc import Iterable, Iterator, Mapping

from hmtop.engines.operators.keys import HIVE_INFLATION, HIVE_JOIN, HIVE_JOIN_BYTES
from hmtop.engines.tez import keys
from hmtop.engines.tez.advice.outlook import Outlook
from hmtop.engines.tez.distributor import largest_block, reserve
from hmtop.engines.tez.footprint import BASELINES
from hmtop.engines.tez.launch import Launch, master_launch
from hmtop.jvm.flags import COLLECTOR_FLAGS, amount, geometry_of
from hmtop.model.containers import MAXIMUM_MB
from hmtop.model.finding import SEVERITIES, Finding, Severity
from hmtop.model.key import complaint
from hmtop.text import MIB, size

_SMALL_MARGIN = 100 * MIB


def outside_heap(xmx: int) -> int:
    """Classes, compiled code, stacks and the collector's tables, in RSS. See docs/tez.md."""
    return 180 * MIB + xmx // 25


def conflicts(outlook: Outlook, more: Iterable[Finding] = ()) -> tuple[Finding, ...]:
    master = master_launch(outlook.around.settings, outlook.inputs.hive)
    found = [
        *more,
        *_launch(outlook, outlook.around.launch, "task"),
        *_launch(outlook, master, "master"),
        *buffer_conflicts(outlook),
        *(_ignored(outlook) if outlook.inputs.hive else ()),
        *(_map_join(outlook) if outlook.inputs.hive else ()),
    ]
    return tuple(sorted(found, key=lambda finding: SEVERITIES.index(finding.severity)))


def _launch(outlook: Outlook, launch: Launch, who: str) -> Iterator[Finding]:
    settings, stated, container = (
        outlook.around.settings,
        geometry_of(launch.flags),
        launch.container_mb * MIB,
    )
    prefix, sized = "master-" * (who == "master"), f"the {size(container)} container ({launch.size_key.name})"
    heap = f"The {who}'s {size(stated.xmx)} heap"
    if refusal := _refusal(launch):
        yield Finding(f"{prefix}jvm-refuses", "error", f"The {who}'s JVM will not start: {refusal}.")
    elif not stated.xmx:
        message = (
            f"The {who} has no -Xmx: Tez adds none beside -Xms, or with {keys.HEAP_FRACTION.name} outside"
            f" 0 to 1. The heap may grow to a quarter of the node's memory, past {sized}."
        )
        yield Finding(f"{prefix}no-heap-limit", "warning", message)
    elif stated.xmx >= container:
        message = f"{heap} does not fit {sized}: YARN kills it once the heap has grown."
        yield Finding(f"{prefix}heap-exceeds-container", "error", message)
    elif container - stated.xmx < max(_SMALL_MARGIN, container // 11):
        message = f"{heap} leaves {size(container - stated.xmx)} of {sized} for the JVM itself."
        yield Finding(f"{prefix}container-tight", "warning", message)
    elif stated.xmx < container // 2 and container - stated.xmx > 1024 * MIB:
        message = f"The {who}'s -Xmx is {size(stated.xmx)}, so most of {sized} goes unused."
        yield Finding(f"{prefix}container-unused", "warning", message)
    if launch.container_mb > settings.integer(MAXIMUM_MB):
        known = settings.stated(MAXIMUM_MB)
        message = f"YARN refuses {sized} while {MAXIMUM_MB.name} is {settings.integer(MAXIMUM_MB)}."
        yield Finding(f"{prefix}container-too-large", "error" if known else "info", message)


def _refusal(launch: Launch) -> str | None:
    stated = geometry_of(launch.flags)
    if flag := next(
        (flag for flag in launch.flags if flag[:4] in ("-Xmx", "-Xms") and not amount(flag[4:])), None
    ):
        return f"{flag} is not a whole number followed by k, m or g"
    if stated.xmx and stated.xmx < max(stated.xms or 0, 2 * MIB):
        return f"-Xmx ({size(stated.xmx)}) is below -Xms, or has no unit"
    chosen = {flag[5:] for flag in launch.flags if flag[4] == "+" and flag[5:] in COLLECTOR_FLAGS}
    chosen -= {flag[5:] for flag in launch.flags if flag[4] == "-"}
    if len({COLLECTOR_FLAGS[name] for name in chosen}) > 1:
        return f"its options, Tez's among them, choose both {' and '.join(sorted(chosen))}"
    return None


def buffer_conflicts(outlook: Outlook) -> Iterator[Finding]:
    settings, heap = outlook.around.settings, outlook.around.heap
    of_heap, room = (
        f"the {size(heap.max_heap)} usable heap",
        heap.max_heap - BASELINES[outlook.inputs.frontend],
    )
    if settings.switch(keys.SCALING) and reserve(settings, 2) >= 1:
        message = f"{keys.RESERVE.name} and the share for each input and output leave the buffers nothing."
        yield Finding("reserve-too-large", "error", message)
        return
    yield from _sort_buffer(outlook, of_heap, room)
    asked, given = outlook.grants("unordered_map")[-1][1:]
    if given > room or asked >= heap.max_heap or given > 0.75 * heap.max_heap:
        severity: Severity = "error" if given > room else "warning"
        message = f"{keys.UNORDERED_MB.name} asks for {size(asked)} of {of_heap}, and gets {size(given)}."
        yield Finding("unordered-buffer-too-large", severity, message)
    reducer = outlook.buffers("reduce")
    if (together := reducer.shuffle_buffer + reducer.sort_buffer) > 0.85 * heap.max_heap:
        message = f"A reducer's shuffle and sort buffers may take {size(together)} of {of_heap}."
        scaling = "" if settings.switch(keys.SCALING) else f" {keys.SCALING.name} is off."
        yield Finding(
            "shuffle-too-large", "error" if together > heap.max_heap else "warning", message + scaling
        )
    single, merge = outlook.number(keys.SINGLE_PERCENT), outlook.number(keys.MERGE_PERCENT)
    if single >= merge:
        message = (
            f"{outlook.key(keys.SINGLE_PERCENT).name} ({single:g}) must be below"
            f" {outlook.key(keys.MERGE_PERCENT).name} ({merge:g}), or every reducer fails as it starts."
        )
        yield Finding("shuffle-limits", "error", message)


def _sort_buffer(outlook: Outlook, of_heap: str, room: int) -> Iterator[Finding]:
    heap, name, grants = outlook.around.heap, outlook.key(keys.SORT_MB).name, outlook.grants("map")
    asked, given, block = (
        grants[-1].requested,
        outlook.buffers("map").sort_buffer,
        largest_block(grants, outlook.around.settings),
    )
    if asked >= heap.max_heap:
        message = f"{name} ({size(asked)}) is not below {of_heap}, so Tez fails every task that sorts."
        yield Finding("sort-buffer-too-large", "error", message)
    elif block > heap.largest_space or given > room:
        message = f"The {size(given)} sort buffer ({name}) fits no generation of {of_heap}."
        yield Finding("sort-buffer-too-large", "error", message)
    elif given > 0.6 * heap.max_heap:
        message = (
            f"The {size(given)} sort buffer ({name}) leaves little of {of_heap} for the task's operators."
        )
        yield Finding("sort-buffer-crowds", "warning", message)
    if given < asked < heap.max_heap:
        yield Finding(
            "sort-buffer-scaled",
            "info",
            f"{name} asks for {size(asked)}, and a task gets at most {size(given)}.",
        )


def _map_join(outlook: Outlook) -> Iterator[Finding]:
    settings, heap = outlook.around.settings, outlook.around.heap
    if not settings.switch(HIVE_JOIN):
        return
    threshold, room = settings.integer(HIVE_JOIN_BYTES), table_room(outlook)
    message = (
        f"{HIVE_JOIN_BYTES.name} lets a task load {size(threshold)} of tables, which can grow to"
        f" {size(threshold * settings.number(HIVE_INFLATION))} as hash tables. Beside the sort buffer, the"
        f" {size(heap.max_heap)} heap has room for {size(room)}."
    )
    if settings.stated(HIVE_JOIN_BYTES) and threshold * 1.5 > room:
        hopeless = threshold + outlook.buffers("map_join").sort_buffer > heap.xmx
        yield Finding("map-join-too-large", "error" if hopeless else "warning", message)


def table_room(outlook: Outlook) -> int:
    taken = outlook.buffers("map_join").sort_buffer + BASELINES["Hive"]
    return max(outlook.around.heap.max_heap - taken, 0)


def _ignored(outlook: Outlook) -> Iterator[Finding]:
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
            yield Finding("no-effect", severity, f"{key.name} does not size the task: {why}.")


def mistakes(values: Mapping[str, str], names: Iterable[str]) -> Iterator[Finding]:
    """`values` are those of known settings, and `names` all that the user wrote."""
    for name, text in values.items():
        if "${" in text:
            yield Finding(
                "unresolved-variable",
                "warning",
                f"{name} uses a variable that is not defined here, so its default is assumed.",
            )
        elif text and (cause := complaint(keys.KEYS[name], text)):
            yield Finding(
                "bad-value", "warning" if keys.KEYS[name].type == "bool" else "error", f"{name}: {cause}."
            )
    for name in names:
        if meant := nearest_key(name, 0.95):
            yield Finding(
                "unknown-key", "warning", f"{name} is no setting, and is ignored. Did you mean {meant}?"
            )


def nearest_key(name: str, likeness: float) -> str | None:
    if name in keys.KEYS.newest or len(name) > 100:
        return None
    return next(
        iter(difflib.get_close_matches(name.lower(), filter(keys.is_own, keys.KEYS), 1, likeness)), None
    )
