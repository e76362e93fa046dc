"""Sorts a file of keys: reads it into memory whose pages may move, sorts it there and writes it out."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from pathlib import Path

from hmtop.errors import HmtopError
from hmtop.output import whole_file
from hmtop.text import MIB, size
from hmtop.vmstream.free import free_memory
from hmtop.vmstream.layout import Layout, header_for, layout_of
from hmtop.vmstream.sorting import PAIR_SIZE, Progress, allocate, predicted_peak, sort_with

Report = Callable[[str, float], None]
"""Told the stage, and how much of it is done, from 0 to 1."""

_STEP = 16 * MIB


def sort_file(
    source: Path, target: Path, threads: int, pairs: bool, report: Report, key_type: str | None = None
) -> Layout:
    with _reading(source):
        layout = layout_of(source, pairs, key_type)
    header = header_for(target, source, layout)
    needed, (free, owner) = predicted_peak(layout.nbytes, threads), free_memory()
    remedy = "Free some memory, or split the file"
    if needed > free:
        raise HmtopError(
            source, f"sorting it needs {size(needed)} of memory, and {owner} has {size(free)} free", remedy
        )
    with whole_file(target, len(header) + layout.nbytes) as output:
        try:
            data = _read(source, layout, report)
            _sort(data, threads, layout, report)
        except (MemoryError, OSError) as error:
            raise HmtopError(
                source, f"the system refused the {size(needed)} that sorting it needs", remedy
            ) from error
        output.write(header)
        for step in _steps(data, "writing", report):
            output.write(step)
    return layout


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HmtopError(path, error.strerror or str(error), "Check the path and its permissions") from error


def _steps(data: memoryview, stage: str, report: Report) -> Iterator[memoryview]:
    for start in range(0, len(data), _STEP):
        report(stage, start / len(data))
        yield data[start : start + _STEP]
    report(stage, 1)


def _read(path: Path, layout: Layout, report: Report) -> memoryview:
    data = allocate(layout.nbytes)
    with _reading(path), path.open("rb") as file:
        file.seek(len(layout.header))
        if sum(map(file.readinto, _steps(data, "reading", report))) != len(data) or file.read(1):
            raise HmtopError(path, "its size changed while it was read", "Sort it once it is complete")
    return data


def _sort(data: memoryview, threads: int, layout: Layout, report: Report) -> None:
    """In a daemon thread, so that this one can report, and Ctrl-C need not wait for the end."""
    progress, outcome = Progress(), Future[None]()

    def run() -> None:
        try:
            pairs = layout.item_size == PAIR_SIZE
            sort_with(data, threads, pairs=pairs, key_type=layout.key_type, progress=progress)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([outcome], timeout=0.05).done:
        report("sorting", (progress.consumed + progress.sorted) / max(1, 2 * len(data)))
    outcome.result()
    report("sorting", 1)
