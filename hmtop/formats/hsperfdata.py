"""HotSpot's hsperfdata file: the counters that jstat reads.

A 32-byte prologue is followed by entries, each a 20-byte header, a name and a value. The JVM only ever
appends entries and updates values in place, so the layout is worked out once and reused on fresh bytes.
"""

import struct

MAX_BYTES = 4 << 20
"""HotSpot allows 2 MiB at most (PerfDataMemorySize), and uses 32 or 64 KiB."""

_MAGIC = b"\xca\xfe\xc0\xc0"
_PROLOGUE = 32
_HEADER = 20


class BadPerfData(ValueError):
    """The bytes are not a whole hsperfdata file, or not yet."""


class Layout:
    """Where each counter is."""

    def __init__(self, data: bytes) -> None:
        if len(data) < _PROLOGUE or data[:4] != _MAGIC or data[5] != 2:
            raise BadPerfData("not an hsperfdata file of version 2")
        if not data[7]:
            raise BadPerfData("the JVM has not finished starting")
        self._order = "<" if data[4] else ">"
        self._long = struct.Struct(self._order + "q").unpack_from
        self._count = data[28:32]
        self._numbers: dict[bytes, int] = {}
        self._texts: dict[bytes, slice] = {}
        self.size = _PROLOGUE
        self._read_entries(data)

    def _read_entries(self, data: bytes) -> None:
        header = struct.Struct(self._order + "III4xI").unpack_from
        start, count = struct.unpack_from(self._order + "II", data, 24)
        for _ in range(count):
            if start + _HEADER > len(data):
                raise BadPerfData("the file is cut short")
            length, name_at, vector, value_at = header(data, start)
            if start + length > len(data) or not _HEADER <= name_at < value_at <= length - (vector or 8):
                raise BadPerfData("an entry is damaged or cut short")
            name = data[start + name_at : start + value_at].partition(b"\0")[0]
            if vector:
                self._texts[name] = slice(start + value_at, start + value_at + vector)
            else:
                self._numbers[name] = start + value_at
            self.size = start = start + length

    def __len__(self) -> int:
        return len(self._numbers) + len(self._texts)

    def describes(self, data: bytes) -> bool:
        """False once the file has gained entries or lost its end."""
        return len(data) >= self.size and data[28:32] == self._count

    def number(self, data: bytes, name: bytes) -> int | None:
        offset = self._numbers.get(name)
        return None if offset is None else self._long(data, offset)[0]

    def text(self, data: bytes, name: bytes) -> str:
        place = self._texts.get(name)
        return data[place].partition(b"\0")[0].decode("utf-8", "replace") if place else ""
