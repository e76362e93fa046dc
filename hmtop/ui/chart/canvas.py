"""A grid of braille dots, two across and four down in each cell."""

from itertools import groupby

from hmtop.ui.rows import Row

_BRAILLE = 0x2800
_DOTS = ((0x40, 0x04, 0x02, 0x01), (0x80, 0x20, 0x10, 0x08))
"""The bit of each dot, by column and then from the bottom up."""
_GLYPHS = [" ", *(chr(_BRAILLE + bits) for bits in range(1, 256))]


class Canvas:
    """Dot (0, 0) is at the bottom left."""

    def __init__(self, width: int, height: int) -> None:
        self.dots_across, self.dots_up = width * 2, height * 4
        self._bits = [bytearray(width) for _ in range(height)]
        self._inks = [[""] * width for _ in range(height)]

    def stroke(self, x: int, low: int, high: int, ink: str, step: int = 1) -> None:
        """Sets the dots of column `x` from `low` to `high`.

        A cell has one colour, so dots in another ink are wiped rather than recoloured.
        """
        column, dots = x >> 1, _DOTS[x & 1]
        for y in range(low if low > 0 else 0, high + 1 if high < self.dots_up else self.dots_up, step):
            line = y >> 2
            if self._inks[line][column] == ink:
                self._bits[line][column] |= dots[y & 3]
            else:
                self._inks[line][column] = ink
                self._bits[line][column] = dots[y & 3]

    def weave(self, x: int, y: int, ink: str) -> None:
        """Sets a dot over a flat line but under a steep one, so that two lines that coincide both show."""
        line, column = y >> 2, x >> 1
        if 0 <= y < self.dots_up and (
            self._inks[line][column] == ink or self._bits[line][column].bit_count() <= 2
        ):
            self.stroke(x, y, y, ink)

    def rows(self) -> list[Row]:
        """From the top."""
        return [_row(bits, inks) for bits, inks in zip(self._bits[::-1], self._inks[::-1], strict=True)]


def _row(bits: bytearray, inks: list[str]) -> Row:
    text = "".join([_GLYPHS[cell] for cell in bits])
    row: Row = []
    start = 0
    for ink, run in groupby(inks):
        end = start + len(list(run))
        if row and ink in ("", row[-1][1]):  # blanks show no ink, and fewer pieces are quicker to send
            row[-1] = (row[-1][0] + text[start:end], row[-1][1])
        else:
            row.append((text[start:end], ink))
        start = end
    return row
