import os

import pytest

from hmtop.errors import HmtopError
from hmtop.text import MIB
from hmtop.vmstream.bench import plans, rivals
from hmtop.vmstream.bench.plans import sort_plan, usual_peers
from hmtop.vmstream.sorting import kernels

FEATURES = ["X86_V3", "X86_V4", "AVX512_ICL"]


@pytest.mark.parametrize("fastest", ["", "X86_V4 AVX512_ICL", "X86_V3 X86_V4 AVX512_ICL"])
def test_numpy_is_held_to_the_features_that_it_is_fastest_with(monkeypatch, fastest):
    monkeypatch.setenv("NPY_DISABLE_CPU_FEATURES", "X86_V3")
    monkeypatch.setattr(rivals, "_try_numpy", lambda *given: (1 + (given[-1] != fastest), FEATURES))
    rivals.choose_kernels(sort_plan(64 * MIB, peers=["numpy"]))
    assert os.environ["NPY_DISABLE_CPU_FEATURES"] == fastest


def test_the_real_numpy_gives_up_the_features_that_it_is_told_to():
    seconds, features = rivals._try_numpy("numpy", "all-equal", " ".join(rivals._numpy_features()))
    assert seconds > 0 and features == []


@pytest.mark.parametrize(("times", "kernel"), [([1, 2], "avx512"), ([2, 1], "avx2")])
def test_vqsort_runs_its_faster_kernel(monkeypatch, times, kernel):
    if "vqsort" not in usual_peers("sort"):
        pytest.skip("hmtop was built without Highway: apt install libhwy-dev, then `make clean setup`")
    if kernel not in kernels():
        pytest.skip(f"this CPU lacks {kernel}: run them on one that has it")
    clock = iter(times)
    monkeypatch.setattr(rivals, "_seconds", lambda *_: next(clock))
    assert rivals.choose_kernels(sort_plan(64 * MIB, peers=["vqsort"])) == {"vqsort": kernel}


def test_without_highway_vqsort_is_left_out_unless_it_is_asked_for(monkeypatch):
    load = plans.load
    monkeypatch.setattr(plans, "load", lambda name: load(f"{name}_missing"))
    assert usual_peers("sort") == ("numpy", "classic", "qsort")
    with pytest.raises(HmtopError, match=r"--peer vqsort: .*libhwy-dev"):
        sort_plan(MIB, peers=["vqsort"])
