"""From an instruction to its line, by CPython's three formats of line table."""

import struct


def lines_before(table: bytes, offset: int, minor: int) -> int:
    """How far below the code's first line the instruction at that offset in bytes is."""
    if minor >= 11:
        return _by_locations(table, offset)
    line = end = 0
    for length, change in struct.iter_unpack("Bb", table):
        end += length
        if minor < 10 and end > offset:
            break
        line += change * (minor < 10 or change != -128)
        if end > offset:
            break
    return line


def _by_locations(table: bytes, offset: int) -> int:
    line = end = 0
    for at, head in enumerate(table):
        if head & 128:
            form = head >> 3 & 15
            line += _signed(table[at + 1 : at + 7]) if form in (13, 14) else (form == 11) + 2 * (form == 12)
            end += 2 * ((head & 7) + 1)
            if end > offset:
                break
    return line


def _signed(digits: bytes) -> int:
    number = 0
    for place, digit in enumerate(digits):
        number |= (digit & 63) << 6 * place
        if not digit & 64:
            break
    return -(number >> 1) if number & 1 else number >> 1
