"""Where the keys lie in a file, and what they are: raw, or as NumPy's .npy header says."""

import io
import math
import re
import stat
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from hmtop.errors import HmtopError
from hmtop.inputs.source import decoded
from hmtop.vmstream.sorting import KEY_SIZE, KEY_TYPES, PAIR_SIZE

_NPY_MAGIC = b"\x93NUMPY"
_SAMPLE = 4096
_PACKED = (b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ\0", b"PK\3\4", b"BZh9", b"PAR1")
_FORMAT = "Give it raw little-endian 64-bit keys, as NumPy's tofile() writes them, or a .npy file"
_SAVE_AGAIN = "Save the array again with numpy.save"


class Layout(NamedTuple):
    key_type: str
    item_size: int
    nbytes: int
    """Of the items."""
    header: bytes = b""

    @property
    def items(self) -> int:
        return self.nbytes // self.item_size


def layout_of(path: Path, pairs: bool, key_type: str | None) -> Layout:
    """`key_type` is what the user said, if anything."""
    status, item_size = path.stat(), PAIR_SIZE if pairs else KEY_SIZE
    if not stat.S_ISREG(status.st_mode):
        raise HmtopError(path, "not a regular file, so its size is unknown", "Save the keys to a file")
    with path.open("rb") as file:
        if (start := file.peek(_SAMPLE)[:_SAMPLE]).startswith(_NPY_MAGIC):
            return _checked(path, _npy_layout(path, file, item_size), status.st_size, key_type)
    if path.suffix.lower() in (".npy", ".npz"):
        raise HmtopError(path, "it does not begin with the header of a .npy file", _SAVE_AGAIN)
    if _is_text(start):
        raise HmtopError(path, "it is text, and sorting its bytes as keys would scramble it", _FORMAT)
    if start.startswith(_PACKED):
        raise HmtopError(path, "it is compressed, or a table of another format", _FORMAT)
    if status.st_size % item_size:
        raise HmtopError(path, f"its {status.st_size:,} bytes are not a multiple of {item_size}", _FORMAT)
    return Layout(key_type or KEY_TYPES[0], item_size, status.st_size)


def _is_text(start: bytes) -> bool:
    """In any encoding. A tenth of random bytes are control characters, and small numbers have zeros."""
    text = decoded(
        start if any(start[1::2]) or not all(start[::2]) else start[::2]
    )  # UTF-16 may lack its mark
    odd = len(re.findall(r"[\0-\10\16-\31\34-\37]", text)) * 100 + text.count("\ufffd")
    separated = len(re.findall(r"[ \t\n,;]", text)) > len(text) // 200  # unlike keys of eight letters
    return separated and odd <= len(text) * (0.8 if len(text) >= 256 else 0.25)


def header_for(target: Path, source: Path, layout: Layout) -> bytes:
    """The output has the input's format, unless its suffix names the other."""
    if target.suffix.lower() != ".npy":
        return layout.header if target.suffix in ("", source.suffix) else b""
    if layout.header:
        return layout.header
    import numpy as np

    pair = [("key", layout.key_type), ("value", "uint64")]
    dtype = np.dtype(pair) if layout.item_size == PAIR_SIZE else np.dtype(layout.key_type)
    fields = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": (layout.items,)}
    np.lib.format.write_array_header_1_0(header := io.BytesIO(), fields)
    return header.getvalue()


def _npy_layout(path: Path, file: BinaryIO, item_size: int) -> Layout:
    shape, by_column, dtype = _read_header(path, file)
    key, offset, *_ = dtype.fields[dtype.names[0]] if dtype.names else (dtype, 0)
    if key.name not in KEY_TYPES or not key.isnative or offset or dtype.hasobject:
        remedy = f"Convert them with astype to one of {', '.join(KEY_TYPES)}"
        raise HmtopError(path, f"its items are {dtype}, which this sort does not take", remedy)
    is_list = sum(length > 1 for length in shape) <= 1 and dtype.itemsize == item_size
    is_table = shape[1:] == (2,) and 2 * dtype.itemsize == item_size and not by_column
    if not (is_list or is_table) or min(shape, default=0) < 0:
        order = " in Fortran order" if by_column else ""
        remedy = "Give it one dimension of keys, or with --pairs, rows of a key and 8 more bytes in C order"
        raise HmtopError(path, f"it is an array of {dtype} with the shape {shape}{order}", remedy)
    length = file.tell()
    file.seek(0)
    return Layout(key.name, item_size, math.prod(shape) * dtype.itemsize, file.read(length))


def _read_header(path: Path, file: BinaryIO) -> tuple[tuple[int, ...], bool, Any]:
    from numpy.lib import format as npy  # raw files do without NumPy, which is slow to load

    try:
        major, _ = npy.read_magic(file)
        return npy.read_array_header_1_0(file) if major == 1 else npy.read_array_header_2_0(file)
    except Exception as error:  # NumPy lets the errors of Python's tokenizer and parser through
        raise HmtopError(path, "its .npy header is damaged", _SAVE_AGAIN) from error


def _checked(path: Path, layout: Layout, file_size: int, key_type: str | None) -> Layout:
    if key_type not in (None, layout.key_type):
        raise HmtopError(path, f"its header says {layout.key_type}, not {key_type}", "Leave out --type")
    if (held := file_size - len(layout.header)) != layout.nbytes:
        cause = f"its header promises {layout.nbytes:,} bytes of items, and {held:,} follow"
        raise HmtopError(path, cause, _SAVE_AGAIN)
    return layout
