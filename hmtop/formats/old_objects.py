"""Flight Recorder's samples of objects that outlived a collection, each with the way to it from a root."""

from typing import NamedTuple

from hmtop.formats.histogram import source_name
from hmtop.formats.jfr import BadRecording, Value, read_events

_MAX_LINKS = 256
_STATIC = 0x8
_MIRROR = "Class Name: "


class Reference(NamedTuple):
    owner: str
    """The class of the object that has it, which may have inherited the field."""
    field: str
    """Empty for an element of an array."""
    is_static: bool
    target: str
    address: int
    """Of the target."""


class OldObject(NamedTuple):
    type: str
    length: int
    """Of an array, or 0."""
    thread: str
    stack: tuple[tuple[str, str, int], ...]
    """Of its allocation: class, method and line, innermost first."""
    is_on_stack: bool
    """The root is a frame's variable."""
    root_type: str
    way: tuple[Reference, ...]
    """From the root."""


def read_old_objects(data: bytes) -> list[OldObject]:
    """Those that something still holds. Raises BadRecording."""
    try:
        events = read_events(data, "jdk.OldObjectSample")
        return [
            _old_object(event)
            for event in events
            if event["object"] and (event["root"] or event["object"]["referrer"])
        ]
    except (TypeError, AttributeError) as error:
        raise BadRecording from error


def _old_object(event: Value) -> OldObject:
    way: list[Reference] = []
    at = event["object"]
    while len(way) < _MAX_LINKS and (referrer := at["referrer"]) and (owner := referrer["object"]):
        field = referrer["field"]
        is_static = _class_name(owner["type"]) == "java.lang.Class" and bool(
            field and field["modifiers"] & _STATIC
        )
        name = (owner["description"] or "").removeprefix(_MIRROR) if is_static else _class_name(owner["type"])
        way.append(
            Reference(name, field["name"] if field else "", is_static, _class_name(at["type"]), at["address"])
        )
        at = owner
    root, thread, length = event["root"], event["eventThread"], event["arrayElements"] or 0
    frames = event["stackTrace"]["frames"] if event["stackTrace"] else ()
    return OldObject(
        _class_name(event["object"]["type"]),
        length if length < 2**31 else 0,
        (thread and thread["javaName"]) or "",
        tuple(_frame(frame) for frame in frames if frame["method"]),
        bool(root and root["type"] and root["type"]["type"] == "Stack Variable"),
        _class_name(at["type"]),
        tuple(reversed(way)),
    )


def _frame(frame: Value) -> tuple[str, str, int]:
    method, line = frame["method"], frame["lineNumber"]
    return _class_name(method["type"]), _text(method["name"]), line if line < 2**31 else 0


def _class_name(found: Value | None) -> str:
    return source_name(_text(found["name"]).replace("/", ".")) if found else ""


def _text(symbol: Value | None) -> str:
    return str(symbol["string"] or "") if symbol else ""
