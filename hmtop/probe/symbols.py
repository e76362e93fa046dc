"""The symbols that a 64-bit ELF image exports, read from where it is loaded."""

import struct
from typing import Callable, Container

Read = Callable[[int, int], bytes]
"""From an address and a length to those bytes, or fewer. Raises OSError."""

_LOAD, _DYNAMIC = 1, 2
_STRINGS, _SYMBOLS, _STRINGS_SIZE = 5, 6, 10
_SYMBOL = struct.Struct("<IBBHQQ")
_MOST_BYTES = 1 << 20


def exported(read: Read, base: int, wanted: Container[bytes]) -> "dict[bytes, int]":
    """Their addresses. The image begins at `base`."""
    header = read(base, 64)
    if header[:6] != b"\x7fELF\x02\x01":
        return {}
    offset, count = struct.unpack_from("<Q16xH", header, 32)
    segments = list(struct.iter_unpack("<I12xQ16xQ8x", read(base + offset, 56 * min(count, 64))))
    shift = base - min(address for kind, address, _ in segments if kind == _LOAD)
    dynamic = b"".join(read(shift + at, min(size, 4096)) for kind, at, size in segments if kind == _DYNAMIC)
    tags = dict(struct.iter_unpack("<QQ", dynamic))
    # glibc's loader makes these two absolute, and musl's does not.
    strings_at, symbols_at = (tags[tag] + shift * (tags[tag] < base) for tag in (_STRINGS, _SYMBOLS))
    strings = read(strings_at, min(tags[_STRINGS_SIZE], _MOST_BYTES))
    table = read(symbols_at, min(_SYMBOL.size * strings.count(0) * 2, _MOST_BYTES))
    found: dict[bytes, int] = {}
    for at, _, _, section, address, _ in _SYMBOL.iter_unpack(table[: len(table) // 24 * 24]):
        name = strings[at : at + 32].partition(b"\0")[0]
        if section and name in wanted:
            found.setdefault(name, shift + address)
    return found
