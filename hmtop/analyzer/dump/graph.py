"""A dump's objects, once the library has worked out who holds them."""

import contextlib
import ctypes
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hmtop.analyzer.dump import declarations
from hmtop.analyzer.dump.declarations import Status
from hmtop.analyzer.dump.hprof_file import HprofFile
from hmtop.analyzer.dump.scratch import Scratch
from hmtop.analyzer.holders.ranks import rank_of
from hmtop.errors import HmtopError
from hmtop.formats.histogram import source_name
from hmtop.inputs.source import Source
from hmtop.text import MIB

Progress = Callable[[float], None]
"""Told how much of the work is done, from 0 to 1, on any thread."""

_Result = TypeVar("_Result")

LIMIT = declarations.Limit(share=0.34, reserved=48 * MIB, per_group=512, least=32 * MIB)
"""The reserve is for Python and its modules."""
_MILESTONES = (0, 0.15, 0.5, 0.7, 0.8)
"""Where each of the two readings and the three steps begins."""
_FAILURES = {
    Status.NOT_A_DUMP: (
        "it does not begin as a heap dump does",
        "Make one with `hmtop heap PID --dump FILE`",
    ),
    Status.NO_MEMORY: (
        "there is not enough memory to read it",
        "Use a machine with a third of its size free",
    ),
    Status.TOO_LARGE: (
        "it is past the limit of 2 billion objects or 4 million classes",
        "Dump the heap earlier",
    ),
}


@contextlib.contextmanager
def open_graph(source: Source, progress: Progress, notify: Callable[[str], None]) -> Iterator["ObjectGraph"]:
    with (
        contextlib.closing(HprofFile(source)) as file,
        contextlib.closing(Scratch(source.name, notify)) as scratch,
        contextlib.closing(ObjectGraph(file, scratch, progress)) as graph,
    ):
        graph.run(graph.analyze)
        yield graph


class ObjectGraph:
    def __init__(self, file: HprofFile, scratch: Scratch, progress: Progress) -> None:
        self._file, self._scratch, self._progress = file, scratch, progress
        self._stopped = False
        self._error: HmtopError | None = None
        self.type_names: list[str] = []
        self._stage = 0
        self._library = declarations.library()
        self._callbacks = (
            declarations.Read(self._read),
            declarations.Step(self._step),
            declarations.OpenScratch(self._open_scratch),
        )
        self._handle = self._library.hprof_open(*self._callbacks, LIMIT)
        if not self._handle:
            raise HmtopError(file.name, *_FAILURES[Status.NO_MEMORY])

    def close(self) -> None:
        self._library.hprof_close(self._handle)

    def run(self, work: Callable[[], _Result]) -> _Result:
        """Does work that calls the library, and raises what went wrong in it."""
        # On this thread, Ctrl-C would be raised inside a callback, where ctypes swallows it.
        with ThreadPoolExecutor(1) as pool:
            try:
                result = pool.submit(work).result()
            except BaseException:
                self._stopped = True
                raise
        summary = self.summary()
        if summary["status"] == Status.SCRATCH_FAILED:
            raise self._scratch.failure(summary["error"])
        if summary["status"]:
            raise self._error or HmtopError(self._file.name, *_FAILURES[Status(summary["status"])])
        return result

    def analyze(self) -> None:
        if self._library.hprof_scan(self._handle):
            return
        symbols = self.table("types")["name"][len(declarations.BUILT_IN_TYPES) :].tolist()
        names = (source_name(self.symbol(symbol).replace("/", ".")) for symbol in symbols)
        self.type_names = [*declarations.BUILT_IN_TYPES, *names]
        for number, name in enumerate(self.type_names):
            self._library.hprof_rank(self._handle, number, rank_of(name))
        self._stage = 1
        self._library.hprof_analyze(self._handle)

    def summary(self) -> dict[str, int]:
        data = ctypes.string_at(self._library.hprof_summary(self._handle), declarations.SUMMARY.itemsize)
        return dict(
            zip(
                declarations.SUMMARY.names or (),
                np.frombuffer(data, declarations.SUMMARY).item(),
                strict=True,
            )
        )

    def table(self, name: str) -> NDArray[Any]:
        """A copy."""
        count, record = ctypes.c_uint64(), declarations.TABLES[name]
        address = self._library.hprof_table(self._handle, list(declarations.TABLES).index(name), count)
        return np.frombuffer(ctypes.string_at(address, count.value * record.itemsize), record)

    def symbol(self, number: int) -> str:
        return str(self._library.hprof_symbol(self._handle, int(number)), "utf-8", "replace")

    def type_of(self, target: int) -> str:
        return self.type_names[int(self._library.hprof_type_of(self._handle, int(target)))]

    def instances(self, class_name: str) -> Iterator[int]:
        for number in (number for number, name in enumerate(self.type_names) if name == class_name):
            found = 0
            while found := self._library.hprof_next_of_type(self._handle, number, found):
                yield found

    def follow(self, target: int, *fields: str) -> int:
        """0 where a field is null or absent."""
        for field in fields:
            target = self._library.hprof_follow(self._handle, int(target), field.encode())
        return target

    def elements(self, array: int, most: int) -> list[int]:
        """The first that are not null."""
        found = np.empty(most, np.uint32)
        count = self._library.hprof_elements(self._handle, array, found.ctypes.data, most)
        return list(found[:count].tolist())

    def values(self, array: int, most: int) -> bytes:
        """The first bytes of a primitive array. Arrays are numbered in the order of the file."""
        found = ctypes.create_string_buffer(most)
        count = self._library.hprof_values(self._handle, array, found, most)
        return found.raw[:count]

    def _read(self, address: int, length: int, offset: int) -> int:
        try:
            done = self._file.read_into(
                memoryview((ctypes.c_char * length).from_address(address)).cast("B"), offset
            )
        except HmtopError as error:
            self._error = error
            return -1
        if self._stage < 2:
            start, end = _MILESTONES[self._stage : self._stage + 2]
            self._progress(start + (end - start) * self._file.fraction())
        return -1 if self._stopped else done

    def _step(self, step: int) -> bool:
        self._stage = step + 1
        self._progress(_MILESTONES[self._stage])
        return self._stopped

    def _open_scratch(self) -> int:
        try:
            return -1 if self._stopped else self._scratch.descriptor()
        except HmtopError as error:
            self._error = error
            return -1
