"""Sizes, durations and outside text, as people read them."""

import re
from collections.abc import Collection, Sequence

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


def table(header: Sequence[str], rows: Sequence[Sequence[str]], right: Collection[str] = ()) -> str:
    """Aligned plain text. `right` names the columns of numbers."""
    lines = [header, *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if name in right else cell.ljust(width)
            for name, cell, width in zip(header, line, widths, strict=True)
        ).rstrip()
        for line in lines
    )
