"""Sizing a heap for the worst attempt, and a container for that heap."""

import math

from msgspec import Struct

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.advice.draft import Draft
from hmtop.engines.mapreduce.advice.risks import TIGHT
from hmtop.engines.mapreduce.advice.validity import flag_findings
from hmtop.engines.mapreduce.formulas import launch, process
from hmtop.engines.operators.guards import FEWER_WRITERS, sorted_partitions
from hmtop.jvm.arithmetic import round_down, round_up
from hmtop.jvm.options import with_heap
from hmtop.model.containers import MAXIMUM_MB, VIRTUAL_CHECK, VIRTUAL_RATIO, granted_mb
from hmtop.text import MIB, size

HEAP_STEP = 16 * MIB
LEAST_YOUNG = 128 * MIB
"""Room for garbage, below which collections come often enough to slow a task."""
STOCK_HEAP = 816 * MIB
SHUFFLE_SHARE = 0.4
"""Of a heap, what the shuffle fills before its first merge, with a margin."""
WORTH_SAVING = 0.2
OBJECT_INFLATION = 3


class _Need(Struct, frozen=True):
    heap: int
    reason: str
    verified: bool = True


def size_heap(draft: Draft, may_shrink: bool) -> None:
    context = draft.context
    need = _larger(draft) or (_smaller(draft) if may_shrink else None)
    if context.task.role != "task":
        if need and need.heap > context.heap.xmx:
            owner = "application master" if context.task.role == "master" else "client"
            draft.notes.append(
                f"These tasks run in the {owner}'s JVM. Give that a heap of {size(need.heap)}."
            )
    elif context.hadoop == 1:
        if need:
            _set_heap(draft, need, need.heap, saves=context.heap.xmx - need.heap)
    else:
        _fit_container(draft, need)


def _for_live_set(draft: Draft) -> int:
    return round_up(max(int(draft.held * draft.headroom), draft.held + LEAST_YOUNG), HEAP_STEP)


def _larger(draft: Draft) -> _Need | None:
    heap, kind, needed = draft.context.heap, draft.kind, _for_live_set(draft)
    if any(flag_findings(draft.context)):
        return _Need(max(needed, min(heap.xmx, STOCK_HEAP)), "The JVM refuses these flags as they are.")
    modelled = draft.side.prediction.profile is not None and draft.side.resident > TIGHT * heap.max_heap
    if draft.failure("file-writers"):
        if (state := draft.evidence.writing) and state.listed:
            reason = f"A map had {state.writers} files open. Sorted by partition, it has one at a time."
            draft.change(*sorted_partitions(state), reason)
            return None
        draft.notes.append(FEWER_WRITERS)
        return _Need(2 * heap.xmx, "The open files share the heap, and each got too little.", verified=False)
    if draft.failure("heap") and not modelled:
        return _after_running_out(draft)
    if draft.held > TIGHT * heap.max_heap or draft.side.prediction.largest_array > heap.largest_space:
        reason = f"The worst {kind} holds {size(draft.held)}, and {size(heap.max_heap)} is usable."
        return _Need(needed, f"{reason} Avoids an OutOfMemoryError.")
    return None


def _after_running_out(draft: Draft) -> _Need | None:
    """A task that died shows only that it needed more than it had."""
    if draft.evidence.accumulates:
        draft.needs_code_change = True
        draft.notes.append(
            f"The {draft.kind} piled up objects as it read, so a larger heap only delays the failure. Only a "
            "change of code will help, or less input for each task. To size a heap for it as it is, record a "
            "smaller run and pass `hmtop fit`'s profile here."
        )
        return None
    room = draft.context.heap.max_heap - draft.held_at_first
    seen = draft.evidence.held is not None or draft.held_at_first - draft.held >= room
    if draft.changes and seen and not draft.evidence.still_rising:
        return None  # the buffers have made room: what was seen to be needed, or else twice what it had
    reason = f"The task ran out of a heap of {size(draft.context.heap.xmx)}, and what it needs is unknown."
    if not (draft.context.task.settings or draft.context.task.heap.xmx or draft.context.settings.overrides):
        reason = (
            "The heap ran out. Its size is unknown, so this doubles the default: --conf gives the real one."
        )
    xmx = draft.context.heap.xmx
    # A reducer that keeps one key's values needs its data several times over, as objects.
    as_objects = int(draft.side.data * OBJECT_INFLATION * draft.headroom) if draft.kind == "reduce" else 0
    return _Need(round_up(min(max(2 * xmx, as_objects), 4 * xmx), MIB), reason, verified=False)


def _smaller(draft: Draft) -> _Need | None:
    heap, needed = draft.context.heap, _for_live_set(draft)
    verified = draft.evidence.held is not None or draft.side.prediction.profile is not None
    rss = max((attempt.peak_rss or 0 for attempt in draft.attempts), default=0)
    if verified:
        reason = f"The worst {draft.kind} holds {size(draft.held)}."
    elif rss:
        # Whatever user code held, it was in pages that the process had touched.
        needed = max(needed, int((rss - process.JVM_ITSELF) * 1.25))
        reason = f"No {draft.kind}'s RSS passed {size(rss)}, but a history records no heap usage."
    else:
        needed = max(needed, STOCK_HEAP)
        reason = f"The framework holds {size(draft.held)}, but what user code holds is unknown."
    if draft.kind == "reduce":
        # A smaller heap is safe for the shuffle, but means more merges on disk.
        shuffled = draft.side.prediction.dataflow.get("shuffledSegments")
        needed = max(
            needed, STOCK_HEAP if shuffled is None else min(int(shuffled / SHUFFLE_SHARE), STOCK_HEAP)
        )
    needed = round_up(needed, HEAP_STEP)
    return (
        _Need(needed, reason, verified)
        if needed <= (1 - WORTH_SAVING) * heap.xmx
        else _Need(heap.xmx, f"A heap of {size(heap.xmx)} and the JVM itself need no more.")
    )


def _outside(draft: Draft, xmx: int) -> int:
    return process.room(draft.context, xmx) + int(1.25 * draft.evidence.outside)


def _fit_container(draft: Draft, need: _Need | None) -> None:
    context, current = draft.context, draft.context.container or 0
    xmx = context.heap.xmx
    fits = xmx + _outside(draft, xmx) <= current
    if need and need.heap < xmx and not (need.verified or fits):
        need = None  # a larger container is the cure that needs no guess
    heap = need.heap if need else xmx
    wanted, reason, verified = (
        heap + _outside(draft, heap),
        need.reason if need else "",
        not need or need.verified,
    )
    if not fits and heap <= xmx and not (draft.failure("physical") and draft.evidence.outside):
        reason = (
            f"A heap of {size(xmx)} and the JVM's own {size(_outside(draft, xmx))} do not fit"
            f" {size(current)}. Avoids a kill."
        )
    elif killed := draft.failure("physical") or draft.failure("off-heap"):
        wanted, verified = max(wanted, max(killed.used or 0, killed.limit or 0, current) * 3 // 2), False
        reason = "Memory outside the heap passed the limit, and where it would have stopped is unknown."
        draft.notes.append(
            "If a child process or native buffers keep growing, only a change of code will help."
        )
        if killed.code == "off-heap":
            draft.notes.append("The JVM's own limit must be raised too. `hmtop explain` names the flag.")
    elif not need:
        wanted = current
    if any(attempt.failure for attempt in draft.attempts):
        wanted = max(wanted, current)
    rss = max((attempt.peak_rss or 0 for attempt in draft.attempts), default=0)
    wanted = max(wanted, min(rss * 11 // 10, current) if heap >= xmx or not verified else 0)
    if (floor := _virtual_floor(draft, heap)) > max(wanted, current):
        reason = f"The JVM's virtual size passes the limit. Or turn off {VIRTUAL_CHECK.name} on the nodes."
    granted = granted_mb(context.settings, math.ceil(max(wanted, floor) / MIB)) * MIB
    if (1 - WORTH_SAVING) * current < granted <= current:
        granted = current
    if granted == current and fits and heap <= xmx and not any(flag_findings(context)):
        return
    _apply(draft, _Need(heap, reason, verified), granted)


def _virtual_floor(draft: Draft, heap: int) -> int:
    """The least container whose virtual limit the JVM stays under, where that limit is enforced."""
    context, limit, killed = draft.context, draft.side.prediction.virtual_limit, draft.failure("virtual")
    recorded = max((attempt.peak_virtual or 0 for attempt in draft.attempts), default=0)
    reserved = recorded - context.heap.xmx + heap if recorded else process.virtual_size(context, heap)
    floor = int(reserved * 1.05 / context.settings.number(VIRTUAL_RATIO))
    if killed:
        return max(floor, (context.container or 0) * 5 // 4)
    if limit is None or recorded > limit:
        return 0
    if recorded or context.settings.stated(VIRTUAL_CHECK):
        return floor
    # Nothing says that the check is on. A cluster where it is must still run stock containers.
    return min(floor, context.container or 0, launch.DEFAULT_CONTAINER_MB * MIB)


def _apply(draft: Draft, need: _Need, granted: int) -> None:
    context, kind = draft.context, draft.kind
    current, xmx = context.container or 0, context.heap.xmx
    if granted > context.settings.integer(MAXIMUM_MB) * MIB and granted > current:
        draft.notes.append(
            f"The {kind} needs a container of {size(granted)}, above {MAXIMUM_MB.name}."
            " Unless the cluster "
            "grants more, only less input for each task or a change of code will help."
        )
        if context.settings.stated(MAXIMUM_MB):
            draft.needs_code_change = True
            return
    if granted != current:
        key = keys.RESOURCE[kind] if context.settings.stated(keys.RESOURCE[kind]) else keys.MEMORY_MB[kind]
        draft.change(key, granted // MIB, need.reason, current - granted, need.verified)
    now = draft.context.heap.xmx  # Hadoop 3 may derive it from the container
    spare = granted - _outside(draft, granted)
    if (
        need.heap <= now <= max(spare, need.heap)
        and (now <= xmx or need.heap > xmx)
        and not any(flag_findings(context))
    ):
        return
    # The scheduler's rounding is paid for anyway, so the heap takes what it safely can of it.
    roomy = round_down(min(spare, int(granted * 0.8), xmx if need.heap <= xmx else granted), HEAP_STEP)
    beside = _Need(need.heap, "Fits that container." if granted != current else need.reason, need.verified)
    _set_heap(draft, beside, max(need.heap, roomy), saves=0)


def _set_heap(draft: Draft, need: _Need, heap: int, saves: int) -> None:
    context = draft.context
    if heap == context.heap.xmx and not any(flag_findings(context)):
        return
    stated = launch.own_flags(context.settings, draft.kind, context.hadoop)
    key = keys.OPTS[draft.kind]
    draft.change(key, with_heap(" ".join(stated), heap), need.reason, saves, need.verified)
