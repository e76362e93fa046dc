"""NumPy's sort and Highway's vqsort, each on its fastest kernel.

Both default to the widest vectors, which on some CPUs are several times slower. NumPy chooses as it is
imported, so `python -m hmtop.vmstream.bench.rivals PEER DISTRIBUTION` times it in a process of its own.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from hmtop.events.bench import BenchPlan
from hmtop.text import MIB
from hmtop.vmstream.bench.native import native
from hmtop.vmstream.bench.plans import DISTRIBUTIONS, key_type_of
from hmtop.vmstream.sorting import KEY_SIZE, KEY_TYPES, address_of, allocate

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_TRIAL_SIZE, _TRIAL_ROUNDS = 8 * MIB, 3
_SMALLEST_TUNED = 32 * MIB
"""Below this, choosing would take many times as long as the benchmark."""
_DISABLED = "NPY_DISABLE_CPU_FEATURES"


def sort_by_numpy(data: memoryview, key_type: str) -> None:
    import numpy as np

    np.frombuffer(data, key_type).sort()


def argsort_by_numpy(data: memoryview, key_type: str, stable: bool = False) -> "NDArray[np.intp]":
    import numpy as np

    return np.frombuffer(data, key_type).argsort(kind="stable" if stable else None)


_BY_NUMPY: dict[str, Callable[[memoryview, str], object]] = {
    "numpy": sort_by_numpy,
    "numpy-argsort": argsort_by_numpy,
}


def sort_by_vqsort(data: memoryview, key_type: str) -> None:
    native("vmbench_vqsort").bench_vqsort(address_of(data), len(data) // KEY_SIZE, KEY_TYPES.index(key_type))


def choose_kernels(plan: BenchPlan) -> dict[str, str]:
    """Loads the plan's rivals, and names the kernel of each. NumPy must not have been imported yet."""
    choosers = {"vqsort": _choose_for_vqsort} | {peer: partial(_choose_for_numpy, peer) for peer in _BY_NUMPY}
    if plan.argsort and "numpy-argsort" not in plan.contenders:
        _numpy_features()  # our own trial needs NumPy, which belongs to the idle process
    tuned = plan.distribution if plan.size >= _SMALLEST_TUNED else None
    return {name: choose(tuned) for name, choose in choosers.items() if name in plan.contenders}


def _choose_for_vqsort(distribution: str | None) -> str:
    select = native("vmbench_vqsort").bench_vqsort_kernel

    def seconds(widest: bool) -> float:
        select(widest)
        return _seconds(sort_by_vqsort, distribution) if distribution else 0

    return str(select(min((True, False), key=seconds)).decode())


def _choose_for_numpy(peer: str, distribution: str | None) -> str:
    os.environ.pop("NPY_ENABLE_CPU_FEATURES", None)  # NumPy refuses to have both
    if distribution:
        seconds, features = _try_numpy(peer, distribution, "")
        narrower = {" ".join(filter(_is_avx512, features)), " ".join(features)} - {""}
        times = {"": seconds} | {
            disabled: _try_numpy(peer, distribution, disabled)[0] for disabled in narrower
        }
        os.environ[_DISABLED] = min(times, key=times.__getitem__)
    features = _numpy_features()
    if any(map(_is_avx512, features)):
        return "avx512"
    return "avx2" if {"AVX2", "X86_V3"} & set(features) else "baseline"


def _is_avx512(feature: str) -> bool:
    return feature.startswith(("AVX512", "X86_V4"))


def _numpy_features() -> list[str]:
    """Those beyond its baseline that it will use."""
    import numpy as np

    return list(np.show_config("dicts")["SIMD Extensions"].get("found", ()))


def _try_numpy(peer: str, distribution: str, disabled: str) -> tuple[float, list[str]]:
    command = [sys.executable, "-P", "-m", __name__, peer, distribution]
    seconds, *features = subprocess.check_output(
        command, env=os.environ | {_DISABLED: disabled}, text=True
    ).split()
    return float(seconds), features


def _seconds(sort: Callable[[memoryview, str], object], distribution: str) -> float:
    """CPU time, so that a busy machine does not make the choice."""
    data, times = allocate(_TRIAL_SIZE), []
    for _ in range(_TRIAL_ROUNDS):
        native().bench_generate(address_of(data), len(data) // KEY_SIZE, DISTRIBUTIONS.index(distribution))
        began = time.thread_time()
        sort(data, key_type_of(distribution))
        times.append(time.thread_time() - began)
    return min(times)


if __name__ == "__main__":
    print(_seconds(_BY_NUMPY[sys.argv[1]], sys.argv[2]), *_numpy_features())
