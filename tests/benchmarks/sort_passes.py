"""Where the sort's time goes, beside what the memory allows: python -m tests.benchmarks.sort_passes

Each of the three passes reads and writes every key once, so none can beat a plain copy.

Two vCPUs can be much less than two cores. Each mremap also interrupts the other CPU to flush its TLB.
"""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from hmtop.text import GIB, table
from hmtop.vmstream.bench.native import native
from hmtop.vmstream.sorting import KEY_SIZE, Progress, allocate, sort_with

COUNT, ROUNDS = GIB // KEY_SIZE, 3


def copying(keys, threads, pool):
    """From one half of the keys to the other, and back."""
    parts = np.split(keys, 2 * threads)
    began = time.perf_counter()
    for sources, targets in ((parts[:threads], parts[threads:]), (parts[threads:], parts[:threads])):
        list(pool.map(np.copyto, targets, sources))
    return time.perf_counter() - began


def sorting(keys, threads, pool):
    """Seconds in the first pass, and in the other two, which take turns."""
    native().bench_generate(keys.ctypes.data, COUNT, 0)
    progress, began = Progress(), time.perf_counter()
    running = pool.submit(sort_with, keys, threads, progress=progress)
    while progress.consumed < keys.nbytes and not running.done():
        wait([running], 0.01)
    distributed = time.perf_counter()
    running.result()
    return distributed - began, time.perf_counter() - distributed


def measure(threads):
    keys = np.frombuffer(allocate(GIB), np.uint64)
    keys[:] = 1
    with ThreadPoolExecutor(threads) as pool:
        return copying(keys, threads, pool), *sorting(keys, threads, pool)


def main():
    rows = []
    for threads in (1, 2):
        times = map(statistics.median, zip(*(measure(threads) for _ in range(ROUNDS)), strict=True))
        rows.append([str(threads), *(f"{seconds / COUNT * 1e9:.1f}" for seconds in times)])
    print(table(["THREADS", "COPY ns/key", "PASS 1", "PASSES 2 AND 3"], rows))


if __name__ == "__main__":
    main()
