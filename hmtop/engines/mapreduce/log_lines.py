"""The messages of MapReduce's own classes, from 1.x to 3.x."""

import re
from collections.abc import Callable
from typing import NamedTuple

from hmtop.engines.mapreduce.ids import ATTEMPT

CLASS = r"[A-Za-z_][\w$]{0,80}(?:\.[\w$]{1,120}){1,20}"


class LinePattern(NamedTuple):
    """In `pattern`, `<name>` stands for a number, and the group `text` is the fact's text."""

    pattern: str
    code: str
    derive: Callable[[dict[str, int]], dict[str, int]] | None = None


def _bytes_in_ring(found: dict[str, int]) -> dict[str, int]:
    return {"bytes": (found["end"] - found["start"]) % max(found["size"], 1)}


def _records_in_ring(found: dict[str, int]) -> dict[str, int]:
    return {"records": (found["end"] - found["start"]) % max(found["size"], 1)}


def _records_from_ints(found: dict[str, int]) -> dict[str, int]:
    return {"records": (found["ints"] + 3) // 4}


def _in_memory(found: dict[str, int]) -> dict[str, int]:
    return {**found, "in_memory": 1}


def _on_disk(found: dict[str, int]) -> dict[str, int]:
    return {**found, "in_memory": 0}


def _with_new_segment(found: dict[str, int]) -> dict[str, int]:
    """Hadoop logs `commitMemory` just before it adds the segment."""
    return {"used": found["used"], "committed": found["before"] + found["segment"]}


_MAP = (
    LinePattern(r"Processing split: ", "split"),
    LinePattern(r"numReduceTasks: <count>", "reduces"),
    LinePattern(r"(?:io\.sort\.mb =|mapreduce\.task\.io\.sort\.mb:) <mb>", "sort_buffer"),
    LinePattern(r"soft limit at <soft_limit>", "buffer_ready"),
    LinePattern(r"data buffer = <soft_limit>/<data_bytes>", "buffer_ready"),
    LinePattern(rf"Map output collector class = (?P<text>{CLASS})", "collector"),
    LinePattern(r"Spilling map output", "spill_start"),
    LinePattern(r"bufstart = <start>; bufend = <end>; bufvoid = <size>", "spill_size", _bytes_in_ring),
    LinePattern(r"kvstart = <start>; kvend = <end>; length = <size>", "spill_size", _records_in_ring),
    LinePattern(
        r"kvstart = \d+\(\d+\); kvend = \d+\(\d+\); length = <ints>/", "spill_size", _records_from_ints
    ),
    LinePattern(r"Finished spill <index>", "spill_end"),
    LinePattern(r"Starting flush of map output", "flush"),
)
_MERGER = (
    LinePattern(r"Merging <segments> sorted segments", "merge"),
    LinePattern(
        r"Down to the last merge-pass, with <segments> segments left of total size: <bytes>", "last_pass"
    ),
)
_EITHER_REDUCER = (
    LinePattern(r"Initiating in-memory merge with <segments> segments", "memory_merge_start"),
    LinePattern(r"\S+ Merge of the \d+ files in-memory complete", "memory_merge_end"),
    LinePattern(r"Merged <segments> segments, <bytes> bytes to disk to satisfy", "evicted"),
    LinePattern(r"Keeping <segments> segments, <bytes> bytes in memory for intermediate", "kept"),
    LinePattern(r"Merging <segments> segments, <bytes> bytes from memory into reduce", "reduce_input"),
)
_FIRST_REDUCER = (
    LinePattern(r"ShuffleRamManager: MemoryLimit=<limit>, MaxSingleShuffleLimit=<single>", "shuffle_limits"),
    LinePattern(r"Shuffling <bytes> bytes \(\d+ raw bytes\) into RAM", "segment", _in_memory),
    LinePattern(r"Shuffling <bytes> bytes \(\d+ raw bytes\) into Local-FS", "segment", _on_disk),
    LinePattern(r"In-memory merge complete: <in_memory> files left", "final_merge"),
)
_MERGE_MANAGER = (
    LinePattern(
        r"MergerManager: memoryLimit=<limit>, maxSingleShuffleLimit=<single>, mergeThreshold=<threshold>",
        "shuffle_limits",
    ),
    LinePattern(
        r"closeInMemoryFile -> map-output of size: <segment>, \S+ -> \d+, commitMemory -> <before>, "
        r"usedMemory ->\s?<used>",
        "shuffle_used",
        _with_new_segment,
    ),
    LinePattern(
        r"finalMerge called with <in_memory> in-memory map-outputs and <on_disk> on-disk", "final_merge"
    ),
)
_FETCH = r"\w+#\d+ about to shuffle output of map \S+ decomp: <bytes> len: \d+ to "
_FETCHER = (
    LinePattern(_FETCH + "MEMORY", "segment", _in_memory),
    LinePattern(_FETCH + "DISK", "segment", _on_disk),
)
_CHILD = (LinePattern(rf"(?:Error|Exception) running child(?: : (?P<text>{CLASS}))?", "failed"),)
_TASK = (
    LinePattern(r"Task '\S+' done\.", "done"),
    LinePattern(rf"Task \S+ failed : (?P<text>{CLASS})", "failed"),
    LinePattern(rf"\S+ : Map output copy failure : (?P<text>{CLASS})", "failed"),
)

RULES: dict[str, tuple[LinePattern, ...]] = {
    "MapTask": _MAP,
    "Merger": _MERGER,
    "ReduceTask": _FIRST_REDUCER + _EITHER_REDUCER,
    "MergeManagerImpl": _MERGE_MANAGER + _EITHER_REDUCER,
    "MergeManager": _MERGE_MANAGER + _EITHER_REDUCER,
    "Fetcher": _FETCHER,
    "LocalFetcher": _FETCHER,
    "Task": _TASK,
    "Child": _CHILD,
    "YarnChild": _CHILD,
    "LocalJobRunner": (LinePattern(rf"Starting task: (?P<text>{ATTEMPT})", "attempt"),),
    "LocalContainerLauncher": (
        LinePattern(r"mapreduce\.cluster\.local\.dir for uber task", "attempt"),
        LinePattern(rf"(?:Error|Exception) running local \(uberized\) 'child' : (?P<text>{CLASS})", "failed"),
    ),
}

_REDUCE_FRAME = re.compile(r"ReduceTask\.run(?:Old|New)Reducer|Reducer\.run\b|\.reduce\(")
_SHUFFLE_FRAME = re.compile(r"ombine|ReduceCopier|MergeManagerImpl|MergeThread|MapTask")


def in_reduce(frames: str) -> bool:
    """Whether a stack is that of the reducer proper. A combiner has a reduce() too."""
    return bool(_REDUCE_FRAME.search(frames)) and not _SHUFFLE_FRAME.search(frames)


_compiled: dict[str, list[tuple[re.Pattern[str], LinePattern]]] = {}


def read(logger: str, message: str) -> tuple[str, dict[str, int], str] | None:
    """The code, values and text of a message from one of the loggers in `RULES`."""
    if logger not in _compiled:  # a mapper never needs the reducer's patterns, and `ps` must start fast
        _compiled[logger] = [(_compile(rule.pattern), rule) for rule in RULES[logger]]
    for pattern, rule in _compiled[logger]:
        if match := pattern.match(message):
            groups = match.groupdict()
            text = groups.pop("text", None) or ""
            values = _split_size(message) if rule.code == "split" else {k: int(v) for k, v in groups.items()}
            return rule.code, rule.derive(values) if rule.derive else values, text
    return None


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"(?<!\?P)<(\w+)>", r"(?P<\1>\\d{1,15})(?!\\d)", pattern), re.ASCII)


def _split_size(message: str) -> dict[str, int]:
    """A file's split prints as `path:start+length`, and a combined split as a list of them."""
    lengths = re.findall(r":\d{1,18}\+(\d{1,14})", message, re.ASCII)
    return {"bytes": sum(map(int, lengths))} if lengths else {}
