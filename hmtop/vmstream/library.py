"""Loads what adapters/vmstream was compiled to."""

import ctypes
import functools
import sys

from hmtop import paths
from hmtop.errors import HmtopError


@functools.cache
def load(name: str = "vmstream") -> ctypes.CDLL:
    """lib/libNAME.so. Calls into it release the GIL, and ctypes.get_errno() gives their errno."""
    if sys.platform != "linux":
        raise HmtopError("the native sort", "it moves pages with Linux's mremap", "Run it on 64-bit Linux")
    path = paths.adapter("vmstream") / "lib" / f"lib{name}.so"
    remedy = "Install make and a C compiler, then install hmtop again with pip's --no-cache-dir"
    if not path.exists():
        raise HmtopError("the native sort", "it was not compiled when hmtop was installed", remedy)
    try:
        return ctypes.CDLL(str(path), use_errno=True)
    except OSError as error:
        raise HmtopError("the native sort", str(error), remedy) from error
