"""Spark's own measurements of an executor, from the REST API or an event log, as hmtop's counters."""

from collections.abc import Mapping

MAX_HEAP_USED = "MAX_HEAP_USED"
PEAK_EXECUTION = "PEAK_EXECUTION"
PEAK_STORAGE = "PEAK_STORAGE"
PEAK_OFF_HEAP = "PEAK_OFF_HEAP"
PEAK_DIRECT = "PEAK_DIRECT"
PEAK_JVM_RSS = "PEAK_JVM_RSS"
PEAK_PYTHON_RSS = "PEAK_PYTHON_RSS"
UNIFIED = "UNIFIED"
STORAGE = "STORAGE"
ACTIVE_TASKS = "ACTIVE_TASKS"
TASK_EXECUTION = "TASK_EXECUTION"
"""What a finished task of the running stages took, on average. UNKNOWN where none tells."""
UNKNOWN = 2**56
TASKS = "TASKS"
TASK_MILLIS = "TASK_MILLIS"
GC_MILLIS = "GC_MILLIS"
SPILLED = "SPILLED"
RESULTS = "RESULTS"
"""The most that one stage sent to the driver."""
ALL_RESULTS = "ALL_RESULTS"
"""What that stage would have sent, had its other tasks finished too."""
STAGE_TASKS = "STAGE_TASKS"
"""Of the stage that failed, or else of the one that spilled most."""
FIRST_STAGE = "FIRST_STAGE"
"""1 where that stage read no shuffle."""
SKEW = "SKEW"
"""In that stage, the largest shuffle read over the median."""
LONE_FAILURE = "LONE_FAILURE"
"""1 where one partition of a shuffle failed, and others of its stage did not."""
CONCURRENT = "CONCURRENT"
"""Tasks that ran at the first failure."""
UNEXPLAINED_KILL = "UNEXPLAINED_KILL"
"""The exit code of one that was killed with no reason given."""
PYTHON_STAGES = "PYTHON_STAGES"
"""1 where a stage ran Python or R workers."""
WENT_SILENT = "WENT_SILENT"
"""1 for one that the driver gave up on."""

LABELS = {
    MAX_HEAP_USED: "peakHeapUsed",
    PEAK_EXECUTION: "peakExecution",
    PEAK_STORAGE: "peakStorage",
    PEAK_PYTHON_RSS: "peakPythonRss",
    SPILLED: "spilledBytes",
    TASKS: "tasks",
}
_PEAKS = {
    "JVMHeapMemory": MAX_HEAP_USED,
    "OnHeapExecutionMemory": PEAK_EXECUTION,
    "OnHeapStorageMemory": PEAK_STORAGE,
    "DirectPoolMemory": PEAK_DIRECT,
    "ProcessTreeJVMRSSMemory": PEAK_JVM_RSS,
    "ProcessTreePythonRSSMemory": PEAK_PYTHON_RSS,
}


def peaks_of(metrics: Mapping[str, int]) -> dict[str, int]:
    """Spark writes a zero for what it did not measure."""
    return {name: metrics[metric] for metric, name in _PEAKS.items() if 0 < metrics.get(metric, 0) < UNKNOWN}
