from dataclasses import replace

from hmtop.diagnosis import sizer
from hmtop.diagnosis.causes.child_process import REFUSED
from hmtop.diagnosis.cures import Raise, Set, either, together
from hmtop.diagnosis.evidence import Cure, Evidence
from hmtop.diagnosis.resizing import more_room, present_sizes
from hmtop.diagnosis.rule import SIZE, Message, Rewrite, Rule
from hmtop.engines.spark import counters, keys, rewrites
from hmtop.engines.spark.cures import (
    FEWER_CORES,
    KEEP_DISTRIBUTED,
    SMALLER_ARROW_BATCHES,
    counted,
    fewer_cores,
    more_partitions,
)
from hmtop.engines.spark.growth import algorithm_of, stage_has
from hmtop.engines.spark.kills import killed_from_outside
from hmtop.engines.spark.python_kinds import Kind, growth_of, is_table_function, kind_of, site_of
from hmtop.engines.spark.sizes import overhead_of
from hmtop.model.diagnosis import Change
from hmtop.model.readings import Readings
from hmtop.text import MIB, count, size

_LEAST_SHRINKING = 10
"""Of a batch. One that did not fit may have had far fewer rows than the setting allows."""
_SENTENCES: dict[Kind | None, str] = {
    "group": "A grouped function gets each group whole, and one group is too large.",
    "batch": "One batch of rows, with what the function makes of it, is too large.",
    "model": "Each worker loads its own copy of a model or a table, and keeps it.",
    "leak": "The function keeps something from every call, so the worker grows without end.",
    "partition": "The function holds its whole partition at once.",
    "driver": f"It is the driver's own program. {KEEP_DISTRIBUTED}",
}
_BATCH_OR_MODEL = (
    "It was stopped within one call: either a batch of rows is too large, or each worker was loading a model."
)
_SUSPECTED = (
    "It was ended by SIGKILL (exit 137) in a stage that ran Python. Nothing proves why, but the workers or"
    " the buffers that feed them probably outgrew the room beside the heap. A larger heap will not help."
)
_REWRITES: dict[Kind | None, Rewrite] = {
    "group": rewrites.SPLIT_GROUP,
    "leak": Rewrite(
        "Drop or bound the list, dict or cache that outlives the call.",
        "@functools.lru_cache(maxsize=128)  # in place of a global that only grows",
    ),
    "partition": Rewrite(
        "Take the input a piece at a time, and do not gather it with list() or concat().",
        "for piece in pieces:\n    yield work(piece)",
    ),
}
_TABLE_FUNCTION = Rewrite(
    "Keep a running result in eval(), and not the rows. Or split the partition with a second key.",
    "def eval(self, row):\n    self.total += row.amount  # in place of self.rows.append(row)",
)


def _refused(seen: Evidence) -> bool:
    """An allocation failed, as it does at spark.executor.pyspark.memory."""
    return seen.holds(rf"{REFUSED}|MEMORY_LIMIT")


def _room(seen: Evidence) -> list[Change]:
    """Only the workers' own limit is in the way, if they were refused and it is known to be set."""
    cores = seen.settings.amount(keys.CORES) or 1
    limit = Raise(
        keys.PYSPARK,
        "Where this is set, the workers of an executor share it as their limit on address space.",
        only=("executor",),
        least=(seen.settings.amount(keys.PYSPARK) or 0) + sizer.AFTER_DEATH * cores * (seen.need or 0),
    )(seen) * _refused(seen)
    if limit and limit[0].value:
        return limit
    reason, settings = "Python's memory counts as overhead.", keys.SparkSettings({}, seen.settings.values)
    standalone = settings.whole and settings.stated(keys.MASTER) == "standalone"
    if standalone and seen.jvm.heap is keys.MEMORY["executor"]:
        room = overhead_of(settings, "executor", present_sizes(seen).heap)
        seen = replace(seen, jvm=seen.jvm._replace(overhead=keys.OVERHEAD["executor"]), overhead=room)
        reason += " A standalone worker ignores this, so leave that much free on its machine."
    return [*limit, *more_room(seen, reason=reason)]


def _excess(seen: Evidence) -> float:
    """How many times the room beside the heap the workers held."""
    prediction = seen.readings and seen.readings.plan.prediction
    return seen.readings.children / prediction.room if seen.readings and prediction and prediction.room else 0


def _surely_a_batch(seen: Evidence) -> bool:
    """A function that was stopped in the middle of a call may have been loading something instead."""
    growth = growth_of(seen)
    freed = growth and growth.ended == "freed" and not _refused(seen)
    return bool(freed or (growth and 2 * growth.in_spark > growth.grown))


def _smaller_batches(seen: Evidence) -> list[Change]:
    smaller = replace(SMALLER_ARROW_BATCHES, factor=max(_LEAST_SHRINKING, 4 * round(_excess(seen))))
    return smaller(seen) if _surely_a_batch(seen) else together(smaller, _room)(seen)


def _fewer_copies(seen: Evidence) -> list[Change]:
    """If even one copy does not fit, the room comes first."""
    growth, times = growth_of(seen), int(_excess(seen)) + 1
    fits = growth and not _refused(seen) and 1 < times <= growth.alike
    return fewer_cores(times)(seen) if fits else []


_NO_REUSE = Set(keys.WORKER_REUSE, "Each task then starts a new worker, which takes time.", "false")
_CURES: dict[Kind | None, tuple[Cure, ...]] = {
    "group": (_room,),
    "batch": (_smaller_batches, _room, FEWER_CORES),
    "model": (_fewer_copies, _room, FEWER_CORES),
    "leak": (_room, _NO_REUSE),
    "partition": (_room, more_partitions),
    "driver": (_room,),
    None: (_room, FEWER_CORES, SMALLER_ARROW_BATCHES, more_partitions),
}


def _by_kind(seen: Evidence) -> list[Change]:
    """A run in which it all fitted needs no other setting."""
    fitted = seen.readings and not seen.failure and seen.readings.ending != "failed"
    return [] if fitted else either(*_CURES[kind_of(seen)])(seen)


def _ran_python(seen: Evidence) -> bool:
    """The steps of an RDD do not say so, but a PySpark program's own are all Python."""
    of_rdds = any(stage.query is None and stage.language == "python" for stage in seen.work.stages)
    scripted = of_rdds and counted(seen, counters.PYTHON_STAGES) and not algorithm_of(seen)
    return bool(scripted) or stage_has(seen, "python")


class PythonWorkers(Rule):
    """Python runs beside the JVM and fills the container, so more heap does not help.

    Evidence: `MemoryError`, the workers' measured memory, or SIGKILL in a stage that ran Python.
    Cures: Raise the overhead, and go by `cause_kind`. Split a `group`, shrink a `batch`, use fewer cores for
    a `model`, bound a `leak`, take a `partition` in pieces, and write out a `driver`'s result.
    """

    summary, outside, rank = "Python ran out of memory. A larger heap will not help.", True, 20
    cures, operators, may_be_memory = (_by_kind,), ("python",), True
    advice = (
        "Make the function hold less at once. A grouped one gets each group whole, so look for a large group."
    )
    messages = (
        Message(
            rf"(?:{REFUSED})(?:: (?:Unable to allocate|(?:m|re)alloc of size) (?P<need>{SIZE}))?"
            r"|\(crashed\) due to running out of memory|UDF_PYSPARK\w*\.(?:OOM|MEMORY_LIMIT)",
            "physical",
            when=r"spark|py4j|in stage \d",
        ),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        workers = readings.children or counted(seen, counters.PEAK_PYTHON_RSS)
        plan, growth = readings.plan, growth_of(seen)
        room = plan.container - (plan.max_heap or 0) if plan.container else 0
        crowds = workers > max(room / 3, 64 * MIB) and seen.failure == "physical"
        if not (crowds or (growth and not readings.alerts)) or (_refused(seen) and not growth):
            return None
        held = f"Python held {size(workers)}" + f" of the {size(plan.container)} container" * bool(room)
        if growth and growth.workers > 1:
            held += f", {size(growth.peak)} of it in the largest of {count(growth.workers, 'worker')}"
        if readings.alerts:
            return f"{held}. A larger heap will not help."
        if readings.ending == "failed":
            return f"{held}, and then a process vanished, as one does when it is killed for memory."
        return f"{held}, more than the room beside the heap. It fitted this time."

    def from_suspicion(self, seen: Evidence) -> str | None:
        executor = seen.jvm.role == "executor"
        return _SUSPECTED if executor and killed_from_outside(seen) and _ran_python(seen) else None

    def describe(self, summary: str, seen: Evidence) -> str:
        if summary == _SUSPECTED:
            return summary
        kind = kind_of(seen)
        unsure = kind == "batch" and not _surely_a_batch(seen)
        return f"{summary} {_BATCH_OR_MODEL if unsure else _SENTENCES.get(kind, '')}".strip()

    def kind_of(self, seen: Evidence) -> str | None:
        return kind_of(seen)

    def python_site(self, seen: Evidence) -> str | None:
        return site_of(seen)

    def rewrite(self, seen: Evidence) -> Rewrite | None:
        return _TABLE_FUNCTION if is_table_function(seen) else _REWRITES.get(kind_of(seen))

    def advice_for(self, advice: str, seen: Evidence) -> str:
        kind = kind_of(seen)
        shared = (
            'Workers can share one copy that is mapped from a file, as with np.load(path, mmap_mode="r").'
        )
        return shared if kind == "model" else "" if kind else advice
