"""Seeded keys of every shape that the sort treats differently."""

import numpy as np


def _uniform(random, count, bits=64):
    return random.integers(0, 2**bits, count, dtype=np.uint64)


def _few_valued(random, count):
    return random.choice(_uniform(random, random.choice([2, 4, 5, 16, 17, 300])), count)


def _shared_prefix(random, count):
    bits = int(random.integers(1, 63))
    return _uniform(random, 1) >> bits << bits | _uniform(random, count, bits)


def _nearly_sorted(random, count):
    keys = np.sort(_uniform(random, count))
    keys[random.integers(0, count + 1) :][:1] = 0
    return keys


SHAPES = {
    "uniform": _uniform,
    "sorted": lambda random, count: np.sort(_uniform(random, count)),
    "reversed": lambda random, count: np.sort(_uniform(random, count))[::-1],
    "all-equal": lambda random, count: np.repeat(_uniform(random, 1), count),
    "few-valued": _few_valued,
    "zipf": lambda random, count: random.zipf(random.uniform(1.05, 2), count).astype(np.uint64),
    "scattered-zipf": lambda random, count: random.zipf(1.05, count).astype(np.uint64) * 0x9E3779B97F4A7C15,
    "shared-prefix": _shared_prefix,
    "nearly-sorted": _nearly_sorted,
    "both-ends": lambda random, count: random.integers(-count - 1, count + 1, count).astype(np.uint64),
    "clusters": lambda random, count: _few_valued(random, count) ^ _uniform(random, count, 20),
    "every-magnitude": lambda random, count: _uniform(random, count) >> _uniform(random, count, 6),
}


def keys_of(shape, count, seed=0):
    return np.ascontiguousarray(SHAPES[shape](np.random.default_rng(seed), count))


_ODD_DOUBLES = [0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, 5e-324, -5e-324, 1.7976931348623157e308]

DOUBLES = {
    "fractions": lambda random, count: random.random(count),
    "normal": lambda random, count: random.normal(0, 1e3, count),
    "log-normal": lambda random, count: -random.lognormal(0, 30, count),
    "prices": lambda random, count: random.exponential(20, count).round(2),
    "odd": lambda random, count: random.choice(_ODD_DOUBLES, count),
    "with-gaps": lambda random, count: np.where(
        random.random(count) < 0.3, np.nan, random.normal(size=count)
    ),
    "rising": lambda random, count: np.linspace(-5, 5, count),
    "falling": lambda random, count: np.linspace(5, -5, count),
}


def doubles_of(shape, count, seed=0):
    return DOUBLES[shape](np.random.default_rng(seed), count)


def assert_sorted_as_numpy(result, keys):
    """NumPy may rewrite a NaN or the sign of a zero, and this sort may not."""
    assert np.array_equal(result, np.sort(keys), equal_nan=True)
    assert np.array_equal(np.sort(result.view(np.uint64)), np.sort(keys.view(np.uint64)))


def pairs_of(keys):
    """Each key with its index."""
    return np.column_stack([keys, np.arange(len(keys), dtype=np.uint64)])


def assert_sorted_pairs(pairs, keys):
    assert np.array_equal(pairs[:, 0], np.sort(keys))
    assert np.array_equal(keys[pairs[:, 1]], pairs[:, 0])
    assert np.array_equal(np.sort(pairs[:, 1]), np.arange(len(keys)))
