import array
import gc
import mmap
import subprocess
import sys
import threading
from multiprocessing import shared_memory

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmtop import vmstream
from hmtop.vmstream import allocate, sort
from hmtop.vmstream.sorting import KERNELS, Progress, address_of, kernels, predicted_peak, sort_with
from tests.vmstream.keys import SHAPES, assert_sorted_pairs, keys_of, pairs_of

PAGE, MIB = mmap.PAGESIZE, 2**20
STREAMED = 20 * MIB // 8
"""Keys enough for the default settings to use streams."""


@pytest.fixture(params=KERNELS[1:])
def kernel(request):
    if request.param not in kernels():
        pytest.skip(f"this CPU lacks {request.param}: run them on one that has it")
    return request.param


def allocated(items, block_size=0):
    copy = np.frombuffer(allocate(items.nbytes, block_size=block_size), np.uint64).reshape(items.shape)
    copy[:] = items
    return copy


def check(keys, pairs=False, block_size=0, **options):
    items, progress = allocated(pairs_of(keys) if pairs else keys, block_size), Progress()
    sort_with(items, pairs=pairs, progress=progress, **options)
    if pairs:
        assert_sorted_pairs(items, keys)
    else:
        assert np.array_equal(items, np.sort(keys))
    return progress


def around(*edges):
    return [edge + step for edge in edges for step in (-1, 0, 1)]


def test_the_public_names():
    assert vmstream.__all__ == ["allocate", "argsort", "sort"]


@pytest.mark.parametrize("pairs", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.slow
def test_sizes_around_the_kernels_boundaries(kernel, shape, pairs):
    """Insertion sort, a vector, a column, a group of them, a sample, a leaf, and the fewest parts."""
    for count in [*range(26), *around(48, 64, 96, 128, 160, 512, 1024, 2048, 4096, 8192, 16384, 32768)]:
        check(keys_of(shape, count, seed=count), pairs, kernel=kernel)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("pairs", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.slow
def test_sizes_around_block_boundaries(shape, pairs, threads):
    """Streams start at 12 buckets, and there are never more than 512."""
    per_block = PAGE // (16 if pairs else 8)
    for count in around(*(blocks * per_block for blocks in (11, 12, 13, 64, 512))):
        check(keys_of(shape, count, seed=count), pairs, PAGE, threads=threads, bucket_size=PAGE)


@settings(max_examples=300)
@given(
    keys=st.builds(keys_of, st.sampled_from(list(SHAPES)), st.integers(0, 150_000), st.integers(0, 2**32)),
    pairs=st.booleans(),
    block_size=st.sampled_from([PAGE, 2 * PAGE, 16 * PAGE, 2 * MIB]),
    bucket_size=st.sampled_from([0, 4096, 10_000, 65_536]),
    threads=st.integers(1, 5),
    data=st.data(),
)
def test_any_settings(keys, data, **options):
    check(keys, kernel=data.draw(st.sampled_from(kernels())), **options)


@given(
    st.lists(st.integers(0, 2**64 - 1) | st.sampled_from([0, 2**52, 2**62, 2**63, 2**64 - 1]), max_size=300)
)
def test_any_keys(keys):
    for kernel in kernels():
        check(np.array(keys * 9, np.uint64), kernel=kernel)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.slow
def test_the_default_settings(shape):
    check(keys_of(shape, STREAMED + 1), threads=2)


def test_buckets_take_over_the_pages_of_the_input(kernel):
    progress = check(keys_of("uniform", STREAMED), kernel=kernel)
    blocks = STREAMED * 8 // (256 * 1024)
    assert progress.blocks_mapped > blocks
    assert progress.consumed == progress.sorted == progress.committed == STREAMED * 8
    assert not any(progress.buckets)


def in_a_child(body):
    """Its `keys` are 256 MiB from `allocate`, and `status` reads /proc/self/status in bytes."""
    program = f"""
import re, resource
from pathlib import Path
import numpy as np
from hmtop.vmstream.sorting import *
status = lambda name: int(re.search(name + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024
keys, progress = np.frombuffer(allocate(2**28), np.uint64), Progress()
for seed, part in enumerate(np.split(keys, 256)):
    part[:] = np.random.default_rng(seed).integers(0, 2**64, len(part), np.uint64)
total = keys.sum()
{body}
assert (keys[1:] > keys[:-1]).all() and keys.sum() == total
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return int(done.stdout)


@pytest.mark.slow
def test_the_peak_is_within_the_prediction():
    extra = in_a_child("before = status('VmRSS'); sort(keys, 2); print(status('VmHWM') - before)")
    assert 2**28 + extra <= predicted_peak(2**28, 2) + MIB < 1.08 * 2**28


@pytest.mark.parametrize(("limit", "field"), [("RLIMIT_AS", "VmSize"), ("RLIMIT_DATA", "VmData")])
@pytest.mark.slow
def test_a_limit_that_leaves_no_room_for_streams_loses_nothing(limit, field):
    limiting = f"resource.setrlimit(resource.{limit}, (status('{field}') + 2**27, -1))"
    assert (
        in_a_child(f"{limiting}; sort_with(keys, 2, progress=progress); print(progress.blocks_mapped)") == 0
    )


def test_a_memmap_stays_tied_to_its_file(tmp_path):
    keys, path = keys_of("uniform", STREAMED), tmp_path / "keys"
    keys.tofile(path)
    mapped = np.memmap(path, np.uint64, "r+")
    sort(mapped, threads=2)
    mapped[0] = 0
    mapped.flush()
    assert np.array_equal(
        np.fromfile(path, np.uint64), np.concatenate([np.zeros(1, np.uint64), np.sort(keys)[1:]])
    )


def test_a_memmap_at_an_odd_offset(tmp_path):
    keys, path = keys_of("uniform", 5000), tmp_path / "keys"
    path.write_bytes(b"odd" + keys.tobytes())
    sort(np.memmap(path, np.uint64, "r+", offset=3))
    assert path.read_bytes() == b"odd" + np.sort(keys).tobytes()


def test_shared_memory_stays_shared():
    keys = keys_of("zipf", STREAMED)
    ours = shared_memory.SharedMemory(create=True, size=keys.nbytes)
    theirs = shared_memory.SharedMemory(ours.name)
    try:
        ours.buf[:] = keys.tobytes()
        sort(ours.buf, threads=2)
        assert bytes(theirs.buf) == np.sort(keys).tobytes()
    finally:
        ours.close()
        theirs.close()
        ours.unlink()


@pytest.mark.parametrize("kind", [bytearray, lambda data: array.array("Q", data)])
def test_the_standard_librarys_buffers(kind):
    keys = keys_of("uniform", 1000)
    buffer = kind(keys.tobytes())
    sort(buffer)
    assert bytes(buffer) == np.sort(keys).tobytes()
    buffer.pop()  # it could not be resized if a view of it were left


def test_records_as_pairs():
    records = np.array([(3, 0.5), (1, 1.5), (2, 2.5)], [("key", np.uint64), ("value", np.float64)])
    sort(records, pairs=True)
    assert records.tolist() == [(1, 1.5), (2, 2.5), (3, 0.5)]


def test_a_slice_leaves_the_rest_alone():
    keys = keys_of("uniform", STREAMED + 2000)
    items = allocated(keys)
    sort(items[999:-1001], threads=2)
    keys[999:-1001].sort()
    assert np.array_equal(items, keys)


def test_python_runs_during_a_sort():
    items, progress = allocated(keys_of("uniform", 4 * STREAMED)), Progress()
    seen_midway = False
    for _ in range(20):  # a loaded machine may not run this thread during one sort
        items *= np.uint64(0x9E3779B97F4A7C15)
        progress.sorted = 0
        sorter = threading.Thread(target=sort_with, args=[items], kwargs={"progress": progress})
        sorter.start()
        while sorter.is_alive() and not seen_midway:
            seen_midway = 0 < progress.sorted < items.nbytes
        sorter.join()
        if seen_midway:
            break
    assert seen_midway


def test_allocated_memory_is_zeroed_and_lives_as_long_as_a_view():
    def is_mapped():
        ranges = (each.addr.split("-") for each in psutil.Process().memory_maps(grouped=False))
        return any(int(low, 16) <= address and address + 2**30 <= int(high, 16) for low, high in ranges)

    buffer = allocate(2**30)
    address, tail = address_of(buffer), np.frombuffer(buffer, np.uint64)[-3:]
    assert (len(buffer), buffer.readonly) == (2**30, False)
    del buffer
    gc.collect()
    assert is_mapped() and tail.tolist() == [0, 0, 0]
    del tail
    assert not is_mapped()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: sort(bytes(8)), TypeError, "read-only"),
        (lambda: sort([2, 1]), TypeError, "bytes-like"),
        (lambda: sort(np.zeros(4, np.uint64)[::2]), ValueError, "not contiguous"),
        (lambda: sort(np.zeros(4, np.float32)), TypeError, "not uint64, int64 or float64"),
        (lambda: sort(np.zeros(4, np.complex64)), TypeError, "not uint64, int64 or float64"),
        (lambda: sort(np.zeros(4, np.uint32)), TypeError, "not uint64, int64 or float64"),
        (lambda: sort(np.zeros(4, ">u8")), TypeError, "byte order"),
        (lambda: sort(bytearray(12)), ValueError, "multiple of 8"),
        (lambda: sort(bytearray(24), pairs=True), ValueError, "multiple of 16"),
        (lambda: sort(bytearray(8), threads=0), ValueError, "from 1 to 256"),
        (lambda: allocate(-1), ValueError, "negative"),
        (lambda: allocate(8, block_size=5000), ValueError, "power of two"),
        (lambda: allocate(2**60), MemoryError, "cannot allocate"),
        (lambda: allocate(2**64 + 8), MemoryError, "cannot allocate"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()
