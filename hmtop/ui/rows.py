"""A line of the screen as plain data: pieces of text, each with its inks.

Nothing here is parsed as markup, so outside text needs only `printable`.
"""

from rich.cells import cell_len, set_cell_size

Piece = tuple[str, str]
"""Text, and ink names from theme.py separated by spaces."""
Row = list[Piece]


def row_width(row: Row) -> int:
    return sum(cell_len(text) for text, _ in row)


def plain(row: Row) -> str:
    return "".join(text for text, _ in row)


def fit(text: str, width: int, right: bool = False) -> str:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    spare = width - cell_len(text)
    if spare < 0:
        return set_cell_size(text, width - 1) + "…" if width > 0 else ""
    return " " * spare + text if right else text + " " * spare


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
    """Broken between words, with `indent` spaces before each line but the first."""
    lines: list[Row] = [[]]
    used = 0
    for text, ink in row:
        words = text.split(" ")
        for index, word in enumerate(words):
            if used + cell_len(word) > width and used > indent:
                lines.append([(" " * indent, "")])
                used = indent
            piece = word if index == len(words) - 1 else word + " "
            lines[-1].append((piece, ink))
            used += cell_len(piece)
    return lines
