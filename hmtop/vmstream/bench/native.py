"""bench.h and vmstream_streams.h, for the child process alone: a stream installs a fault handler."""

import ctypes
import functools
import os
import threading
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from typing import Any, Self

from hmtop.events.bench import BenchPlan
from hmtop.vmstream.bench.plans import MODELS
from hmtop.vmstream.library import load


class Pass(ctypes.Structure):
    _fields_ = (("done", c_uint64), ("ns", c_uint64), ("checksum", c_uint64), ("apart", c_uint64 * 13))


class Statistics(ctypes.Structure):
    _fields_ = tuple(
        (name, c_uint64) for name in ("faults", "mapping_ns", "committed", "reserved", "held_from", "held_to")
    )


class _Settings(ctypes.Structure):
    _fields_ = (("model", c_int), ("block_size", c_size_t), ("block_count", c_size_t))


_PASS, _SETTINGS = POINTER(Pass), POINTER(_Settings)
_THROUGH_BUFFER = (c_int, _PASS, c_char_p, c_size_t, c_void_p, c_size_t)
_SIGNATURES: dict[str, dict[str, tuple[Any, ...]]] = {
    "vmstream": {
        "vms_stream_open": (c_void_p, c_size_t, _SETTINGS),
        "vms_stream_from_file": (c_void_p, c_int, _SETTINGS),
        "vms_stream_to_file": (c_void_p, c_int, c_size_t, _SETTINGS),
        "vms_stream_writer": (c_void_p, c_void_p),
        "vms_stream_reader": (c_void_p, c_void_p),
        "vms_stream_finish": (c_int, c_void_p, c_size_t),
        "vms_stream_statistics": (Statistics, c_void_p),
        "vms_stream_close": (None, c_void_p),
    },
    "vmbench": {
        "bench_generate": (None, c_void_p, c_size_t, c_int),
        "bench_fingerprint": (c_uint64, c_void_p, c_size_t),
        "bench_is_sorted": (c_bool, c_void_p, c_size_t, c_int),
        "bench_is_order": (c_bool, c_void_p, c_size_t, c_int, c_void_p, c_bool),
        "bench_to_ranks": (None, c_void_p, c_size_t, c_int),
        "bench_to_keys": (None, c_void_p, c_size_t, c_int),
        "bench_classic_sort": (None, c_void_p, c_void_p, c_size_t),
        "bench_qsort": (None, c_void_p, c_size_t),
        "bench_write": (None, _PASS, c_void_p, c_size_t),
        "bench_read": (None, _PASS, c_void_p, c_size_t),
        "bench_checksum": (c_uint64, c_size_t),
        "bench_take_turns": (None, _PASS, _PASS, c_void_p, c_size_t, c_size_t),
        "bench_write_calls": _THROUGH_BUFFER,
        "bench_read_calls": _THROUGH_BUFFER,
        "bench_cached_share": (c_double, c_int, c_size_t),
    },
    "vmbench_fstream": {"bench_ofstream": _THROUGH_BUFFER, "bench_ifstream": _THROUGH_BUFFER},
    "vmbench_vqsort": {
        "bench_vqsort_kernel": (c_char_p, c_bool),
        "bench_vqsort": (None, c_void_p, c_size_t, c_int),
    },
}
"""By library and function: the result, then the arguments."""


@functools.cache
def native(name: str = "vmbench") -> ctypes.CDLL:
    library = load(name)
    for symbol, (result, *arguments) in _SIGNATURES[name].items():
        function = getattr(library, symbol)
        function.restype, function.argtypes = result, arguments
    return library


def check(error: int) -> None:
    if error:
        raise OSError(error, os.strerror(error))


class Stream:
    """Opened by vms_stream_`how`. Another thread may ask for its statistics, even once it is closed."""

    def __init__(self, plan: BenchPlan, model: str, how: str, *arguments: int) -> None:
        self._library = library = native("vmstream")
        settings = _Settings(MODELS.index(model), plan.block_size, plan.block_count)
        self._handle = getattr(library, f"vms_stream_{how}")(*arguments, settings)
        if not self._handle:
            check(ctypes.get_errno())
        self.writer: int = library.vms_stream_writer(self._handle)
        self.reader: int = library.vms_stream_reader(self._handle)
        self._closing = threading.Lock()
        self._last = Statistics()

    def finish(self, length: int) -> None:
        check(self._library.vms_stream_finish(self._handle, length))

    def statistics(self) -> Statistics:
        with self._closing:
            if self._handle:
                self._last = self._library.vms_stream_statistics(self._handle)
            return self._last

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.statistics()
        with self._closing:
            self._library.vms_stream_close(self._handle)
            self._handle = None
            self._last = Statistics(self._last.faults, self._last.mapping_ns)
