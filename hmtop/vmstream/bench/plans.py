"""The benchmarks, their contenders, and what each is expected to commit."""

import mmap
import os
from collections.abc import Sequence

from hmtop.errors import HmtopError
from hmtop.events.bench import BenchPlan
from hmtop.text import KIB, MIB, TIB, count, size
from hmtop.vmstream.library import load
from hmtop.vmstream.sorting import predicted_peak

_UNSIGNED = ("uniform", "sorted", "reversed", "all-equal", "few-valued", "zipf", "shared-prefix")
DISTRIBUTIONS = (*_UNSIGNED, "int64", "float64", "float64-normal")
"""In the order of bench.h."""
MODELS = ("single-buffer", "producer-consumer", "commit")
"""In the order of vms_model."""
PEERS = {
    "sort": ("numpy", "vqsort", "classic", "qsort"),
    "stream": ("warm-buffer", "fresh-buffer"),
    "io": ("syscalls", "mmap", "fstream"),
}
ARGSORT_PEERS = ("numpy-argsort", "numpy-stable")
BLOCK_SIZE, BLOCK_COUNT = 2 * MIB, 8
LARGEST_BLOCK = 64 * MIB

_UNIT = 4 * KIB
_LARGEST = 32 * TIB
_SORT = "hmtop-"
_POINTER_SIZE = 8
_ARGSORT_TIES = 2 * MIB
_OPTIONAL_PEERS = {"fstream": "a C++ compiler", "vqsort": "a C++ compiler and Highway (libhwy-dev)"}
"""Each is a library of its own, which needs this."""
_TITLES = {
    "numpy": "numpy.sort",
    "numpy-argsort": "numpy.argsort",
    "numpy-stable": "stable argsort",
    "classic": "2n bucket sort",
    "qsort": "libc qsort",
    "single-buffer": "single buffer",
    "commit": "commit on fault",
    "warm-buffer": "warm buffer",
    "fresh-buffer": "fresh buffer",
    "syscalls": "read(2), write(2)",
    "fstream": "C++ fstream",
}


def sort_plan(
    nbytes: int,
    distribution: str = "uniform",
    threads: Sequence[int] = (1,),
    block_size: int = 0,
    peers: Sequence[str] = ("numpy", "classic", "qsort"),
    rounds: int = 1,
    argsort: bool = False,
) -> BenchPlan:
    if argsort:
        peers = ARGSORT_PEERS * ("numpy" in peers)
    contenders = (*(f"{_SORT}{number}" for number in dict.fromkeys(threads)), *peers)
    return _checked(
        BenchPlan(
            "sort", _whole(nbytes), contenders, rounds, block_size, distribution=distribution, argsort=argsort
        )
    )


def stream_plan(
    benchmark: str,
    nbytes: int,
    peers: Sequence[str],
    block_size: int = BLOCK_SIZE,
    block_count: int = BLOCK_COUNT,
    cache: str = "",
    rounds: int = 1,
) -> BenchPlan:
    """For `stream` or `io`."""
    return _checked(
        BenchPlan(benchmark, _whole(nbytes), (*MODELS, *peers), rounds, block_size, block_count, cache=cache)
    )


def usual_peers(benchmark: str) -> tuple[str, ...]:
    return tuple(filter(_can_run, PEERS[benchmark]))


def _can_run(contender: str) -> bool:
    try:
        return contender not in _OPTIONAL_PEERS or bool(load(f"vmbench_{contender}"))
    except HmtopError:
        return False


def key_type_of(distribution: str) -> str:
    return "uint64" if distribution in _UNSIGNED else distribution.partition("-")[0]


def usual_threads() -> tuple[int, ...]:
    return (1, 2) if (os.cpu_count() or 1) > 1 else (1,)


def _whole(nbytes: int) -> int:
    if nbytes < _UNIT:
        raise HmtopError("--size", f"{nbytes} bytes is less than a page", "Give a unit, as in 512m")
    if nbytes > _LARGEST:
        raise HmtopError(
            "--size", f"the address space has room for {size(_LARGEST)}", "Choose a smaller size"
        )
    return nbytes - nbytes % _UNIT


def _checked(plan: BenchPlan) -> BenchPlan:
    for peer in plan.contenders:
        if not _can_run(peer):
            remedy = f"Install {_OPTIONAL_PEERS[peer]}, then hmtop again with pip's --no-cache-dir"
            raise HmtopError(f"--peer {peer}", "it was not compiled, or its library is gone", remedy)
    block = plan.block_size
    if block and not (mmap.PAGESIZE <= block <= LARGEST_BLOCK and block.bit_count() == 1):
        remedy = f"Give a power of two from {size(mmap.PAGESIZE)} to {size(LARGEST_BLOCK)}"
        raise HmtopError("--block-size", f"blocks cannot have {block:,} bytes", remedy)
    return plan


def threads_of(contender: str) -> int | None:
    """None unless it is our sort."""
    number = contender.removeprefix(_SORT)
    return int(number) if contender.startswith(_SORT) and number.isdecimal() and len(number) < 6 else None


def is_ours(contender: str) -> bool:
    return contender in MODELS or threads_of(contender) is not None


def title_of(contender: str) -> str:
    threads = threads_of(contender)
    return _TITLES.get(contender, contender) if threads is None else f"hmtop, {count(threads, 'thread')}"


def predict(plan: BenchPlan, contender: str) -> int | None:
    """The peak of one of ours. For a stream it is the paper's formula (1): nb + nb/p * sizeof(ULONG_PTR)."""
    if threads := threads_of(contender):
        beside = plan.size + _ARGSORT_TIES if plan.argsort else 0
        return predicted_peak(plan.size, threads, block_size=plan.block_size) + beside
    if contender not in MODELS:
        return None
    pool = min(plan.block_count, -(-plan.size // plan.block_size)) * plan.block_size
    return pool + pool // mmap.PAGESIZE * _POINTER_SIZE


def memory_needed(plan: BenchPlan, contender: str) -> int:
    if plan.benchmark == "io" and not is_ours(contender):
        return plan.block_size  # the kernel takes back mmap's pages when it must
    if plan.argsort:
        return 3 * plan.size  # the keys, their order, and a merge's spare half
    # glibc's qsort is a merge sort with a copy of its own.
    return predict(plan, contender) or plan.size * (2 if contender in ("classic", "qsort") else 1)
