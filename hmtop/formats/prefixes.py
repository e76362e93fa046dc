"""Finds and removes what a log collector put before each line.

Some things only ever start a line: the head of a log entry, a GC event, a stack frame. What stands before
them is a prefix if most lines start in the same shape.
"""

import re
from collections import Counter
from collections.abc import Iterator

_STAMP = r"(?:\d{4}-\d\d-\d\d[ T]|\d\d/\d\d/\d\d )\d\d:\d\d:\d\d(?:[,.]\d{3})?"
_LINE_STARTS = (
    rf"(?P<entry>{_STAMP} +\[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)\]? (?!- ))",
    r"(?:\[[^\[\]]{1,40}\]){0,8}(?:\[gc[a-z, ]{0,40}\] |\[[^\[\]]{1,40}\] GC\(\d)",
    rf"(?:{_STAMP}[+-]\d{{4}}: )?(?:\d+[.,]\d+: )?(?:#\d+: )?\[(?:Full GC|GC)\b",
    r"at [\w.$/@<>-]+\([^()]*\)(?: ~?\[\S*\])?\s*$",
    r"(?:Timestamp +)?(?:S0C +S1C|NGCMN +NGCMX) ",
    r"\d+: +\d+ +\d+ +[\w\[]\S*(?: \(\S+\))?\s*$",
    r"(?<=\t)[A-Z][\w :()-]{3,60}=\d+\s*$",
    r"Container: container_\w+ on |Traceback \(most recent|Exception in thread \"",
    r"\{\"(?:ts|@timestamp)\": ?\"",
)
_START = re.compile(rf"(?<![\w.\]])(?:{'|'.join(_LINE_STARTS)})".encode())
_TOKEN = re.compile(rb"(?P<word>\w[\w.+-]*)|(?P<space>\s+)|.", re.DOTALL)
_FAILURE = re.compile(rb"\w(?:Exception|Error)\b")
_SAMPLE, _LONGEST, _BLOCKS = 200, 300, 16
_UNENDED = re.compile(rb"^(\S+ std(?:out|err) P .*)\n", re.MULTILINE)
"""A container runtime breaks a long line into parts, and marks each but the last."""


def without_prefixes(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The first block in which any line's start is recognised decides."""
    shapes = None
    for number, block in enumerate(blocks):
        if shapes is None and number < _BLOCKS:
            shapes = _shapes(block)
        if shapes:
            block = _UNENDED.sub(rb"\1\0\n", block) if b" P " in block else block
            block = re.sub(rb"(?m)^(?:%s)" % b"|".join(shapes), b"", block).replace(b"\0\n", b"")
        yield block


def _shapes(block: bytes) -> list[bytes] | None:
    """Patterns for the prefixes, the longest first. None if no line tells."""
    lines = block.splitlines()
    sample = [*lines[:_SAMPLE], *lines[_SAMPLE :: len(lines) // _SAMPLE + 1]]
    sample = [line[: 2 * _LONGEST] for line in sample if line.strip()]
    votes = Counter(shape for line in sample if (shape := _shape_of(line)) is not None)
    if not votes:
        return None
    bare = votes.pop(b"", 0)
    common = [shape for shape, count in votes.most_common(4) if count > max(bare, votes.total() // 10)]
    shapes = sorted(common, key=len, reverse=True)
    prefixed = sum(any(re.match(shape, line) for shape in shapes) for line in sample)
    return shapes if 2 * prefixed > len(sample) else []


def _shape_of(line: bytes) -> bytes | None:
    starts = _START.finditer(line)
    if not (start := next(starts, None)):
        return None
    if start["entry"]:  # the collector may log with log4j too
        start = next(starts, start)
    prefix = line[: start.start()].rstrip()
    if len(prefix) > _LONGEST or _FAILURE.search(prefix):
        return None
    return prefix and _TOKEN.sub(_generalised, prefix) + rb"[ \t]?"


def _generalised(token: re.Match[bytes]) -> bytes:
    if token["word"]:
        return rb"\d[\w.+-]*+" if token[0][:1].isdigit() else rb"\w[\w.+-]*+"
    return rb"[ \t]++" if token["space"] else re.escape(token[0])
