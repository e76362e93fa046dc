"""Flight Recorder's files.

A file is a series of chunks. Each has a header, then events, two kinds of which describe the others: the
metadata lists the fields of every type, and checkpoints hold pools of constants that fields refer to by key.
"""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

_HEADER = struct.Struct(">4sHHQQQ")
_HEADER_SIZE = 68
_CHECKPOINT = 1
_MAX_NESTING = 32
_FIXED = {"boolean": "?", "byte": "b", "float": ">f", "double": ">d"}
_VARIABLE = ("char", "short", "int", "long")
_STRING = "java.lang.String"


class BadRecording(ValueError):
    pass


class _Field(NamedTuple):
    name: str
    type: int
    pooled: bool
    array: bool


class _Type(NamedTuple):
    name: str
    fields: list[_Field]


class _Key(NamedTuple):
    type: int
    key: int


class Value:
    """An event or a constant. Its fields are looked up when asked for, since constants can form cycles."""

    def __init__(self, fields: dict[str, Any], pools: dict[_Key, Any]) -> None:
        self._fields, self._pools = fields, pools

    def __getitem__(self, name: str) -> Any:
        """None for a null, and for a field that this JDK does not have."""
        found = self._fields.get(name)
        for _ in range(2):  # a pooled string can itself be a key
            found = self._pools.get(found) if isinstance(found, _Key) else found
        return found


def read_events(data: bytes, name: str) -> list[Value]:
    """Those of one type. Raises BadRecording."""
    events: list[Value] = []
    try:
        while True:
            magic, _, _, size, _, metadata = _HEADER.unpack_from(data)
            if magic != b"FLR\0" or not _HEADER_SIZE <= size <= len(data):
                raise BadRecording
            events += _Chunk(data[:size], metadata).events(name)
            if not (data := data[size:]):
                break
    except (struct.error, LookupError, ValueError, OverflowError) as error:
        raise BadRecording from error
    return events


class _Chunk:
    def __init__(self, data: bytes, metadata: int) -> None:
        self._data, self._at = data, metadata
        self._types: dict[int, _Type] = {}
        self._pools: dict[_Key, Any] = {}
        self._string_type = 0
        for _ in range(5):  # size, type, time, duration, ID
            self._number()
        self._read_element([self._string() for _ in self._counted()], 0)

    def events(self, name: str) -> list[Value]:
        wanted = {number for number, kind in self._types.items() if kind.name == name}
        events = [self._value(kind, 0) for kind in self._each_event() if kind in wanted]
        for kind in self._each_event() if events else ():
            if kind == _CHECKPOINT:
                self._read_checkpoint()
        return events

    def _each_event(self) -> Iterator[int]:
        start = _HEADER_SIZE
        while start < len(self._data):
            self._at = start
            if (size := self._number()) < 2:
                raise BadRecording
            yield self._number()
            start += size

    def _read_element(self, strings: list[str], depth: int, fields: list[_Field] | None = None) -> None:
        if depth > _MAX_NESTING:
            raise BadRecording
        tag = strings[self._number()]
        said = {strings[self._number()]: strings[self._number()] for _ in self._counted()}
        if tag == "class":
            fields = []
            self._types[int(said["id"])] = _Type(said["name"], fields)
            if said["name"] == _STRING:
                self._string_type = int(said["id"])
        elif tag == "field" and fields is not None:
            fields.append(
                _Field(said["name"], int(said["class"]), "constantPool" in said, "dimension" in said)
            )
        for _ in self._counted():
            self._read_element(strings, depth + 1, fields)

    def _read_checkpoint(self) -> None:
        for _ in range(3):  # time, duration, distance to the last one
            self._number()
        self._take(1)
        for _ in self._counted():
            kind = self._number()
            for _ in self._counted():
                key = _Key(kind, self._number())
                self._pools[key] = self._value(kind, 0)

    def _value(self, number: int, depth: int) -> Any:
        kind = self._types[number]
        if kind.name in _VARIABLE:
            return self._number()
        if kind.name == _STRING:
            return self._string()
        if form := _FIXED.get(kind.name):
            return struct.unpack(form, self._take(struct.calcsize(form)))[0]
        if depth > _MAX_NESTING or not kind.fields:
            raise BadRecording
        return Value({field.name: self._field(field, depth + 1) for field in kind.fields}, self._pools)

    def _field(self, field: _Field, depth: int) -> Any:
        if field.array:
            return [self._field(field._replace(array=False), depth) for _ in self._counted()]
        return _Key(field.type, self._number()) if field.pooled else self._value(field.type, depth)

    def _string(self) -> Any:
        match self._take(1)[0]:
            case 0 | 1:
                return ""
            case 2:
                return _Key(self._string_type, self._number())
            case 3:
                return self._take(self._number()).decode("utf-8", "replace")
            case 4:
                return "".join(chr(self._number()) for _ in self._counted())
            case 5:
                return self._take(self._number()).decode("latin-1")
        raise BadRecording

    def _counted(self) -> range:
        if (count := self._number()) > len(self._data) - self._at:
            raise BadRecording
        return range(count)

    def _take(self, length: int) -> bytes:
        self._at += length
        return self._data[self._at - length : self._at]

    def _number(self) -> int:
        """Seven bits a byte, lowest first, except that a ninth byte has eight."""
        value = 0
        for shift in range(0, 56, 7):
            byte = self._data[self._at]
            self._at += 1
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        return value | self._take(1)[0] << 56
