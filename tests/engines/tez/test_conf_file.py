from hypothesis import given
from hypothesis import strategies as st

from hmtop.engines.tez.conf_file import parse


def field(number, data):
    length = bytes([len(data)]) if len(data) < 128 else bytes([len(data) & 127 | 128, len(data) >> 7])
    return bytes([number << 3 | 2]) + length + data


def test_pairs_are_read_and_other_fields_passed_over():
    pairs = field(1, field(1, b"a") + field(2, b"x" * 300)) + field(1, field(1, b"b") + field(2, b""))
    assert parse(pairs + field(2, b"plugins")) == {"a": "x" * 300, "b": ""}
    assert parse(pairs[:-2]) is None


@given(st.binary(max_size=40))
def test_other_bytes_raise_nothing(data):
    assert (found := parse(data)) is None or all(isinstance(value, str) for value in found.values())
