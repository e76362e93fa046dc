"""From a flagged task's cause, or from a conflict among settings, to the changes that cure it."""

from collections.abc import Callable, Sequence

from hmtop.engines.operators.allowances import table_size
from hmtop.engines.operators.guards import sorted_partitions
from hmtop.engines.operators.keys import HIVE_AGGREGATE, HIVE_HASH_PERCENT, HIVE_JOIN, HIVE_JOIN_BYTES
from hmtop.engines.tez import keys
from hmtop.engines.tez.advice.conflicts import buffer_conflicts, conflicts, outside_heap, table_room
from hmtop.engines.tez.advice.prescription import Prescription
from hmtop.engines.tez.distributor import granted
from hmtop.engines.tez.footprint import BASELINES, VertexPrediction
from hmtop.engines.tez.launch import master_launch
from hmtop.jvm.flags import geometry_of
from hmtop.model.views import TaskSummary
from hmtop.text import GIB, MIB, count, size

_BUFFER_SHARE = 0.3
"""Of the heap, for one output's buffer."""
_HEADROOM = 1.8
"""Heap for each live byte, all of which must fit Old."""
_MOST_GROWTH = 4
"""A table that needs more heaps than this is better shuffled."""
_NEW_SESSION = "A master's settings count only when a session starts."
_NOT_THE_CONTAINER = {
    "virtual": "Virtual memory counts what a JVM only reserves. Have the nodes turn off"
    " yarn.nodemanager.vmem-check-enabled.",
    "metaspace": "It ran out of Metaspace. Raise -XX:MaxMetaspaceSize, and the container by as much.",
    "direct": "It ran out of direct buffers. Raise -XX:MaxDirectMemorySize, and the container by as much.",
    "threads": "It could start no more threads. Look for a leak of them, and at the node's limits.",
}


def _sort_buffer(draft: Prescription, task: TaskSummary | None = None) -> None:
    heap = draft.outlook.around.heap.max_heap
    megabytes = max(
        int(min(_BUFFER_SHARE * heap, draft.outlook.buffers("map").sort_buffer / 2 or heap)) // MIB, 1
    )
    draft.change(
        keys.SORT_MB,
        min(megabytes, 1024),
        f"The sort buffer must leave room for the rest in the {size(heap)} heap.",
    )


def _unordered_buffer(draft: Prescription, task: TaskSummary | None = None) -> None:
    heap = draft.outlook.around.heap.max_heap
    megabytes = int(min(_BUFFER_SHARE * heap / MIB, draft.outlook.number(keys.UNORDERED_MB) / 2))
    draft.change(
        keys.UNORDERED_MB,
        max(megabytes, 1),
        f"The buffers must leave room for the rest in the {size(heap)} heap.",
    )


def _shuffle(draft: Prescription, task: TaskSummary | None = None) -> None:
    share = min(0.4, round(draft.outlook.number(keys.FETCH_PERCENT) * 0.6, 2))
    draft.change(
        keys.FETCH_PERCENT, share, "Fewer segments stay in memory, so that the next one fits a generation."
    )
    if draft.outlook.number(keys.SINGLE_PERCENT) > 0.15:
        draft.change(keys.SINGLE_PERCENT, 0.15, "Large segments go straight to disk.")


def _map_join(draft: Prescription, task: TaskSummary) -> None:
    inputs, heap = draft.outlook.inputs, draft.outlook.around.heap
    state = inputs.operators
    needed = int(
        _HEADROOM * (table_size(state) + granted(inputs.grants, "sorted_output") + BASELINES["Hive"])
    )
    # Rows are fetched only a little ahead of their loading, so the table may be larger than those seen.
    reason = f"The map join's table is made from {size(state.table_input)} of rows."
    if (
        inputs.whole_input
        and needed <= _MOST_GROWTH * heap.xmx
        and draft.resize(max(needed, heap.xmx * 3 // 2), reason)
    ):
        draft.notes.append(
            f"{HIVE_JOIN.name}=false cures it too, in the present container: the join is then shuffled."
        )
        return
    draft.change(
        HIVE_JOIN,
        "false",
        "The table that Hive took to be small does not fit, so the join is shuffled instead.",
    )
    draft.notes.append(
        "With up-to-date statistics (ANALYZE TABLE ... FOR COLUMNS), Hive can choose well by itself."
    )


def _hash_aggregation(draft: Prescription, task: TaskSummary) -> None:
    reason = "Without a table in the mapper, Hive cannot misjudge its size. The reducers aggregate all rows."
    draft.change(HIVE_AGGREGATE, "false", reason)
    draft.notes.append(
        f"If the query collects no lists or sets, a lower {HIVE_HASH_PERCENT.name} costs less shuffle."
    )


def _file_writers(draft: Prescription, task: TaskSummary) -> None:
    state = draft.outlook.inputs.operators
    if not draft.outlook.inputs.hive or state.writers == 1:
        return _user_memory(draft, task)
    reason = f"A task opened {count(state.writers, 'file')}. Sorted by partition, it has one open at a time."
    draft.change(*sorted_partitions(state), reason)
    return None


def _off_heap(draft: Prescription, task: TaskSummary) -> None:
    around, failure = draft.outlook.around, task.view.diagnosis and task.view.diagnosis.failure
    if failure in _NOT_THE_CONTAINER:
        draft.notes.append(_NOT_THE_CONTAINER[failure])
        if failure != "virtual":
            return
    xmx, had = around.xmx, around.container or 0
    # One that is killed has not yet reached what it needs.
    needed = max(
        xmx + outside_heap(xmx), int(1.25 * max(task.max_rss or 0, had)), 2 * had * (failure == "virtual")
    )
    wanted = draft.container_for(needed * 4 // 5)
    reason = f"The {size(xmx)} heap and what lies outside it need more than {size(had or None)}."
    if not (wanted and draft.resize(xmx, reason, container_mb=wanted)):
        draft.resize(max(had - outside_heap(had), had // 2) * 9 // 10, reason, False, had // MIB)


def _user_memory(draft: Prescription, task: TaskSummary) -> None:
    """A task that lived shows what it needs. One that died shows only that it needs more."""
    heap, view = draft.outlook.around.heap, task.view
    cause = view.diagnosis.cause if view.diagnosis else ""
    live = max((phase.live_high or 0 for phase in task.phases), default=0)
    if view.ending == "done" and _HEADROOM * live <= heap.xmx:
        draft.notes.append(f"{view.name} holds more than the model explains, but its heap has room for that.")
        return
    lived = view.ending == "done"
    reason = f"{view.name} held {size(live)}." if lived else f"{view.name} filled its {size(heap.xmx)} heap."
    draft.needs_code_change = not draft.resize(
        int(_HEADROOM * live) if lived else 2 * heap.xmx, reason, lived
    )
    if view.diagnosis and cause in ("accumulation", "hot-key"):
        draft.notes.append(view.diagnosis.next_step)


CURES: dict[str, Callable[[Prescription, TaskSummary], None]] = {
    "sort-buffer": _sort_buffer,
    "output-buffer": _unordered_buffer,
    "shuffle-segments": _shuffle,
    "map-join": _map_join,
    "hash-aggregation": _hash_aggregation,
    "file-writers": _file_writers,
    "off-heap": _off_heap,
}


def cure(draft: Prescription, task: TaskSummary) -> None:
    cause = task.view.diagnosis.cause if task.view.diagnosis else ""
    CURES.get(cause, _user_memory)(draft, task)
    if cause in ("sort-buffer", "output-buffer", "shuffle-segments"):
        _scale(draft)
    if draft.outlook.inputs.role == "master":
        draft.notes.append(_NEW_SESSION)


def _scale(draft: Prescription) -> None:
    if not draft.outlook.around.settings.switch(keys.SCALING):
        draft.change(keys.SCALING, "true", "Tez then scales each task's buffers into its heap.")


def _fit_master(draft: Prescription, reason: str) -> None:
    xmx = geometry_of(master_launch(draft.outlook.around.settings, draft.outlook.inputs.hive).flags).xmx
    if xmx and (megabytes := draft.container_for(xmx)):
        draft.change(keys.MASTER_MB, megabytes, reason)
        draft.notes.append(_NEW_SESSION)


def resolve_conflicts(draft: Prescription) -> None:
    """From the settings alone. The heap is settled first, since the buffers must fit it."""
    findings = {finding.code: finding for finding in conflicts(draft.outlook) if finding.severity != "info"}
    around = draft.outlook.around
    xmx, container = around.xmx, around.container or GIB
    if (
        found := findings.get("heap-exceeds-container")
        or findings.get("container-tight")
        or findings.get("no-heap-limit")
    ):
        fitting = min(container * 4 // 5, max(container - outside_heap(container), container // 2))
        if found.code == "no-heap-limit" or not draft.resize(
            xmx, found.message, container_mb=draft.container_for(xmx)
        ):
            draft.resize(fitting, found.message, container_mb=container // MIB)
    if found := findings.get("master-heap-exceeds-container") or findings.get("master-container-tight"):
        _fit_master(draft, found.message)
    resolve_buffers(draft)
    if any(finding.code == "map-join-too-large" for finding in conflicts(draft.outlook)):
        room = table_room(draft.outlook)
        draft.change(
            HIVE_JOIN_BYTES, room // 3 // MIB * MIB, f"The heap has room for {size(room)} of hash tables."
        )
    draft.notes += [finding.message for finding in conflicts(draft.outlook) if finding.severity != "info"]


def resolve_buffers(draft: Prescription) -> None:
    fixes: dict[str, Callable[[Prescription], None]] = {
        "reserve-too-large": lambda draft: draft.change(
            keys.RESERVE, keys.RESERVE.default, "The buffers need a share."
        ),
        "sort-buffer-too-large": _sort_buffer,
        "sort-buffer-crowds": _sort_buffer,
        "unordered-buffer-too-large": _unordered_buffer,
        "shuffle-too-large": _scale if not draft.outlook.around.settings.switch(keys.SCALING) else _shuffle,
        "shuffle-limits": lambda draft: draft.change(
            keys.SINGLE_PERCENT,
            round(draft.outlook.number(keys.MERGE_PERCENT) / 3, 3),
            "It must be below the share at which segments merge.",
        ),
    }
    for code, fix in fixes.items():
        if any(finding.code == code for finding in buffer_conflicts(draft.outlook)):
            fix(draft)


def trim(draft: Prescription, tasks: Sequence[TaskSummary]) -> None:
    """A healthy DAG in a container that is far too large. The shuffle takes a share of any heap."""
    around, held = draft.outlook.around, 0
    for task in tasks:
        seen = [phase.live_high for phase in task.phases if phase.live_high and phase.phase != "shuffle_sort"]
        if (
            task.view.ending != "done"
            or not isinstance(task.prediction, VertexPrediction)
            or task.prediction.guessed
        ):
            return
        held = max(held, *seen) if seen else max(held, task.prediction.phases["process"].resident)
    wanted = draft.container_for(xmx := max(int(1.25 * _HEADROOM * held), 800 * MIB))
    if wanted and around.container and 2 * wanted * MIB <= around.container:
        draft.resize(
            xmx, f"No task of this DAG held more than {size(held)}.", all(task.samples for task in tasks)
        )
        resolve_buffers(draft)
