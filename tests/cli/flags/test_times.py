import time
from datetime import UTC, datetime

import pytest

from hmtop.cli.flags.times import parse_time
from hmtop.errors import HmtopError


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


NOW = utc("2025-03-02 01:00")  # 09:00 in the zone below


@pytest.fixture(autouse=True)
def eight_hours_east():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("12h", "2025-03-01 13:00"),
        ("-90m", "2025-03-01 23:30"),
        (" 1,5h ago ", "2025-03-01 23:30"),
        ("3:10", "2025-03-01 19:10"),
        ("23:10:05", "2025-03-01 15:10:05"),
        ("Yesterday", "2025-02-28 16:00"),
        ("now", "2025-03-02 01:00"),
        ("2025-03-01", "2025-02-28 16:00"),
        ("2025-03-01 03:10", "2025-02-28 19:10"),
        ("2025-03-01t03:10z", "2025-03-01 03:10"),
        ("2025-03-01 03:10:00,500", "2025-02-28 19:10:00.5"),
        ("1740798600", "2025-03-01 03:10"),
    ],
)
def test_times_as_people_type_them(typed, meant):
    assert parse_time(typed, "--since", NOW) == utc(meant)


@pytest.mark.parametrize(
    "typed", ["", "3", "01/02/2025", "25:00", "2025-13-01", "soon", "99999999999d", "0001-01-01"]
)
def test_what_is_ambiguous_or_no_time_is_refused(typed):
    with pytest.raises(HmtopError, match=r"--since: .* is not a time"):
        parse_time(typed, "--since", NOW)
