"""Whether a job's maps spend their time sorting, so that hmtop's sorter would help."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.context import Context, settle
from hmtop.engines.mapreduce.formulas.objects import native_output
from hmtop.engines.mapreduce.formulas.query import frontend
from hmtop.engines.mapreduce.formulas.terms import AttemptInputs
from hmtop.engines.mapreduce.formulas.whole_job import JobForecast
from hmtop.engines.mapreduce.records import JobRecord
from hmtop.model.views import TaskSummary
from hmtop.text import MIB

_COMPARISON_SECONDS = 50e-9
"""With its share of the swaps: the low end for full spills, in the jobs of `make bench-sorter`."""
_LEAST_SHARE = 0.15
_FEWEST_KEYS = 64
"""With fewer, the sorter is hardly faster."""
_ENTRY_SIZE = 16
_KNOWN_KEY = re.compile(
    r"org\.apache\.hadoop\.(io\.Text|io\.(Bytes?|Short|V?Int|V?Long|Float|Double)Writable|hive\.ql\.io\.HiveKey)"
)


def suggest_sorter(forecast: JobForecast, tasks: Sequence[TaskSummary]) -> str | None:
    """It is a note and no change, since the setting fails without its jar."""
    record, context = forecast.job.record, forecast.sides["map"].context
    watched = (task.inputs for task in tasks if isinstance(task.inputs, AttemptInputs))
    if inputs := next((each for each in watched if each.kind == "map"), None):
        context = settle(replace(inputs, settings=record.settings | inputs.settings), forecast.assumptions)
    settings = context.settings
    key = settings.stated(keys.MAP_KEY) or settings.stated(keys.OUTPUT_KEY)
    comparator = settings.stated(keys.KEY_COMPARATOR)
    if (
        context.hadoop == 1
        or native_output(context)
        or not (settings.stated(keys.SORTER) or "QuickSort").endswith("QuickSort")
        or (key and not _KNOWN_KEY.fullmatch(key))
        or (comparator and comparator != f"{key}$Comparator")
        or frontend(context) == "Pig"
    ):
        return None
    maps, job = _counters(record, tasks)
    if (share := _sorting_share(context, maps, job, record.maps or 1)) < _LEAST_SHARE:
        return None
    whose = "the maps'" if maps else "the job's"
    condition = "" if key else " if the keys are Text, BytesWritable or numbers"
    how = (
        "ADD JAR the jar, and SET the settings, that `hmtop plugin --engine mapreduce` prints"
        if frontend(context) == "Hive"
        else "add the flags that `hmtop plugin --engine mapreduce` prints"
    )
    return (
        f"By the counters, sorting spills takes about {min(share, 0.7):.0%} of {whose} CPU time."
        f" hmtop's sorter saves most of that{condition}: {how}."
    )


def _counters(
    record: JobRecord, tasks: Sequence[TaskSummary]
) -> tuple[list[Mapping[str, int]], Counter[str]]:
    """Each map's, and the totals."""
    attempts = [(each.kind, each.counters) for each in record.attempts if each.state == "succeeded"]
    watched = [(task.inputs.kind, task.inputs.counters) for task in tasks if task.inputs]
    totals = Counter(record.counters) or sum((Counter(each) for _, each in attempts or watched), Counter())
    return [each for kind, each in attempts or watched if kind == "map" and each], totals


def _sorting_share(
    context: Context, maps: Sequence[Mapping[str, int]], job: Counter[str], count: int
) -> float:
    """QuickSort compares each record once for each halving of its spill's distinct keys."""
    distinct = job["REDUCE_INPUT_GROUPS"] or job["COMBINE_OUTPUT_RECORDS"]
    totals = sum(map(Counter, maps), Counter[str]()) if maps else job
    records, cpu = totals["MAP_OUTPUT_RECORDS"], totals["CPU_MILLISECONDS"] / 1000
    if not (records and cpu) or distinct < _FEWEST_KEYS:
        return 0
    room = context.settings.integer(keys.SORT_MB) * MIB * context.settings.number(keys.SPILL_PERCENT)
    spill = min(records / (len(maps) or count), room / (_ENTRY_SIZE + totals["MAP_OUTPUT_BYTES"] / records))
    return records * math.log2(max(1, min(spill, distinct))) * _COMPARISON_SECONDS / cpu
