"""What a stack, or a task's symptoms, say of its failure."""

import re

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs, AttemptPrediction
from hmtop.engines.operators.allowances import crowded_with_files
from hmtop.engines.operators.guards import TOO_MANY_WRITERS, sorted_partitions
from hmtop.formats.diagnostics import memory_failure
from hmtop.model.failure import Failure
from hmtop.model.holdings import Plan
from hmtop.model.key import Key
from hmtop.model.symptoms import Symptoms
from hmtop.model.views import Diagnosis
from hmtop.text import count, duration, size

CAUSES = {
    "sort-buffer": "The sort buffer is too large for the heap.",
    "shuffle-segments": "Shuffle segments take too much of the heap.",
    "hot-key": "Unmodelled user memory built up in reduce: probably the values of one key.",
}
BUFFER_FRAME = r"MapOutputBuffer\.<?init"
SEGMENT_FRAME = (
    r"shuffleInMemory|InMemoryMapOutput|MergeManager(?:Impl)?\.\w*[rR]eserve|task\.reduce\.Fetcher\."
    r"|reduce\.MapOutput\.<init>|MapOutputCopier\."
)


def attempt_failure(diagnostics: str) -> Failure | None:
    failure = memory_failure(diagnostics)
    if not failure and re.search(TOO_MANY_WRITERS, diagnostics):
        return Failure("file-writers")
    if not failure or failure.code != "heap":
        return failure
    if re.search(BUFFER_FRAME, diagnostics):
        return Failure("sort-buffer")
    return Failure("shuffle") if re.search(rf"{SEGMENT_FRAME}|ShuffleError", diagnostics) else failure


def blame(symptoms: Symptoms) -> Diagnosis | None:
    plan, codes, frames = symptoms.plan, symptoms.alerts, symptoms.frames
    # A log can lag behind the task, and a stack cannot.
    reducing = (
        re.search(r"ReduceTask\.run(?:New|Old)Reducer|Reducer\.run\(", frames) and "ombine" not in frames
    )
    if (plan.phase == "shuffle_sort" and not reducing) or re.search(SEGMENT_FRAME, frames):
        return (
            _segments(plan) if "wont-fit" in codes or symptoms.fatal or "over-resident" not in codes else None
        )
    if table := _join_table(plan) or _join_table(symptoms.last_plan):
        return table
    if files := _open_files(symptoms.last_plan):
        return files
    if "wont-fit" in codes and (other := _other_misfit(plan)):
        return other
    # It may have held no more than it should, and that was too much for its heap.
    room = min(plan.max_heap or 0, (plan.prediction and plan.prediction.heap.old_max) or 2**62)
    crowded = not codes.keys() & {"over-resident", "growing"} and plan.array > 0.75 * room
    if not ("wont-fit" in codes or re.search(BUFFER_FRAME, frames) or crowded):
        return None
    guessed = not (plan.array and plan.prediction) or plan.prediction.guessed
    buffer, heap = (
        f"{size(figure)} " if figure else "" for figure in (not guessed and plan.array, _heap(plan))
    )
    return Diagnosis(
        "sort-buffer",
        f"The {buffer}sort buffer is too large for the {heap}heap.",
        f"Lower {_named(plan, keys.SORT_MB)} or raise -Xmx; `hmtop advise` gives values.",
    )


def _other_misfit(plan: Plan) -> Diagnosis | None:
    """One that is not the sort buffer."""
    inputs, prediction = plan.inputs, plan.prediction
    if not (isinstance(inputs, AttemptInputs) and isinstance(prediction, AttemptPrediction)):
        return None
    if inputs.kind == "reduce" and 2 * (inputs.logged.retained_bytes or 0) > prediction.max_heap:
        return Diagnosis(
            "shuffle-segments",
            f"{size(inputs.logged.retained_bytes)} of shuffle segments stay in the heap during reduce.",
            f"Lower {_named(plan, keys.REDUCE_PERCENT)}.",
        )
    return None


def _open_files(plan: Plan) -> Diagnosis | None:
    inputs = plan.inputs
    if not (
        isinstance(inputs, AttemptInputs)
        and inputs.kind == "map"
        and crowded_with_files(inputs.operators, plan.max_heap)
    ):
        return None
    key, value = sorted_partitions(inputs.operators)
    return Diagnosis(
        "accumulation",
        f"It opens a file for each partition that it meets, and has {inputs.operators.writers} open.",
        f"Write one partition at a time ({key.name}={value}) or raise -Xmx.",
    )


def _join_table(plan: Plan) -> Diagnosis | None:
    """One that was still loading, or that left the task little else."""
    state = plan.inputs.operators if isinstance(plan.inputs, AttemptInputs) else None
    if not (state and state.joins) or (
        state.loaded and 2 * (state.table_bytes or 0) < (plan.max_heap or 0) - plan.array
    ):
        return None
    return Diagnosis(
        "setup-data",
        f"The table of a map join or replicated join is too large for the {size(plan.max_heap)} heap.",
        "Raise -Xmx, or join by shuffling (Hive: hive.auto.convert.join=false; Pig: no USING 'replicated').",
    )


def _heap(plan: Plan) -> int | None:
    """Unless it is only Hadoop's default, for want of a job.xml and of a reading."""
    inputs = plan.prediction.inputs if plan.prediction else ()
    sources = [each.origin for each in inputs if re.search(r"java\.opts|\.memory\.mb|^-Xmx|heap$", each.name)]
    seen = plan.inputs and plan.inputs.heap.xmx
    return plan.max_heap if seen or set(sources) - {"assumed", "derived"} else None


def _named(plan: Plan, key: Key) -> str:
    return keys.name_in(key, 1 if plan.inputs and plan.inputs.hadoop.startswith(("0", "1")) else 3)


def _segments(plan: Plan) -> Diagnosis:
    limit = plan.prediction.shuffle_limit if isinstance(plan.prediction, AttemptPrediction) else None
    largest = plan.inputs.logged.largest_segment if isinstance(plan.inputs, AttemptInputs) else None
    heap = _heap(plan)
    share = (
        f"{size(limit)} of the {size(heap)} heap"
        if limit and heap and limit <= heap
        else "too much of the heap"
    )
    return Diagnosis(
        "shuffle-segments",
        f"Shuffle segments{f' of about {size(largest)} each' if largest else ''} may take {share},"
        " and each must fit one generation.",
        f"Lower {_named(plan, keys.SHUFFLE_PERCENT)}, or use more reducers for smaller segments.",
    )


def blame_growth(symptoms: Symptoms, amount: str, quiet: float) -> Diagnosis | None:
    if symptoms.plan.phase == "reduce" and (skew := _skew(symptoms, quiet)):
        return Diagnosis(
            "hot-key",
            f"{amount} built up in reduce, and {skew}: probably the values of one key.",
            "Stream a key's values instead of collecting them, or split the key"
            " (Hive: hive.groupby.skewindata; Pig: a skewed join).",
        )
    if "ombine" in symptoms.frames:
        return Diagnosis(
            "user-objects",
            f"{amount} sat on top of the sort buffer while the combiner ran.",
            f"Make the combiner keep less, or lower {_named(symptoms.plan, keys.SORT_MB)}.",
        )
    return None


def _skew(symptoms: Symptoms, quiet: float) -> str | None:
    """What sets this reducer apart from its own past, or from the job's others."""
    reduced = [peer for peer in symptoms.peers if peer.phase == "reduce" and peer.key != symptoms.own.key]
    fine = sorted(peer.fetched for peer in reduced if peer.fine)
    if fine and len(fine) * 2 >= len(reduced):
        ratio = symptoms.own.fetched / typical if (typical := fine[len(fine) // 2]) else 0
        more = f", and it fetched {ratio:.1f} times their data" if ratio >= 1.5 else ""
        return f"{count(len(fine), 'other reducer')} of the job held none{more}"
    times = [row.t - symptoms.course[0].t for row in symptoms.course]
    if quiet >= max(0.3 * times[-1], *times[:5]):  # a few readings at least
        return f"none in the first {duration(quiet)}"
    return None
