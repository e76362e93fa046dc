"""The sort of adapters/vmstream/include/vmstream.h, for Python's buffers."""

import ctypes
import errno
import functools
import os
import sys
import weakref
from typing import TYPE_CHECKING

from hmtop.vmstream.library import load

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Buffer

KERNELS = ("best", "portable", "avx2", "avx512")  # in the order of vms_kernel
KEY_TYPES = ("uint64", "int64", "float64")  # in the order of vms_key_type
KEY_SIZE, PAIR_SIZE = 8, 16
MAX_BUCKETS, MAX_THREADS = 512, 256

_SMALLEST_STREAMED = 2**21
"""Fewer keys gain nothing from moving pages, and many small results would use up the mappings."""
_TYPE_OF_FORMAT = {"L": "uint64", "Q": "uint64", "l": "int64", "q": "int64", "d": "float64"}


class Progress(ctypes.Structure):
    """vms_progress: the library's own counts, in bytes. Another thread may read them during the sort."""

    _fields_ = (
        ("consumed", ctypes.c_uint64),
        ("sorted", ctypes.c_uint64),
        ("committed", ctypes.c_uint64),
        ("reserved", ctypes.c_uint64),
        ("blocks_mapped", ctypes.c_uint64),
        ("bucket_count", ctypes.c_uint64),
        ("first_bucket", ctypes.c_uint64),
        ("bucket_stride", ctypes.c_uint64),
        ("buckets", ctypes.c_uint64 * MAX_BUCKETS),
    )


class _Settings(ctypes.Structure):
    _fields_ = (
        ("threads", ctypes.c_uint),
        ("kernel", ctypes.c_int),
        ("bucket_size", ctypes.c_size_t),
        ("progress", ctypes.POINTER(Progress)),
    )


@functools.cache
def _library() -> ctypes.CDLL:
    library = load()
    pointer, size, settings = ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(_Settings)
    for function, result, arguments in (
        (library.vms_allocate, pointer, (size, size)),
        (library.vms_free, None, (pointer,)),
        (library.vms_sort_typed_keys, ctypes.c_int, (pointer, size, ctypes.c_int, settings)),
        (library.vms_sort_typed_pairs, ctypes.c_int, (pointer, size, ctypes.c_int, settings)),
        (library.vms_argsort, ctypes.c_int, (pointer, size, ctypes.c_int, pointer, settings)),
        (library.vms_sort_peak, size, (size, size, settings)),
        (library.vms_kernel_name, ctypes.c_char_p, (ctypes.c_int,)),
    ):
        function.restype, function.argtypes = result, arguments
    return library


def allocate(nbytes: int, *, block_size: int = 0) -> memoryview:
    """Zeroed, writable memory whose pages `sort` may move. It is freed with its last view.

    `block_size` is how much moves at once: a power of two from a page to 64 MiB, or 0 to suit the size.
    """
    if nbytes < 0:
        raise ValueError(f"nbytes is {nbytes}; it cannot be negative")
    if max(nbytes, block_size) > sys.maxsize:
        raise MemoryError(f"cannot allocate {nbytes:,} bytes")
    address = _library().vms_allocate(nbytes, block_size)
    if not address and ctypes.get_errno() == errno.EINVAL:
        raise ValueError(f"block_size is {block_size}; it must be a power of two from a page to 64 MiB")
    if not address:
        raise MemoryError(f"cannot allocate {nbytes:,} bytes")
    memory = (ctypes.c_ubyte * nbytes).from_address(address)
    # Not at exit, when another thread may still be sorting it.
    weakref.finalize(memory, _library().vms_free, address).atexit = False
    return memoryview(memory).cast("B") if nbytes else memoryview(bytearray())


def sort(buffer: "Buffer", threads: int = 1, *, pairs: bool = False) -> None:
    """Sorts the 64-bit keys in a writable, contiguous buffer in place, with the GIL released.

    They are uint64, int64 or float64, as the buffer says, and plain bytes count as uint64. NaNs come last.
    With `pairs`, each key is followed by 8 bytes that move with it. Equal keys end up in any order.
    """
    sort_with(buffer, threads, pairs=pairs)


def sort_with(
    buffer: "Buffer",
    threads: int = 1,
    *,
    pairs: bool = False,
    key_type: str | None = None,
    kernel: str = "best",
    bucket_size: int = 0,
    progress: Progress | None = None,
) -> None:
    """`sort`, with the settings that files, benchmarks and tests need."""
    settings = _settings(threads, kernel, bucket_size, progress)
    item_size = PAIR_SIZE if pairs else KEY_SIZE
    function = _library().vms_sort_typed_pairs if pairs else _library().vms_sort_typed_keys
    type_number = KEY_TYPES.index(key_type or _key_type_of(buffer, item_size))
    with _bytes_of(buffer, item_size) as data:
        if not data:
            return
        # The kernels need aligned keys, which a file mapped from an odd offset does not have.
        aligned = data if address_of(data) % KEY_SIZE == 0 else _copy_of(data)
        _check(function(address_of(aligned), len(data) // item_size, type_number, settings))
        if aligned is not data:
            data[:] = aligned


def argsort(keys: "ArrayLike", threads: int = 1) -> "NDArray[np.intp]":
    """`numpy.argsort(keys, kind="stable")` for one dimension of uint64, int64 or float64."""
    return argsort_with(keys, threads)


def argsort_with(
    keys: "ArrayLike", threads: int = 1, *, kernel: str = "best", progress: Progress | None = None
) -> "NDArray[np.intp]":
    """`argsort`, with the settings that benchmarks and tests need."""
    import numpy as np

    settings, array = _settings(threads, kernel, 0, progress), np.asarray(keys)
    if (key_type := array.dtype.name) not in KEY_TYPES:
        raise TypeError(f"the keys are {array.dtype}, not uint64, int64 or float64; convert them with astype")
    if array.ndim != 1:
        raise ValueError(f"the keys have the shape {array.shape}; give one dimension, such as a column")
    array = np.require(array, key_type, ("C_CONTIGUOUS", "ALIGNED"))
    streamed = len(array) >= _SMALLEST_STREAMED
    order = np.frombuffer(allocate(array.nbytes), np.intp) if streamed else np.empty(len(array), np.intp)
    if len(array):
        arguments = array.ctypes.data, len(array), KEY_TYPES.index(key_type), order.ctypes.data
        _check(_library().vms_argsort(*arguments, settings))
    return order


def predicted_peak(nbytes: int, threads: int = 1, *, block_size: int = 0) -> int:
    """The most that sorting `allocate(nbytes, block_size=block_size)` commits, the data included."""
    return int(_library().vms_sort_peak(nbytes, block_size, _settings(threads, "best", 0, None)))


def kernels() -> list[str]:
    """Those that this CPU can run, the fastest last."""
    return [name for number, name in enumerate(KERNELS) if number and _library().vms_kernel_name(number)]


def address_of(data: memoryview) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(data))


def _settings(threads: int, kernel: str, bucket_size: int, progress: Progress | None) -> _Settings:
    if not 1 <= threads <= MAX_THREADS:
        raise ValueError(f"threads is {threads}; it must be from 1 to {MAX_THREADS}")
    watcher = None if progress is None else ctypes.pointer(progress)
    return _Settings(threads, KERNELS.index(kernel), bucket_size, watcher)


def _check(error: int) -> None:
    if error == errno.ENOMEM:
        raise MemoryError("no room for the sort's scratch")
    if error:
        raise OSError(error, os.strerror(error))


def _bytes_of(buffer: "Buffer", item_size: int) -> memoryview:
    with memoryview(buffer) as view:
        if view.readonly:
            raise TypeError("the buffer is read-only, and the sort works in place")
        if not view.c_contiguous:
            raise ValueError("the buffer is not contiguous; sort a copy")
        if view.nbytes % item_size:
            raise ValueError(f"the buffer's {view.nbytes:,} bytes are not a multiple of {item_size}")
        return view.cast("B") if view.nbytes else memoryview(b"")


def _key_type_of(buffer: "Buffer", item_size: int) -> str:
    """Narrower and byte-swapped items would come out in an order that nobody wants."""
    with memoryview(buffer) as view:
        form, width = view.format, view.itemsize
    if width == 1:
        return "uint64"
    first_field = form[2:].partition(":")[0] if form.startswith("T{") and width == item_size else form
    key_type = _TYPE_OF_FORMAT.get(first_field.lstrip("@=<" if sys.byteorder == "little" else "@=>"))
    if key_type is None or width < KEY_SIZE:
        raise TypeError(
            f"the buffer's items (format {form!r}) are not uint64, int64 or float64 in native byte order; "
            "convert them with astype"
        )
    return key_type


def _copy_of(data: memoryview) -> memoryview:
    copy = allocate(len(data))
    copy[:] = data
    return copy
