import pytest

from hmtop.vmstream.sorting import kernels
from tests.vmstream.native import SANITIZERS, run_c_test

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("sanitizer", SANITIZERS)
def test_every_kernel_under_a_sanitizer(sanitizer):
    printed = run_c_test("test_sort", sanitizer).splitlines()
    assert printed == [*(f"{kernel} kernel: ok" for kernel in kernels()), "sort: ok"]
