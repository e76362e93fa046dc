import pytest

from hmtop.sizes import LARGEST, parse_size
from hmtop.text import GIB, MIB


@pytest.mark.parametrize(
    "text", ["1536m", "1.5g", "1,5 GB", " 1.5GiB ", "1536", "1610612736 bytes", "1536Mi"]
)
def test_every_spelling_gives_the_same_bytes(text):
    assert parse_size(text, MIB) == 3 * GIB // 2


@pytest.mark.parametrize("text", ["", "g", ".", "-1g", "1.2.3g", "1e9", "12 apples"])
def test_what_is_no_size(text):
    assert parse_size(text) is None


def test_an_absurd_size_still_fits_a_trace():
    assert parse_size("99999999999999999999p") == LARGEST
