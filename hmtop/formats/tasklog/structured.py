"""An entry that was logged as JSON, as the lines of the plain layout."""

import re

import msgspec
from msgspec import Struct, field

START = '{"ts":'
_OBJECT = re.compile(rb'^\{(?:".*\}|\r?\n(?:[ \t].*\n){1,20000}+\})(?=[ \t\r,]*$)', re.MULTILINE)
"""On one line, or as jq prints it."""


class _Frame(Struct):
    owner: str = field(default="", name="class")
    method: str = ""
    file: str | None = None
    line: object = 0


class _Error(Struct):
    name: str = field(default="", name="class")
    msg: str | None = None
    stacktrace: list[_Frame] | str = []


class _Entry(Struct):
    """Spark 4's fields, and those in which a collector wraps a line."""

    ts: str = ""
    level: str = ""
    logger: str = ""
    msg: str | None = ""
    exception: _Error | None = None
    log: str | None = None
    message: str | None = field(default=None, name="MESSAGE")


_decode = msgspec.json.Decoder(_Entry).decode


def unfolded(line: str | bytes) -> list[str]:
    """Nothing for a line that was cut, or is other JSON."""
    try:
        entry = _decode(line)
    except (ValueError, RecursionError):
        return []
    if not (entry.ts and entry.level):
        return [text.rstrip("\n") for text in (entry.log, entry.message) if text is not None][:1]
    stamp = re.sub(r"\.(\d+)Z?$|Z$", lambda end: f".{end[1] or 0:0<3.3}" if end[1] else "", entry.ts)
    lines = f"{stamp} {entry.level} {entry.logger}: {entry.msg}".splitlines()
    if (error := entry.exception) and isinstance(error.stacktrace, str):
        lines += error.stacktrace.splitlines()
    elif error and isinstance(frames := error.stacktrace, list):
        lines += f"{error.name}: {error.msg or ''}".splitlines()
        lines += [f"\tat {each.owner}.{each.method}({each.file}:{each.line})" for each in frames]
    return [line for line in lines if not line.lstrip().startswith(START)]


def _opens_object(block: bytes) -> bool:
    """At the start of a line. One byte is found ten times as fast as two, where it is rare."""
    at = -1
    for _ in range(100):
        if (at := block.find(b"{", at + 1)) <= 0 or block[at - 1] == ord("\n"):
            return at >= 0
    return b'"' in block and b"\n{" in block


def as_text(block: bytes) -> bytes:
    """Lines with each entry unfolded. An event log's own lines stay as they are."""
    if block.startswith(b'{"Event"') or not _opens_object(block):
        return block
    return _OBJECT.sub(
        lambda entry: "\n".join(lines).encode() if (lines := unfolded(entry[0])) else entry[0], block
    )
