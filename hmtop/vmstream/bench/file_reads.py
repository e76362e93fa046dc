"""`hmtop bench io`: each contender writes a new file, and then reads it."""

import mmap
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from hmtop.events.bench import BenchPlan
from hmtop.vmstream.bench.native import Pass, check, native
from hmtop.vmstream.bench.plans import MODELS
from hmtop.vmstream.bench.streams import PassesTrial
from hmtop.vmstream.bench.trial import Fields
from hmtop.vmstream.sorting import address_of, allocate


class FileTrial(PassesTrial):
    def __init__(self, plan: BenchPlan, contender: str, folder: Path) -> None:
        super().__init__(plan, contender, folder)
        if contender == "fstream":
            library = native("vmbench_fstream")
            self._writer, self._reader = library.bench_ofstream, library.bench_ifstream
        else:
            self._writer, self._reader = native().bench_write_calls, native().bench_read_calls

    def prepare(self) -> None:
        super().prepare()
        # It has no name, so not even a killed child leaves it behind.
        self._fd = self.resources.enter_context(tempfile.TemporaryFile(dir=self.folder)).fileno()  # noqa: SIM115

    def run(self) -> None:
        began = time.perf_counter()
        self._write()
        if self.plan.cache == "cold":
            os.fdatasync(self._fd)
        written = time.perf_counter()
        if self.plan.cache == "cold":
            os.posix_fadvise(self._fd, 0, 0, os.POSIX_FADV_DONTNEED)
        cached = native().bench_cached_share(self._fd, self.plan.size)
        settled = time.perf_counter()
        self._read()
        writing, reading = written - began, time.perf_counter() - settled
        self._findings = {
            "seconds": writing + reading,
            "write_seconds": writing,
            "read_seconds": reading,
            "cached": cached if cached >= 0 else None,
        }

    def verify(self) -> Fields:
        """Reads the file once more, or a contender that wrote and read the wrong places alike would pass."""
        fields, again = super().verify(), Pass()
        self._through_buffer(native().bench_read_calls, again)
        whole = again.checksum == self.reading.checksum and os.fstat(self._fd).st_size == self.plan.size
        return fields | self._findings | {"verified": fields["verified"] and whole}

    def _write(self) -> None:
        if self.contender in MODELS:
            with self.open_stream("to_file", self._fd, self.plan.size) as stream:
                native().bench_write(self.writing, stream.writer, self.plan.size)
                stream.finish(self.plan.size)
        elif self.contender == "mmap":
            os.ftruncate(self._fd, self.plan.size)
            self._through_map(native().bench_write, self.writing)
        else:
            self._through_buffer(self._writer, self.writing)

    def _read(self) -> None:
        if self.contender in MODELS:
            with self.open_stream("from_file", self._fd) as stream:
                native().bench_read(self.reading, stream.reader, self.plan.size)
        elif self.contender == "mmap":
            self._through_map(native().bench_read, self.reading)
        else:
            self._through_buffer(self._reader, self.reading)

    def _through_map(self, loop: Callable[..., None], progress: Pass) -> None:
        with mmap.mmap(self._fd, self.plan.size) as mapped, memoryview(mapped) as view:
            loop(progress, address_of(view), self.plan.size)

    def _through_buffer(self, loop: Callable[..., int], progress: Pass) -> None:
        buffer, path = allocate(self.plan.block_size), f"/proc/self/fd/{self._fd}".encode()
        check(loop(progress, path, self.plan.size, address_of(buffer), len(buffer)))
