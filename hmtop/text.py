"""Sizes, durations and outside text, as people read them."""

import re
import shutil
import sys
from collections.abc import Container, Sequence

from hmtop.redaction import redact

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30
TIB = 1 << 40

# Control characters, the marks that reorder text, and the surrogates that stand for undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def size(nbytes: float | None) -> str:
    """`271M`, in the binary units of -Xmx. A missing reading is `-`."""
    if nbytes is None or nbytes != nbytes:
        return "-"
    for unit, suffix, start in ((TIB, "T", 10 * TIB), (GIB, "G", 10 * GIB), (MIB, "M", MIB), (KIB, "K", KIB)):
        if abs(nbytes) >= start:
            value = nbytes / unit
            return f"{value:.1f}{suffix}" if abs(value) < 9.95 else f"{value:.0f}{suffix}"
    return f"{nbytes:.0f}B" if nbytes else "0"


def duration(seconds: float) -> str:
    """`40 s`, `12 min` or `3.5 h`."""
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def forecast(seconds: float) -> str:
    """`in about 40 s`."""
    return f"in about {duration(seconds)}" if seconds >= 1 else "at any moment"


def count(number: int, noun: str) -> str:
    """`1 task`, `5 tasks`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Outside text on one line, with nothing in it that a terminal would obey."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\t", " ").replace("\n", " "))


def pad(text: str, width: int, right: bool = False) -> str:
    """To `width` cells of a terminal, where a wide character takes two."""
    spare = " " * (width - cells(text))
    return spare + text if right else text + spare


def cells(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # slow to import, and `ps` seldom needs it

    return cell_len(text)


def table(header: Sequence[str], rows: Sequence[Sequence[str]], right: Container[str] = ()) -> str:
    """Aligned plain text. `right` names the columns of numbers."""
    lines = [header, *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(cells, column)) for column in zip(*lines, strict=True)]
    rights = [name in right for name in header]
    return "\n".join("  ".join(map(pad, line, widths, rights)).rstrip() for line in lines)


def wrap(label: str, text: str, indent: int = 9, width: int | None = None) -> str:
    """At spaces only, so that a key or a frame can be copied."""
    room = max(width or min(shutil.get_terminal_size((100, 0)).columns, 110), 40) - indent
    lines = re.findall(rf"\S.{{0,{room - 1}}}(?= |$)|\S+", printable(text))
    lead = " " * (len(text) - len(text.lstrip(" ")))  # of a line of code
    return pad(label, indent) + lead + f"\n{' ' * indent}".join(line.rstrip() for line in lines)


def warn(text: str) -> None:
    print(f"hmtop: {printable(redact(text))}", file=sys.stderr, flush=True)


def elapsed(seconds: float) -> str:
    """`0:45`, `12:03` or `1:02:03`."""
    minutes, second = divmod(max(0, int(seconds)), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
