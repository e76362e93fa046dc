"""Which settings to change. Buffers come first, since the heap is then sized to hold them."""

import math
from collections.abc import Mapping

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.advice import risks as findings
from hmtop.engines.mapreduce.advice.draft import Draft, Witnessed
from hmtop.engines.mapreduce.advice.master_sizing import master_changes
from hmtop.engines.mapreduce.advice.outcomes import attempt_findings
from hmtop.engines.mapreduce.advice.scaling import growth_sentence
from hmtop.engines.mapreduce.advice.sizing import size_heap
from hmtop.engines.mapreduce.formulas.terms import Kind
from hmtop.engines.mapreduce.formulas.whole_job import JobForecast
from hmtop.engines.mapreduce.records import AttemptRecord, JobRecord
from hmtop.jvm.arithmetic import round_down, round_up
from hmtop.model.change import Advice, Change
from hmtop.model.key import complaint
from hmtop.text import MIB, count, size

STOCK_SORT_MB = 100
MAX_RAISED_SORT_MB = 512
"""Past this, one more pass over the output costs less than the memory."""
MAX_SORT_FACTOR = 100
SAFE_SHUFFLE_PERCENT, SAFE_SINGLE_PERCENT = 0.5, 0.15
"""Together they keep segments under 0.58 of the heap, which fits Old."""
FROM_SETTINGS = "No run was seen, so what user code holds is unknown. A recording or --history tells more."


def advise(forecast: JobForecast, evidence: Mapping[Kind, Witnessed]) -> Advice:
    record = forecast.job.record
    changes: dict[str, Change] = {}
    needs_code_change = False
    notes = [finding.message for finding in attempt_findings(forecast)]
    # Where tasks died, the others saw only part of the data. So advice cures the failure, and tunes nothing.
    ailing = record.state in ("failed", "killed") or any(each.failure for each in record.attempts)
    for kind, side in forecast.sides.items():
        draft = Draft(side, forecast.assumptions, record.attempts_of(kind), evidence.get(kind, Witnessed()))
        _refused_values(draft)
        if kind == "map":
            _sort_buffer(draft, ailing)
        else:
            _shuffle(draft)
        if kind == "map" and not ailing:
            _spills(draft)
        unfinished = bool(record.attempts) and not any(each.state == "succeeded" for each in draft.attempts)
        size_heap(draft, may_shrink=not (unfinished or ailing))
        if forecast.profile and (terms := forecast.profile.terms(kind)).robj_per_input_record:
            sentence = growth_sentence(kind, terms, draft.side.prediction)
            draft.notes.append(f"{sentence} Past that, only smaller tasks or a change of code will help.")
        changes |= {name: change for name, change in draft.changes.items() if name not in changes}
        notes += draft.notes
        needs_code_change |= draft.needs_code_change
        if kind == "reduce" and not record.attempts:
            notes += [risk.message for risk in findings.shuffle(draft.side) if risk.severity == "info"]
    changes |= {
        each.key: each for each in master_changes(forecast.master, forecast.sides["map"].context.settings)
    }
    if not (record.attempts or evidence or forecast.profile):
        notes.append(FROM_SETTINGS)
    return Advice(
        record.job_id or None,
        record.name or None,
        forecast.hadoop,
        tuple(changes.values()),
        tuple(dict.fromkeys(notes)),
        needs_code_change,
        record.state in ("failed", "killed") or any(_unrecovered(each, record) for each in record.attempts),
    )


def _unrecovered(attempt: AttemptRecord, record: JobRecord) -> bool:
    return bool(attempt.failure) or (attempt.state == "failed" and record.state != "succeeded")


def _refused_values(draft: Draft) -> None:
    stated = draft.context.task.settings | dict(draft.context.settings.overrides)
    for name, text in keys.KEYS.allowed(stated).items():
        key = keys.KEYS[name]
        if text and "${" not in text and key.default is not None and (cause := complaint(key, text)):
            draft.change(key, key.default, f"{cause}. This is the default.")


def _largest_buffer_mb(draft: Draft) -> int:
    others = draft.held - draft.side.prediction.sort_buffer
    return round_down(int(draft.context.heap.xmx / draft.headroom - others) // MIB, 10)


def _one_spill_mb(draft: Draft) -> int | None:
    needed = findings.single_spill_mb(draft.side)
    return needed and round_up(math.ceil(needed * 1.1), 10)


def _sort_buffer(draft: Draft, ailing: bool) -> None:
    prediction, heap = draft.side.prediction, draft.context.heap
    if not prediction.sort_buffer:
        return
    current, enough = draft.context.settings.integer(keys.SORT_MB), _one_spill_mb(draft)
    buffer = f"A buffer of {size(prediction.sort_buffer)}"
    target = min(enough or current, max(_largest_buffer_mb(draft), STOCK_SORT_MB))
    if prediction.largest_array > heap.largest_space or draft.failure("sort-buffer"):
        reason = f"{buffer} cannot be allocated in a heap of {size(heap.xmx)}. Avoids the OutOfMemoryError."
    elif draft.failure("heap") and prediction.sort_buffer > heap.xmx // 3:
        target = min(target, max(round_down(heap.xmx // MIB // 5, 10), 10))
        reason = f"{buffer} left user code too little of the heap, and it ran out. This costs only spills."
    elif draft.evidence.accumulates:
        return  # whatever it freed would be filled too
    elif draft.held > findings.TIGHT * heap.max_heap:
        reason = f"{buffer} leaves too little of a heap of {size(heap.xmx)}."
    elif enough and enough < 0.6 * current and not ailing:
        target = max(enough, STOCK_SORT_MB)
        reason = f"The largest map's output fits in {enough}M. Frees {current - target}M of heap in each map."
    else:
        return
    if target < current:
        draft.change(keys.SORT_MB, target, reason)


def _spills(draft: Draft) -> None:
    times, enough = draft.side.prediction.dataflow.get("SpillTimes", 0), _one_spill_mb(draft)
    if times < 2 or not enough:
        return
    spilling = f"The largest map spills {count(times, 'time')}"
    if enough <= min(_largest_buffer_mb(draft), MAX_RAISED_SORT_MB) and not draft.changes:
        draft.change(keys.SORT_MB, enough, f"{spilling}. With this it spills once, and needs no merge.")
    elif draft.context.settings.integer(keys.SORT_FACTOR) < min(times, MAX_SORT_FACTOR):
        reason = f"{spilling}, and merges in several passes. This saves rewriting its output."
        draft.change(keys.SORT_FACTOR, min(times, MAX_SORT_FACTOR), reason)


def _shuffle(draft: Draft) -> None:
    settings, heap = draft.context.settings, draft.context.heap
    found = {each.code for each in findings.shuffle(draft.side) if each.severity != "info"}
    if "shuffle-overfill" in found or draft.failure("shuffle"):
        held = size(draft.side.prediction.phases["shuffle_sort"].resident)
        percent = settings.number(keys.SHUFFLE_PERCENT)
        lower = SAFE_SHUFFLE_PERCENT if percent > SAFE_SHUFFLE_PERCENT else round(percent * 0.7, 2)
        reason = (
            f"Segments can take {held} of a usable {size(heap.max_heap)}."
            " Avoids an OutOfMemoryError in the shuffle."
        )
        if settings.integer(keys.SHUFFLE_BASE) > heap.max_heap:
            draft.change(
                keys.SHUFFLE_BASE, heap.max_heap, "The shuffle's share is taken of more than the heap."
            )
        draft.change(keys.SHUFFLE_PERCENT, lower, reason)
        if draft.context.hadoop > 1 and settings.switch(keys.MEMORY_TO_MEMORY):
            draft.change(keys.MEMORY_TO_MEMORY, "false", "That merge holds its input and its output at once.")
    single = min(SAFE_SINGLE_PERCENT, round(settings.number(keys.MERGE_PERCENT) / 2, 3))
    if (
        draft.context.hadoop > 1
        and (found or draft.failure("shuffle"))
        and settings.number(keys.SINGLE_PERCENT) > single
    ):
        reason = "Larger segments then go straight to disk, and the limit is passed by less."
        if "shuffle-limits-refused" in found:
            reason = f"Reducers do not start unless it is below {keys.MERGE_PERCENT.name}."
        draft.change(keys.SINGLE_PERCENT, single, reason)
    retained = draft.side.prediction.phases["reduce"].objects.get("Segment(reduceBuffer)", 0)
    crowded = draft.failure("heap") or draft.held > findings.TIGHT * heap.max_heap
    if retained and crowded and settings.number(keys.REDUCE_PERCENT):
        draft.change(keys.REDUCE_PERCENT, "0.0", f"Gives reduce() the {size(retained)} that segments keep.")
