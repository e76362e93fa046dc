"""Signed keys and doubles, down each path of the sort."""

import array
import mmap

import numpy as np
import pytest

from hmtop.vmstream import allocate, sort
from hmtop.vmstream.sorting import kernels, sort_with
from tests.vmstream.keys import DOUBLES, SHAPES, assert_sorted_as_numpy, doubles_of, keys_of

COUNTS = (0, 1, 7, 20, 21, 1001, 40_003)


def check(keys):
    """Through the buckets where there are keys enough, in place, and as pairs."""
    for threads, kernel in enumerate(kernels(), 1):
        settings = {"threads": threads, "kernel": kernel, "bucket_size": 8192}
        movable = np.frombuffer(allocate(keys.nbytes, block_size=mmap.PAGESIZE), keys.dtype)
        movable[:] = keys
        for items in (movable, keys.copy()):
            sort_with(items, **settings)
            assert_sorted_as_numpy(items, keys)
    pair = [("key", keys.dtype), ("index", np.int64)]
    pairs = np.frombuffer(allocate(2 * keys.nbytes, block_size=mmap.PAGESIZE), pair)
    pairs["key"], pairs["index"] = keys, np.arange(len(keys))
    sort_with(pairs, pairs=True, **settings)
    assert_sorted_as_numpy(pairs["key"].copy(), keys)
    assert keys[pairs["index"]].tobytes() == pairs["key"].tobytes()


@pytest.mark.parametrize("key_type", [np.int64, np.float64])
@pytest.mark.parametrize("shape", SHAPES)
def test_any_bits(shape, key_type):
    for count in COUNTS:
        check(keys_of(shape, count, seed=count).view(key_type))


@pytest.mark.parametrize("shape", DOUBLES)
def test_doubles_as_users_have_them(shape):
    for count in COUNTS:
        check(doubles_of(shape, count, seed=count))


def test_every_nan_comes_last_and_the_negative_zero_first():
    keys = np.array([np.nan, 0.0, -np.nan, np.inf, -0.0, -np.inf])
    sort(keys)
    assert keys[:4].tobytes() == np.array([-np.inf, -0.0, 0.0, np.inf]).tobytes()
    assert np.isnan(keys[4:]).all()


@pytest.mark.parametrize("code", "qld")
def test_the_standard_librarys_arrays(code):
    keys = array.array(code, [3, -1, 2, -7])
    sort(keys)
    assert keys.tolist() == [-7, -1, 2, 3]
