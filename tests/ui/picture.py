"""A screen's cells as a PNG. Braille dots and rules are drawn as shapes, as many terminals do."""

import subprocess
from html import escape

from rich.cells import cell_len
from rich.style import Style

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 10
_DOTS = {
    0x01: (0, 0),
    0x02: (0, 1),
    0x04: (0, 2),
    0x40: (0, 3),
    0x08: (1, 0),
    0x10: (1, 1),
    0x20: (1, 2),
    0x80: (1, 3),
}
_RULES = {  # left, top, width and height, within a cell
    "─": [(0, 9, 9, 1)],
    "━": [(0, 8, 9, 3)],
    "│": [(4, 0, 1, 19)],
    "┃": [(3, 0, 3, 19)],
    "┤": [(4, 0, 1, 19), (0, 9, 4, 1)],
    **{block: [(0, 19 - 19 * n / 8, 9, 19 * n / 8)] for n, block in enumerate("▁▂▃▄▅▆▇█", 1)},
    "┬": [(0, 9, 9, 1), (4, 9, 1, 10)],
}


def save_png(lines, path, dark=True, zoom=1):
    """`lines` holds the Rich segments of each line."""
    defaults = ("#d8dee9", "#11151c") if dark else ("#1f2430", "#fcfcfd")
    grounds, marks, columns = [], [], 0
    for row, segments in enumerate(lines):
        column = 0
        for text, style, _ in segments:
            style = style or Style()
            ink, ground = _colours(style, defaults)
            x, y = column * CELL_WIDTH, row * CELL_HEIGHT
            grounds.append(_rect(x, y, cell_len(text) * CELL_WIDTH, CELL_HEIGHT, ground))
            for character in text:
                marks.append(_glyph(character, column * CELL_WIDTH, y, ink, style))
                column += cell_len(character)
        columns = max(columns, column)
    width, height = columns * CELL_WIDTH + 2 * MARGIN, len(lines) * CELL_HEIGHT + 2 * MARGIN
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-size="15" '
        f'font-family="DejaVu Sans Mono, monospace">'
        f'<rect width="100%" height="100%" rx="8" fill="{defaults[1]}"/>'
        f'<g transform="translate({MARGIN} {MARGIN})">{"".join(grounds + marks)}</g></svg>'
    )
    subprocess.run(["rsvg-convert", "--zoom", str(zoom), "-o", path], input=svg.encode(), check=True)


def _colours(style, defaults):
    colours = [
        default if colour is None or colour.is_default else colour.get_truecolor().hex
        for colour, default in zip((style.color, style.bgcolor), defaults, strict=True)
    ]
    return colours[::-1] if style.reverse else colours


def _rect(x, y, width, height, colour):
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{colour}"/>'


def _glyph(character, x, y, ink, style):
    if character in _RULES:
        return "".join(_rect(x + left, y + top, *size, ink) for left, top, *size in _RULES[character])
    if "\u2800" <= character <= "\u28ff":
        dots = (place for bit, place in _DOTS.items() if ord(character) & bit)
        centres = ((x + (i + 0.5) * CELL_WIDTH / 2, y + (j + 0.5) * CELL_HEIGHT / 4) for i, j in dots)
        return "".join(f'<circle cx="{cx}" cy="{cy}" r="1.5" fill="{ink}"/>' for cx, cy in centres)
    underline = _rect(x, y + 16, CELL_WIDTH, 1, ink) if style.underline else ""
    if character == " ":
        return underline
    looks = ' font-weight="bold"' * bool(style.bold) + ' opacity="0.6"' * bool(style.dim)
    return f'{underline}<text x="{x}" y="{y + 14.5}" fill="{ink}"{looks}>{escape(character)}</text>'
