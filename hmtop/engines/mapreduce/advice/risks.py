"""What a job's prediction means: what will fail, what may, and what is wasted."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from hmtop.diagnosis.cures import Raise, either
from hmtop.diagnosis.evidence import Cure
from hmtop.diagnosis.resizing import hold, startable, within
from hmtop.diagnosis.sizer import FIXED_OLD, MEASURE, NEXT_RUN
from hmtop.diagnosis.validity import Risk, doubts
from hmtop.engines.causes.shuffle_segments import NOT_KEPT, smaller_segments, smaller_shuffle
from hmtop.engines.causes.sort_buffer import smaller_buffer
from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.advice.outcomes import attempt_risks
from hmtop.engines.mapreduce.advice.scaling import growth_sentence
from hmtop.engines.mapreduce.formulas import launch, process
from hmtop.engines.mapreduce.formulas.buffers import one_spill_mb, shuffle_limits
from hmtop.engines.mapreduce.formulas.master_heap import MasterResult
from hmtop.engines.mapreduce.formulas.query import frontend
from hmtop.engines.mapreduce.formulas.terms import MapFlow
from hmtop.engines.mapreduce.formulas.whole_job import Forecast, JobForecast
from hmtop.jvm.arithmetic import round_up
from hmtop.jvm.flags import refusals
from hmtop.model.containers import MAXIMUM_MB, MINIMUM_MB, VIRTUAL_CHECK, VIRTUAL_RATIO
from hmtop.model.finding import Severity
from hmtop.model.key import Key, number, readable
from hmtop.model.profile import Profile
from hmtop.text import MIB, count, size

TIGHT = 0.9
"""Of a heap. Above it, a collector does little else than collect."""
LARGE_SEGMENT = 0.05
"""Of a heap. Arrays this large pack badly."""
OVERSIZED = 2
_WIDEST_MERGE = 100


def job_risks(forecast: JobForecast) -> list[Risk]:
    context = forecast.sides["map"].context
    found = [*values(context.settings.values, forecast.hadoop), *attempt_risks(forecast)]
    for kind, side in forecast.sides.items():
        recorded = forecast.job.record.attempts_of(kind)
        own = [
            *heap_risks(side),
            *container(side, max((attempt.peak_rss or 0 for attempt in recorded), default=0)),
        ]
        own += virtual(side, max((attempt.peak_virtual or 0 for attempt in recorded), default=0))
        own += growth(side, forecast.profile or Profile())
        # What a task used before it died says nothing of what it needs.
        died = forecast.job.record.state in ("failed", "killed") or any(each.failure for each in recorded)
        found += [
            each._replace(jvm=kind) for each in own if not (died and each.code == "container-oversized")
        ]
    found += master(forecast.master) if forecast.master else ()
    found += spills(forecast.sides["map"])
    if name := frontend(context):
        message = (
            f"A {name} job: what its settings let it hold is counted as resident, though it may hold less."
        )
        found += [] if forecast.profile else [Risk("allowances", "info", message)]
    if forecast.collect and forecast.collect.resident > forecast.job.driver_heap:
        held, heap = size(forecast.collect.resident), size(forecast.job.driver_heap)
        found.append(Risk("resident-over-heap", "error", f"The driver collects {held} in a heap of {heap}."))
    return found


def values(settings: Mapping[str, str], hadoop: int) -> Iterator[Risk]:
    unread = (keys.RECORD_PERCENT, keys.MERGE_SEGMENTS) if hadoop > 1 else ()
    for name, text in settings.items():
        if (
            (key := keys.KEYS.get(name))
            and key in unread
            and number(key, text) != number(key, key.default or "")
        ):
            yield Risk("no-effect", "info", f"{name} has no effect from Hadoop 2 on.")
        for risk in doubts(keys.KEYS, {name: text}) if key and key not in unread else ():
            if key is keys.HEAP_RATIO and readable(key, text):  # it gives way to its default
                risk = risk._replace(severity="warning")
            yield (
                risk._replace(code="sort-buffer-refused")
                if key is keys.SORT_MB and risk.severity == "error"
                else risk
            )


def names(defined: Collection[str], in_files: Iterable[str], hadoop: int) -> Iterator[Risk]:
    yield from (mistyped := doubts(keys.KEYS, {}, defined, in_files))
    for name in defined:
        if name not in keys.KEYS.newest and not any(each.message.startswith(name) for each in mistyped):
            yield Risk("unknown-key", "info", f"{name[:100]} is not a setting that the model reads.")
        elif hadoop == 1 and name in keys.KEYS and (known := keys.name_in(keys.KEYS[name], 1)) != name:
            yield Risk("unknown-key", "warning", f"Hadoop 1 does not know {name}. Write {known}.")


def master(own: MasterResult) -> Iterator[Risk]:
    if own.resident * FIXED_OLD > own.xmx:
        message = (
            f"For {count(own.tasks, 'task')} the application master comes to hold {size(own.resident)}, and"
            f" its heap is {size(own.xmx)}. Raise {keys.MASTER_OPTS.name}, or use larger splits."
        )
        yield Risk(
            "master-heap",
            "error" if own.resident > own.xmx else "warning",
            message,
            hold(own.resident),
            "master",
        )
    if own.xmx > own.container:
        message = (
            f"The application master's heap of {size(own.xmx)} is larger than its {size(own.container)}"
            f" container."
        )
        yield Risk(
            "master-container", "warning", f"{message} YARN may kill it as the heap fills.", hold(), "master"
        )


def heap_risks(side: Forecast) -> Iterator[Risk]:
    context = side.context
    for cause in refusals(context.flags, context.host.java if context.task.java else None):
        yield Risk("jvm-refuses", "error", f"The {context.task.kind} JVM will not start: {cause}.", startable)
    yield from sort_buffer(side) if side.context.task.kind == "map" else shuffle(side)
    yield from resident(side)


def _named(side: Forecast, key: Key) -> str:
    return keys.name_in(key, side.context.hadoop)


def sort_buffer(side: Forecast) -> Iterator[Risk]:
    heap, array = side.context.heap, side.prediction.largest_array
    remedy = f"Lower {_named(side, keys.SORT_MB)} or raise -Xmx."
    assumed = any(each.name == "collector" and each.origin == "assumed" for each in side.prediction.inputs)
    if array > heap.largest_space:
        where = "generation" if heap.fixed_generations else "part of the heap"
        message = (
            f"The sort buffer is one array of {size(array)},"
            f" and no {where} holds over {size(heap.largest_space)}."
        )
        yield Risk(
            "sort-buffer-wont-fit", "error", f"{message} {remedy}", either(smaller_buffer, hold(array))
        )
    elif assumed and not heap.fixed_generations and array > heap.xmx * 2 // 3:
        message = (
            f"The sort buffer of {size(array)} fits under G1, which is assumed, but no generation of "
            f"Parallel, the default of Java 8. Say which with --gc."
        )
        yield Risk("sort-buffer-wont-fit", "warning", message, either(smaller_buffer, hold(array)))


def resident(side: Forecast) -> Iterator[Risk]:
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
    smaller: dict[str, Cure] = {"kvbuffer": smaller_buffer, "Segment(reduceBuffer)": NOT_KEPT}
    cure = either(smaller.get(largest, hold(held)), hold(held))
    if held > usable:
        yield Risk("resident-over-heap", "error", message, cure)
    else:
        yield Risk("heap-tight", "warning", f"{message} It will spend its time collecting.", cure)


def shuffle(side: Forecast) -> Iterator[Risk]:
    context, heap = side.context, side.context.heap
    limits = shuffle_limits(context.settings, context.hadoop, context.shuffle_heap, context.task.logged)
    if context.hadoop > 1 and limits.single >= limits.merge_queue:
        names = f"{keys.SINGLE_PERCENT.name} must be below {keys.MERGE_PERCENT.name}"
        yield Risk("shuffle-limits-refused", "error", f"Reducers will not start: {names}.", smaller_segments)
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
    yield Risk("shuffle-overfill", severity, message, smaller_shuffle)


def container(side: Forecast, peak_rss: int) -> Iterator[Risk]:
    context, granted = side.context, side.prediction.container
    if granted is None or context.hadoop == 1:
        return
    kind, xmx = context.task.kind, context.heap.xmx
    outside, roomier = process.off_heap(context, xmx), hold(outside=process.room(context, xmx))
    if context.settings.stated(MAXIMUM_MB) and granted > context.settings.integer(MAXIMUM_MB) * MIB:
        message = (
            f"The {kind} container of {size(granted)} is above {MAXIMUM_MB.name}, so it is never granted."
        )
        yield Risk("container-refused", "error", message, within(context.settings.integer(MAXIMUM_MB) * MIB))
    if xmx + outside > granted:
        left = f"only {size(granted - xmx)}" if granted > xmx else "nothing"
        message = (
            f"The {kind} heap of {size(xmx)} leaves {left} of its {size(granted)} container,"
            " and the JVM itself "
            f"needs about {size(outside)}. YARN may kill the task as its heap fills."
        )
        yield Risk("container-too-small", "error" if xmx >= granted else "warning", message, roomier)
        return
    initial = process.initial_heap(context, xmx)
    if xmx + process.room(context, xmx) > granted:
        message = (
            f"-Xms commits {size(initial)} of the {kind}'s {size(granted)} container from the start,"
            " and garbage"
            " will touch all of it. Any native buffer or child process then gets the task killed."
        )
        yield Risk("container-too-small", "warning", message, roomier)
        return
    needed = peak_rss or max(2 * side.resident, initial) + outside
    least = max(context.settings.integer(MINIMUM_MB), launch.DEFAULT_CONTAINER_MB) * MIB
    if granted > least and granted > OVERSIZED * needed:
        basis = "no attempt's RSS passed" if peak_rss else "user objects aside, it needs about"
        message = (
            f"The {kind} container is {size(granted)}, and {basis} {size(needed)}. That is no bound."
            f" {MEASURE}"
        )
        yield Risk("container-oversized", "warning" if peak_rss else "info", message)


def virtual(side: Forecast, recorded: int) -> Iterator[Risk]:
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
    granted = side.prediction.container or 0
    cure = hold(outside=int(NEXT_RUN * granted * reached / limit) - context.heap.xmx)
    yield Risk("virtual-limit", "warning" if (stated or small) and not recorded else "info", message, cure)


def spills(side: Forecast) -> Iterator[Risk]:
    counts, flow, settings = side.prediction.dataflow, side.context.task.flow, side.context.settings
    times = counts.get("SpillTimes", 0)
    if times < 2 or not (isinstance(flow, MapFlow) and flow.output_bytes and "spilledRecs" in counts):
        return
    records = settings.number(keys.RECORD_PERCENT) if side.context.hadoop == 1 else None
    needed = one_spill_mb(
        flow.output_bytes, flow.output_records or 0, settings.number(keys.SPILL_PERCENT), records
    )
    rewrites = counts["spilledRecs"] / max(counts["memCombineOutRecs"], 1)
    message = f"A map spills {count(times, 'time')}, and writes its records {rewrites:.1f} times over."
    several_passes = times > settings.integer(keys.SORT_FACTOR)
    if needed <= min(keys.SORT_MB.high or 0, side.context.heap.xmx // 2 // MIB):
        message += f" With {_named(side, keys.SORT_MB)}={round_up(needed, 10)} it would spill once."
    elif several_passes:
        message += f" With {_named(side, keys.SORT_FACTOR)}={times} it would merge in one pass."
    else:
        return
    # A larger buffer would take heap from the job's own code, whose need only a recording bounds.
    wider = Raise(keys.SORT_FACTOR, "Saves rewriting its output.", str(min(times, _WIDEST_MERGE)))
    cure = wider if settings.integer(keys.SORT_FACTOR) < _WIDEST_MERGE else None
    yield Risk("avoidable-spills", "warning" if several_passes else "info", message, cure, "map")


def growth(side: Forecast, profile: Profile) -> Iterator[Risk]:
    kind = side.context.task.kind
    if profile.terms(kind).robj_per_input_record:
        yield Risk("grows-with-input", "warning", growth_sentence(kind, profile.terms(kind), side.prediction))
