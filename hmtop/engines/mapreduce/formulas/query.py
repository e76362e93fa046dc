"""What a task may hold because it is part of a query, or reads or writes columnar files."""

from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.buffers import spill_buffer
from hmtop.engines.mapreduce.formulas.context import Context
from hmtop.engines.operators import allowances as operators
from hmtop.engines.operators.state import Operators
from hmtop.text import MIB

_PLAN = {"Hive": 32 * MIB, "Pig": 4 * MIB}
"""Its plan, its functions and the copies of its settings, beyond the baseline."""
_TABLE_FORMATS = ("orc", "parquet")
_AS_STRINGS = 3
"""Times their bytes: two for each character, and a copy of the lot as it is written."""


def frontend(context: Context) -> operators.Frontend | None:
    """By its classes, or by its log where there is no job.xml."""
    state = context.task.operators
    names = (keys.MAPPER, keys.OLD_MAPPER, keys.REDUCER, keys.OLD_REDUCER)
    by_log: operators.Frontend | None = "Hive" if state.listed else "Pig" if state.bag_threshold else None
    return operators.frontend_of(context.settings.stated(key) or "" for key in names) or by_log


def runs_child(context: Context) -> bool:
    """Streaming, Hive's TRANSFORM and Pig's STREAM pass records through a process in the same container."""
    task = context.task
    runner = context.settings.stated(keys.OLD_MAPPER if task.kind == "map" else keys.OLD_REDUCER) or ""
    piped = runner.startswith("org.apache.hadoop.streaming.Pipe")
    return task.operators.child or piped or "STREAMING" in operators.pig_features(task.settings)


def plan(context: Context) -> dict[str, int]:
    name = frontend(context)
    return {f"{name}'s plan": _PLAN[name]} if name else {}


def allowances(context: Context) -> dict[str, int]:
    """For the task's map() or reduce()."""
    settings, heap, reducer = context.settings, context.heap.max_heap, context.task.kind == "reduce"
    name, state = frontend(context), _with_formats(context)
    allowed = plan(context)
    if name:
        settings.note("engine", name, "derived")
    if name == "Pig":
        allowed |= operators.pig_allowances(
            state, settings, heap, reducer, bool(settings.stated(keys.COMBINER))
        )
    elif name == "Hive" and not state.listed and not reducer:
        allowed |= operators.hive_allowances(settings, heap, settings.integer(keys.REDUCES) != 0)
    if not reducer and any(
        (settings.stated(key) or "").endswith(".ValueAggregatorCombiner")
        for key in (keys.COMBINER, keys.OLD_COMBINER)
    ):  # it gathers a key's values, and one key can have a whole spill
        allowed[operators.COMBINED] = _AS_STRINGS * spill_buffer(settings, context.hadoop).soft_bytes
    return allowed | {
        name: size for name, size in operators.allowances(state, settings, heap).items() if size
    }


def _with_formats(context: Context) -> Operators:
    """The job's formats stand in for a log that has not named its files, or never will."""
    state, settings, mapper = context.task.operators, context.settings, context.task.kind == "map"
    writes = not (mapper and settings.integer(keys.REDUCES))
    if writes and not state.writers:
        written = _format(settings.stated(keys.OUTPUT_FORMAT) or settings.stated(keys.OLD_OUTPUT_FORMAT))
        state = replace(state, orc_writers=int(written == "orc"), parquet_files=int(written == "parquet"))
    if mapper and not state.split and _format(settings.stated(keys.INPUT_FORMAT)):
        state = replace(state, split=min(context.task.logged.split_bytes or 128 * MIB, 128 * MIB))
    return state


def _format(class_name: str | None) -> str | None:
    simple = (class_name or "").rpartition(".")[2]
    packaged = (class_name or "").split(".")
    return next((name for name in _TABLE_FORMATS if name in packaged or name.title() in simple), None)
