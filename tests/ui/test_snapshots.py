"""Whole screens as text, from fixed values. `pytest --snapshot-update` accepts a change."""

import time

import pytest

from tests.ui.fixed import DONE, HEALTHY, LEAK, FixedFeed
from tests.ui.harness import screen


@pytest.fixture(autouse=True)
def utc():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("size", "keys"),
    [((80, 24), []), ((80, 24), ["space", "4"]), ((140, 40), ["space", "v"]), ((20, 5), [])],
    ids=["tasks", "alerts", "wide-heap-paused", "tiny"],
)
async def test_screen(size, keys, snapshot):
    async with screen(FixedFeed(HEALTHY, DONE, LEAK), controls=object(), size=size) as shown:
        await shown.press(*keys)
        assert shown.text == snapshot
