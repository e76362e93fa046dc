"""What a job's prediction means: what will fail, what may, and what is wasted."""

import math
from collections.abc import Iterator

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.advice.master_sizing import master_findings
from hmtop.engines.mapreduce.advice.outcomes import attempt_findings
from hmtop.engines.mapreduce.advice.scaling import growth_sentence
from hmtop.engines.mapreduce.advice.validity import flag_findings, value_findings
from hmtop.engines.mapreduce.formulas import launch, process
from hmtop.engines.mapreduce.formulas.buffers import RECORD_METADATA, shuffle_limits
from hmtop.engines.mapreduce.formulas.query import frontend
from hmtop.engines.mapreduce.formulas.terms import MapFlow
from hmtop.engines.mapreduce.formulas.whole_job import Forecast, JobForecast
from hmtop.jvm.arithmetic import round_up
from hmtop.jvm.flags import refused
from hmtop.model.containers import MAXIMUM_MB, MINIMUM_MB, VIRTUAL_CHECK, VIRTUAL_RATIO
from hmtop.model.finding import Finding, Severity
from hmtop.model.key import Key
from hmtop.model.profile import Profile
from hmtop.text import MIB, count, size

TIGHT = 0.9
"""Of a heap. Above it, a collector does little else than collect."""
LARGE_SEGMENT = 0.05
"""Of a heap. Arrays this large pack badly."""
OVERSIZED = 2


def job_findings(forecast: JobForecast) -> list[Finding]:
    context = forecast.sides["map"].context
    found = list(value_findings(context.task.settings | dict(context.settings.overrides), forecast.hadoop))
    found += attempt_findings(forecast)
    for kind, side in forecast.sides.items():
        recorded = forecast.job.record.attempts_of(kind)
        found += heap_findings(side)
        sizes = container(side, max((attempt.peak_rss or 0 for attempt in recorded), default=0))
        # What a task used before it died says nothing of what it needs.
        died = forecast.job.record.state in ("failed", "killed") or any(each.failure for each in recorded)
        found += [each for each in sizes if not (died and each.code == "container-oversized")]
        found += virtual(side, max((attempt.peak_virtual or 0 for attempt in recorded), default=0))
        found += growth(side, forecast.profile or Profile())
    found += master_findings(forecast.master)
    found += spills(forecast.sides["map"])
    if name := frontend(context):
        message = (
            f"A {name} job: what its settings let it hold is counted as resident, though it may hold less."
        )
        found += [] if forecast.profile else [Finding("allowances", "info", message)]
    if forecast.collect and forecast.collect.resident > forecast.job.driver_heap:
        held, heap = size(forecast.collect.resident), size(forecast.job.driver_heap)
        found.append(
            Finding("resident-over-heap", "error", f"The driver collects {held} in a heap of {heap}.")
        )
    return found


def heap_findings(side: Forecast) -> Iterator[Finding]:
    context = side.context
    yield from flag_findings(context)
    for flag in refused(context.flags, context.host.java) if context.task.java else ():
        message = f"The {context.task.kind} JVM will not start: Java {context.host.java} has no {flag}."
        yield Finding("jvm-refuses", "error", message)
    yield from sort_buffer(side) if side.context.task.kind == "map" else shuffle(side)
    yield from resident(side)


def _named(side: Forecast, key: Key) -> str:
    return keys.name_in(key, side.context.hadoop)


def sort_buffer(side: Forecast) -> Iterator[Finding]:
    heap, array = side.context.heap, side.prediction.largest_array
    remedy = f"Lower {_named(side, keys.SORT_MB)} or raise -Xmx."
    assumed = any(each.name == "collector" and each.origin == "assumed" for each in side.prediction.inputs)
    if array > heap.largest_space:
        where = "generation" if heap.fixed_generations else "part of the heap"
        message = (
            f"The sort buffer is one array of {size(array)},"
            f" and no {where} holds over {size(heap.largest_space)}."
        )
        yield Finding("sort-buffer-wont-fit", "error", f"{message} {remedy}")
    elif assumed and not heap.fixed_generations and array > heap.xmx * 2 // 3:
        message = (
            f"The sort buffer of {size(array)} fits under G1, which is assumed, but no generation of "
            f"Parallel, the default of Java 8. Say which with --gc."
        )
        yield Finding("sort-buffer-wont-fit", "warning", message)


def resident(side: Forecast) -> Iterator[Finding]:
    usable = side.prediction.max_heap
    phases = {name: each for name, each in side.prediction.phases.items() if name != "shuffle_sort"}
    name, phase = max(phases.items(), key=lambda item: item[1].resident - item[1].allowance)
    held = phase.resident - phase.allowance
    if held <= TIGHT * usable:
        return
    largest = max(phase.objects, key=lambda each: phase.objects[each])
    message = (
        f"The {side.context.task.kind} holds {size(held)} in {name},"
        f" and {size(usable)} of the heap is usable. "
        f"The largest part is {largest}, {size(phase.objects[largest])}."
    )
    if held > usable:
        yield Finding("resident-over-heap", "error", message)
    else:
        yield Finding("heap-tight", "warning", f"{message} It will spend its time collecting.")


def shuffle(side: Forecast) -> Iterator[Finding]:
    context, heap = side.context, side.context.heap
    limits = shuffle_limits(context.settings, context.hadoop, context.shuffle_heap, context.task.logged)
    if context.hadoop > 1 and limits.single >= limits.merge_queue:
        names = f"{keys.SINGLE_PERCENT.name} must be below {keys.MERGE_PERCENT.name}"
        yield Finding("shuffle-limits-refused", "error", f"Reducers will not start: {names}.")
    held = side.prediction.phases["shuffle_sort"].resident
    segment = side.prediction.dataflow.get("largestSegment")
    known = "shuffledSegments" in side.prediction.dataflow
    largest = segment or (0 if known else limits.single)
    # Young spaces resize and each segment needs unbroken room, so only Old can be counted on.
    room = heap.old_max if heap.fixed_generations else heap.max_heap
    severity: Severity
    if held >= heap.max_heap:
        severity, beside = "error" if known else "warning", f"a usable heap of {size(heap.max_heap)}"
    elif held > TIGHT * room and largest > LARGE_SEGMENT * heap.max_heap:
        severity = "warning" if known else "info"
        beside = f"{'an Old generation' if heap.fixed_generations else 'a heap'} of {size(room)}"
    else:
        return
    opening = "Shuffle segments" if known else "With enough data, shuffle segments"
    message = (
        f"{opening} of up to {size(largest)} can take {size(held)} at once, in {beside}. "
        f"Lower {_named(side, keys.SHUFFLE_PERCENT)}."
    )
    yield Finding("shuffle-overfill", severity, message)


def container(side: Forecast, peak_rss: int) -> Iterator[Finding]:
    context, granted = side.context, side.prediction.container
    if granted is None or context.hadoop == 1:
        return
    kind, xmx = context.task.kind, context.heap.xmx
    outside = process.off_heap(context, xmx)
    if context.settings.stated(MAXIMUM_MB) and granted > context.settings.integer(MAXIMUM_MB) * MIB:
        message = (
            f"The {kind} container of {size(granted)} is above {MAXIMUM_MB.name}, so it is never granted."
        )
        yield Finding("container-refused", "error", message)
    if xmx + outside > granted:
        left = f"only {size(granted - xmx)}" if granted > xmx else "nothing"
        message = (
            f"The {kind} heap of {size(xmx)} leaves {left} of its {size(granted)} container,"
            " and the JVM itself "
            f"needs about {size(outside)}. YARN may kill the task as its heap fills."
        )
        yield Finding("container-too-small", "error" if xmx >= granted else "warning", message)
        return
    initial = process.initial_heap(context, xmx)
    if xmx + process.room(context, xmx) > granted:
        message = (
            f"-Xms commits {size(initial)} of the {kind}'s {size(granted)} container from the start,"
            " and garbage"
            " will touch all of it. Any native buffer or child process then gets the task killed."
        )
        yield Finding("container-too-small", "warning", message)
        return
    needed = peak_rss or max(2 * side.resident, initial) + outside
    least = max(context.settings.integer(MINIMUM_MB), launch.DEFAULT_CONTAINER_MB) * MIB
    if granted > least and granted > OVERSIZED * needed:
        basis = "no attempt's RSS passed" if peak_rss else "user objects aside, it needs about"
        message = f"The {kind} container is {size(granted)}, and {basis} {size(needed)}. See `hmtop advise`."
        yield Finding("container-oversized", "warning" if peak_rss else "info", message)


def virtual(side: Forecast, recorded: int) -> Iterator[Finding]:
    context, limit = side.context, side.prediction.virtual_limit
    reached = recorded or process.virtual_size(context, context.heap.xmx)
    if limit is None or reached <= limit:
        return
    # The check is the NodeManager's own setting, and most clusters turn it off.
    stated = context.settings.stated(VIRTUAL_CHECK) or context.settings.stated(VIRTUAL_RATIO)
    small = (side.prediction.container or 0) < launch.DEFAULT_CONTAINER_MB * MIB
    if not (stated or small or context.hadoop < 3):
        return
    message = (
        f"The {context.task.kind} JVM reserves {'' if recorded else 'about '}{size(reached)} of"
        " virtual memory, "
        f"and its limit is {size(limit)}."
    )
    if context.hadoop > 1:
        message += f" YARN kills it where {VIRTUAL_CHECK.name} is on."
    yield Finding("virtual-limit", "warning" if (stated or small) and not recorded else "info", message)


def single_spill_mb(side: Forecast) -> int | None:
    """The least sort buffer that takes a map's whole output."""
    flow, settings = side.context.task.flow, side.context.settings
    if not isinstance(flow, MapFlow) or flow.output_bytes is None or not side.prediction.sort_buffer:
        return None
    metadata = RECORD_METADATA * (flow.output_records or 0)
    needed: float = flow.output_bytes + metadata
    if side.context.hadoop == 1:
        share = settings.number(keys.RECORD_PERCENT)
        needed = max(flow.output_bytes / max(1 - share, 0.01), metadata / share)
    return math.floor(needed / settings.number(keys.SPILL_PERCENT) / MIB) + 1


def spills(side: Forecast) -> Iterator[Finding]:
    counts, needed = side.prediction.dataflow, single_spill_mb(side)
    if counts.get("SpillTimes", 0) < 2 or needed is None or "spilledRecs" not in counts:
        return
    settings, times = side.context.settings, counts["SpillTimes"]
    rewrites = counts["spilledRecs"] / max(counts["memCombineOutRecs"], 1)
    message = f"A map spills {count(times, 'time')}, and writes its records {rewrites:.1f} times over."
    several_passes = times > settings.integer(keys.SORT_FACTOR)
    if needed <= min(keys.SORT_MB.high or 0, side.context.heap.xmx // 2 // MIB):
        message += f" With {_named(side, keys.SORT_MB)}={round_up(needed, 10)} it would spill once."
    elif several_passes:
        message += f" With {_named(side, keys.SORT_FACTOR)}={times} it would merge in one pass."
    else:
        return
    yield Finding("avoidable-spills", "warning" if several_passes else "info", message)


def growth(side: Forecast, profile: Profile) -> Iterator[Finding]:
    kind = side.context.task.kind
    if profile.terms(kind).robj_per_input_record:
        yield Finding(
            "grows-with-input", "warning", growth_sentence(kind, profile.terms(kind), side.prediction)
        )
