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
_STAMPED = rb"\[[^\]\n]{0,20}\d\d:\d\d:\d\d[^\]\n]{0,20}\](?: +(?:\{[^}\n]{1,99}\}|[A-Z]{4,8}\b))* +[-|] ?"
"""Where nothing else tells: a time, tags and a level, up to a separator."""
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
    votes = Counter(filter(None, map(_shape_of, sample)))
    if not votes:
        return [_STAMPED] if sample and all(re.match(_STAMPED, line) for line in sample) else None
    bare = votes.pop((b"", False), 0)
    least = max(bare, votes.total() // 10)
    common = [shape for (shape, exact), count in votes.most_common(4) if exact or count > least]
    shapes = sorted(common, key=len, reverse=True)
    prefixed = sum(any(re.match(shape, line) for shape in shapes) for line in sample)
    return shapes if 2 * prefixed > len(sample) else []


def _shape_of(line: bytes) -> tuple[bytes, bool] | None:
    """With whether its words are exact: a collector may log with log4j too, but always under one name."""
    starts = _START.finditer(line)
    if not (start := next(starts, None)):
        return None
    inner = next(starts, None) if start["entry"] else None
    start = inner or start
    prefix = line[: start.start()].rstrip()
    if len(prefix) > _LONGEST or _FAILURE.search(prefix):
        return None
    shape = re.sub(rb"\d+", rb"\\d+", re.escape(prefix)) if inner else _TOKEN.sub(_generalised, prefix)
    return shape and shape + rb"[ \t]?", bool(inner)


def _generalised(token: re.Match[bytes]) -> bytes:
    if token["word"]:
        return rb"\d[\w.+-]*+" if token[0][:1].isdigit() else rb"\w[\w.+-]*+"
    return rb"[ \t]++" if token["space"] else re.escape(token[0])
