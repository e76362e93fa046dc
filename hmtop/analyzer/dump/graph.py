"""A dump's objects, once the library has worked out who holds them."""

import contextlib
import ctypes
import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmtop.analyzer.dump import declarations
from hmtop.analyzer.dump.declarations import Status
from hmtop.analyzer.dump.hprof_file import HprofFile
from hmtop.analyzer.holders.ranks import rank_of
from hmtop.errors import HmtopError
from hmtop.formats.histogram import source_name
from hmtop.inputs.source import Source

Progress = Callable[[float], None]
"""Told how much of the work is done, from 0 to 1, on any thread."""

_MILESTONES = (0, 0.2, 0.55, 0.7, 0.8)
"""Where each of the two readings and the three steps begins."""
_FAILURES = {
    Status.NOT_A_DUMP: (
        "it does not begin as a heap dump does",
        "Make one with `hmtop heap PID --dump FILE`",
    ),
    Status.NO_MEMORY: (
        "there is not enough memory to read it",
        "Use a machine with as much free as its size",
    ),
    Status.TOO_LARGE: ("it is past the limit of 4 billion objects and references", "Dump the heap earlier"),
}


@contextlib.contextmanager
def open_graph(source: Source, progress: Progress) -> Iterator["ObjectGraph"]:
    with (
        contextlib.closing(HprofFile(source)) as file,
        contextlib.closing(ObjectGraph(file, progress)) as graph,
    ):
        # On this thread, Ctrl-C would be raised inside a callback, where ctypes swallows it.
        with ThreadPoolExecutor(1) as pool:
            try:
                status = pool.submit(graph.analyze).result()
            finally:
                graph.stopped = True
        if graph.error:
            raise graph.error
        if status:
            raise HmtopError(source.name, *_FAILURES[status])
        yield graph


class ObjectGraph:
    def __init__(self, file: HprofFile, progress: Progress) -> None:
        self.file, self._progress = file, progress
        self.stopped = False
        self.error: HmtopError | None = None
        self.type_names: list[str] = []
        self._reading = 0
        self._library = declarations.library()
        self._callbacks = declarations.Read(self._read), declarations.Step(self._step)
        self._handle = self._library.hprof_open(*self._callbacks)

    def close(self) -> None:
        if self._handle:
            self._library.hprof_close(self._handle)

    def analyze(self) -> Status:
        if status := self._library.hprof_scan(self._handle) if self._handle else Status.NO_MEMORY:
            return Status(status)
        symbols = self.table("types")["name"][len(declarations.BUILT_IN_TYPES) :].tolist()
        names = (source_name(self.symbol(symbol).replace("/", ".")) for symbol in symbols)
        self.type_names = [*declarations.BUILT_IN_TYPES, *names]
        for number, name in enumerate(self.type_names):
            self._library.hprof_rank(self._handle, number, rank_of(name))
        self._reading = 1
        return Status(self._library.hprof_analyze(self._handle))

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

    def elements(self, array: int) -> Iterator[int]:
        found = (self._library.hprof_element(self._handle, array, index) for index in itertools.count())
        return itertools.takewhile(bool, found)

    def values(self, array: int) -> tuple[int, int]:
        """The offset and length of a primitive array's values in the file."""
        offset = ctypes.c_uint64()
        length = self._library.hprof_values(self._handle, array, offset)
        return offset.value, length

    def _read(self, address: int, length: int, offset: int) -> int:
        start, end = _MILESTONES[self._reading : self._reading + 2]
        try:
            done = self.file.read_into(
                memoryview((ctypes.c_char * length).from_address(address)).cast("B"), offset
            )
            self._progress(start + (end - start) * self.file.fraction())
        except HmtopError as error:
            self.error = error
            return -1
        return -1 if self.stopped else done

    def _step(self, step: int) -> bool:
        self._progress(_MILESTONES[step + 1])
        return self.stopped
