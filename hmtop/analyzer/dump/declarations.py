"""The declarations of adapters/hprof/include/hprof.h."""

import ctypes
import functools
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from typing import Any

import numpy as np

from hmtop import paths
from hmtop.errors import HmtopError

Status = IntEnum("Status", "OK NOT_A_DUMP NO_MEMORY TOO_LARGE STOPPED SCRATCH_FAILED", start=0)
Ending = IntEnum("Ending", "WHOLE CUT DAMAGED", start=0)
RootKind = IntEnum("RootKind", "GLOBAL THREAD LOCAL ORPHAN", start=0)
THREAD_LOCAL = 1 << 23
TOP = 1
BUILT_IN_TYPES = (
    *("", "(unknown class)", "java.lang.Class", ""),
    *(f"{name}[]" for name in ("boolean", "char", "float", "double", "byte", "short", "int", "long")),
)

Read = ctypes.CFUNCTYPE(c_int64, c_void_p, c_uint64, c_uint64)
Step = ctypes.CFUNCTYPE(c_int, c_int)
OpenScratch = ctypes.CFUNCTYPE(c_int)


class Limit(ctypes.Structure):
    _fields_ = (("share", c_double), ("reserved", c_uint64), ("per_group", c_uint64), ("least", c_uint64))


def _record(**names: str) -> np.dtype[Any]:
    """Each keyword is a type, and its value lists the fields of that type."""
    return np.dtype([(name, kind) for kind, listed in names.items() for name in listed.split()], align=True)


TABLES = {
    "types": _record(u8="name objects bytes"),
    "fields": _record(u8="name value", u4="owner", u2="basic is_static"),
    "roots": _record(u8="id", u4="kind thread depth object"),
    "frames": _record(u8="method source", u4="type thread", i4="line depth"),
    "groups": _record(
        u8="retained", u4="objects parent via label root heads head alias partner votes depth crowded"
    ),
    "tallies": _record(u8="bytes", u4="group type objects unused"),
}
SUMMARY = _record(
    u8="length millis objects strong soft weak garbage spilled",
    u4="ending header reference alignment status error",
)

_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "open": (c_void_p, Read, Step, OpenScratch, Limit),
    "close": (None, c_void_p),
    "scan": (c_int, c_void_p),
    "rank": (None, c_void_p, c_uint32, c_uint32),
    "analyze": (c_int, c_void_p),
    "summary": (c_void_p, c_void_p),
    "table": (c_void_p, c_void_p, c_int, POINTER(c_uint64)),
    "symbol": (c_char_p, c_void_p, c_uint64),
    "type_of": (c_uint32, c_void_p, c_uint32),
    "next_of_type": (c_uint32, c_void_p, c_uint32, c_uint32),
    "follow": (c_uint32, c_void_p, c_uint32, c_char_p),
    "elements": (c_uint32, c_void_p, c_uint32, c_void_p, c_uint32),
    "values": (c_uint32, c_void_p, c_uint32, c_void_p, c_uint32),
}


@functools.cache
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(str(paths.adapter("hprof") / "lib" / "libhprof.so"))
    except OSError as error:
        remedy = "On 64-bit Linux with make and a C compiler, install hmtop again with pip's --no-cache-dir"
        raise HmtopError("the dump reader", "it was not compiled when hmtop was installed", remedy) from error
    for name, (result, *arguments) in _FUNCTIONS.items():
        function = getattr(loaded, f"hprof_{name}")
        function.restype, function.argtypes = result, arguments
    return loaded
