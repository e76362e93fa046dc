"""A line of the screen as plain data: pieces of text, each with its inks.

Nothing here is parsed as markup, so outside text needs only `printable`.
"""

import re
from collections.abc import Iterable
from itertools import groupby

from rich.cells import cell_len, chop_cells, set_cell_size

from hmtop.text import pad

Piece = tuple[str, str]
"""Text, and ink names from theme.py separated by spaces."""
Row = list[Piece]
_WORDS = re.compile("[^ ]+ *| +")


def row_width(row: Row) -> int:
    return sum(cell_len(text) for text, _ in row)


def plain(row: Row) -> str:
    return "".join(text for text, _ in row)


def fit(text: str, width: int, right: bool = False) -> str:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    if cell_len(text) > width:
        return set_cell_size(text, width - 1) + "…" if width > 0 else ""
    return pad(text, width, right)


def fit_row(row: Row, width: int) -> Row:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    spare = width - row_width(row)
    if spare >= 0:
        return [*row, (" " * spare, "")]
    kept: Row = []
    for text, ink in row:
        if cell_len(text) >= width:
            return [*kept, (fit(text + " ", width), ink)]
        kept.append((text, ink))
        width -= cell_len(text)
    return kept


def spread(left: Row, right: Row, width: int) -> Row:
    """`right` at the right edge, and as much of `left` as fits before it."""
    return [*fit_row(left, max(0, width - row_width(right))), *right]


def inked(row: Row, inks: str) -> Row:
    """The row with more inks under each piece's own, such as a ground."""
    return [(text, f"{inks} {ink}") for text, ink in row]


def wrap(row: Row, width: int, indent: int = 0) -> list[Row]:
    """Broken between words, or inside one too long for a line. Lines after the first start at `indent`."""
    indent = min(indent, width // 2)
    room = max(2, width - indent)
    lines: list[Row] = [[]]
    used = 0
    for text, ink in row:
        for word in _WORDS.findall(text):
            for part in chop_cells(word, room) if cell_len(word.rstrip()) > room else [word]:
                if not part.isspace() and used + cell_len(part.rstrip()) > width:
                    lines.append([(" " * indent, "")])
                    used = indent
                lines[-1].append((part if used + cell_len(part) <= width else part.rstrip(), ink))
                used += cell_len(part)
    return lines


def abridge(paragraphs: list[Row], width: int, height: int, indent: int = 0) -> list[Row]:
    """Wrapped into at most `height` lines: the first paragraph whole, then a line of each, then more."""
    wrapped = [wrap(paragraph, width, indent) for paragraph in paragraphs[:height]]
    if wrapped:
        del wrapped[1 + max(0, height - len(wrapped[0])) :]
    spare = height - len(wrapped)
    rows: list[Row] = []
    for lines in wrapped:
        kept = 1 + min(spare, len(lines) - 1)
        spare -= kept - 1
        rows += lines[:kept]
        if kept < len(lines):
            rows[-1] = fit_row([*rows[-1], *(piece for line in lines[kept:] for piece in line[1:])], width)
    return rows


def runs(cells: Iterable[Piece]) -> Row:
    """Joins neighbours of the same ink, since fewer pieces are quicker to send."""
    return [("".join(text for text, _ in run), ink) for ink, run in groupby(cells, key=lambda cell: cell[1])]
