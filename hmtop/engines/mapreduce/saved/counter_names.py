"""Logs and consoles print a counter's label. Everything else uses its name."""

_NAMES = {
    "map input records": "MAP_INPUT_RECORDS",
    "map input bytes": "MAP_INPUT_BYTES",
    "map output records": "MAP_OUTPUT_RECORDS",
    "map output bytes": "MAP_OUTPUT_BYTES",
    "map output materialized bytes": "MAP_OUTPUT_MATERIALIZED_BYTES",
    "combine input records": "COMBINE_INPUT_RECORDS",
    "combine output records": "COMBINE_OUTPUT_RECORDS",
    "spilled records": "SPILLED_RECORDS",
    "reduce shuffle bytes": "REDUCE_SHUFFLE_BYTES",
    "reduce input groups": "REDUCE_INPUT_GROUPS",
    "reduce input records": "REDUCE_INPUT_RECORDS",
    "reduce output records": "REDUCE_OUTPUT_RECORDS",
    "shuffled maps": "SHUFFLED_MAPS",
    "merged map outputs": "MERGED_MAP_OUTPUTS",
    "gc time elapsed (ms)": "GC_TIME_MILLIS",
    "cpu time spent (ms)": "CPU_MILLISECONDS",
    "total committed heap usage (bytes)": "COMMITTED_HEAP_BYTES",
    "physical memory (bytes) snapshot": "PHYSICAL_MEMORY_BYTES",
    "virtual memory (bytes) snapshot": "VIRTUAL_MEMORY_BYTES",
    "peak map physical memory (bytes)": "MAP_PHYSICAL_MEMORY_BYTES_MAX",
    "peak map virtual memory (bytes)": "MAP_VIRTUAL_MEMORY_BYTES_MAX",
    "peak reduce physical memory (bytes)": "REDUCE_PHYSICAL_MEMORY_BYTES_MAX",
    "peak reduce virtual memory (bytes)": "REDUCE_VIRTUAL_MEMORY_BYTES_MAX",
    "bytes read": "BYTES_READ",
    "bytes written": "BYTES_WRITTEN",
    "hdfs: number of bytes read": "HDFS_BYTES_READ",
    "launched map tasks": "TOTAL_LAUNCHED_MAPS",
    "launched reduce tasks": "TOTAL_LAUNCHED_REDUCES",
}
KNOWN = frozenset(_NAMES.values())
"""The counters that concern memory. A job's own counters may be named after its data, and are dropped."""


def counter_name(label: str) -> str | None:
    return _NAMES.get(" ".join(label.lower().split()))


def is_hadoops(group: str) -> bool:
    """A job's own group may reuse a name."""
    return group.startswith(("org.apache.hadoop.mapred", "FileSystemCounters"))
