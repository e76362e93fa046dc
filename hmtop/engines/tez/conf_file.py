"""tez-conf.pb, the session's settings, which YARN puts in each container's working folder.

It is a protocol buffer whose first field repeats a message of two strings, a key and a value.
"""

from collections.abc import Iterator

NAME = "tez-conf.pb"
MAX_BYTES = 16 << 20


def parse(data: bytes) -> dict[str, str] | None:
    """None if it is no such file. It may hold secrets."""
    try:
        pairs = [dict(_fields(entry)) for number, entry in _fields(data) if number == 1]
        return {pair[1].decode(): pair[2].decode(errors="replace") for pair in pairs} or None
    except (ValueError, LookupError):
        return None


def _fields(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        tag, at = _varint(data, at)
        length, at = _varint(data, at)
        if tag & 7 != 2 or at + length > len(data):
            raise ValueError("not a string or a message")
        yield tag >> 3, data[at : at + length]
        at += length


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for place in range(5):
        value |= (data[at + place] & 127) << 7 * place
        if data[at + place] < 128:
            return value, at + place + 1
    raise ValueError("too long for a length")
