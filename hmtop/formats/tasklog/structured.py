"""An entry that log4j wrote as one line of JSON, as the lines of the plain layout."""

import msgspec
from msgspec import Struct, field

START = '{"ts":'


class _Frame(Struct):
    owner: str = field(default="", name="class")
    method: str = ""
    file: str | None = None
    line: int = 0


class _Error(Struct):
    name: str = field(default="", name="class")
    msg: str | None = None
    stacktrace: list[_Frame] = []


class _Entry(Struct):
    ts: str
    level: str
    logger: str = ""
    msg: str = ""
    exception: _Error | None = None


def unfolded(line: str) -> list[str]:
    """Nothing for a line that was cut."""
    try:
        entry = msgspec.json.decode(line, type=_Entry)
    except (msgspec.DecodeError, RecursionError):
        return []
    lines = f"{entry.ts.removesuffix('Z')} {entry.level} {entry.logger}: {entry.msg}".splitlines()
    if error := entry.exception:
        lines += f"{error.name}: {error.msg or ''}".splitlines()
        lines += [f"at {each.owner}.{each.method}({each.file}:{each.line})" for each in error.stacktrace]
    return [line for line in lines if not line.lstrip().startswith(START)]
