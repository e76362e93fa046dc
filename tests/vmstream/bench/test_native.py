"""The benchmarks' own C: a generator or a check that was wrong would flatter every figure."""

import numpy as np
import pytest

from hmtop.vmstream.bench.native import Pass, native
from hmtop.vmstream.bench.plans import DISTRIBUTIONS
from hmtop.vmstream.sorting import KEY_TYPES

COUNT = 100_000
PAGE = 512


def generated(distribution, count=COUNT):
    keys = np.empty(count, np.uint64)
    native().bench_generate(keys.ctypes.data, count, DISTRIBUTIONS.index(distribution))
    return keys


def test_each_distribution_is_what_it_is_called():
    keys = {name: generated(name) for name in DISTRIBUTIONS}
    distinct = {name: len(np.unique(values)) for name, values in keys.items()}
    assert (distinct["uniform"], distinct["all-equal"], distinct["few-valued"]) == (COUNT, 1, 16)
    assert np.bincount((keys["uniform"] >> 60).astype(int)) == pytest.approx([COUNT / 16] * 16, rel=0.05)
    assert (keys["sorted"][1:] > keys["sorted"][:-1]).all()
    assert (keys["reversed"] == keys["sorted"][::-1]).all()
    assert len(np.unique(keys["shared-prefix"] >> 32)) == 1
    assert distinct["shared-prefix"] > 0.99 * COUNT
    ranks = np.bincount(keys["zipf"].astype(int))
    assert ranks[10:20].sum() == pytest.approx(ranks[1000:2000].sum(), rel=0.1)
    fractions, normal = keys["float64"].view(np.float64), keys["float64-normal"].view(np.float64)
    assert np.quantile(fractions, [0, 0.3, 1]) == pytest.approx([0, 0.3, 1], abs=0.01)
    assert np.quantile(normal, [0.025, 0.5, 0.841]) == pytest.approx([-1.96, 0, 1], abs=0.03)


@pytest.mark.parametrize("key_type", KEY_TYPES)
def test_keys_count_as_sorted_only_in_the_order_of_their_type(key_type):
    keys = np.sort(generated("float64-normal").view(key_type))
    verdicts = [native().bench_is_sorted(keys.ctypes.data, COUNT, number) for number in range(len(KEY_TYPES))]
    assert verdicts == [name == key_type for name in KEY_TYPES]


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("count", [1, 33, 1000, COUNT])
def test_the_peers_sort_as_numpy_does(distribution, count):
    classic, by_libc, spare = (generated(distribution, count) for _ in range(3))
    expected = np.sort(classic)
    native().bench_classic_sort(classic.ctypes.data, spare.ctypes.data, count)
    native().bench_qsort(by_libc.ctypes.data, count)
    assert (classic == expected).all()
    assert (by_libc == expected).all()


def checksum(words):
    reading = Pass()
    native().bench_read(reading, words.ctypes.data, words.nbytes)
    return reading.checksum


def test_the_checksum_tells_a_changed_bit_and_a_misplaced_page():
    pages = np.empty((8, PAGE), np.uint64)
    native().bench_write(Pass(), pages.ctypes.data, pages.nbytes)
    expected = native().bench_checksum(pages.nbytes)
    assert checksum(pages) == expected
    assert checksum(pages[[0, 1, 2, 4, 3, 5, 6, 7]]) != expected
    pages[5, 77] ^= 1 << 63
    assert checksum(pages) != expected
