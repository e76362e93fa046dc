"""Sorts a file of keys: reads it into memory whose pages may move, sorts it there and writes it out."""

import contextlib
import stat
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from pathlib import Path

from hmtop.errors import HmtopError
from hmtop.text import MIB, size
from hmtop.vmstream.free import free_memory
from hmtop.vmstream.output import whole_file
from hmtop.vmstream.sorting import KEY_SIZE, PAIR_SIZE, Progress, allocate, predicted_peak, sort_with

Report = Callable[[str, float], None]
"""Told the stage, and how much of it is done, from 0 to 1."""

_STEP = 16 * MIB
_NPY_MAGIC = b"\x93NUMPY"
_FORMAT = "Give it raw little-endian 64-bit keys with no header, as NumPy's tofile() writes them"


def sort_file(source: Path, target: Path, threads: int, pairs: bool, report: Report) -> int:
    """Returns how many items there were."""
    item_size = PAIR_SIZE if pairs else KEY_SIZE
    nbytes = _checked_size(source, item_size)
    needed, (free, owner) = predicted_peak(nbytes, threads), free_memory()
    remedy = "Free some memory, or split the file"
    if needed > free:
        raise HmtopError(
            source, f"sorting it needs {size(needed)} of memory, and {owner} has {size(free)} free", remedy
        )
    with whole_file(target, nbytes) as output:
        try:
            data = _read(source, nbytes, report)
            _sort(data, threads, pairs, report)
        except (MemoryError, OSError) as error:
            raise HmtopError(
                source, f"the system refused the {size(needed)} that sorting it needs", remedy
            ) from error
        for step in _steps(data, "writing", report):
            output.write(step)
    return nbytes // item_size


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HmtopError(path, error.strerror or str(error), "Check the path and its permissions") from error


def _checked_size(path: Path, item_size: int) -> int:
    with _reading(path):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise HmtopError(path, "not a regular file, so its size is unknown", "Save the keys to a file")
        with path.open("rb") as file:
            if file.read(len(_NPY_MAGIC)) == _NPY_MAGIC:
                raise HmtopError(path, "a .npy file, whose header would be sorted as keys", _FORMAT)
    if status.st_size % item_size:
        raise HmtopError(path, f"its {status.st_size:,} bytes are not a multiple of {item_size}", _FORMAT)
    return status.st_size


def _steps(data: memoryview, stage: str, report: Report) -> Iterator[memoryview]:
    for start in range(0, len(data), _STEP):
        report(stage, start / len(data))
        yield data[start : start + _STEP]
    report(stage, 1)


def _read(path: Path, nbytes: int, report: Report) -> memoryview:
    data = allocate(nbytes)
    with _reading(path), path.open("rb") as file:
        if sum(map(file.readinto, _steps(data, "reading", report))) != nbytes or file.read(1):
            raise HmtopError(path, "its size changed while it was read", "Sort it once it is complete")
    return data


def _sort(data: memoryview, threads: int, pairs: bool, report: Report) -> None:
    """In a daemon thread, so that this one can report, and Ctrl-C need not wait for the end."""
    progress, outcome = Progress(), Future[None]()

    def run() -> None:
        try:
            sort_with(data, threads, pairs=pairs, progress=progress)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([outcome], timeout=0.05).done:
        report("sorting", (progress.consumed + progress.sorted) / max(1, 2 * len(data)))
    outcome.result()
    report("sorting", 1)
