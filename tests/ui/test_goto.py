from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmtop.errors import HmtopError
from hmtop.ui.goto import read_moment

FIRST = datetime(2025, 3, 1, 23, 50).timestamp()
LAST = FIRST + 3600


def offset(text):
    return read_moment(text, shown=FIRST + 100, origin=FIRST + 10, first=FIRST, last=LAST) - FIRST


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("90", 100),
        (" 90 S ", 100),
        ("1,5m", 100),
        ("1:30", 100),
        ("+30s", 130),
        ("-1min", 40),
        ("-5h", 0),
        ("23:55:30", 330),
        ("00:10:00", 1200),
        ("2025-03-02 00:10", 1200),
        ("2025-03-02t00:10:05", 1205),
    ],
)
def test_times_as_people_type_them(text, seconds):
    assert offset(text) == seconds


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a time"),
        ("noon", "not a time"),
        ("12:00:00", "nothing is known"),
        ("23:55", "23:55:00 for the clock or 1435s for the axis"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(HmtopError, match=cause):
        offset(text)


@given(st.text("0123456789:+-.,smhTZ ", max_size=22) | st.text(max_size=8))
def test_any_text_gives_a_moment_in_the_recording_or_a_message(text):
    try:
        assert -1 < offset(text) <= 3600
    except HmtopError as error:
        assert error.remedy
