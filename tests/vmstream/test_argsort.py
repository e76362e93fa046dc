import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hmtop.vmstream import argsort
from hmtop.vmstream.sorting import KEY_TYPES, argsort_with, kernels
from tests.vmstream.keys import DOUBLES, SHAPES, doubles_of, keys_of


def assert_as_numpy(keys, **settings):
    before = keys.tobytes()
    order = argsort_with(keys, **settings)
    assert order.dtype == np.intp and np.array_equal(order, np.argsort(keys, kind="stable"))
    assert keys.tobytes() == before


@given(st.sampled_from(KEY_TYPES).flatmap(lambda key_type: arrays(key_type, st.integers(0, 200))))
def test_any_short_array(keys):
    assert_as_numpy(keys)


@given(
    st.sampled_from(list(SHAPES)),
    st.sampled_from(KEY_TYPES),
    st.integers(1, 20_000) | st.sampled_from([255, 256, 257, 4096, 4097]),
    st.sampled_from(kernels()),
)
def test_every_shape_of_bits_as_every_type(shape, key_type, count, kernel):
    assert_as_numpy(keys_of(shape, count, count).view(key_type), kernel=kernel)


@pytest.mark.parametrize("shape", DOUBLES)
def test_doubles_whose_zeros_and_nans_tie(shape):
    assert_as_numpy(doubles_of(shape, 50_000))


def test_neighbours_that_an_outlier_leaves_with_the_same_leading_bits():
    keys = np.random.default_rng(0).integers(0, 200_000, 400_000)
    keys[:2] = np.iinfo(np.int64).min, np.iinfo(np.int64).max
    assert_as_numpy(keys, threads=2)


def test_enough_keys_to_move_pages():
    keys = keys_of("clusters", 2**21 + 300_000)
    assert_as_numpy(keys, threads=2)


def test_a_column_a_list_and_keys_that_are_read_only_byte_swapped_or_unaligned():
    table = np.random.default_rng(0).integers(-50, 50, (1000, 3))
    for keys in (
        table[:, 1],
        table[::-1, 0].astype(">i8"),
        np.frombuffer(b"." + table.tobytes(), "f8", offset=1),
    ):
        assert_as_numpy(keys)
    assert argsort([2.5, -1.0, 2.5, 0.0]).tolist() == [1, 3, 0, 2]


def test_other_types_and_shapes_are_refused():
    with pytest.raises(TypeError, match=r"int32.*astype"):
        argsort(np.zeros(3, np.int32))
    with pytest.raises(ValueError, match="one dimension"):
        argsort(np.zeros((3, 2)))
