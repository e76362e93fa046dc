import numpy as np
import pytest

from hmtop.errors import HmtopError
from hmtop.vmstream.keyfile import sort_file
from hmtop.vmstream.sorting import KEY_TYPES

KEYS = np.array([3, -1, 2, -7])
RECORDS = np.array([(2.5, b"two"), (-1.0, b"one")], [("größe €", "f8"), ("name", "S8")])


@pytest.fixture
def sort(tmp_path):
    def run(source, target="out.npy", pairs=False, key_type=None):
        sort_file(tmp_path / source, tmp_path / target, 1, pairs, lambda *_: None, key_type)
        return tmp_path / target

    return run


@pytest.fixture
def save(tmp_path):
    def write(array, name="in.npy", version=None):
        with (tmp_path / name).open("wb") as file:
            np.lib.format.write_array(file, array, version)
        return tmp_path / name

    return write


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("key_type", KEY_TYPES)
def test_each_type_and_version_comes_back_as_it_went(save, sort, key_type, version):
    keys = KEYS.astype(key_type)
    result = np.load(sort(save(keys, version=version)))
    assert result.dtype == key_type and np.array_equal(result, np.sort(keys))


@pytest.mark.parametrize("keys", [KEYS[:0], KEYS[:, None], KEYS[None], np.array(5)])
def test_one_row_or_column_keeps_its_shape(save, sort, keys):
    assert np.array_equal(np.load(sort(save(keys))), np.sort(keys, None).reshape(keys.shape))


def test_rows_and_records_as_pairs(save, sort):
    assert np.load(sort(save(KEYS.reshape(2, 2)), pairs=True)).tolist() == [[2, -7], [3, -1]]
    assert np.array_equal(np.load(sort(save(RECORDS, version=(3, 0)), pairs=True)), RECORDS[::-1])


def test_the_suffix_of_the_output_chooses_its_format(save, sort):
    raw = sort(save(KEYS), "out.bin")
    assert raw.read_bytes() == np.sort(KEYS).tobytes()
    assert np.load(sort(raw, "OUT.NPY", key_type="int64")).tolist() == [-7, -1, 2, 3]
    assert np.load(sort(raw, pairs=True, key_type="int64")).tolist() == [(-7, 2**64 - 1), (2, 3)]
    for name in ("sorted", "in.dat"):
        assert np.load(sort(save(KEYS, "in.dat"), name)).tolist() == [-7, -1, 2, 3]


@pytest.mark.parametrize(
    ("array", "options", "words"),
    [
        (KEYS.astype(np.int32), {}, "its items are int32, .* astype"),
        (KEYS.astype(">i8"), {}, "its items are >i8"),
        (KEYS.astype("M8[s]"), {}, "datetime64"),
        (KEYS.astype(object), {}, "object"),
        (KEYS.reshape(2, 2), {}, r"shape \(2, 2\).*--pairs"),
        (KEYS.reshape(2, 2).T, {"pairs": True}, "Fortran order"),
        (KEYS, {"pairs": True}, r"shape \(4,\)"),
        (np.zeros(2, "f8,f8"), {}, "--pairs"),
        (KEYS, {"key_type": "float64"}, "says int64, not float64. Leave out --type"),
    ],
)
def test_an_array_that_is_not_keys(save, sort, array, options, words):
    with pytest.raises(HmtopError, match=f"in.npy: .*{words}"):
        sort(save(array), **options)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[:-8], "promises 32 bytes of items, and 24 follow"),
        (lambda data: data + data, "promises 32 bytes"),
        (lambda data: data[:40], "header is damaged"),
        (lambda data: data.replace(b"}", b"("), "header is damaged"),
        (lambda data: data[8:], "does not begin with the header"),
    ],
)
def test_a_damaged_file(save, sort, damage, words):
    path = save(KEYS)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(HmtopError, match=words):
        sort(path)
    assert [each.name for each in path.parent.iterdir()] == ["in.npy"]
