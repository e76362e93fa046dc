"""Why an executor or a driver is in trouble, in Spark's terms."""

import re

from hmtop.engines.spark import counters
from hmtop.engines.spark.expected import SparkInputs
from hmtop.engines.spark.log_lines import RESULT_LIMIT
from hmtop.engines.spark.names import DRIVER
from hmtop.model.symptoms import Symptoms
from hmtop.model.views import Diagnosis
from hmtop.text import MIB, size

CAUSES = {
    "hot-key": "One partition, or one group in it, is too large for the heap.",
    "too-many-cores": "The tasks that run at once need more than the heap that they share.",
    "execution": "A task needs more memory than Spark can give it.",
    "broadcast": "A broadcast value, which every JVM holds whole, is too large.",
    "collected-results": "Results that are brought to the driver fill its heap.",
    "python-workers": "Python workers take more than the container leaves beside the heap.",
    "direct-buffers": "Direct buffers or native memory take more than the container leaves beside the heap.",
    "cache": "The blocks that are cached leave too little of the heap.",
}
_STEPS = {
    "hot-key": (
        "Aggregate instead of collecting a key's values, or salt the key. Otherwise raise"
        " spark.executor.memory."
    ),
    "too-many-cores": "Lower spark.executor.cores, or use more and smaller partitions.",
    "execution": (
        "Use more partitions (spark.sql.shuffle.partitions, repartition), or raise spark.executor.memory."
    ),
    "broadcast": "Join by shuffling (spark.sql.autoBroadcastJoinThreshold=-1), or raise the heap to hold it.",
    "collected-results": "Write the result out, or take() a part. Otherwise raise spark.driver.memory.",
    "python-workers": (
        "Raise spark.executor.memoryOverhead, or lower spark.executor.cores. A larger heap will not help."
    ),
    "direct-buffers": (
        "Release the buffers, or raise spark.executor.memoryOverhead. A larger heap will not help."
    ),
    "cache": "Cache with MEMORY_AND_DISK_SER in more partitions, or lower spark.memory.fraction.",
}
_BROADCAST = re.compile(
    r"TorrentBroadcast|BroadcastExchange|HashedRelation\S*\.read|to build and broadcast|Cannot broadcast"
)
_RESULTS = re.compile(
    r"TaskResultGetter|DirectTaskResult|executeCollect|decodeUnsafeRows|collectFromPlan|collectTo"
    r"|collectAs|[.$]collect\b"
)
_ONE_GROUP = re.compile(
    r"CompactBuffer|groupByKey|ExternalIterator|CoGroupedRDD|aggregate\.Collect|UnsafeRowArray"
    r"|TypedImperativeAggregate"
)
_UNROLLING = re.compile(r"MemoryStore\.putIterator|ValuesHolder|CachedBatch|ColumnBuilder")
_COLLECTING = re.compile(r"collect|toPandas|take|head|toLocalIterator|countBy")
_REFUSED = re.compile(r"Unable to acquire|UNABLE_TO_ACQUIRE|not enough memory|No enough memory")
_SKEWED = 3
_CROWD = 3
"""Tasks at once. Two tell nothing against a leak."""


def blame(symptoms: Symptoms) -> Diagnosis | None:
    inputs = symptoms.plan.inputs
    if not isinstance(inputs, SparkInputs):
        return None
    error = symptoms.fatal.text if symptoms.fatal and "out-of-memory" in symptoms.alerts else ""
    if not symptoms.alerts.keys() - {"container-limit", "killed"} or re.search(
        r"irect (?:buffer|memory)|Python", error
    ):
        return _outside(symptoms, inputs, error)
    if re.search("Metaspace|native thread|class space", error):
        return None
    evidence = f"{error}\n{symptoms.frames}"
    found = _broadcast(symptoms, inputs, evidence) or (_results(inputs, evidence) if inputs.drives else None)
    return found or (None if inputs.kind == DRIVER else _tasks(symptoms, inputs, evidence))


def _because(cause: str, summary: str) -> Diagnosis:
    return Diagnosis(cause, summary, f"{_STEPS[cause]} `hmtop advise` gives values.")


def _outside(symptoms: Symptoms, inputs: SparkInputs, error: str) -> Diagnosis | None:
    last, limit = symptoms.last, size(symptoms.plan.container)
    workers = symptoms.outside.get("child processes") or inputs.counters.get(counters.PEAK_PYTHON_RSS, 0)
    beside = (symptoms.plan.container or 0) - (symptoms.plan.max_heap or 0)
    if "Python" in error:
        return _because("python-workers", "A Python worker ran out of memory.")
    if not error and workers > max(beside / 3, 64 * MIB):
        return _because("python-workers", f"Python workers hold {size(workers)} of the {limit} container.")
    if error:
        return _because(
            "direct-buffers", "Direct buffers reached their limit, which by default is the heap's size."
        )
    outside = last.rss - max(last.new_committed, 0) - max(last.old_committed, 0) - workers
    if symptoms.grows_outside or (last.rss > 0 and outside > 1.2 * beside):
        summary = (
            f"Direct buffers or native code hold at least {size(max(outside, 0))} of the {limit} container."
        )
        return _because("direct-buffers", summary)
    if (direct := inputs.counters.get(counters.PEAK_DIRECT, 0)) > beside / 2 > 0:
        return _because("direct-buffers", f"Direct buffers held {size(direct)} of the {limit} container.")
    return None


def _broadcast(symptoms: Symptoms, inputs: SparkInputs, evidence: str) -> Diagnosis | None:
    heap = symptoms.plan.max_heap or 0
    # A leak can die in the small broadcast that starts any stage.
    if (_BROADCAST.search(evidence) and not _leaked(symptoms, inputs)) or (
        inputs.reading_broadcast and _within(symptoms, inputs)
    ):
        return _because(
            "broadcast", f"The {size(heap)} heap filled while a broadcast value was built or read."
        )
    if inputs.broadcast > 0.4 * heap and not _excessive(symptoms):
        return _because(
            "broadcast", f"Broadcast values take {size(inputs.broadcast)} of the {size(heap)} heap."
        )
    return None


def _results(inputs: SparkInputs, evidence: str) -> Diagnosis | None:
    if RESULT_LIMIT in evidence:
        return _because("collected-results", "A job's results passed spark.driver.maxResultSize.")
    if _RESULTS.search(evidence):
        return _because("collected-results", "The heap filled while the tasks' results were collected.")
    if inputs.kind == DRIVER and _COLLECTING.match(inputs.action):
        return _because(
            "collected-results", f"The heap filled during {inputs.action}(), which brings results here."
        )
    if (
        inputs.kind == DRIVER
        and (sent := inputs.counters.get(counters.RESULTS, 0)) > (inputs.heap.xmx or 0) / 8 > 0
    ):
        return _because("collected-results", f"One stage has sent the driver {size(sent)} of results.")
    return None


def _tasks(symptoms: Symptoms, inputs: SparkInputs, evidence: str) -> Diagnosis | None:
    heap, told = size(symptoms.plan.max_heap), inputs.counters
    skew, running = (
        inputs.skew or told.get(counters.SKEW, 0),
        inputs.running or told.get(counters.CONCURRENT, 0),
    )
    if skew >= _SKEWED and not _leaked(symptoms, inputs):
        return _because(
            "hot-key", f"The {heap} heap filled in a stage where one task reads {skew} times the median."
        )
    if _ONE_GROUP.search(evidence) and not _leaked(symptoms, inputs):
        return _because("hot-key", f"The {heap} heap filled while the values of one key were gathered.")
    if told.get(counters.LONE_FAILURE):
        return _because(
            "hot-key", "One partition of a shuffle ran out of memory, and others of its stage did not."
        )
    if running >= _CROWD and _within(symptoms, inputs):
        each = size((symptoms.plan.max_heap or 0) / running)
        return _because(
            "too-many-cores", f"{running} tasks filled the {heap} heap together, which leaves each {each}."
        )
    if _REFUSED.search(evidence):
        return _because("execution", "Spark refused a task memory that it could not spill.")
    if not _excessive(symptoms) and (
        _UNROLLING.search(evidence) or (inputs.cached or 0) > (symptoms.plan.max_heap or 0) * 0.65
    ):
        return _because("cache", f"The {heap} heap filled with blocks that were being cached.")
    if inputs.skew == 0 and _within(symptoms, inputs):
        return _because("hot-key", f"The {heap} heap filled while one task read its partition of a shuffle.")
    return None


def _excessive(symptoms: Symptoms) -> bool:
    return bool(symptoms.alerts.keys() & {"over-resident", "growing"})


def _leaked(symptoms: Symptoms, inputs: SparkInputs) -> bool:
    """It was flagged for an excess, most of which earlier tasks had left."""
    return _excessive(symptoms) and not _within(symptoms, inputs) and (inputs.skew or 0) < 4 * _SKEWED


def _within(symptoms: Symptoms, inputs: SparkInputs) -> bool:
    """Whether most of what Spark does not explain came after the running tasks had started."""
    flagged = min(alert.t for alert in symptoms.alerts.values())
    stored = (inputs.cached or 0) + inputs.broadcast
    course = [(moment.t, min(moment.after_gc, moment.live_high) - stored) for moment in symptoms.course]
    since = inputs.since or flagged - 3
    before = next((held for t, held in reversed(course) if t <= since), 0)
    now = max((held for t, held in course if since < t <= flagged), default=0)
    if "out-of-memory" in symptoms.alerts and not _excessive(symptoms):
        now = (symptoms.plan.max_heap or 0) - stored
    return before < now / 2
