import re

import pytest

from tests.vmstream.native import SANITIZERS, run_c_test

pytestmark = pytest.mark.slow

ALL_PASSED = re.compile(r"([1-9]\d*) of \1 passed")


@pytest.mark.parametrize("sanitizer", SANITIZERS)
@pytest.mark.parametrize("subject", ["data", "faults", "files"])
def test_each_model_under_sanitizers(subject, sanitizer):
    assert ALL_PASSED.match(run_c_test(f"test_stream_{subject}", sanitizer))


def test_each_model_stays_within_the_kernel_s_limits():
    assert ALL_PASSED.match(run_c_test("test_stream_limits", "undefined"))  # which has no memory of its own
