"""A recording as it would be of the same task at another size, or at another speed."""

import functools
import re

from msgspec.structs import fields, replace

from hmtop.events.jvm import Attempt, Collection, Counters, Jvm, LogFact, Sample

_SIZES = re.compile(
    r".*(used|committed|rss|_max|before|after)|vsize|metaspace|direct|live|xm[xs]|region|container"
)
_TIMES = re.compile(r"uptime|pause|full_at|.*_time")
_LOGGED = re.compile(r".*bytes|mb|.*limit|single|threshold|used|committed|.*_BYTES")
_MEGABYTES = re.compile(r".*(sort|memory)\.mb")


@functools.cache
def _fields(struct_type, pattern):
    return [field.name for field in fields(struct_type) if pattern.fullmatch(field.name)]


def _times(struct, pattern, factor, kind):
    values = {name: getattr(struct, name) for name in _fields(type(struct), pattern)}
    return replace(struct, **{name: kind(value * factor) for name, value in values.items() if value})


def _flags(text, factor):
    return re.sub(r"(-Xm[xsn])(\d+)", lambda match: f"{match[1]}{int(match[2]) * factor}", text)


def larger(events, factor):
    def scaled(event):
        match event:
            case Sample() | Collection():
                return _times(event, _SIZES, factor, int)
            case Jvm():
                flags = tuple(_flags(flag, factor) for flag in event.flags)
                return replace(
                    _times(event, _SIZES, factor, int),
                    heap=_times(event.heap, _SIZES, factor, int),
                    flags=flags,
                )
            case LogFact() | Counters():
                return replace(
                    event,
                    values={k: v * factor if _LOGGED.fullmatch(k) else v for k, v in event.values.items()},
                )
            case Attempt():
                return replace(
                    event, settings={name: setting(name, text) for name, text in event.settings.items()}
                )
        return event

    def setting(name, text):
        if _MEGABYTES.fullmatch(name):
            return str((1024 if text == "-1" else int(text)) * factor)
        return _flags(text, factor)

    return [scaled(event) for event in events]


def faster(events, factor):
    origin = min(event.t for event in events)

    def moved(t):
        return origin + (t - origin) / factor

    def scaled(event):
        event = replace(_times(event, _TIMES, 1 / factor, float), t=moved(event.t))
        return replace(event, started=moved(event.started)) if isinstance(event, Jvm) else event

    return [scaled(event) for event in events]
