"""The messages of Hive's and Pig's operators, of ORC and Parquet, and of streaming."""

import re
from functools import cache

_N = r"\d{1,18}"
_RULES = {
    "Max hash table memory: ": ("hash_limit", rf"(?P<bytes>{_N})"),
    "Disable Hash Aggr: #hash table = ": ("hash_disabled", rf"(?P<entries>{_N})"),
    "Hash Tbl flush": ("hash_flush", ""),
    "using ": ("no_hash", r"(?:global|unsorted streaming|sorted group batch) aggregation processing mode"),
    "Top-N hash is flushing": ("top_n", ""),
    "Load back 1 hashtable file": ("table_file", ""),
    "Loading hash table for input": ("table_loading", rf"(?:.*? keyCount : (?P<keys>{_N}))?"),
    "Using tableContainer": ("table_loading", ""),
    "Building replication hash table": ("table_loading", ""),
    "Finished loading hash": ("table_loaded", rf"(?:.*? numEntries: (?P<entries>{_N}))?"),
    "Cached replicate hash tables": ("table_loaded", ""),
    "ORC writer created for path: ": ("orc_writer", rf".* with stripeSize: (?P<bytes>{_N})"),
    "Using serializer : ": ("orc_sink", r".* and formatter : \S*OrcOutputFormat"),
    "New Final Path: FS ": ("sink_file", ""),
    "creating real writer to write at ": ("parquet_file", ""),
    "Parquet block size to ": ("parquet_writer", rf"(?P<bytes>{_N})"),
    "ParquetRecordWriter [block size: ": ("parquet_writer", rf"(?P<bytes>{_N})"),
    "Reading ORC rows from ": ("file_reader", rf".*, length: (?P<bytes>{_N})"),
    "Processing split: ": ("file_reader", rf".*[Pp]arquet.*length=(?P<bytes>{_N})"),
    "RecordReader initialized will read": ("file_reader", ""),
    "Selected heap (": ("bag_threshold", rf".* usageThreshold = (?P<bytes>{_N})"),
    "Aliases being processed": ("pig_started", ""),
    "Getting mem limits; considering": ("partial_aggregation", ""),
    "PipeMapRed exec ": ("child", ""),
    "Executing [": ("child", ""),
}
_LISTED = {
    "MAPJOIN": "map_join",
    "JOIN": "row_container",
    "MERGEJOIN": "row_container",
    "PTF": "row_container",
    "TNK": "top_n",
    "SCR": "child",
}
_OPERATOR = "Initializing "
_BEGINNINGS = tuple(_RULES)


def read(logger: str, message: str) -> tuple[str, dict[str, int]] | None:
    """The code and values of a fact. Hive logs under whichever class is at hand, so the words decide."""
    message = message.removeprefix("\t")
    if message.startswith(_OPERATOR):
        return _operator(logger, message)
    if not message.startswith(_BEGINNINGS) or logger == "PhysicalFsWriter":  # it repeats its writer's line
        return None
    beginning = next(each for each in _BEGINNINGS if message.startswith(each))
    code, rest = _RULES[beginning]
    match = _compiled(rest).match(message, len(beginning))
    return match and (code, {name: int(value) for name, value in match.groupdict().items() if value})


def _operator(logger: str, message: str) -> tuple[str, dict[str, int]] | None:
    match = _compiled(r"(Operator:|operator|Self)(?: \d+)? ([A-Z]+)\b").match(message, len(_OPERATOR))
    if not match:
        return None
    modern = match[1] == "Operator:"
    values = {"modern": int(modern)}
    if match[2] == "PTF":
        values["window"] = 1
    if match[2] == "GBY" and logger.startswith("Vector"):
        return "vector_group_by", values
    # From Hive 4 a group-by in row mode is sure to log its limit if it has one.
    return "group_by" if match[2] == "GBY" and not modern else _LISTED.get(match[2], "operator"), values


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)
