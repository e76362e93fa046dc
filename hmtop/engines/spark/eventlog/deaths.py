"""The memory failures that an event log proves. Spark's words may quote user data, so only ours come out."""

import re
from typing import NamedTuple

from hmtop.engines.spark.eventlog.entries import EndReason
from hmtop.engines.spark.log_lines import RESULT_LIMIT
from hmtop.formats.tasklog.thrown import frame_of
from hmtop.sizes import parse_size

_MAX_TEXT = 100_000
_MAX_FRAMES = 40
_THROWN = re.compile(
    r"(?:^|[:#\"] )(?:[\w.]+\.)?"
    r"(?:(?:Spark)?OutOfMemory(?:Error|Exception)|OutOfDirectMemoryError)\b:? ?(.*)",
    re.MULTILINE,
)
_PYTHON = re.compile(r"^[\w.]*MemoryError\b", re.MULTILINE)
_MESSAGES = {
    r"(?i)direct (?:buffer )?memory|Failure allocating buffer": "Direct buffer memory",
    r"Metaspace|class space": "Metaspace",
    r"native thread": "unable to create native thread",
    r"GC overhead limit": "GC overhead limit exceeded",
    r"Requested array size|Required array (?:length|size)": "Requested array size exceeds VM limit",
    r"(?i)Unable to acquire|enough memory (?:to grow|for aggr)": "Unable to acquire execution memory",
    r"to build and broadcast": "Not enough memory to build and broadcast the table",
    r"Java heap space": "Java heap space",
}
_FIGURES = re.compile(r"([\d.]{1,12} [KMGT]i?B) of ([\d.]{1,12} [KMGT]i?B) (physical|virtual) memory used")
_OVER_LIMIT = re.compile(
    r"(?i)exceeding (?:(\w+) )?memory limits|beyond (?:the )?'?(\w+)'? memory limit|OOMKilled"
    r"|node was low on resource: memory"
)
_EXIT = re.compile(r"(?i)exit(?:ed with)? (?:code|status)(?: is|:)? ?(-?\d{1,4})")
_JVM_OUT_OF_MEMORY = 52


class Death(NamedTuple):
    """As a LogFact has it."""

    code: str
    values: dict[str, int]
    text: str
    frames: tuple[str, ...] = ()


def thrown_in(text: str) -> Death | None:
    text = text[:_MAX_TEXT]
    if match := _THROWN.search(text):
        frames = filter(None, (frame_of(line.strip()) for line in text[match.end() :].splitlines()))
        message = next((ours for theirs, ours in _MESSAGES.items() if re.search(theirs, match[0])), "")
        return Death("out_of_memory", {}, message, tuple(frames)[:_MAX_FRAMES])
    return Death("out_of_memory", {}, "MemoryError in a Python worker") if _PYTHON.search(text) else None


def of_task(ended: EndReason) -> Death | None:
    if ended.reason == "ExecutorLostFailure":
        return of_loss(ended.loss_reason or "")
    if ended.reason == "FetchFailed":  # any other error that it quotes is the sender's
        return (
            thrown_in(ended.message or "")
            if "OutOfDirectMemoryError" in (ended.message or "")[:300]
            else None
        )
    if ended.reason != "ExceptionFailure":
        return None
    frames = (
        f"at {each.get('Declaring Class')}.{each.get('Method Name')}()" for each in ended.stack_trace or ()
    )
    return thrown_in(ended.full_stack_trace or "") or thrown_in(
        "\n".join([f"{ended.class_name}: {ended.description}", *frames])
    )


def of_loss(reason: str) -> Death | None:
    reason = reason[:_MAX_TEXT]
    if over := _OVER_LIMIT.search(reason):
        limit = "virtual" if (over[1] or over[2] or "").lower() == "virtual" else "physical"
        figures = _FIGURES.findall(reason)
        used, most, limit = next(
            (each for each in figures if each[2] == limit), figures[0] if figures else ("", "", limit)
        )
        sizes = {"used": parse_size(used) or 0, "limit": parse_size(most) or 0}
        return Death("killed", sizes if all(sizes.values()) else {}, limit)
    code = exit_code(reason)
    if code in (-103, -104):
        return Death("killed", {}, "virtual" if code == -103 else "physical")
    return thrown_in(reason) or (Death("out_of_memory", {}, "") if code == _JVM_OUT_OF_MEMORY else None)


def exit_code(reason: str) -> int | None:
    return int(match[1]) if (match := _EXIT.search(reason[:_MAX_TEXT])) else None


def of_driver(message: str) -> Death | None:
    """A job's failure, unless it only repeats a task's."""
    head = message[:2000]
    if "bigger than spark.driver.maxResultSize" in head:
        return Death("out_of_memory", {}, RESULT_LIMIT)
    if re.search(r"Not enough memory to build and broadcast|Cannot broadcast the table", head):
        return Death("out_of_memory", {}, "Not enough memory to build and broadcast the table")
    return None if re.search(r"Lost task|stage failure", head) else thrown_in(head)
